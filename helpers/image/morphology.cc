// Each source row is swept once. A line holds its extremes over runs of one length, and grows to
// each longer length by joining itself shifted. Every run of the element then costs one more join,
// into the row of the result that it belongs to.

#include "core/slots/morphology.h"

#include <algorithm>
#include <utility>

#include "core/allocator.h"
#include "helpers/image/pixel_ranges.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

template <class Rule, class T>
HWY_INLINE void join(const T* HWY_RESTRICT a, const T* HWY_RESTRICT b, int64_t count,
                     T* HWY_RESTRICT result) {
  for (int64_t i = 0; i < count; ++i) result[i] = Rule::of(a[i], b[i]);
}

template <class Rule, class T>
HWY_INLINE void join_into(const T* HWY_RESTRICT line, int64_t count, T* HWY_RESTRICT result) {
  for (int64_t i = 0; i < count; ++i) result[i] = Rule::of(line[i], result[i]);
}

/// Makes the rows from `top` to `bottom` of one image.
template <class T, bool Greatest>
HWY_FLATTEN void sweep(const T* image, const Shape& shape, std::span<const ElementRun> runs,
                       int64_t top, int64_t bottom, T* result) {
  using Rule = Extreme<T, Greatest>;
  constexpr int64_t kVector = kAlignment / sizeof(T);
  const int64_t channels = shape[3];
  const int64_t pitch = shape[2] * channels;
  int64_t above = 0;
  int64_t below = 0;
  int64_t before = 0;
  int64_t after = 0;
  for (const ElementRun& run : runs) {
    above = std::max<int64_t>(above, -run.down);
    below = std::max<int64_t>(below, run.down);
    before = std::max(before, -run.right * channels);
    after = std::max(after, (run.right + run.length - 1) * channels);
  }
  // The padded row, and two lines that take turns. Joins run on to the end of a vector.
  const int64_t padded = before + pitch + after;
  const int64_t room = round_up(padded, kVector) + kVector;
  const Scratch<T> lines(3 * room);
  std::fill_n(lines.data(), lines.size(), Rule::kNeutral);

  int64_t started = top;
  for (int64_t y = std::max<int64_t>(top - above, 0); y < std::min(bottom + below, shape[1]); ++y) {
    for (; started < std::min(y + above + 1, bottom); ++started) {
      std::fill_n(result + started * pitch, pitch, Rule::kNeutral);
    }
    std::copy_n(image + y * pitch, pitch, lines.data() + before);
    const T* line = lines.data();
    T* next = lines.data() + room;
    T* spare = lines.data() + 2 * room;
    int64_t length = 1;
    for (const ElementRun& run : runs) {
      const int64_t row = y - run.down;
      if (row < top || row >= bottom) continue;
      while (length < run.length) {
        const int64_t step = std::min(length, run.length - length);
        length += step;
        join<Rule>(line, line + step * channels,
                   round_up(padded - (length - 1) * channels, kVector), next);
        line = next;
        std::swap(next, spare);
      }
      join_into<Rule>(line + before + run.right * channels, pitch, result + row * pitch);
    }
  }
}

void sweep_band(const Tensor& images, std::span<const ElementRun> runs, bool greatest,
                int64_t first, int64_t top, int64_t bottom, const Tensor& result) {
  dispatch<kPixelTypes>(images.dtype(), [&]<class T>() {
    const auto run = greatest ? sweep<T, true> : sweep<T, false>;
    run(images.data<T>() + first, images.shape(), runs, top, bottom,
        result.mutable_data<T>() + first);
  });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(sweep_band);

void element_extremes(const LaunchContext& context, const Tensor& images,
                      std::span<const ElementRun> runs, bool greatest, const Tensor& result) {
  const auto run = HWY_DYNAMIC_DISPATCH(sweep_band);
  for_bands(context, images.shape(), std::ssize(runs),
            [&](int64_t first, int64_t top, int64_t bottom) {
              run(images, runs, greatest, first, top, bottom, result);
            });
}

}  // namespace

REGISTER_HELPER(helpers::element_extremes, cpu, element_extremes);

}  // namespace ndops::cpu
#endif
