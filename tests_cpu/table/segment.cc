#include <cmath>
#include <limits>

#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

constexpr float kHighest = std::numeric_limits<float>::max();

/// Segment 0 holds 2 and 6, segment 1 nothing, and segment 2 holds -3.
std::vector<OpCase> sorted(const std::vector<float>& results) {
  return {
      {{Tensor::of<float>({2, 6, -3}), Tensor::of<int32_t>({0, 0, 2})}, {}, {Tensor::of(results)}}};
}

/// The same, beside a dropped element.
std::vector<OpCase> unsorted(const std::vector<float>& results) {
  return {
      {{Tensor::of<float>({2, -3, 9, 6}, {2, 2, 1}), Tensor::of<int64_t>({0, 2, -1, 0}, {2, 2})},
       {{"segments", 3}},
       {Tensor::of(results, {3, 1})},
       1e-6}};
}

}  // namespace

OP_CASES(segment_sum) {
  return sorted({8, 0, -3});
}
OP_CASES(segment_mean) {
  return sorted({4, 0, -3});
}
OP_CASES(segment_prod) {
  return sorted({12, 1, -3});
}
OP_CASES(segment_max) {
  return sorted({6, 0, -3});
}
OP_CASES(segment_min) {
  return sorted({2, 0, -3});
}
OP_CASES(unsorted_segment_sum) {
  return unsorted({8, 0, -3});
}
OP_CASES(unsorted_segment_mean) {
  return unsorted({4, 0, -3});
}
OP_CASES(unsorted_segment_sqrt_n) {
  return unsorted({std::sqrt(32.0F), 0, -3});
}
OP_CASES(unsorted_segment_prod) {
  return unsorted({12, 1, -3});
}
OP_CASES(unsorted_segment_max) {
  return unsorted({6, -kHighest, -3});
}
OP_CASES(unsorted_segment_min) {
  return unsorted({2, kHighest, -3});
}

OP_CASES(bincount) {
  const Tensor x = Tensor::of<int32_t>({3, 0, 3});
  return {{{x}, {}, {Tensor::of<int64_t>({1, 0, 0, 2})}},
          {{x}, {{"max_length", 2}}, {Tensor::of<int64_t>({1, 0})}},
          {{x, Tensor::of<float>({0.5, 2, 1})},
           {{"min_length", 5}, {"dtype", DType::float32}},
           {Tensor::of<float>({2, 0, 0, 1.5, 0})}}};
}
OP_CASES(histogram_fixed_width) {
  return {{{Tensor::of<float>({-9, 0, 2, 3.9F, 6, NAN}), Tensor::of<float>({0, 6})},
           {{"bins", 3}},
           {Tensor::of<int64_t>({2, 2, 1})}}};
}

}  // namespace ndops::test
