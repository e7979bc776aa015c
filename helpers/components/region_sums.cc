#include "helpers/components/region_sums.h"

#include <bit>

#include "helpers/components/padded_rows.h"
#include "helpers/prefetch.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/components/pixel_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

template <class Label>
LabelRange range_of(const Label* labels, int64_t count) {
  Label lowest = 0;
  Label highest = 0;
  for (int64_t i = 0; i < count; ++i) {
    lowest = std::min(lowest, labels[i]);
    highest = std::max(highest, labels[i]);
  }
  return {lowest, highest};
}

/// Visits runs rather than pixels: a vector compare finds where the label changes.
template <class Label>
HWY_FLATTEN void sum_rows(const Tensor& labels, int64_t begin, int64_t end, RegionSums* regions,
                          int64_t count) {
  using Pixels = NumberPixels<Label>;
  const int64_t height = labels.dim(1);
  const int64_t width = labels.dim(2);
  PaddedRows<Label> rows(labels);
  for (int64_t row = begin, y = begin % height; row < end; ++row, y = y + 1 == height ? 0 : y + 1) {
    const Label* pixels = rows[row];
    const auto add_run = [&](int64_t first, int64_t after) {
      // Also keeps the writes in bounds if another thread changes the labels under us.
      const uint64_t index = static_cast<uint64_t>(pixels[first]) - 1;
      if (index < static_cast<uint64_t>(count)) regions[index].add_run(row, y, first, after);
    };
    int64_t run_start = 0;
    for (int64_t w = 0; w * kWordPixels < width; ++w) {
      const Label* at = pixels + w * kWordPixels;
      prefetch<kWordPixels * sizeof(Label)>(at);
      uint64_t changes = ~Pixels::equal(at, at - 1) & pixels_in_word(w, width);
      if (w == 0) changes &= ~uint64_t{1};
      for (; changes != 0; changes &= changes - 1) {
        const int64_t x = w * kWordPixels + std::countr_zero(changes);
        add_run(std::exchange(run_start, x), x);
      }
    }
    add_run(run_start, width);
  }
}

LabelRange range_of_any(const Tensor& labels, int64_t begin, int64_t end) {
  LabelRange range;
  dispatch<kLabelTypes>(labels.dtype(), [&]<class Label>() {
    range = range_of(labels.data<Label>() + begin * labels.dim(2), (end - begin) * labels.dim(2));
  });
  return range;
}

void sum_any(const Tensor& labels, int64_t begin, int64_t end, RegionSums* regions, int64_t count) {
  dispatch<kLabelTypes>(
      labels.dtype(), [&]<class Label>() { sum_rows<Label>(labels, begin, end, regions, count); });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(range_of_any);
HWY_EXPORT(sum_any);

LabelRange find_label_range(const Tensor& labels, int64_t begin, int64_t end) {
  return HWY_DYNAMIC_DISPATCH(range_of_any)(labels, begin, end);
}

void sum_regions(const Tensor& labels, int64_t begin, int64_t end, RegionSums* regions,
                 int64_t count) {
  HWY_DYNAMIC_DISPATCH(sum_any)(labels, begin, end, regions, count);
}

}  // namespace ndops::cpu
#endif
