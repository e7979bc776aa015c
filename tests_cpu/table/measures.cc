// The composed reductions and maps, with results from their formulas.

#include <numbers>

#include "tests_cpu/table/waves.h"

namespace ndops::test {
namespace {

Tensor with_zeros() {
  return f32({2, 3}, {0, -4, 3, 2, -2, 0});
}
Tensor other() {
  return f32({3}, {0, 4, 3});
}
Tensor chances() {
  return doubles({2, 3}, {0.5, 0.5, 0, 0.25, 0.25, 0.5});
}
Tensor verdict(bool value) {
  return Tensor::scalar(value);
}

std::vector<OpCase> by_rows(const std::vector<Tensor>& inputs, const Tensor& expected,
                            Attributes attributes = {}) {
  attributes.push_back({"axes", 1});
  return {{inputs, attributes, {expected}, kSixDecimals}};
}

Attributes over(double value) {
  return {{"condition", "greater"}, {"value", value}};
}

constexpr double kLn2 = std::numbers::ln2;

}  // namespace

OP_CASES(reduce_abs_min) {
  return by_rows({i32({2, 2}, {-3, 5, 7, -8})}, i32({2}, {3, 7}));
}
OP_CASES(reduce_abs_mean) {
  return by_rows({with_zeros()}, f32({2}, {7.0 / 3, 4.0 / 3}));
}
OP_CASES(has_nan) {
  return by_rows({f32({2, 2}, {1, NAN, 1, INFINITY})}, flags({2}, {1, 0}));
}
OP_CASES(has_inf) {
  return by_rows({f32({2, 2}, {1, NAN, 1, INFINITY})}, flags({2}, {0, 1}));
}
OP_CASES(count_nonzero) {
  return {{{with_zeros()}, {{"axes", 0}, {"keep_dims", true}}, {i64({1, 3}, {1, 2, 1})}},
          {{f32({2}, {NAN, -0.0})}, {{"all_if_no_axes", false}}, {i64({2}, {1, 0})}}};
}
OP_CASES(count_zero) {
  return {{{with_zeros()}, {}, {i64({}, {2})}}};
}
OP_CASES(zero_fraction) {
  return {{{i32({4}, {1, 0, 3, 4})}, {}, {doubles({}, {0.25})}}};
}
OP_CASES(entropy) {
  return by_rows({chances()}, doubles({2}, {kLn2, 1.5 * kLn2}));
}
OP_CASES(log_entropy) {
  return by_rows({chances()}, doubles({2}, {std::log(kLn2), std::log(1.5 * kLn2)}));
}
OP_CASES(shannon_entropy) {
  return by_rows({chances()}, doubles({2}, {1, 1.5}));
}
OP_CASES(norm) {
  const Tensor x = f32({2}, {3, -4});
  return {{{x}, {}, {f32({}, {5})}},
          {{x}, {{"p", 1.0}}, {f32({}, {7})}},
          {{x}, {{"p", 3.0}}, {f32({}, {std::cbrt(91)})}, 1e-6},
          {{x}, {{"p", double{INFINITY}}}, {f32({}, {4})}}};
}
OP_CASES(argamax) {
  return {{{with_zeros()}, {{"axes", 1}}, {i64({2}, {1, 0})}},
          {{Tensor::of<int8_t>({127, -128, 5})}, {}, {i64({}, {1})}}};
}
OP_CASES(argamin) {
  return by_rows({with_zeros()}, i64({2}, {0, 2}));
}
OP_CASES(percentile) {
  const Tensor x = i32({2, 3}, {4, 1, 3, 2, 9, 7});
  return {{{x}, {{"q", 30.0}}, {i32({}, {2})}},
          {{x}, {{"q", 35.0}}, {i32({}, {3})}},
          {{x}, {{"q", 35.0}, {"interpolation", "lower"}}, {i32({}, {2})}},
          {{x}, {{"q", 1.0}, {"interpolation", "higher"}, {"axes", 0}}, {i32({3}, {4, 9, 7})}}};
}
OP_CASES(sufficient_statistics) {
  return {{{with_zeros()}, {{"axes", 1}}, {f32({}, {3}), f32({2}, {-1, 0}), f32({2}, {25, 8})}}};
}
OP_CASES(normalize_moments) {
  return {{{i32({}, {2}), f32({2}, {4, 6}), f32({2}, {10, 26})},
           {{"shift", 10.0}},
           {f32({2}, {12, 13}), f32({2}, {1, 4})}}};
}

OP_CASES(reduce_dot) {
  return by_rows({with_zeros(), other()}, f32({2}, {-7, -8}));
}
OP_CASES(manhattan_distance) {
  return by_rows({with_zeros(), other()}, f32({2}, {8, 11}));
}
OP_CASES(euclidean_distance) {
  return by_rows({with_zeros(), other()}, f32({2}, {8, 7}));
}
OP_CASES(cosine_similarity) {
  return by_rows({with_zeros(), other()}, f32({2}, {-0.28, -std::sqrt(8) / 5}));
}
OP_CASES(cosine_distance) {
  return by_rows({with_zeros(), other()}, f32({2}, {1.28, 1 + std::sqrt(8) / 5}));
}
OP_CASES(jaccard_distance) {
  return by_rows({f32({1, 3}, {1, 2, 3}), other()}, f32({1}, {0.375}));
}
OP_CASES(hamming_distance) {
  return by_rows({with_zeros(), other()}, f32({2}, {1.0 / 3, 1}));
}
OP_CASES(all_close) {
  return by_rows({f32({6, 1}, {0, 100, 1, INFINITY, INFINITY, NAN}),
                  f32({6, 1}, {0.05, 105, 1.2, INFINITY, 1, NAN})},
                 flags({6}, {1, 1, 0, 1, 0, 0}), {{"epsilon", 0.1}});
}

OP_CASES(meets_condition) {
  const std::pair<const char*, std::vector<double>> outcomes[] = {
      {"near", {0, 0, 1, 1, 0, 0}},
      {"not_near", {1, 1, 0, 0, 1, 0}},
      {"less", {1, 1, 0, 0, 0, 0}},
      {"greater", {0, 0, 0, 1, 1, 0}},
      {"less_equal", {1, 1, 1, 0, 0, 0}},
      {"greater_equal", {0, 0, 1, 1, 1, 0}},
      {"abs_less", {0, 1, 0, 0, 0, 0}},
      {"abs_greater", {0, 0, 0, 1, 1, 0}},
      {"infinite", {0, 0, 0, 0, 1, 0}},
      {"nan", {0, 0, 0, 0, 0, 1}},
      {"equal", {0, 0, 1, 0, 0, 0}},
      {"not_equal", {1, 1, 0, 1, 1, 1}},
      {"abs_greater_equal", {1, 0, 1, 1, 1, 0}},
      {"abs_less_equal", {1, 1, 1, 0, 0, 0}},
      {"finite", {1, 1, 1, 1, 0, 0}},
      {"not_finite", {0, 0, 0, 0, 1, 1}}};
  std::vector<OpCase> cases;
  for (const auto& [condition, marks] : outcomes) {
    cases.push_back({{f32({6}, {-2, 0, 2, 2.25, INFINITY, NAN})},
                     {{"condition", condition}, {"value", 2.0}, {"epsilon", 0.5}},
                     {flags({6}, marks)}});
  }
  return cases;
}
OP_CASES(count_matches) {
  return by_rows({with_zeros()}, i64({2}, {2, 2}), over(-1));
}
OP_CASES(first_index) {
  return by_rows({with_zeros()}, i64({2}, {2, -1}), over(2));
}
OP_CASES(last_index) {
  return {{{with_zeros()}, over(1), {i64({}, {3})}}, {{f32({0}, {})}, over(1), {i64({}, {-1})}}};
}
OP_CASES(choose) {
  return {{{with_zeros()}, over(1), {f32({2}, {3, 2}), i64({}, {2})}},
          {{with_zeros(), other()}, {{"condition", "equal"}}, {f32({2}, {0, 3}), i64({}, {2})}}};
}

OP_CASES(is_non_decreasing) {
  return {{{i32({2, 2}, {1, 2, 2, 3})}, {}, {verdict(true)}},
          {{f32({2}, {1, NAN})}, {}, {verdict(false)}}};
}
OP_CASES(is_strictly_increasing) {
  return {{{i32({2, 2}, {1, 2, 2, 3})}, {}, {verdict(false)}},
          {{numbered({3})}, {}, {verdict(true)}},
          {{f32({}, {1})}, {}, {verdict(true)}}};
}
OP_CASES(is_numeric_tensor) {
  return {{{with_zeros()}, {}, {verdict(true)}}, {{verdict(true)}, {}, {verdict(false)}}};
}
OP_CASES(is_max) {
  return {{{i32({2, 2, 2}, {1, 5, 9, 0, 5, 2, 3, 4})},
           {{"axes", IntList{0, 2}}},
           {i32({2, 2, 2}, {0, 1, 1, 0, 0, 0, 0, 0})}},
          {{with_zeros()}, {}, {f32({2, 3}, {0, 0, 1, 0, 0, 0})}}};
}
OP_CASES(histogram) {
  return {{{numbered({7})}, {{"bins", 3}}, {i64({3}, {2, 2, 3})}},
          {{f32({2}, {2, 2})}, {{"bins", 3}}, {i64({3}, {2, 0, 0})}}};
}

OP_CASES(one_minus) {
  return {{{i32({2}, {3, -1})}, {}, {i32({2}, {-2, 2})}}};
}
OP_CASES(times_one_minus) {
  return {{{f32({2}, {3, 0.5})}, {}, {f32({2}, {-6, 0.25})}}};
}
OP_CASES(precise_gelu) {
  const auto formula = [](double x) {
    return x / 2 *
           (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + std::pow(0.044715 * x, 3))));
  };
  return {{{doubles({2}, {-2, 1})}, {}, {doubles({2}, {formula(-2), formula(1)})}, 1e-14}};
}
OP_CASES(stabilize) {
  return {{{f32({3}, {-9, 1, 2})}, {{"k", 2.0}}, {f32({3}, {-1.8964889, 1, 1.8964889})}, 1e-6}};
}
OP_CASES(set_range) {
  const Tensor x = f32({3}, {-1.5, 0.5, 2.5});
  return {{{x}, {{"min", -1.0}, {"max", 2.0}}, {f32({3}, {-6, 0.5, 6})}},
          {{x}, {}, {f32({3}, {0, 0.5, 0})}}};
}
OP_CASES(axpy) {
  return {{{other(), with_zeros()}, {{"alpha", 2.0}}, {f32({2, 3}, {0, 4, 9, 2, 6, 6})}}};
}

