#include "helpers/image/kept_boxes.h"

#include "core/integer_math.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// A box that overlaps this one by more than `threshold` covers that share of its height and of its
/// width, so it gets at least so far in from each side. A hundredth is left for rounding.
Extent core_of(const Extent& box, float threshold) {
  constexpr float kLeastPreciseArea = 1e-30F;
  if (!(threshold * box.area() > kLeastPreciseArea)) return box;
  const float down = 0.99F * threshold * (box.bottom - box.top);
  const float across = 0.99F * threshold * (box.right - box.left);
  return {box.top + down, box.left + across, box.bottom - down, box.right - across};
}

HWY_FLATTEN bool any_hides(const KeptBoxes::Block* blocks, int64_t count, const Extent box,
                           int32_t tag, float threshold) {
  constexpr int kSize = KeptBoxes::Block::kSize;
  const Extent core = core_of(box, threshold);
  for (int64_t b = 0; b * kSize < count; ++b) {
    const KeptBoxes::Block& block = blocks[b];
    const auto extent = [&](int i) {
      return Extent{block.top[i], block.left[i], block.bottom[i], block.right[i]};
    };
    // Most blocks have no box that even reaches the core, and are spared the divisions.
    int touching = 0;
    for (int i = 0; i < kSize; ++i) touching |= touches(core, extent(i));
    if (touching == 0) continue;
    int hiding = 0;
    for (int i = 0; i < kSize; ++i) {
      hiding |= static_cast<int>(overlap_of(box, extent(i)) > threshold) &
                static_cast<int>(block.tag[i] == tag);
    }
    if (hiding != 0) return true;
  }
  return false;
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(any_hides);

KeptBoxes::KeptBoxes(int64_t most, float threshold)
    : most_(most), threshold_(threshold), blocks_(ceil_divide(most, Block::kSize)) {}

bool KeptBoxes::admit(const Extent& box, int32_t tag) {
  if (threshold_ < 1 &&
      HWY_DYNAMIC_DISPATCH(any_hides)(blocks_.data(), count_, box, tag, threshold_)) {
    return false;
  }
  Block& block = blocks_[count_ / Block::kSize];
  const int64_t i = count_++ % Block::kSize;
  if (i == 0) block = {};  // Empty boxes, which overlap nothing.
  block.top[i] = box.top;
  block.left[i] = box.left;
  block.bottom[i] = box.bottom;
  block.right[i] = box.right;
  block.tag[i] = tag;
  return true;
}

}  // namespace ndops::cpu
#endif
