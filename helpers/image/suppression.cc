#include "core/slots/suppression.h"

#include <algorithm>
#include <bit>

#include "core/allocator.h"
#include "core/integer_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "helpers/image/suppression.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// The picked boxes, a coordinate at a time, so that a vector of them is compared at once.
class PickedExtents {
 public:
  explicit PickedExtents(int64_t most) : blocks_(ceil_divide(most, kBlock)) {}

  void add(const Extent& box) {
    Block& block = blocks_[count_ / kBlock];
    const int64_t i = count_++ % kBlock;
    if (i == 0) block = {};  // Empty boxes, which overlap nothing.
    block.top[i] = box.top;
    block.left[i] = box.left;
    block.bottom[i] = box.bottom;
    block.right[i] = box.right;
  }

  HWY_FLATTEN bool any_overlaps(const Extent box, float threshold) const {
    for (int64_t first = 0; first < count_; first += kBlock) {
      const Block& block = blocks_[first / kBlock];
      // Most blocks have no box that even touches this one, and are spared the divisions.
      int touching = threshold < 0 ? 1 : 0;
      for (int i = 0; i < kBlock; ++i) {
        touching |= static_cast<int>(block.top[i] < box.bottom) &
                    static_cast<int>(block.bottom[i] > box.top) &
                    static_cast<int>(block.left[i] < box.right) &
                    static_cast<int>(block.right[i] > box.left);
      }
      if (touching == 0) continue;
      int overlapping = 0;
      for (int i = 0; i < kBlock; ++i) {
        const Extent other{block.top[i], block.left[i], block.bottom[i], block.right[i]};
        overlapping |= static_cast<int>(overlap_of(box, other) > threshold);
      }
      if (overlapping != 0) return true;
    }
    return false;
  }

 private:
  static constexpr int kBlock = 64;

  struct Block {
    float top[kBlock];
    float left[kBlock];
    float bottom[kBlock];
    float right[kBlock];
  };

  Scratch<Block> blocks_;
  int64_t count_ = 0;
};

/// Sorts by falling score and then by rising index, which the low half holds.
uint64_t order_key(float score, int64_t index) {
  const auto bits = std::bit_cast<uint32_t>(score + 0.0F);
  return uint64_t{bits >> 31 != 0 ? bits : bits ^ 0x7fffffffU} << 32 | index;
}

/// Tries the candidates from the best down, and sorts only as far as it gets.
void pick_in_order(const float* boxes, const float* scores, int64_t count, const Suppression& rule,
                   std::vector<PickedBox>& picks) {
  const Scratch<uint64_t> keys(count);
  uint64_t* end = keys.data();
  for (int64_t i = 0; i < count; ++i) {
    if (scores[i] > rule.score_threshold) *end++ = order_key(scores[i], i);
  }
  if (end == keys.data()) return;
  PickedExtents picked(std::min(rule.limit, end - keys.data()));
  uint64_t* sorted = keys.data();
  for (uint64_t* key = sorted; key < end && std::ssize(picks) < rule.limit; ++key) {
    if (key == sorted) {
      sorted += std::min(end - sorted, 2 * (rule.limit + (key - keys.data())));
      std::nth_element(key, sorted, end);
      std::sort(key, sorted);
    }
    const auto index = static_cast<int32_t>(*key & INT32_MAX);
    const Extent box = Extent::of(boxes + int64_t{4} * index, rule.centred);
    if (picked.any_overlaps(box, rule.overlap_threshold)) continue;
    picked.add(box);
    picks.push_back({index, scores[index]});
  }
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(pick_in_order);

/// Scores all that is left anew after each pick, which serves every rule.
void pick_by_rescoring(const float* boxes, const float* scores, int64_t count,
                       const Suppression& rule, std::vector<PickedBox>& picks) {
  const Scratch<PickedBox> left(count);
  PickedBox* end = left.data();
  for (int32_t i = 0; i < count; ++i) {
    if (scores[i] > rule.score_threshold) *end++ = {i, scores[i]};
  }
  while (end != left.data() && std::ssize(picks) < rule.limit) {
    const PickedBox best = *std::ranges::max_element(left.data(), end, {}, &PickedBox::score);
    picks.push_back(best);
    for (const PickedBox box : std::span(left.data(), std::exchange(end, left.data()))) {
      const float score = rule.rescored(box.score, boxes, count, box.index, best.index);
      if (box.index != best.index && score > rule.score_threshold) *end++ = {box.index, score};
    }
  }
}

PickedBoxes suppress_boxes(const LaunchContext& context, const Tensor& boxes, const Tensor& scores,
                           const Suppression& rule) {
  constexpr int64_t kGrainScores = 4096;
  const int64_t count = scores.dim(2);
  const auto pick =
      rule.sigma > 0 || rule.has_overlaps ? pick_by_rescoring : HWY_DYNAMIC_DISPATCH(pick_in_order);
  PickedBoxes picks(scores.size() / count);
  const auto pick_lists = [&](int64_t begin, int64_t end) {
    for (int64_t list = begin; list < end; ++list) {
      pick(boxes.data<float>() + list / scores.dim(1) * count * 4,
           scores.data<float>() + list * count, count, rule, picks[list]);
    }
  };
  context.parallel_for(std::ssize(picks), ceil_divide(kGrainScores, count), pick_lists);
  return picks;
}

}  // namespace

REGISTER_HELPER(helpers::suppress_boxes, cpu, suppress_boxes);

}  // namespace ndops::cpu
#endif
