#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

/// One row of one channel, resized to as many pixels as `expected` has.
OpCase row_case(const std::vector<double>& row, Attributes attributes,
                const std::vector<double>& expected, DType dtype = DType::float32) {
  attributes.push_back({"size", IntList{1, std::ssize(expected)}});
  return {{tensor_of(dtype, {1, std::ssize(row), 1}, row)},
          attributes,
          {tensor_of(dtype, {1, std::ssize(expected), 1}, expected)},
          1e-4};
}

}  // namespace

OP_CASES(resize) {
  const Tensor ramp = f32({4}, {0, 8, 16, 24});
  const auto on_ramp = [&](const Attributes& attributes, const std::vector<double>& expected) {
    return OpCase{{ramp}, attributes, {f32({std::ssize(expected)}, expected)}, 1e-5};
  };
  const Attribute linear{"method", "linear"};
  return {{{u8({2, 2}, {1, 2, 3, 4}), Tensor(), Tensor::of<float>({1.5, 2})},
           {},
           {u8({3, 4}, {1, 1, 2, 2, 1, 1, 2, 2, 3, 3, 4, 4})}},
          {{f32({2, 1, 2}, {0, 4, 8, 12}), Tensor::of<int64_t>({4, 1})},
           {linear, {"axes", IntList{-1, 0}}},
           {f32({1, 1, 4}, {4, 5, 7, 8})}},
          {{Tensor::of<int16_t>({-7, 0, 7})},
           {linear, {"sizes", 9}, {"transform", "align_corners"}},
           {Tensor::of<int16_t>({-7, -5, -4, -2, 0, 2, 4, 5, 7})}},
          {{f32({2, 4}, {0, 1, 2, 3, 4, 5, 6, 7})},
           {{"sizes", IntList{2, 2}}, {"aspect_policy", "not_larger"}},
           {f32({1, 2}, {0, 2})}},
          on_ramp({{"scales", 0.6}, {"transform", "asymmetric"}, {"nearest_mode", "by_scale"}},
                  {0, 16}),
          on_ramp({{"sizes", 2}, {"transform", "tf_half_pixel_for_nn"}}, {8, 24}),
          on_ramp({{"sizes", 2}, {"nearest_mode", "round_prefer_ceil"}}, {8, 24}),
          on_ramp({linear, {"sizes", 1}, {"transform", "pytorch_half_pixel"}}, {0}),
          on_ramp({linear, {"scales", 0.625}, {"transform", "align_corners"}}, {0, 24}),
          on_ramp({linear, {"scales", 0.625}, {"transform", "half_pixel_symmetric"}}, {5.6, 18.4}),
          // The weights are 1, 3, 3, 1 eighths.
          on_ramp({linear, {"sizes", 2}, {"antialias", true}}, {5, 19}),
          on_ramp({linear, {"sizes", 2}, {"antialias", true}, {"exclude_outside", true}},
                  {40.0 / 7, 128.0 / 7}),
          // The weights are -1, 9, 9, -1 sixteenths.
          on_ramp({{"method", "cubic"}, {"sizes", 2}, {"cubic_coefficient", -0.5}}, {3.5, 20.5}),
          on_ramp({linear,
                   {"sizes", 5},
                   {"transform", "tf_crop_and_resize"},
                   {"roi", FloatList{1.5, -0.5}},
                   {"extrapolation_value", -1}},
                  {-1, 24, 12, 0, -1})};
}

OP_CASES(resample) {
  const auto of_bytes = [](const char* like, const char* method, const std::vector<double>& row,
                           const std::vector<double>& expected) {
    return row_case(row, {{"like", like}, {"method", method}}, expected, DType::uint8);
  };
  return {
      of_bytes("pillow", "linear", {0, 70, 140, 210}, {50, 160}),
      of_bytes("opencv", "linear", {0, 70, 140, 210}, {35, 175}),
      of_bytes("pillow", "nearest", {1, 2, 3, 4}, {2, 4}),
      of_bytes("opencv", "nearest", {1, 2, 3, 4}, {1, 3}),
      of_bytes("torch", "nearest", {1, 2, 3, 4}, {1, 3}),
      of_bytes("pillow", "area", {0, 30, 90}, {15, 90}),
      of_bytes("opencv", "area", {0, 30, 90}, {10, 70}),
      of_bytes("torch", "area", {0, 30, 90}, {15, 60}),
      of_bytes("tensorflow", "area", {0, 30, 90}, {10, 70}),
      of_bytes("opencv", "area", {0, 30}, {0, 15, 30}),
      // The weights are -3, 19, 19, -3 thirty-seconds, and the overshoot saturates.
      of_bytes("opencv", "cubic", {0, 0, 255, 255}, {0, 255}),
      of_bytes("torch", "cubic", {0, 32, 64, 96}, {13, 83}),
      // A clear pixel lends no colour.
      {{u8({1, 2, 2}, {200, 255, 10, 0})}, {{"size", IntList{1, 1}}}, {u8({1, 1, 2}, {199, 128})}}};
}

