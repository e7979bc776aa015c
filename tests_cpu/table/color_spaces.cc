#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

Tensor colors(const std::vector<double>& values) {
  return tensor_of(DType::float32, {std::ssize(values) / 3, 3}, values);
}

// Orange, a dull green, a dark violet, rose and grey.
Tensor some_rgb() {
  return colors({1, 0.5, 0, 0.4, 0.8, 0.4, 0.25, 0, 0.5, 1, 0, 0.5, 0.3, 0.3, 0.3});
}
Tensor some_hsv() {
  return colors({1 / 12.0, 1, 1, 1 / 3.0, 0.5, 0.8, 0.75, 1, 0.5, 11 / 12.0, 1, 1, 0, 0, 0.3});
}

// Red, blue and white, to the three digits of the standards.
Tensor primaries() {
  return colors({1, 0, 0, 0, 0, 1, 1, 1, 1});
}
Tensor primaries_in_yuv() {
  return colors({0.299, -0.147, 0.615, 0.114, 0.436, -0.1, 1, 0, 0});
}
Tensor primaries_in_yiq() {
  return colors({0.299, 0.596, 0.2115, 0.114, -0.321, 0.311, 1, 0, 0});
}

Tensor two_images(const std::vector<double>& values) {
  return tensor_of(DType::float32, {2, 1, 2, 1}, values);
}

}  // namespace

OP_CASES(rgb_to_hsv) {
  return {{{some_rgb()}, {}, {some_hsv()}, 1e-6},
          {{some_rgb().permute({1, 0})}, {{"axis", 0}}, {some_hsv().permute({1, 0})}, 1e-6},
          {{Tensor::of<double>({0, 0, 0})}, {}, {Tensor::of<double>({0, 0, 0})}}};
}

OP_CASES(hsv_to_rgb) {
  return {{{some_hsv()}, {}, {some_rgb()}, 1e-6}};
}

OP_CASES(rgb_to_yuv) {
  return {{{primaries()}, {}, {primaries_in_yuv()}, 1e-3}};
}

OP_CASES(yuv_to_rgb) {
  return {{{primaries_in_yuv()}, {}, {primaries()}, 1e-3}};
}

OP_CASES(rgb_to_yiq) {
  return {{{primaries()}, {}, {primaries_in_yiq()}, 1e-3}};
}

OP_CASES(yiq_to_rgb) {
  return {{{primaries_in_yiq()}, {}, {primaries()}, 1e-3}};
}

OP_CASES(adjust_hue) {
  return {{{colors({1, 0.5, 0, -1, -1, -3}), Tensor::scalar(-1 / 3.0)},
           {},
           {colors({0.5, 0, 1, -1, -3, -1})},
           1e-5}};
}

OP_CASES(adjust_saturation) {
  const Tensor images = colors({0.4, 0.8, 0.6});
  return {{{images}, {{"factor", 0.5}}, {colors({0.6, 0.8, 0.7})}, 1e-6},
          {{images}, {{"factor", 9}}, {colors({0, 0.8, 0.4})}, 1e-6}};
}

OP_CASES(adjust_contrast) {
  return {{{two_images({0, 2, 4, 10})}, {{"factor", 2}}, {two_images({-4, 0, 4, 16})}}};
}

OP_CASES(adjust_contrast_v2) {
  return {{{two_images({0, 2, 4, 10})}, {{"factor", 2}}, {two_images({-1, 3, 1, 13})}}};
}

}  // namespace ndops::test
