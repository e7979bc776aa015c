#include <cmath>

#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

/// The second overlaps the first by 0.6 and has its corners the other way round. The third is
/// apart.
Tensor three_boxes() {
  return Tensor::of<float>({0, 0, 1, 4, 1, 5, 0, 1, 9, 9, 10, 10}, {3, 4});
}

Tensor three_scores() {
  return Tensor::of<float>({0.8F, 0.9F, 0.5F});
}

}  // namespace

OP_CASES(non_max_suppression) {
  const std::vector<Tensor> inputs{three_boxes(), three_scores()};
  return {{inputs, {}, {Tensor::of<int32_t>({1, 2})}},
          {inputs, {{"iou_threshold", 0.6}}, {Tensor::of<int32_t>({1, 0, 2})}},
          {inputs, {{"score_threshold", 0.5}}, {Tensor::of<int32_t>({1})}},
          {inputs, {{"score_threshold", 1}}, {Tensor::of<int32_t>({})}},
          {{three_boxes(), Tensor::of<float>({-2, -2, NAN}), Tensor::scalar(5)},
           {},
           {Tensor::of<int32_t>({0})}}};
}

OP_CASES(non_max_suppression_with_scores) {
  const std::vector<Tensor> inputs{three_boxes(), three_scores()};
  return {{inputs,
           {{"max_output_size", 4}, {"pad", true}},
           {Tensor::of<int32_t>({1, 2, 0, 0}), Tensor::of<float>({0.9F, 0.5F, 0, 0}),
            Tensor::scalar(2)}},
          {inputs,
           {{"sigma", 0.18}},
           {Tensor::of<int32_t>({1, 2, 0}), Tensor::of<float>({0.9F, 0.5F, 0.8F / std::exp(1.0F)}),
            Tensor::scalar(3)},
           1e-6}};
}

OP_CASES(non_max_suppression_overlaps) {
  return {{{Tensor::of<float>({1, 0, 0, 3, 1, 0, 0, 3, 1}, {3, 3}), three_scores()},
           {{"overlap_threshold", 2}},
           {Tensor::of<int32_t>({1, 0})}}};
}

OP_CASES(non_max_suppression_by_class) {
  const Tensor boxes = three_boxes().reshape({1, 3, 4});
  const Tensor scores = Tensor::of<float>({1, 2, 3, 6, 5, 4}, {1, 2, 3});
  return {
      {{boxes, scores}, {}, {Tensor::of<int64_t>({0, 0, 2, 0, 0, 1, 0, 1, 0, 0, 1, 2}, {4, 3})}},
      {{boxes, scores},
       {{"centered", true}, {"max_output_size", 2}, {"score_threshold", 3}},
       {Tensor::of<int64_t>({0, 1, 0, 0, 1, 1}, {2, 3})}},
      {{boxes, scores}, {{"max_output_size", 0}}, {Tensor::of<int64_t>({}, {0, 3})}}};
}

}  // namespace ndops::test
