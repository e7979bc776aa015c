#include "bench/fma_peak.h"

#include <benchmark/benchmark.h>

#include <chrono>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::bench::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Returns the number of floating-point operations.
double run_fmas(int steps) {
  // More than the latency of an FMA times the number of units, on any processor.
  constexpr int kChains = 12;
  const hn::ScalableTag<float> d;
  const volatile float seed = 0.5F;  // Keeps the compiler from working out the sums.
  const auto factor = hn::Set(d, seed);
  hn::Vec<decltype(d)> sums[kChains];
#pragma GCC unroll 12
  for (int i = 0; i < kChains; ++i) sums[i] = hn::Set(d, seed * static_cast<float>(i));
  for (int step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, factor, factor);
  }
  auto total = hn::Zero(d);
#pragma GCC unroll 12
  for (const auto& sum : sums) total = hn::Add(total, sum);
  benchmark::DoNotOptimize(hn::GetLane(hn::SumOfLanes(d, total)));
  return 2.0 * steps * kChains * static_cast<double>(hn::Lanes(d));
}

}  // namespace
}  // namespace ndops::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::bench {

HWY_EXPORT(run_fmas);

double measure_fma_peak(const LaunchContext& context) {
  constexpr int kTasksPerThread = 50;
  constexpr int kSteps = 20000;
  const int tasks = kTasksPerThread * context.thread_count();
  const double operations = HWY_DYNAMIC_DISPATCH(run_fmas)(kSteps) * tasks;
  const auto start = std::chrono::steady_clock::now();
  context.parallel_tasks(tasks, [](int64_t, int) { HWY_DYNAMIC_DISPATCH(run_fmas)(kSteps); });
  return operations /
         std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace ndops::bench
#endif
