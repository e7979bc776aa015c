#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

/// `shape`, of one spatial axis, with more of size 1 before that.
Shape widened(Shape shape, int spatial_axis, int rank) {
  for (int i = 1; i < rank; ++i) shape.insert(spatial_axis, 1);
  return shape;
}

/// Two channels (1, 2, 3) and (4, 5, 6) under the filters (1, 0) and (0, 10), in both layouts.
std::vector<OpCase> conv_cases(int rank) {
  return {{{f32(widened({1, 3, 2}, 1, rank), {1, 4, 2, 5, 3, 6}),
            f32(widened({2, 2, 1}, 0, rank), {1, 0, 0, 10}), f32({1}, {-60})},
           {{"activation", "relu"}},
           {f32(widened({1, 2, 1}, 1, rank), {0, 2})}},
          {{f32(widened({1, 2, 3}, 2, rank), {1, 2, 3, 4, 5, 6}),
            f32(widened({2, 1, 2}, 2, rank), {1, 0, 0, 10})},
           {{"data_format", "channels_first"},
            {"weight_format", "oihw"},
            {"groups", 2},
            {"padding_mode", "causal"}},
           {f32(widened({1, 2, 3}, 2, rank), {0, 1, 2, 40, 50, 60})}}};
}

/// (1, 2) spread two apart by the filter (1, 10, 100).
std::vector<OpCase> deconv_cases(int rank) {
  const Tensor x = f32(widened({1, 2, 1}, 1, rank), {1, 2});
  const Tensor weights = f32(widened({3, 1, 1}, 0, rank), {1, 10, 100});
  const Shape strides = widened({2}, 0, rank);
  const Attribute stride{"strides", IntList(strides.begin(), strides.end())};
  return {{{x, weights}, {stride}, {f32(widened({1, 5, 1}, 1, rank), {1, 10, 102, 20, 200})}},
          {{x, weights},
           {stride, {"padding_mode", "same"}},
           {f32(widened({1, 4, 1}, 1, rank), {1, 10, 102, 20})}}};
}

}  // namespace

OP_CASES(convolution) {
  const Tensor image = f32({1, 3, 3, 1}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  const Tensor right_minus_centre = f32({3, 3, 1, 1}, {0, 0, 0, 0, -1, 1, 0, 0, 0});
  std::vector<OpCase> cases;
  for (const char* algorithm : {"auto", "direct", "gemm", "winograd_2x2", "winograd_4x4"}) {
    cases.push_back(
        {{image, right_minus_centre, f32({1}, {1}), image},
         {{"window", "size=3x3 pad=1_1x1_1"}, {"algorithm", algorithm}, {"activation", "relu6"}},
         {f32({1, 3, 3, 1}, {3, 4, 1, 6, 6, 1, 6, 6, 1})},
         1e-4});
  }
  cases.push_back({{f32({1, 2, 1}, {1, 2}), f32({2, 1, 1}, {1, 10})},
                   {{"window", "size=2 pad=1_0 lhs_dilate=2 rhs_reversal=1"}},
                   {f32({1, 3, 1}, {1, 10, 2})}});
  // With no input channels, only the bias is left.
  cases.push_back(
      {{f32({1, 2, 0}, {}), f32({1, 0, 1}, {}), f32({1}, {7})}, {}, {f32({1, 2, 1}, {7, 7})}});
  return cases;
}

OP_CASES(dense) {
  const Tensor x = f32({2, 1, 2}, {1, 2, -3, 4});
  const Tensor weights = f32({2, 3}, {1, 0, 2, 0, -1, 1});
  const Tensor bias = f32({3}, {1, 0, -6});
  const Tensor residual = f32({2, 1, 3}, {10, 20, 30, 40, 50, 60});
  return {{{x, weights}, {}, {f32({2, 1, 3}, {1, -2, 4, -3, -4, -2})}},
          {{f32({2}, {1, 2}), weights, bias}, {{"activation", "relu"}}, {f32({3}, {2, 0, 0})}},
          {{x, weights, bias, residual},
           {{"activation", "leaky_relu"},
            {"activation_parameters", FloatList{0.5}},
            {"residual_last", true}},
           {f32({2, 1, 3}, {12, 19, 29, 39, 48, 56})}},
          {{f32({1, 0}, {}), f32({0, 3}, {}), bias}, {}, {f32({1, 3}, {1, 0, -6})}}};
}

// clang-format off
OP_CASES(conv1d) { return conv_cases(1); }
OP_CASES(conv2d) { return conv_cases(2); }
OP_CASES(conv3d) { return conv_cases(3); }
OP_CASES(deconv1d) { return deconv_cases(1); }
OP_CASES(deconv2d) { return deconv_cases(2); }
OP_CASES(deconv3d) { return deconv_cases(3); }
// clang-format on

OP_CASES(depthwise_conv2d) {
  return {{{f32({1, 1, 1, 2}, {1, 10}), f32({1, 1, 2, 3}, {1, 2, 3, 4, 5, 6})},
           {},
           {f32({1, 1, 1, 6}, {1, 2, 3, 40, 50, 60})}}};
}

OP_CASES(separable_conv2d) {
  return {{{f32({1, 1, 2, 2}, {1, 10, 2, 20}), f32({1, 2, 2, 1}, {1, 2, 3, 4}),
            f32({1, 1, 2, 3}, {1, 0, 1, 0, 1, -1}), f32({3}, {0, 0, 1})},
           {},
           {f32({1, 1, 1, 3}, {7, 100, -92})}}};
}

}  // namespace ndops::test
