#pragma once

#include "tests_cpu/table/literals.h"

namespace ndops::test {

/// Rows of digits, with a dot for 0.
inline Tensor picture(DType dtype, const Shape& shape, std::string_view rows) {
  std::vector<double> values;
  for (const char pixel : rows) {
    if (pixel != ' ') values.push_back(pixel == '.' ? 0 : pixel - '0');
  }
  return tensor_of(dtype, shape, values);
}

}  // namespace ndops::test
