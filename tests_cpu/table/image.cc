#include <cmath>

#include "tests_cpu/table/op_table.h"

namespace ndops::test {

OP_CASES(connected_components) {
  const Tensor images = tensor_of(DType::uint8, {2, 2, 3}, {5, 0, 7, 0, 5, 7, 1, 2, 0, 0, 2, 2});
  const auto labels = [](DType dtype, const std::vector<double>& values) {
    return tensor_of(dtype, {2, 2, 3}, values);
  };
  return {{{images}, {}, {labels(DType::int32, {1, 0, 2, 0, 3, 2, 4, 5, 0, 0, 5, 5})}},
          {{images},
           {{"connectivity", 8}, {"per_image", true}, {"dtype", DType::int64}},
           {labels(DType::int64, {1, 0, 2, 0, 1, 2, 1, 2, 0, 0, 2, 2})}},
          {{Tensor::of<int32_t>({9, 0, 9, 9}, {1, 4})},
           {},
           {Tensor::of<int32_t>({1, 0, 2, 2}, {1, 4})}}};
}

OP_CASES(component_stats) {
  return {{{Tensor::of<int32_t>({0, 3, 3, 0, 0, 3, 0, 0, 0, 1, 0, 0}, {2, 2, 3})},
           {},
           {Tensor::of<int32_t>({1, 0, 1, 0, 0, 0, -1, -1, 0, 1, 1, 2}, {3, 4}),
            Tensor::of<int64_t>({1, 0, 3}),
            Tensor::of<double>({1, 0, NAN, NAN, 1.0 / 3, 5.0 / 3}, {3, 2}),
            Tensor::of<int32_t>({1, -1, 0})}}};
}

OP_CASES(draw_bounding_boxes) {
  const auto image = [](const std::vector<double>& values) {
    return tensor_of(DType::uint8, {1, 3, 5, 1}, values);
  };
  const Tensor blank = image(std::vector<double>(15, 1));
  const Tensor boxes = Tensor::of<float>({0, 0, 1, 0.5, 0.5, 0.5, 2, 1}, {1, 2, 4});
  return {{{blank, boxes, Tensor::of<float>({7, 9}, {2, 1})},
           {},
           {image({7, 7, 7, 1, 1, 7, 1, 9, 9, 9, 7, 7, 9, 1, 9})}},
          {{blank, boxes.slice(1, 0, 1)},
           {{"thickness", 2}},
           {image({255, 255, 255, 1, 1, 255, 255, 255, 1, 1, 255, 255, 255, 1, 1})}}};
}

OP_CASES(normalize_boxes) {
  return {{{Tensor::of<int32_t>({0, 1, 2, 4, 0, 0, -1, -1}, {2, 4}),
            Random(1).tensor(DType::uint8, {1, 3, 5, 1})},
           {},
           {Tensor::of<float>({0, 0.25, 1, 1, NAN, NAN, NAN, NAN}, {2, 4})}}};
}

OP_CASES(rgb_to_grayscale) {
  return {{{Tensor::of<uint8_t>({255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255}, {4, 3})},
           {},
           {Tensor::of<uint8_t>({76, 150, 29, 255}, {4, 1})}},
          {{Tensor::of<uint16_t>({65535, 65535, 65535, 0})}, {}, {Tensor::of<uint16_t>({65535})}},
          {{Tensor::of<float>({1, 2, 3})}, {}, {Tensor::of<float>({1.8149F})}, 1e-6},
          {{Tensor::of<uint8_t>({9}, {1, 1})}, {}, {Tensor::of<uint8_t>({9}, {1, 1})}}};
}

}  // namespace ndops::test
