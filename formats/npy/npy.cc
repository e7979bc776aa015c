#include "ndops/npy.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "formats/file.h"
#include "formats/npy/header.h"
#include "formats/npy/unicode.h"

namespace ndops {
namespace npy {
namespace {

static_assert(std::endian::native == std::endian::little);

/// `bytes`, from `offset` on, seen as numbers. The view keeps them alive.
Tensor view_as_numbers(const Tensor& bytes, int64_t offset, DType dtype, const Shape& shape) {
  return Tensor::wrap(const_cast<std::byte*>(bytes.bytes()) + offset, dtype, shape,
                      bytes.is_writable() ? Access::read_write : Access::read_only, [bytes] {});
}

void reverse_each(std::byte* data, int64_t count, int64_t element_bytes) {
  for (int64_t i = 0; i < count; ++i, data += element_bytes) {
    std::reverse(data, data + element_bytes);
  }
}

Tensor decode_numbers(const Tensor& bytes, int64_t offset, const ElementType& element,
                      const Shape& shape) {
  const std::byte* data = bytes.bytes() + offset;
  const bool aligned = reinterpret_cast<uintptr_t>(data) % element.bytes == 0;
  if (element_count(shape) == 0) return Tensor::empty(element.dtype, shape);
  if (aligned && !element.big_endian && element.dtype != DType::boolean) {
    return view_as_numbers(bytes, offset, element.dtype, shape);
  }
  Tensor result = Tensor::empty(element.dtype, shape);
  if (element.dtype == DType::boolean) {
    // NumPy takes any byte but 0 for true; a C++ bool must be 0 or 1.
    std::transform(data, data + result.size(), result.mutable_data<bool>(),
                   [](std::byte byte) { return byte != std::byte{0}; });
  } else {
    std::memcpy(result.mutable_bytes(), data, result.size_in_bytes());
    if (element.big_endian) reverse_each(result.mutable_bytes(), result.size(), element.bytes);
  }
  return result;
}

/// Nothing if the field is not valid text.
std::optional<std::string> decode_string(std::string_view field, const ElementType& element) {
  if (!element.utf32) {
    field = field.substr(0, field.find_last_not_of('\0') + 1);
    return to_utf32(field) ? std::optional(std::string(field)) : std::nullopt;
  }
  std::u32string codes(field.size() / 4, U'\0');
  std::memcpy(codes.data(), field.data(), field.size());
  if (element.big_endian) reverse_each(reinterpret_cast<std::byte*>(codes.data()), codes.size(), 4);
  codes.resize(codes.find_last_not_of(U'\0') + 1);
  return to_utf8(codes);
}

Tensor decode_strings(std::string_view data, const ElementType& element, const Shape& shape) {
  Tensor result = Tensor::empty(DType::string, shape);
  auto* strings = result.mutable_data<std::string>();
  for (int64_t i = 0; i < result.size(); ++i) {
    std::optional<std::string> text =
        decode_string(data.substr(i * element.bytes, element.bytes), element);
    if (!text) {
      fail(ErrorCode::invalid_argument, "string {} is not valid {}", i,
           element.utf32 ? "UTF-32" : "UTF-8; decode the array to str before saving it");
    }
    strings[i] = std::move(*text);
  }
  return result;
}

/// A file with its header written, whose last `count * element.bytes` bytes are still to be set.
Tensor start_file(const ElementType& element, const Shape& shape) {
  const std::string header = format_header(element, shape);
  const int64_t data_size = checked_multiply(element_count(shape), element.bytes);
  Tensor file = Tensor::empty(DType::uint8, {checked_add(std::ssize(header), data_size)});
  std::ranges::copy(header, file.mutable_data<uint8_t>());
  return file;
}

Tensor encode_numbers(const Tensor& tensor) {
  Tensor file = start_file({tensor.dtype(), size_of(tensor.dtype())}, tensor.shape());
  const int64_t offset = file.size() - tensor.size_in_bytes();
  view_as_numbers(file, offset, tensor.dtype(), tensor.shape()).copy_from(tensor);
  return file;
}

std::u32string encode_string(const std::string& text, int64_t index) {
  REQUIRE_TRUE(!text.ends_with('\0'), "string {} ends with a NUL, which .npy takes for padding",
               index);
  std::optional<std::u32string> codes = to_utf32(text);
  if (!codes) fail(ErrorCode::invalid_argument, "string {} is not valid UTF-8", index);
  return std::move(*codes);
}

Tensor encode_strings(const Tensor& tensor) {
  const Tensor dense = tensor.contiguous();
  const auto* strings = dense.data<std::string>();
  int64_t width = 1;
  for (int64_t i = 0; i < dense.size(); ++i) {
    width = std::max(width, std::ssize(encode_string(strings[i], i)));
  }
  const ElementType element{.dtype = DType::string, .bytes = 4 * width, .utf32 = true};
  Tensor file = start_file(element, dense.shape());
  std::byte* fields = file.mutable_bytes() + file.size() - dense.size() * element.bytes;
  for (int64_t i = 0; i < dense.size(); ++i) {
    std::u32string codes = encode_string(strings[i], i);
    codes.resize(width);
    std::memcpy(fields + i * element.bytes, codes.data(), element.bytes);
  }
  return file;
}

}  // namespace
}  // namespace npy

Tensor decode_npy(const Tensor& bytes) {
  const Tensor file = checked_file_bytes(bytes);
  std::string_view data(reinterpret_cast<const char*>(file.bytes()), file.size());
  auto [element, shape, fortran_order] = npy::consume_header(data);

  const int64_t needed = checked_multiply(element_count(shape), element.bytes);
  REQUIRE_TRUE(needed <= std::ssize(data),
               "the file is truncated: {} needs {} bytes after the header, but there are {}",
               (TensorSpec{element.dtype, shape}), needed, data.size());
  REQUIRE_TRUE(!data.substr(needed).starts_with(npy::kMagic),
               "the file holds more than one array; save each to a file of its own");

  // Column-major elements are the row-major elements of the transpose.
  if (fortran_order) std::ranges::reverse(shape);
  Tensor stored = element.dtype == DType::string
                      ? npy::decode_strings(data, element, shape)
                      : npy::decode_numbers(file, file.size() - std::ssize(data), element, shape);
  if (!fortran_order) return stored;
  Shape axes = Shape::filled(shape.size(), 0);
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::reverse(axes);
  return stored.permute(axes).contiguous();
}

Tensor encode_npy(const Tensor& tensor) {
  REQUIRE_TRUE(tensor.defined(), "an undefined tensor cannot be saved");
  REQUIRE_TRUE(tensor.device().is_cpu(), "the tensor must be on the CPU, not on {}",
               tensor.device());
  return tensor.dtype() == DType::string ? npy::encode_strings(tensor)
                                         : npy::encode_numbers(tensor);
}

Tensor load_npy(const std::filesystem::path& path) {
  const Tensor bytes = read_file(path);
  return naming_file(path, [&] { return decode_npy(bytes); });
}

void save_npy(const std::filesystem::path& path, const Tensor& tensor) {
  const FileContent file{path, naming_file(path, [&] { return encode_npy(tensor); })};
  write_files({&file, 1});
}

}  // namespace ndops
