#include "helpers/codecs/signature.h"

#include "core/file_signature.h"

namespace ndops::codecs {

ImageFormat identify_format(std::string_view file) {
  REQUIRE_TRUE(!file.empty(), "the file is empty");
  // A file that ends within the signature is left to its codec, to be called truncated.
  const auto announces = [&](std::string_view signature) {
    return signature.starts_with(file.substr(0, signature.size()));
  };
  if (announces("\x89PNG")) return ImageFormat::png;
  if (announces("\xFF\xD8")) return ImageFormat::jpeg;
  if (const std::string_view name = picture_format_name(file); !name.empty()) {
    fail(ErrorCode::unsupported, "the picture is {}; convert it to PNG or JPEG first", name);
  }
  fail(ErrorCode::invalid_argument, "not a PNG or JPEG file: {}", describe_file(file));
}

}  // namespace ndops::codecs
