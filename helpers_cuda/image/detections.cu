#include "core/slots/detections.h"
#include "helpers_cuda/image/thinning.cuh"
#include "helpers_cuda/kernels/dense.h"
#include "helpers_cuda/kernels/divider.cuh"

namespace ndops::cuda {
namespace {

template <class T>
__global__ void convert_each(const T* boxes, int64_t count, BoxFormat from, BoxFormat to,
                             T* converted) {
  for (const int64_t i : thread_items(count)) {
    const T* const at = boxes + 4 * i;
    const std::array<T, 4> box = convert_box<T>({at[0], at[1], at[2], at[3]}, from, to);
#pragma unroll
    for (int k = 0; k < 4; ++k) converted[4 * i + k] = box[k];
  }
}

void convert_boxes(const LaunchContext& context, const Tensor& boxes, BoxFormat from, BoxFormat to,
                   const Tensor& converted) {
  dispatch<kWideFloats>(boxes.dtype(), [&]<class T>() {
    launch(context, thread_for_each(boxes.size() / 4), convert_each<T>, boxes.data<T>(),
           boxes.size() / 4, from, to, converted.mutable_data<T>());
  });
}

__global__ void measure_pairs(BoxReader boxes, BoxReader others, Divider n, Divider m, int64_t size,
                              float* __restrict__ overlaps) {
  for (const int64_t i : thread_items(size)) {
    const auto [row, column] = m.divide(i);
    overlaps[i] =
        overlap_of(boxes.extent(row), others.extent(n.divide(row).quotient * m.divisor() + column));
  }
}

void box_iou(const LaunchContext& context, const Tensor& boxes, const Tensor& others,
             BoxFormat format, const Tensor& overlaps) {
  launch(context, thread_for_each(overlaps.size()), measure_pairs,
         BoxReader{boxes.data<float>(), format}, BoxReader{others.data<float>(), format},
         Divider(boxes.dim(1)), Divider(others.dim(1)), overlaps.size(),
         overlaps.mutable_data<float>());
}

/// A list for each class of each image.
struct GroupCandidates {
  GroupedBoxes all;

  __device__ float score(int64_t i) const { return all.scores[i]; }
  __device__ Candidate operator()(int64_t i) const {
    return {all.images != nullptr ? all.images[i] : 0, all.classes != nullptr ? all.classes[i] : 0,
            score(i), all.boxes.extent(i), 0};
  }
};

/// The score's key above the box's number.
__global__ void write_ranks(const float* scores, int64_t count, int64_t* picks) {
  for (const int64_t i : thread_items(count)) {
    picks[i] |= int64_t{sort_key(scores[picks[i]], true)} << 31;
  }
}

__global__ void take_best(const int64_t* ranks, const int64_t* order, int64_t count,
                          int32_t* best) {
  for (const int64_t i : thread_items(count)) {
    best[i] = static_cast<int32_t>(ranks[order[i]] & INT32_MAX);
  }
}

Tensor suppress_groups(const LaunchContext& context, const GroupedBoxes& all,
                       const Suppression& rule) {
  const Tensor picks = pick_candidates(context, GroupCandidates{all}, all.count, rule);
  Tensor best = Tensor::empty(DType::int32, {std::min(rule.limit, picks.size())}, context.device);
  if (best.size() == 0) return best;
  launch(context, thread_for_each(picks.size()), write_ranks, all.scores, picks.size(),
         picks.mutable_data<int64_t>());
  const Tensor order = Tensor::empty(DType::int64, {picks.size()}, context.device);
  sort_rows(context, picks, order);
  launch(context, thread_for_each(best.size()), take_best, picks.data<int64_t>(),
         order.data<int64_t>(), best.size(), best.mutable_data<int32_t>());
  return best;
}

/// A list for each image. A candidate is a box with its best class, or with any if there is no
/// table of those.
struct DetectorCandidates {
  struct Place {
    int64_t image;
    int64_t box;
    int64_t label;
  };

  DetectorOutput output;
  Divider boxes;
  Divider classes;
  const int32_t* best_labels;
  bool across_classes;

  __device__ Place place(int64_t i) const {
    const Divider::Result pair =
        best_labels != nullptr ? Divider::Result{i, best_labels[i]} : classes.divide(i);
    const auto [image, box] = boxes.divide(pair.quotient);
    return {image, box, pair.remainder};
  }
  __device__ float score(int64_t i) const {
    const Place at = place(i);
    return output.score(at.image, at.box, at.label);
  }
  __device__ Candidate operator()(int64_t i) const {
    const Place at = place(i);
    return {at.image, 0, score(i), output.boxes(at.image).extent(at.box),
            across_classes ? 0 : static_cast<int32_t>(at.label)};
  }
};

/// So many neighbouring lanes share a box, which keeps a card busy with a few thousand boxes.
constexpr int kLanesPerBox = 8;

__global__ void find_best_labels(DetectorOutput output, Divider boxes, int32_t* labels) {
  const int64_t count = output.images * output.count;
  for (const int64_t lane : thread_items(round_up(count * kLanesPerBox, kWarpSize))) {
    const int64_t i = lane / kLanesPerBox;
    const auto [image, box] = boxes.divide(i);
    float best = -INFINITY;
    int32_t best_label = 0;
    for (int64_t label = lane % kLanesPerBox; i < count && label < output.classes;
         label += kLanesPerBox) {
      const float score = output.score(image, box, label);
      best_label = score > best ? static_cast<int32_t>(label) : best_label;
      best = score > best ? score : best;
    }
    for (int distance = kLanesPerBox / 2; distance > 0; distance /= 2) {
      const float other = __shfl_xor_sync(kAllLanes, best, distance);
      const int32_t other_label = __shfl_xor_sync(kAllLanes, best_label, distance);
      if (other > best || (other == best && other_label < best_label)) {
        best = other;
        best_label = other_label;
      }
    }
    if (i < count && lane % kLanesPerBox == 0) labels[i] = best_label;
  }
}

__global__ void write_detections(DetectorCandidates candidates, const int64_t* picks, int64_t count,
                                 Detections detections) {
  for (const int64_t row : thread_items(count)) {
    const DetectorCandidates::Place at = candidates.place(picks[row]);
    detections.write(row, candidates.output, at.image, at.box, at.label);
  }
}

void select_detections(const LaunchContext& context, const DetectorOutput& output,
                       const DetectionRule& rule, FunctionRef<Detections(int64_t)> allocate) {
  const int64_t boxes = output.images * output.count;
  const int64_t labelled = rule.multi_label ? 0 : boxes;
  const DeviceScratch<int32_t> labels(context, labelled);
  launch(context, thread_for_each(labelled * kLanesPerBox), find_best_labels, output,
         Divider(output.count), labels.data());
  const DetectorCandidates candidates{output, Divider(output.count), Divider(output.classes),
                                      rule.multi_label ? nullptr : labels.data(),
                                      rule.across_classes};
  const Tensor picks = pick_candidates(
      context, candidates, rule.multi_label ? boxes * output.classes : boxes, rule.suppression);
  launch(context, thread_for_each(picks.size()), write_detections, candidates,
         picks.data<int64_t>(), picks.size(), allocate(picks.size()));
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::convert_boxes, convert_boxes);
REGISTER_CUDA_HELPER(helpers::box_iou, box_iou);
REGISTER_CUDA_HELPER(helpers::suppress_groups, suppress_groups);
REGISTER_CUDA_HELPER(helpers::select_detections, select_detections);

}  // namespace ndops::cuda
