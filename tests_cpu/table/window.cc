#include <cmath>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

/// 1 2 3 4 5 -6 along the last of `rank` spatial axes, and a kernel for that axis alone.
OpCase pooled_line(int rank, Attributes attributes, const std::vector<double>& expected) {
  const auto line = [&](const std::vector<double>& values) {
    Shape shape = Shape::filled(rank + 2, 1);
    shape[rank] = std::ssize(values);
    return f32(shape, values);
  };
  IntList kernel(rank, 1);
  kernel.back() = 4;
  attributes.push_back({"kernel", kernel});
  return {{line({1, 2, 3, 4, 5, -6})}, attributes, {line(expected)}, 1e-6};
}

std::vector<OpCase> max_pooling_cases(int rank) {
  return {pooled_line(rank, {}, {4}), pooled_line(rank, {{"ceil_mode", true}}, {4, 5}),
          pooled_line(rank, {{"strides", 1}, {"padding_mode", "same"}}, {3, 4, 5, 5, 5, 5})};
}

std::vector<OpCase> average_pooling_cases(int rank) {
  return {pooled_line(rank, {{"ceil_mode", true}, {"count_padding", true}}, {2.5, -0.5}),
          pooled_line(rank, {{"padding_mode", "same"}}, {2, 1}),
          pooled_line(rank, {{"padding_mode", "same"}, {"count_padding", true}}, {1.5, 0.75})};
}

std::vector<OpCase> norm_pooling_cases(int rank) {
  return {pooled_line(rank, {{"p", 1}, {"strides", 2}}, {10, 18}),
          pooled_line(rank, {}, {std::sqrt(30.0F)}),
          pooled_line(rank, {{"p", 3}}, {std::cbrt(100.0F)})};
}

}  // namespace

OP_CASES(reduce_window) {
  const Tensor x = f32({2, 3}, {1, 5, 2, 4, 3, 6});
  return {{{x}, {{"reducer", "max"}, {"window", "size=2x2"}}, {f32({1, 2}, {5, 6})}},
          {{x},
           {{"reducer", "min"}, {"window", "size=1x3 pad=0_0x1_1"}},
           {f32({2, 3}, {1, 1, 2, 3, 3, 3})}},
          {{x},
           {{"reducer", "sum"}, {"window", "size=2x1 pad=0_0x0_-1 lhs_dilate=1x2"}},
           {f32({1, 4}, {5, 0, 8, 0})}}};
}

OP_CASES(maxpool1d) {
  return max_pooling_cases(1);
}

OP_CASES(maxpool2d) {
  return max_pooling_cases(2);
}

OP_CASES(maxpool3d) {
  return max_pooling_cases(3);
}

OP_CASES(avgpool1d) {
  return average_pooling_cases(1);
}

OP_CASES(avgpool2d) {
  return average_pooling_cases(2);
}

OP_CASES(avgpool3d) {
  return average_pooling_cases(3);
}

OP_CASES(pnormpool1d) {
  return norm_pooling_cases(1);
}

OP_CASES(pnormpool2d) {
  return norm_pooling_cases(2);
}

OP_CASES(pnormpool3d) {
  return norm_pooling_cases(3);
}

OP_CASES(max_pool_with_argmax) {
  const Tensor x = f32({2, 1, 2, 2}, {1, 7, 7, 3, 8, 2, 0, 9});
  return {{{x},
           {{"kernel", "1,2"}},
           {f32({2, 1, 1, 2}, {7, 7, 8, 9}), Tensor::of<int64_t>({2, 1, 0, 3}, {2, 1, 1, 2})}},
          {{x},
           {{"kernel", 2}, {"data_format", "channels_first"}, {"include_batch", true}},
           {f32({2, 1, 1, 1}, {7, 9}), Tensor::of<int64_t>({1, 7}, {2, 1, 1, 1})}}};
}

OP_CASES(dilation2d) {
  return {{{f32({1, 2, 2, 1}, {1, 2, 3, 4}), f32({2, 2, 1}, {4, 2, 1, 0})},
           {{"padding_mode", "same"}},
           {f32({1, 2, 2, 1}, {5, 6, 7, 8})}}};
}

OP_CASES(im2col) {
  return {{{f32({1, 1, 2, 2}, {1, 2, 3, 4})},
           {{"kernel", "2,2"}, {"padding", "0,1,0,0"}, {"padding_value", 9}},
           {f32({1, 1, 2, 2, 1, 2}, {9, 1, 1, 2, 9, 3, 3, 4})}}};
}

OP_CASES(col2im) {
  const Tensor columns = f32({1, 1, 2, 2, 1, 2}, {9, 1, 1, 2, 9, 3, 3, 4});
  const Tensor image = f32({1, 1, 2, 2}, {2, 2, 6, 4});
  return {{{columns}, {{"size", 2}, {"padding", "0,1,0,0"}}, {image}},
          {{columns, Tensor::of<int64_t>({2, 2})}, {{"padding", "0,1,0,0"}}, {image}}};
}

OP_CASES(pad) {
  const Tensor x = f32({3}, {1, 2, 3});
  const auto continued = [&](const char* mode, const std::vector<double>& expected) {
    return OpCase{{x}, {{"padding", "1_2"}, {"mode", mode}}, {f32({6}, expected)}};
  };
  return {{{x}, {{"padding", "-1_1_1"}, {"value", 7}}, {f32({5}, {7, 2, 7, 3, 7})}},
          {{x, Tensor::scalar(8.0F)}, {{"padding", "1_-1"}}, {f32({3}, {8, 1, 2})}},
          continued("reflect", {2, 1, 2, 3, 2, 1}),
          continued("symmetric", {1, 1, 2, 3, 3, 2}),
          continued("edge", {1, 1, 2, 3, 3, 3}),
          continued("wrap", {3, 1, 2, 3, 1, 2})};
}

}  // namespace ndops::test
