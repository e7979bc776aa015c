#include <cmath>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

Tensor floats(const std::vector<double>& values) {
  return tensor_of(DType::float32, {std::ssize(values)}, values);
}

Tensor bools(const std::vector<double>& values) {
  return tensor_of(DType::boolean, {std::ssize(values)}, values);
}

/// The op on (6, 3), (-1, 4), (2, 2) and (NaN, 1).
std::vector<OpCase> on_pairs(const Tensor& expected) {
  return {{{floats({6, -1, 2, kNan}), floats({3, 4, 2, 1})}, {}, {expected}}};
}

std::vector<OpCase> truth_table(const std::vector<double>& expected) {
  return {{{bools({0, 0, 1, 1}), bools({0, 1, 0, 1})}, {}, {bools(expected)}}};
}

}  // namespace

// clang-format off
OP_CASES(neg) { return {{{floats({1, -2, kNan})}, {}, {floats({-1, 2, kNan})}}}; }
OP_CASES(abs) { return {{{floats({1, -2, kNan})}, {}, {floats({1, 2, kNan})}}}; }
OP_CASES(subtract) { return on_pairs(floats({3, -5, 0, kNan})); }
OP_CASES(multiply) { return on_pairs(floats({18, -4, 4, kNan})); }
OP_CASES(divide) { return on_pairs(floats({2, -0.25, 1, kNan})); }
OP_CASES(maximum) { return on_pairs(floats({6, 4, 2, kNan})); }
OP_CASES(minimum) { return on_pairs(floats({3, -1, 2, kNan})); }
OP_CASES(equal) { return on_pairs(bools({0, 0, 1, 0})); }
OP_CASES(not_equal) { return on_pairs(bools({1, 1, 0, 1})); }
OP_CASES(less) { return on_pairs(bools({0, 1, 0, 0})); }
OP_CASES(less_equal) { return on_pairs(bools({0, 1, 1, 0})); }
OP_CASES(greater) { return on_pairs(bools({1, 0, 0, 0})); }
OP_CASES(greater_equal) { return on_pairs(bools({1, 0, 1, 0})); }
OP_CASES(boolean_and) { return truth_table({0, 0, 0, 1}); }
OP_CASES(boolean_or) { return truth_table({0, 1, 1, 1}); }
OP_CASES(boolean_xor) { return truth_table({0, 1, 1, 0}); }
OP_CASES(boolean_not) { return {{{bools({0, 1})}, {}, {bools({1, 0})}}}; }
// clang-format on

OP_CASES(add) {
  std::vector<OpCase> cases = on_pairs(floats({9, 3, 4, kNan}));
  cases.push_back(
      {{tensor_of(DType::uint8, {2, 1}, {200, 1}), tensor_of(DType::int8, {3}, {-1, 0, 100})},
       {},
       {tensor_of(DType::int16, {2, 3}, {199, 200, 300, 0, 1, 101})}});
  cases.push_back({{Tensor::scalar(2.5), Tensor::scalar(1)}, {}, {Tensor::scalar(3.5)}});
  return cases;
}

OP_CASES(select) {
  return {{{bools({1, 0, 1}), floats({1, 2, 3}), Tensor::scalar(9)}, {}, {floats({1, 9, 3})}}};
}

OP_CASES(identity) {
  const Tensor numbers = tensor_of(DType::int16, {2, 3}, {1, 2, 3, 4, 5, 6});
  const Tensor words = Tensor::of<std::string>({"", "größer than any short-string buffer"});
  return {{{numbers}, {}, {numbers}}, {{words}, {}, {words}}};
}

OP_CASES(cast) {
  return {{{floats({-1.5, 2.9, 300, kNan})},
           {{"dtype", DType::uint8}},
           {Tensor::of<uint8_t>({0, 2, 255, 0})}},
          {{Tensor::of<int32_t>({-1, 256, 7})},
           {{"dtype", "uint8"}},
           {Tensor::of<uint8_t>({255, 0, 7})}}};
}

}  // namespace ndops::test
