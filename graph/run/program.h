#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/spare_memory.h"
#include "graph/rewrite/optimizer.h"
#include "graph/run/run.h"

namespace ndops::graph {

/// What all the programs and plans of a model share.
struct Environment {
  Optimizer optimizer;
  size_t max_plans;
  std::shared_ptr<ConstantPool> pool = std::make_shared<ConstantPool>();
  WeakCache<Pack> packs{};
};

/// A graph or a sub-graph, with its plans and the memory of its past runs. Safe from any thread.
class Program {
 public:
  static constexpr Receiver kBody = Receiver::graph;

  /// `fixed` has, for each parameter, null or the value that it takes when it gets no argument.
  /// One that `gives_up` makes a plan for any shapes once it has met several.
  Program(Environment& environment, std::shared_ptr<const Ir> ir, std::vector<ConstantPtr> fixed,
          Receiver receiver, bool gives_up = false);

  const Ir& ir() const { return *ir_; }

  /// Takes over `arguments`, one for each parameter, and computes the values `wanted`.
  void run(std::span<Datum> arguments, std::span<const ValueId> wanted,
           const LaunchContext& context, std::span<Datum> results, Profiler* profiler);

  /// The type of each parameter that gets an argument.
  using Signature = std::vector<std::optional<ValueType>>;

  /// The rewritten graph that computes `wanted` from such arguments.
  Graph specialize(const Signature& signature, std::span<const ValueId> wanted,
                   std::vector<RewriteReport>* report) const;

 private:
  struct CachedPlan {
    Signature signature;
    ValueIds wanted;
    std::shared_ptr<const Plan> plan;
  };

  /// These two need the lock. The first makes what it finds the most recent.
  std::shared_ptr<const Plan> find_plan(std::span<const Datum> arguments,
                                        std::span<const ValueId> wanted, Device device);
  std::unique_ptr<Run> take_idle_run(const Plan* plan);

  std::shared_ptr<void> take_idle_runs();
  std::shared_ptr<const Plan> make_plan(std::span<const Datum> arguments,
                                        std::span<const ValueId> wanted,
                                        const LaunchContext& context);

  Environment& environment_;
  std::shared_ptr<const Ir> ir_;
  std::vector<ConstantPtr> fixed_;
  Receiver receiver_;
  bool gives_up_;

  /// Held while planning, so that threads which start together plan only once.
  std::mutex planning_;
  int plans_made_ = 0;

  /// No plan may be destroyed under it, as that withdraws the offers of its bodies.
  std::mutex mutex_;
  /// Both have the most recently used last.
  std::vector<CachedPlan> plans_;
  std::vector<std::unique_ptr<Run>> idle_runs_;
  size_t running_ = 0;
  size_t most_running_ = 0;
  /// Last, so that it is withdrawn first.
  SpareMemory offer_{[this] { return take_idle_runs(); }};
};

}  // namespace ndops::graph
