// Sums down the columns slide from row to row. Along a row, each pass doubles the window, and adds
// one more column where the size has that bit.

#include <algorithm>
#include <bit>
#include <utility>

#include "core/allocator.h"
#include "core/slots/thresholds.h"
#include "helpers/image/pixel_ranges.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

HWY_NOINLINE void slide(const uint8_t* HWY_RESTRICT entering, const uint8_t* HWY_RESTRICT leaving,
                        int64_t count, int32_t* HWY_RESTRICT sums) {
  for (int64_t i = 0; i < count; ++i) sums[i] += static_cast<int16_t>(entering[i] - leaving[i]);
}

/// `extra` may be null.
HWY_NOINLINE void widen(const int32_t* HWY_RESTRICT sums, int64_t shift,
                        const int32_t* HWY_RESTRICT extra, int64_t count,
                        int32_t* HWY_RESTRICT wider) {
  for (int64_t i = 0; i < count; ++i) {
    wider[i] = sums[i] + sums[i + shift] + (extra != nullptr ? extra[i] : 0);
  }
}

HWY_NOINLINE HWY_FLATTEN void compare(const LocalThresholder rule,
                                      const uint8_t* HWY_RESTRICT samples,
                                      const int32_t* HWY_RESTRICT sums, int32_t area, int64_t count,
                                      uint8_t* HWY_RESTRICT result) {
  for (int64_t i = 0; i < count; ++i) result[i] = rule.by_sum(samples[i], sums[i], area);
}

void threshold_band(const uint8_t* image, const Shape& shape, int64_t size,
                    const LocalThresholder& rule, int64_t top, int64_t bottom, uint8_t* result) {
  const int64_t channels = shape[3];
  const int64_t pitch = shape[2] * channels;
  const int64_t reach = size / 2;
  const int64_t margin = reach * channels;
  const int64_t room = round_up(pitch + 2 * margin, kAlignment);
  const Scratch<int32_t> lines(3 * room);
  int32_t* const columns = lines.data() + margin;
  const auto row = [&](int64_t y) {
    return image + std::clamp<int64_t>(y, 0, shape[1] - 1) * pitch;
  };

  // Start from a window that is all the row before the first, and slide the right rows in.
  const uint8_t* const first = row(top - reach - 1);
  for (int64_t i = 0; i < pitch; ++i) columns[i] = first[i] * static_cast<int32_t>(size);
  for (int64_t y = top - reach; y < top + reach; ++y) slide(row(y), first, pitch, columns);

  for (int64_t y = top; y < bottom; ++y) {
    slide(row(y + reach), row(y - reach - 1), pitch, columns);
    for (int64_t c = 0; c < channels; ++c) {
      const int32_t left = columns[c];
      const int32_t right = columns[pitch - channels + c];
      for (int64_t i = c; i < margin; i += channels) {
        columns[i - margin] = left;
        columns[pitch + i] = right;
      }
    }
    const int32_t* sums = lines.data();
    int32_t* next = lines.data() + room;
    int32_t* spare = lines.data() + 2 * room;
    for (int bit = std::bit_width(static_cast<uint64_t>(size)) - 2; bit >= 0; --bit) {
      const int64_t length = size >> bit;
      const int64_t shift = length / 2 * channels;
      widen(sums, shift, length % 2 == 1 ? lines.data() + 2 * shift : nullptr,
            pitch + (size - length) * channels, next);
      sums = next;
      std::swap(next, spare);
    }
    compare(rule, row(y), sums, size * size, pitch, result + y * pitch);
  }
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(threshold_band);

void threshold_by_box(const LaunchContext& context, const Tensor& images, int64_t size,
                      const LocalThresholder& rule, const Tensor& result) {
  for_bands(context, images.shape(), size, [&](int64_t first, int64_t top, int64_t bottom) {
    const auto run = HWY_DYNAMIC_DISPATCH(threshold_band);
    run(images.data<uint8_t>() + first, images.shape(), size, rule, top, bottom,
        result.mutable_data<uint8_t>() + first);
  });
}

}  // namespace

REGISTER_HELPER(helpers::threshold_by_box, cpu, threshold_by_box);

}  // namespace ndops::cpu
#endif
