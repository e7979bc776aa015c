#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "graph/run/plan.h"
#include "ndops/model.h"

namespace ndops::graph {

/// Times the steps of one run.
class Profiler {
 public:
  explicit Profiler(std::vector<NodeProfile>& entries) : entries_(entries) {}

  void start() { step_began_ = Clock::now(); }
  void stop(const Step& step, std::span<const Tensor> inputs, const Tensor& result,
            const LaunchContext& context);

 private:
  using Clock = std::chrono::steady_clock;

  std::vector<NodeProfile>& entries_;
  Clock::time_point run_began_ = Clock::now();
  Clock::time_point step_began_;
};

}  // namespace ndops::graph
