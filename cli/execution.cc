#include "cli/execution.h"

#include <algorithm>
#include <chrono>

namespace ndops::cli {

Outcome execute(const Execution& execution, FunctionRef<std::vector<Tensor>()> call) {
  const auto on_cpu = [](std::vector<Tensor> tensors) {
    for (Tensor& tensor : tensors) tensor = tensor.to(Device{});
    return tensors;
  };
  if (execution.repeat == 0) return {on_cpu(call()), std::nullopt};

  std::vector<Tensor> outputs;
  const auto time_call = [&] {
    const auto start = std::chrono::steady_clock::now();
    outputs.clear();  // As in a program's loop, a call can reuse the last one's memory.
    outputs = call();
    execution.context.synchronize();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  };

  // Long enough to start the pool's threads and to fill the allocator's cache.
  constexpr double kWarmUpMs = 20;
  double warmed_ms = 0;
  while (warmed_ms < kWarmUpMs) warmed_ms += time_call();

  std::vector<double> times(execution.repeat);
  std::ranges::generate(times, time_call);
  std::ranges::sort(times);
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  return {on_cpu(std::move(outputs)), Timing{median, times.front()}};
}

void print_timing(const Timing& timing) {
  fmt::print("{{\"median_ms\": {:.6f}, \"min_ms\": {:.6f}}}\n", timing.median_ms, timing.min_ms);
}

}  // namespace ndops::cli
