#include "helpers/codecs/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

namespace ndops::codecs {
namespace {

using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view name;
};

constexpr auto kOtherPictures = std::to_array<Signature>({
    {0, "GIF8", "GIF"},
    {8, "WEBP", "WebP"},
    {0, "II*\0"sv, "TIFF or camera raw"},
    {0, "MM\0*"sv, "TIFF or camera raw"},
    {0, "II+\0"sv, "BigTIFF"},
    {0, "MM\0+"sv, "BigTIFF"},
    {4, "ftypavi", "AVIF"},
    {4, "ftyphe", "HEIC"},
    {4, "ftypmif1", "HEIC or AVIF"},
    {4, "ftypmsf1", "HEIC or AVIF"},
    {0, "\xFF\x0A", "JPEG XL"},
    {4, "JXL ", "JPEG XL"},
    {4, "jP  ", "JPEG 2000"},
    {0, "\xFF\x4F\xFF\x51", "JPEG 2000"},
    {0, "8BPS", "Photoshop"},
    {0, "\x76\x2F\x31\x01", "OpenEXR"},
    {128, "DICM", "DICOM"},
    {0, "BM", "BMP"},
});

constexpr auto kOtherFiles = std::to_array<Signature>({
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the picture with `git lfs pull`"},
    {0, "data:", "a data URL; decode its base64 first"},
    {0, "iVBORw0KGgo", "a PNG in base64; decode that first"},
    {0, "/9j/", "a JPEG in base64; decode that first"},
    {0, "%PDF", "a PDF document"},
    {0, "PK\x03\x04", "a zip archive"},
    {0, "\x1F\x8B", "compressed with gzip"},
    {0, "\x93NUMPY", "a .npy array"},
    {4, "ftyp", "a video or another MP4 container"},
});

/// Empty if none matches.
template <size_t Count>
std::string_view name_in(const std::array<Signature, Count>& signatures, std::string_view file) {
  for (const auto& [offset, bytes, name] : signatures) {
    if (offset <= file.size() && file.substr(offset).starts_with(bytes)) return name;
  }
  return {};
}

/// For a file that is no picture of pixels at all.
std::string describe(std::string_view file) {
  if (const std::string_view name = name_in(kOtherFiles, file); !name.empty()) {
    return fmt::format("it is {}", name);
  }
  // Markup may follow a byte order mark, blank lines, a declaration and comments.
  std::string start(file.substr(0, 1024));
  std::ranges::transform(start, start.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto holds = [&](std::string_view tag) { return start.find(tag) != std::string::npos; };
  if (holds("<html") || holds("<!doctype html")) {
    return "it is an HTML page, as a failed download leaves";
  }
  if (holds("<svg")) return "it is an SVG drawing; render it first";
  return fmt::format("it starts with {:?}", file.substr(0, 24));
}

}  // namespace

ImageFormat identify_format(std::string_view file) {
  REQUIRE_TRUE(!file.empty(), "the file is empty");
  // A file that ends within the signature is left to its codec, to be called truncated.
  const auto announces = [&](std::string_view signature) {
    return signature.starts_with(file.substr(0, signature.size()));
  };
  if (announces("\x89PNG")) return ImageFormat::png;
  if (announces("\xFF\xD8")) return ImageFormat::jpeg;
  if (const std::string_view name = name_in(kOtherPictures, file); !name.empty()) {
    fail(ErrorCode::unsupported, "the picture is {}; convert it to PNG or JPEG first", name);
  }
  fail(ErrorCode::invalid_argument, "not a PNG or JPEG file: {}", describe(file));
}

}  // namespace ndops::codecs
