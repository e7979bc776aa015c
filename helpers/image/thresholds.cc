#include "core/slots/thresholds.h"

#include <algorithm>
#include <atomic>

#include "core/allocator.h"
#include "helpers/elementwise/kernels.h"
#include "helpers/image/pixel_ranges.h"
#include "helpers/prefetch.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

template <class T>
HWY_FLATTEN void threshold_run(const Thresholder<T> rule, const T* samples, int64_t count,
                               T* result) {
  constexpr int kBlockBytes = 256;
  constexpr int kBlock = kBlockBytes / sizeof(T);
  int64_t first = 0;
  for (; first + kBlock <= count; first += kBlock) {
    prefetch<kBlockBytes>(samples + first);
    prefetch<kBlockBytes>(result + first);
    NDOPS_INDEPENDENT_ITERATIONS
    for (int i = 0; i < kBlock; ++i) result[first + i] = rule(samples[first + i]);
  }
  for (; first < count; ++first) result[first] = rule(samples[first]);
}

void threshold_range(const Tensor& samples, const ThresholdRule& rule, double level,
                     const Tensor& result, int64_t begin, int64_t end) {
  dispatch<kThresholdTypes>(samples.dtype(), [&]<class T>() {
    threshold_run(Thresholder<T>(rule.mode, level, rule.high), samples.data<T>() + begin,
                  end - begin, result.mutable_data<T>() + begin);
  });
}

template <class Mean>
HWY_FLATTEN void compare_run(const LocalThresholder rule, const uint8_t* HWY_RESTRICT samples,
                             const Mean* HWY_RESTRICT means, int64_t count,
                             uint8_t* HWY_RESTRICT result) {
  for (int64_t i = 0; i < count; ++i) result[i] = rule(samples[i], means[i]);
}

void compare_range(const Tensor& samples, const Tensor& means, const LocalThresholder& rule,
                   const Tensor& result, int64_t begin, int64_t end) {
  dispatch<kPixelTypes>(means.dtype(), [&]<class Mean>() {
    compare_run(rule, samples.data<uint8_t>() + begin, means.data<Mean>() + begin, end - begin,
                result.mutable_data<uint8_t>() + begin);
  });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(threshold_range);
HWY_EXPORT(compare_range);

/// Runs body(part, begin, end) in parallel over `count` samples, never across the end of a part.
void for_each_run(const LaunchContext& context, int64_t count, int64_t parts,
                  FunctionRef<void(int64_t, int64_t, int64_t)> body) {
  const int64_t length = count / parts;
  for_aligned_ranges(context, count, [&](int64_t begin, int64_t end) {
    for (int64_t part = begin / length; part * length < end; ++part) {
      body(part, std::max(begin, part * length), std::min(end, (part + 1) * length));
    }
  });
}

void threshold(const LaunchContext& context, const Tensor& samples, const ThresholdRule& rule,
               const Tensor& levels, const Tensor& result) {
  for_each_run(context, samples.size(), levels.defined() ? levels.size() : 1,
               [&](int64_t part, int64_t begin, int64_t end) {
                 const double level = levels.defined() ? levels.data<int32_t>()[part] : rule.level;
                 HWY_DYNAMIC_DISPATCH(threshold_range)(samples, rule, level, result, begin, end);
               });
}

/// Adds to a histogram that other threads add to as well.
void count_bytes(const uint8_t* bytes, int64_t count, int64_t* histogram) {
  // Neighbours are often equal, so each has its own table, lest an increment wait for the last.
  constexpr int kTables = 8;
  int64_t tables[kTables][kByteValues + 1] = {};  // The spare entry staggers the cache sets.
  int64_t i = 0;
  for (; i + kTables <= count; i += kTables) {
    for (int k = 0; k < kTables; ++k) ++tables[k][bytes[i + k]];
  }
  for (; i < count; ++i) ++tables[0][bytes[i]];
  for (int value = 0; value < kByteValues; ++value) {
    int64_t sum = 0;
    for (const auto& table : tables) sum += table[value];
    if (sum > 0) std::atomic_ref(histogram[value]).fetch_add(sum, std::memory_order_relaxed);
  }
}

void otsu_levels(const LaunchContext& context, const Tensor& samples, const Tensor& levels) {
  const Scratch<int64_t> histograms(checked_multiply(levels.size(), kByteValues));
  std::fill_n(histograms.data(), histograms.size(), 0);
  for_each_run(
      context, samples.size(), levels.size(), [&](int64_t part, int64_t begin, int64_t end) {
        count_bytes(samples.data<uint8_t>() + begin, end - begin, &histograms[part * kByteValues]);
      });
  for (int64_t part = 0; part < levels.size(); ++part) {
    levels.mutable_data<int32_t>()[part] = otsu_level(&histograms[part * kByteValues]);
  }
}

void threshold_locally(const LaunchContext& context, const Tensor& samples, const Tensor& means,
                       const LocalThresholder& rule, const Tensor& result) {
  for_aligned_ranges(context, samples.size(), [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(compare_range)(samples, means, rule, result, begin, end);
  });
}

}  // namespace

REGISTER_HELPER(helpers::threshold, cpu, threshold);
REGISTER_HELPER(helpers::otsu_levels, cpu, otsu_levels);
REGISTER_HELPER(helpers::threshold_locally, cpu, threshold_locally);

}  // namespace ndops::cpu
#endif
