#include <algorithm>
#include <cstring>
#include <numeric>

#include "formats/file.h"
#include "formats/import/emitter.h"
#include "formats/samediff/flat_graph.h"

namespace ndops::samediff {
namespace {

/// Where each string begins and the last one ends; nothing if they make no sense in this order.
std::optional<std::vector<uint64_t>> string_offsets(std::string_view bytes, int64_t count,
                                                    bool is_big_endian) {
  std::vector<uint64_t> offsets(count + 1);
  const size_t header = offsets.size() * sizeof(uint64_t);
  std::memcpy(offsets.data(), bytes.data(), header);
  if (is_big_endian) {
    for (uint64_t& offset : offsets) offset = __builtin_bswap64(offset);
  }
  if (!std::ranges::is_sorted(offsets) || offsets.back() > bytes.size() - header) {
    return std::nullopt;
  }
  return offsets;
}

/// The offsets are in the order of the machine that wrote them, whatever the array says.
Tensor strings_of(std::string_view bytes, const Shape& shape) {
  const int64_t count = element_count(shape);
  REQUIRE_TRUE(count < std::ssize(bytes) / 8, "{} bytes cannot hold {} strings", bytes.size(),
               count);
  auto offsets = string_offsets(bytes, count, false);
  if (!offsets) offsets = string_offsets(bytes, count, true);
  if (!offsets) fail(ErrorCode::invalid_argument, "the offsets of the strings are corrupt");
  const std::string_view text = bytes.substr(offsets->size() * sizeof(uint64_t));
  const Tensor strings = Tensor::empty(DType::string, shape);
  for (int64_t k = 0; k < count; ++k) {
    strings.mutable_data<std::string>()[k] =
        text.substr((*offsets)[k], (*offsets)[k + 1] - (*offsets)[k]);
  }
  return strings;
}

template <size_t Size>
void reverse_each(std::byte* first, int64_t count) {
  for (int64_t k = 0; k < count; ++k) std::reverse(first + k * Size, first + (k + 1) * Size);
}

Tensor byte_swapped(const Tensor& tensor) {
  const int64_t size = size_of(tensor.dtype());
  if (size == 1) return tensor;
  const Tensor copy = tensor.clone();
  const auto swap = size == 2 ? reverse_each<2> : size == 4 ? reverse_each<4> : reverse_each<8>;
  swap(copy.mutable_bytes(), copy.size());
  return copy;
}

}  // namespace

DType dtype_from_number(int64_t number) {
  switch (number) {
    case 1:
      return DType::boolean;
    case 3:
      return DType::float16;
    case 5:
      return DType::float32;
    case 6:
      return DType::float64;
    case 7:
      return DType::int8;
    case 8:
      return DType::int16;
    case 9:
      return DType::int32;
    case 10:
      return DType::int64;
    case 11:
      return DType::uint8;
    case 12:
      return DType::uint16;
    case 13:
      return DType::uint32;
    case 14:
      return DType::uint64;
    case 17:
      return DType::bfloat16;
    case 50:
      return DType::string;
    default:
      importer::unsupported("the dtype with number {} is not supported", number);
  }
}

Tensor to_tensor(const importer::ModelFile& file, const StoredArray& array, int empty_dtype) {
  constexpr int64_t kEmpty = 8;
  // Sparse, compressed, ragged, CSR, CSC, COO, complex and quantized.
  constexpr int64_t kNotDense = 2 | 4 | 16 | 32 | 64 | 128 | 512 | 1024;
  const IntList& info = array.shape_info;
  const int64_t rank = info.empty() ? -1 : info[0];
  REQUIRE_TRUE(rank >= 0 && rank <= kMaxRank && std::ssize(info) >= 2 * rank + 4,
               "the description of an array's shape is corrupt");
  const int64_t flags = info[2 * rank + 1];
  if ((flags & kNotDense) != 0) importer::unsupported("only dense, real arrays are supported");

  auto shape = Shape(std::span(info).subspan(1, rank));
  if ((flags & kEmpty) != 0 && rank == 0) shape = {0};
  if (element_count(shape) == 0) {
    return Tensor::empty(dtype_from_number(empty_dtype != 0 ? empty_dtype : array.dtype), shape);
  }

  // Column-major is row-major with the axes reversed.
  const bool is_column_major = info[2 * rank + 3] == 'f';
  if (is_column_major) std::ranges::reverse(shape);
  const DType dtype = dtype_from_number(array.dtype);
  Tensor tensor;
  if (dtype == DType::string) {
    tensor = strings_of(array.bytes, shape);
  } else {
    tensor = file.tensor(array.bytes, dtype, shape);
    if (array.is_big_endian) tensor = byte_swapped(tensor);
  }
  if (is_column_major) {
    Shape axes = Shape::filled(shape.size(), 0);
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::reverse(axes);
    tensor = tensor.permute(axes).contiguous();
  }
  return as_read_only(tensor);
}

}  // namespace ndops::samediff