OP_CASES(clip_by_norm) {
  return by_rows({f32({3, 2}, {6, -8, 1, 2, 0, 0})}, f32({3, 2}, {3, -4, 1, 2, 0, 0}),
                 {{"limit", 5.0}});
}
OP_CASES(clip_by_average_norm) {
  return {{{f32({2}, {3, 4})}, {{"limit", 1.0}}, {f32({2}, {1.2, 1.6})}, 1e-6}};
}
OP_CASES(clip_by_global_norm) {
  return {{{f32({2}, {2, 4}), f32({}, {-4})},
           {{"limit", 3.0}},
           {f32({2}, {1, 2}), f32({}, {-2}), f32({}, {6})}}};
}

OP_CASES(flatten) {
  const std::vector inputs{numbered({2, 2}), i32({}, {9})};
  return {{inputs, {}, {i32({5}, {1, 2, 3, 4, 9})}},
          {inputs, {{"column_major", true}}, {i32({5}, {1, 3, 2, 4, 9})}}};
}
OP_CASES(tear) {
  return {{{numbered({2, 2, 2})},
           {{"axes", IntList{0, 2}}},
           {i32({2, 2}, {1, 2, 5, 6}), i32({2, 2}, {3, 4, 7, 8})}}};
}
OP_CASES(shapes_of) {
  return {{{with_zeros(), other()}, {}, {i64({2}, {2, 3}), i64({1}, {3})}}};
}
OP_CASES(evaluate_reduction_shape) {
  return {{{i32({3}, {4, 5, 6}), i32({1}, {-2})}, {}, {i64({2}, {4, 6})}},
          {{}, {{"shape", IntList{4, 5}}, {"axes", 0}, {"keep_dims", true}}, {i64({2}, {1, 5})}}};
}
OP_CASES(sparse_to_dense) {
  return {{{i32({2, 2}, {0, 1, 1, 0}), f32({2}, {5, 6})},
           {{"shape", IntList{2, 2}}},
           {f32({2, 2}, {0, 5, 6, 0})}},
          {{i64({2}, {2, 2}), i32({2}, {5, 6}), i32({}, {-1})},
           {{"shape", 3}},
           {i32({3}, {-1, -1, 6})}},
          {{i64({1}, {1}), Tensor::of<std::string>({"a"})},
           {{"shape", 2}},
           {Tensor::of<std::string>({"", "a"})}}};
}
OP_CASES(string_split) {
  return {
      {{Tensor::of<std::string>({"a, b, ", "c,d"}), Tensor::scalar<std::string>(", ")},
       {},
       {i64({4, 2}, {0, 0, 0, 1, 0, 2, 1, 0}), Tensor::of<std::string>({"a", "b", "", "c,d"})}}};
}

}  // namespace ndops::test
