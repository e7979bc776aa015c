#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "graph/run/datum.h"
#include "graph/run/plan.h"
#include "graph/run/profiler.h"

namespace ndops::graph {

/// Who receives a run's results.
enum class Receiver : uint8_t {
  /// An enclosing graph, which only reads them: they may share memory with inputs and constants.
  graph,
  /// A user, who may change them.
  user,
};

/// The memory for running a plan, and each step bound to it. Serves one run at a time, and is
/// not to be used again after one that throws.
class Run {
 public:
  Run(std::shared_ptr<const Plan> plan, const LaunchContext& context, Receiver receiver);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  const Plan* plan() const { return plan_.get(); }

  /// Takes over those `arguments` that are set, one for each of the plan's parameters.
  void execute(std::span<Datum> arguments, const LaunchContext& context, std::span<Datum> results,
               Profiler* profiler);

 private:
  struct BoundStep;

  const Tensor& fixed_tensor(ValueId id);
  void bind(const Step& step);

  void run_step(BoundStep& bound, Profiler* profiler);
  void run_op(BoundStep& bound);
  void run_dynamic_op(BoundStep& bound);
  void run_copy(BoundStep& bound);
  /// Branches, loops and lists.
  void run_structure(const Step& step, Profiler* profiler);

  /// Stores an output that was not written to its place.
  void deliver(const BoundStep& bound, size_t position, Tensor tensor);
  /// `tensor`, or a copy if the next steps could overwrite it.
  Tensor out_of_arena(Tensor tensor) const;
  Datum take_result(size_t position);

  std::shared_ptr<const Plan> plan_;
  Receiver receiver_;
  LaunchContext context_;
  LaunchContext cpu_context_;
  std::array<Tensor, kDTypeCount> arenas_;
  /// By value. Fixed ones are set for good.
  std::vector<Datum> slots_;
  /// By value: whether it is a result that an op makes afresh, so that a user can have it as it is.
  std::vector<bool> is_new_result_;
  std::vector<bool> is_used_;
  std::vector<std::unique_ptr<BoundStep>> steps_;
};

}  // namespace ndops::graph
