#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

Tensor floats(const Shape& shape, const std::vector<float>& values) {
  return Tensor::of(values, shape);
}

}  // namespace

OP_CASES(reduce_window) {
  const Tensor x = floats({2, 3}, {1, 5, 2, 4, 3, 6});
  return {{{x}, {{"reducer", "max"}, {"window", "size=2x2"}}, {floats({1, 2}, {5, 6})}},
          {{x},
           {{"reducer", "min"}, {"window", "size=1x3 pad=0_0x1_1"}},
           {floats({2, 3}, {1, 1, 2, 3, 3, 3})}},
          {{x},
           {{"reducer", "sum"}, {"window", "size=2x1 pad=0_0x0_-1 lhs_dilate=1x2"}},
           {floats({1, 4}, {5, 0, 8, 0})}}};
}

}  // namespace ndops::test
