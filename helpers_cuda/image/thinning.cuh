#pragma once

#include "core/box_overlap.h"
#include "core/sort_key.h"
#include "helpers_cuda/index/sort_rows.h"
#include "helpers_cuda/kernels/launch.cuh"

// Greedy suppression of many lists at once: candidates are sorted by list and score, and then a
// block thins out each list.

namespace ndops::cuda {

struct Candidate {
  /// Together they name its list.
  int64_t list;
  int64_t sublist;
  float score;
  Extent box;
  /// Within a list, it only suppresses candidates with the same tag.
  int32_t tag;
};

/// One load takes it whole.
struct alignas(16) AlignedExtent : Extent {};

/// The places of the bytes that are not zero, as int64 [count, 1]. Waits for the count.
Tensor places_of_set(const LaunchContext& context, const Tensor& flags);

/// Sets the flag in `kept`, which starts clear, of each candidate that stays. `starts` holds the
/// place of each list's first candidate. `boxes` and `tags` are overwritten.
void thin_sorted_lists(const LaunchContext& context, AlignedExtent* boxes, int32_t* tags,
                       const Tensor& starts, const Suppression& rule, const Tensor& kept);

namespace thinning {

template <class Source>
__global__ void flag_candidates(Source source, int64_t count, float threshold, bool* flags) {
  for (const int64_t i : thread_items(count)) flags[i] = source.score(i) > threshold;
}

template <class Source>
__global__ void write_keys(Source source, const int64_t* numbers, int64_t count, int64_t* keys) {
  for (const int64_t i : thread_items(count)) {
    const Candidate candidate = source(numbers[i]);
    keys[3 * i] = candidate.list;
    keys[3 * i + 1] = candidate.sublist;
    keys[3 * i + 2] = sort_key(candidate.score, true);
  }
}

template <class Source>
__global__ void arrange(Source source, const int64_t* numbers, const int64_t* order,
                        const int64_t* keys, int64_t count, AlignedExtent* boxes, int32_t* tags,
                        bool* is_first, bool* kept) {
  for (const int64_t i : thread_items(count)) {
    const Candidate candidate = source(numbers[order[i]]);
    boxes[i] = {candidate.box};
    tags[i] = candidate.tag;
    is_first[i] = i == 0 || keys[3 * order[i - 1]] != candidate.list ||
                  keys[3 * order[i - 1] + 1] != candidate.sublist;
    kept[i] = false;
  }
}

template <class Index>
__global__ void look_up(const Index* numbers, const Index* order, int64_t count, Index* places) {
  for (const int64_t i : thread_items(count)) places[i] = numbers[order[places[i]]];
}

}  // namespace thinning

/// The numbers of the candidates that stay, as int64 [picked, 1], by list and then the best first.
/// `source(i)` is the Candidate with the number i, below `count`, and `source.score(i)` its score.
template <class Source>
Tensor pick_candidates(const LaunchContext& context, const Source& source, int64_t count,
                       const Suppression& rule) {
  const Tensor qualifies = Tensor::empty(DType::boolean, {count}, context.device);
  launch(context, thread_for_each(count), thinning::flag_candidates<Source>, source, count,
         rule.score_threshold, qualifies.mutable_data<bool>());
  Tensor numbers = places_of_set(context, qualifies);
  const int64_t size = numbers.size();
  if (size == 0) return numbers;

  const Tensor keys = Tensor::empty(DType::int64, {size, 3}, context.device);
  const Tensor order = Tensor::empty(DType::int64, {size}, context.device);
  launch(context, thread_for_each(size), thinning::write_keys<Source>, source,
         numbers.data<int64_t>(), size, keys.mutable_data<int64_t>());
  sort_rows(context, keys, order);

  const DeviceScratch<AlignedExtent> boxes(context, size);
  const DeviceScratch<int32_t> tags(context, size);
  const Tensor is_first = Tensor::empty(DType::boolean, {size}, context.device);
  const Tensor kept = Tensor::empty(DType::boolean, {size}, context.device);
  launch(context, thread_for_each(size), thinning::arrange<Source>, source, numbers.data<int64_t>(),
         order.data<int64_t>(), keys.data<int64_t>(), size, boxes.data(), tags.data(),
         is_first.mutable_data<bool>(), kept.mutable_data<bool>());
  thin_sorted_lists(context, boxes.data(), tags.data(), places_of_set(context, is_first), rule,
                    kept);

  Tensor picks = places_of_set(context, kept);
  launch(context, thread_for_each(picks.size()), thinning::look_up<int64_t>,
         numbers.data<int64_t>(), order.data<int64_t>(), picks.size(),
         picks.mutable_data<int64_t>());
  return picks;
}

}  // namespace ndops::cuda
