#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ndops/tensor.h"

namespace ndops::npy {

inline constexpr std::string_view kMagic = "\x93NUMPY";

/// How the file holds one element.
struct ElementType {
  DType dtype = DType::float32;
  /// Strings have a fixed size, padded with NULs.
  int64_t bytes = 4;
  bool big_endian = false;
  /// Strings only: UTF-32 (NumPy's U) rather than bytes (S).
  bool utf32 = false;
};

struct Header {
  ElementType element;
  Shape shape;
  bool fortran_order = false;
};

/// Reads the header at the start of `file`, and leaves in `file` what follows it.
Header consume_header(std::string_view& file);

/// All that precedes the elements of a little-endian array in row-major order.
std::string format_header(const ElementType& element, const Shape& shape);

}  // namespace ndops::npy
