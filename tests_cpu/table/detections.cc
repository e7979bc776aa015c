#include <cmath>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

/// The first two overlap by 0.6, and the third is apart.
Tensor three_detections() {
  return f32({3, 4}, {0, 0, 4, 1, 1, 0, 5, 1, 9, 9, 10, 11});
}

}  // namespace

OP_CASES(convert_boxes) {
  const std::map<std::string, Tensor> forms{{"xyxy", f32({1, 4}, {1, 2, 5, 8})},
                                            {"yxyx", f32({1, 4}, {2, 1, 8, 5})},
                                            {"xywh", f32({1, 4}, {1, 2, 4, 6})},
                                            {"cxcywh", f32({1, 4}, {3, 5, 4, 6})}};
  std::vector<OpCase> cases{{{tensor_of(DType::float16, {4}, {3, 5, 4, 6})},
                             {{"from_format", "cxcywh"}},
                             {tensor_of(DType::float16, {4}, {1, 2, 5, 8})}}};
  for (const auto& [from, given] : forms) {
    for (const auto& [to, wanted] : forms) {
      cases.push_back({{given}, {{"from_format", from}, {"to_format", to}}, {wanted}});
    }
  }
  return cases;
}

OP_CASES(box_iou) {
  return {{{three_detections(), f32({3, 4}, {4, 1, 0, 0, 9, 9, 9, 9, NAN, 0, 4, 1})},
           {},
           {f32({3, 3}, {1, 0, 0, 0.6, 0, 0, 0, 0, 0})},
           1e-7},
          {{i32({2, 1, 4}, {0, 0, 2, 2, 4, 4, 2, 2}), i32({2, 1, 4}, {0, 0, 2, 1, 5, 5, 1, 1})},
           {{"format", "xywh"}},
           {f32({2, 1, 1}, {0.5, 0.25})}}};
}

OP_CASES(batched_nms) {
  const Tensor scores = f32({3}, {0.8, 0.9, 0.85});
  const Tensor apart = i64({3}, {-1, 0x1p32 - 1, -1});
  return {{{three_detections(), scores}, {}, {i32({2}, {1, 2})}},
          {{three_detections(), scores, apart}, {}, {i32({3}, {1, 2, 0})}},
          {{three_detections(), scores, i32({3}, {7, 7, 3}), apart},
           {{"max_output_size", 2}},
           {i32({2}, {1, 2})}},
          {{three_detections(), f32({3}, {1, 1, NAN}), Tensor(), i32({3}, {2, 2, 0})},
           {},
           {i32({1}, {0})}},
          {{three_detections(), scores}, {{"score_threshold", 0.95}}, {i32({0}, {})}},
          {{f32({0, 4}, {}), f32({0}, {})}, {}, {i32({0}, {})}}};
}

OP_CASES(select_detections) {
  const std::vector<Tensor> inputs{three_detections().reshape({1, 3, 4}),
                                   f32({1, 3, 2}, {0.5, 0.75, 0.875, 0.125, NAN, 0.375})};
  const auto picked = [](const std::vector<double>& indices, const std::vector<double>& classes,
                         const std::vector<double>& scores) {
    const int64_t count = std::ssize(indices);
    std::vector<double> boxes;
    for (const double index : indices) {
      for (const double side :
           values_of(three_detections().select(0, static_cast<int64_t>(index)))) {
        boxes.push_back(side);
      }
    }
    return std::vector{f32({count, 4}, boxes), f32({count}, scores), i32({count}, classes),
                       i32({count}, std::vector<double>(count)), i32({count}, indices)};
  };
  return {
      {inputs, {}, picked({1, 0, 2}, {0, 1, 1}, {0.875, 0.75, 0.375})},
      {inputs, {{"across_classes", true}}, picked({1, 2}, {0, 1}, {0.875, 0.375})},
      {inputs,
       {{"multi_label", true}, {"iou_threshold", 1}, {"max_detections", 3}},
       picked({1, 0, 0}, {0, 1, 0}, {0.875, 0.75, 0.5})},
      {inputs, {{"score_threshold", 0.875}}, picked({}, {}, {})},
      {{f32({2, 1, 4}, {0, 0, 1, 1, 3, 5, 4, 6}), f32({2, 1, 1}, {0, 1})},
       {{"format", "cxcywh"}},
       {f32({1, 4}, {1, 2, 5, 8}), f32({1}, {1}), i32({1}, {0}), i32({1}, {1}), i32({1}, {0})}}};
}

}  // namespace ndops::test
