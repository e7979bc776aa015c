#include "cli/tensor_files.h"

#include <algorithm>
#include <cctype>

#include "ndops/call.h"

namespace ndops::cli {
namespace {

FileFormat format_of_name(const std::string& path) {
  const FileFormat format = format_of_extension(path);
  REQUIRE_TRUE(format != FileFormat::other ||
                   (!std::filesystem::path(path).has_extension() && path.starts_with("/dev/")),
               "{}: an output's name must end in .npy, .png, .jpg or .jpeg", path);
  return format;
}

Tensor fitted_picture(const Tensor& bytes, Layout layout) {
  const int64_t stored_channels = call("image_info", {bytes})[0].data<int64_t>()[2];
  REQUIRE_TRUE(layout != Layout::nhw || stored_channels == 1,
               "the input takes a picture of one channel, but this one has {}; make it grey with "
               "`ndops op decode_image FILE --attr channels=1 --output grey.png`",
               stored_channels == 2 ? "an alpha channel" : "colour");
  Tensor image = decode_picture(bytes, 0);
  const int64_t channels = image.dim(2);
  if (layout == Layout::nhwc) return image.reshape({1, image.dim(0), image.dim(1), channels});
  return layout == Layout::hwc || channels > 1 ? image : image.select(2, 0);
}

Tensor as_black_and_white(const Tensor& mask) {
  const Tensor dense = mask.contiguous();
  Tensor image = Tensor::empty(DType::uint8, mask.shape());
  std::transform(dense.data<bool>(), dense.data<bool>() + dense.size(),
                 image.mutable_data<uint8_t>(), [](bool set) { return set ? 255 : 0; });
  return image;
}

Tensor encode_picture(Tensor image, Layout layout, FileFormat format) {
  if (layout == Layout::nhw && image.rank() == 3) {
    image = image.reshape({image.dim(0), image.dim(1), image.dim(2), 1});
  }
  if (image.dtype() == DType::boolean) image = as_black_and_white(image);
  REQUIRE_TRUE(image.dtype() == DType::uint8 || image.dtype() == DType::uint16,
               "a picture holds bool, uint8 or uint16, but the output is {}; write it as .npy, "
               "which `ndops op cast` can turn into one of those",
               image.dtype());
  const std::string format_name = format == FileFormat::png ? "png" : "jpeg";
  return call("encode_image", {image}, {{"format", format_name}})[0];
}

}  // namespace

FileFormat format_of_content(const Tensor& bytes) {
  const std::string_view start(reinterpret_cast<const char*>(bytes.bytes()), bytes.size());
  // The .npy reader is the one to explain a zip archive: it is most likely an .npz.
  if (start.starts_with("\x93NUM") || start.starts_with("PK")) return FileFormat::npy;
  if (start.starts_with("\x89PNG")) return FileFormat::png;
  if (start.starts_with("\xFF\xD8")) return FileFormat::jpeg;
  return FileFormat::other;
}

FileFormat format_of_extension(const std::filesystem::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  if (extension == ".npy") return FileFormat::npy;
  if (extension == ".png") return FileFormat::png;
  return extension == ".jpg" || extension == ".jpeg" ? FileFormat::jpeg : FileFormat::other;
}

Tensor blaming_file(const std::string& path, FunctionRef<Tensor()> action) {
  try {
    return action();
  } catch (const Error& error) {
    std::string_view message = error.what();
    for (const std::string_view op : {"image_info: ", "decode_image: ", "encode_image: "}) {
      if (message.starts_with(op)) message.remove_prefix(op.size());
    }
    fail(error.code(), "{}: {}", path, message);
  }
}

Tensor decode_picture(const Tensor& bytes, int64_t channels) {
  const std::vector<Tensor> info = call("image_info", {bytes});
  const int64_t stored_channels = info[0].data<int64_t>()[2];
  if (channels == 0) channels = stored_channels == 2 ? 4 : stored_channels;
  const DType dtype = *info[1].data<int64_t>() > 8 ? DType::uint16 : DType::uint8;
  return call("decode_image", {bytes}, {{"channels", channels}, {"dtype", dtype}})[0];
}

Tensor read_input(const std::string& path, Layout layout) {
  return decode_input(read_file(path), path, layout);
}

Tensor decode_input(const Tensor& bytes, const std::string& path, Layout layout) {
  return blaming_file(path, [&]() -> Tensor {
    REQUIRE_TRUE(bytes.size() > 0, "the file is empty");
    const FileFormat format = format_of_content(bytes);
    if (format == FileFormat::npy) return decode_npy(bytes);
    if (layout == Layout::encoded) return bytes;
    try {
      return fitted_picture(bytes, layout);
    } catch (const Error& error) {
      if (format != FileFormat::other) throw;
      fail(error.code(), "{} (the command also reads .npy)", error.what());
    }
  });
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)), format_(format_of_name(path_)) {}

FileContent OutputFile::encode(const Tensor& tensor, Layout layout) const {
  return {path_, blaming_file(path_, [&] { return encode_bytes(tensor, layout); })};
}

Tensor OutputFile::encode_bytes(const Tensor& tensor, Layout layout) const {
  if (format_ == FileFormat::npy) return encode_npy(tensor);
  if (layout != Layout::encoded) {
    return format_ == FileFormat::other ? encode_npy(tensor)
                                        : encode_picture(tensor, layout, format_);
  }
  Tensor bytes = tensor.contiguous();
  REQUIRE_TRUE(format_ == FileFormat::other || format_ == format_of_content(bytes),
               "the output is not a {} file; change the extension, or the op's format attribute",
               format_ == FileFormat::png ? "PNG" : "JPEG");
  return bytes;
}

}  // namespace ndops::cli