OP_CASES(gaussian_blur) {
  return {{{f32({2, 3}, {16, 0, 0, 0, 0, 0})}, {{"size", 3}}, {f32({2, 3}, {4, 2, 0, 4, 2, 0})}},
          // The weights are 0.274, 0.452 and 0.274.
          {{u8({1, 5, 1}, {0, 0, 100, 0, 0})},
           {{"size", IntList{1, 3}}, {"sigma", 1}},
           {u8({1, 5, 1}, {0, 27, 45, 27, 0})}}};
}

OP_CASES(resize_bilinear) {
  return {row_case({0, 12}, {}, {0, 6, 12, 12}),
          row_case({0, 12}, {{"align_corners", true}}, {0, 4, 8, 12}),
          {{u8({1, 2, 1, 1}, {0, 2}), Tensor::of<int32_t>({4, 1})},
           {{"half_pixel_centers", true}},
           {f32({1, 4, 1, 1}, {0, 0.5, 1.5, 2})}}};
}

OP_CASES(resize_bicubic) {
  return {row_case({0, 32}, {}, {0, 16, 32, 35}),
          row_case({0, 17, 34, 51}, {{"half_pixel_centers", true}}, {7, 44})};
}

OP_CASES(resize_nearest_neighbor) {
  return {row_case({1, 2, 3, 4}, {}, {1, 2, 3}, DType::int64),
          row_case({1, 2, 3, 4}, {{"align_corners", true}}, {1, 3, 4}),
          row_case({1, 2, 3, 4}, {{"half_pixel_centers", true}}, {2, 4})};
}

OP_CASES(resize_area) {
  return {row_case({0, 30, 90}, {}, {10, 70}),
          row_case({0, 30, 90}, {{"align_corners", true}}, {15, 90})};
}

OP_CASES(image_resize) {
  return {row_case({0, 7, 14, 21}, {{"antialias", true}}, {5, 16}),
          // The weights are 1 and exp(-2).
          row_case({0, 1}, {{"method", "gaussian"}}, {0.119203, 0.880797}),
          // 1, 16 and 1 eighteenths.
          row_case({0, 18, 0}, {{"method", "mitchellcubic"}}, {18.0 / 17, 16, 18.0 / 17}),
          {{u8({2, 4, 1}, {0, 1, 2, 3, 4, 5, 6, 7})},
           {{"size", IntList{2, 2}}, {"preserve_aspect_ratio", true}, {"method", "nearest"}},
           {f32({1, 2, 1}, {5, 7})}}};
}

OP_CASES(resize_images) {
  return {row_case({0, 12}, {}, {0, 6, 12, 12}),
          row_case({1, 2, 3, 4}, {{"method", "nearest"}, {"align_corners", true}}, {1, 4})};
}

OP_CASES(upsampling2d) {
  const Tensor x = f32({1, 2, 1, 2}, {1, 2, 3, 4});
  return {{{x}, {{"factors", IntList{1, 2}}}, {f32({1, 2, 2, 2}, {1, 2, 1, 2, 3, 4, 3, 4})}},
          {{x},
           {{"factors", IntList{1, 2}}, {"data_format", "channels_first"}},
           {f32({1, 2, 1, 4}, {1, 1, 2, 2, 3, 3, 4, 4})}}};
}

OP_CASES(upsampling3d) {
  return {{{u8({1, 1, 2, 1, 1}, {1, 2})},
           {{"factors", 2}},
           {u8({1, 2, 4, 2, 1}, {1, 1, 1, 1, 2, 2, 2, 2, 1, 1, 1, 1, 2, 2, 2, 2})}}};
}

OP_CASES(grid_sample) {
  const Tensor x = f32({1, 1, 2, 2}, {0, 4, 8, 12});
  const Tensor grid = f32({1, 1, 3, 2}, {0, -0.5, 1, 0.5, 2.5, -0.5});
  const auto row = [](const std::vector<double>& values) { return f32({1, 1, 1, 3}, values); };
  return {{{x, grid}, {}, {row({2, 6, 0})}},
          {{x, grid}, {{"padding", "border"}}, {row({2, 12, 4})}},
          {{x, grid}, {{"padding", "reflection"}}, {row({2, 12, 0})}},
          {{x, grid}, {{"padding", "reflection"}, {"align_corners", true}}, {row({4, 10, 3})}},
          {{x, grid}, {{"method", "nearest"}, {"align_corners", true}}, {row({0, 12, 0})}},
          {{f32({1, 1, 4}, {0, 32, 0, 64}), f32({1, 1, 1}, {0})},
           {{"method", "cubic"}},
           {f32({1, 1, 1}, {13})}}};
}

OP_CASES(affine_grid) {
  const Tensor theta = f32({1, 2, 3}, {2, 0, 1, 1, 1, 0});
  return {{{theta, Tensor::of<int64_t>({1, 3, 2, 2})},
           {},
           {f32({1, 2, 2, 2}, {0, -1, 2, 0, 0, 0, 2, 1})}},
          {{theta},
           {{"size", IntList{1, 3, 1, 2}}, {"align_corners", true}},
           {f32({1, 1, 2, 2}, {-1, -1, 3, 1})}}};
}

OP_CASES(crop_and_resize) {
  const std::vector<Tensor> inputs{u8({2, 2, 2, 1}, {0, 0, 0, 0, 0, 4, 8, 12}),
                                   f32({2, 4}, {0, 1, 1, 0, 0, 0.5, 0, 1.5}),
                                   Tensor::of<int32_t>({1, 1})};
  return {{inputs,
           {{"size", IntList{1, 3}}, {"extrapolation_value", -1}},
           {f32({2, 1, 3, 1}, {8, 6, 4, 2, 4, -1})}},
          {inputs,
           {{"size", IntList{1, 3}}, {"method", "nearest"}},
           {f32({2, 1, 3, 1}, {12, 12, 8, 4, 4, 0})}}};
}

OP_CASES(roi_align) {
  const std::vector<Tensor> inputs{f32({1, 1, 2, 4}, {0, 4, 8, 12, 16, 20, 24, 28}),
                                   f32({1, 4}, {0, 0, 4, 2}), Tensor::of<int64_t>({0})};
  return {{inputs, {{"size", IntList{1, 2}}}, {f32({1, 1, 1, 2}, {10, 18})}},
          {inputs, {{"size", IntList{1, 2}}, {"pooling", "max"}}, {f32({1, 1, 1, 2}, {20, 28})}},
          {inputs,
           {{"size", 1}, {"aligned", false}, {"spatial_scale", 0.5}, {"sampling_ratio", 1}},
           {f32({1, 1, 1, 1}, {12})}}};
}

OP_CASES(deformable_conv2d) {
  const Tensor x = f32({1, 2, 2, 2}, {0, 4, 8, 12, 1, 1, 1, 1});
  return {{{x, f32({1, 2, 1, 1}, {1, 100}), f32({1, 2, 2, 2}, {0.5, 0, 0, 0, 0, 0.5, 1, -9})},
           {},
           {f32({1, 1, 2, 2}, {104, 52, 112, 0})}},
          {{x, f32({2, 1, 1, 1}, {1, 3}), f32({1, 4, 1, 1}, {1, 1, -0.5, 0}), f32({2}, {10, 20}),
            f32({1, 2, 1, 1}, {0.5, 2})},
           {{"groups", 2}, {"offset_groups", 2}, {"strides", 2}},
           {f32({1, 2, 1, 1}, {16, 23})}}};
}

OP_CASES(extract_image_patches) {
  const Tensor images = u8({1, 2, 2, 1}, {1, 2, 3, 4});
  return {{{images}, {{"kernel", IntList{2, 1}}}, {u8({1, 1, 2, 2}, {1, 3, 2, 4})}},
          {{images},
           {{"kernel", 2}, {"padding_mode", "same"}, {"strides", IntList{2, 1}}},
           {u8({1, 1, 2, 4}, {1, 2, 3, 4, 2, 0, 4, 0})}}};
}

}  // namespace ndops::test
