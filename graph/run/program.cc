#include "graph/run/program.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "core/threads_scope.h"
#include "graph/builder.h"
#include "graph/run/stages.h"
#include "graph/splice.h"
#include "graph/value_type.h"
#include "ndops/cancellation.h"

namespace ndops::graph {
namespace {

/// A loop whose state grows would be planned anew for each turn. After this many plans, a body gets
/// one for any shapes instead.
constexpr int kMaxBodyPlans = 8;
/// How many idle runs to keep beyond one for each concurrent caller, for callers that take turns
/// with a few shapes.
constexpr size_t kSpareRuns = 3;

bool is_set(const Datum& argument) {
  return argument.list || argument.tensor.defined();
}

bool accepts(const std::optional<ValueType>& type, const Datum& argument) {
  return type ? is_set(argument) && implies(argument.type(), *type) : !is_set(argument);
}

/// Waits for `mutex`, but no longer than the context's cancellation allows.
std::unique_lock<std::mutex> lock_unless_stopped(std::mutex& mutex, const LaunchContext& context) {
  if (!context.cancellation) return std::unique_lock(mutex);
  while (!mutex.try_lock()) {
    context.cancellation->check();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return {mutex, std::adopt_lock};
}

}  // namespace

Program::Program(Environment& environment, std::shared_ptr<const Ir> ir,
                 std::vector<ConstantPtr> fixed, Receiver receiver, bool gives_up)
    : environment_(environment),
      ir_(std::move(ir)),
      fixed_(std::move(fixed)),
      receiver_(receiver),
      gives_up_(gives_up) {}

Graph Program::specialize(const Signature& signature, std::span<const ValueId> wanted,
                          std::vector<RewriteReport>* report) const {
  Graph graph;

  Ir& target = Builder::of(graph).ir = Ir(environment_.pool);
  ValueIds arguments(signature.size(), kNoValue);
  for (size_t i = 0; i < signature.size(); ++i) {
    if (const std::optional<ValueType>& type = signature[i]) {
      arguments[i] = target.add_placeholder(*type, ir_->producer(ir_->parameters[i]).label);
      target.parameters.push_back(arguments[i]);
    } else if (fixed_[i]) {
      arguments[i] = target.add_constant(fixed_[i]);
    }
  }
  const bool takes_known_branches = environment_.optimizer.is_enabled(kFoldConstants);
  const ValueIds moved =
      splice(target, *ir_, arguments, wanted, {.takes_known_branches = takes_known_branches});
  for (const ValueId id : wanted) target.results.push_back(moved[id]);
  // Constants reach a stage's own plans only once they are folded.
  if (takes_known_branches) split_off_stages(target);
  environment_.optimizer.optimize(graph, report);
  return graph;
}

std::shared_ptr<const Plan> Program::find_plan(std::span<const Datum> arguments,
                                               std::span<const ValueId> wanted, Device device) {
  const auto found = std::find_if(plans_.rbegin(), plans_.rend(), [&](const CachedPlan& cached) {
    return cached.plan->device == device && std::ranges::equal(cached.wanted, wanted) &&
           std::ranges::equal(cached.signature, arguments, accepts);
  });
  if (found == plans_.rend()) return nullptr;
  std::rotate(std::prev(found.base()), found.base(), plans_.end());
  return plans_.back().plan;
}

std::shared_ptr<const Plan> Program::make_plan(std::span<const Datum> arguments,
                                               std::span<const ValueId> wanted,
                                               const LaunchContext& context) {
  const auto planning = lock_unless_stopped(planning_, context);
  {
    const std::lock_guard lock(mutex_);
    if (auto made_meanwhile = find_plan(arguments, wanted, context.device)) return made_meanwhile;
  }
  const bool for_any_shape = gives_up_ && ++plans_made_ > kMaxBodyPlans;
  Signature signature;
  for (const Datum& argument : arguments) {
    const ValueId parameter = ir_->parameters[signature.size()];
    auto& type = signature.emplace_back();
    if (!is_set(argument)) continue;
    type = argument.type();
    if (for_any_shape) {
      type = without_shape(*type);
    } else if (type->shape && type->shape->size() == 1 && is_only_decoded(*ir_, parameter)) {
      type->shape = Shape{kUnknownSize};
    }
  }
  const ThreadsScope threads(context.thread_count());
  Graph graph = specialize(signature, wanted, nullptr);
  auto plan = std::make_shared<Plan>(lay_out(std::move(Builder::of(graph).ir), context.device));
  // If a deadline could stop this, runs with less time than a plan takes would never get one.
  LaunchContext unstoppable = context;
  unstoppable.cancellation = nullptr;
  prepare(*plan, environment_, unstoppable);

  std::shared_ptr<const Plan> oldest;
  const std::lock_guard lock(mutex_);
  if (plans_.size() >= environment_.max_plans) {
    oldest = std::move(plans_.front().plan);
    std::erase_if(idle_runs_, [&](const auto& run) { return run->plan() == oldest.get(); });
    plans_.erase(plans_.begin());
  }
  plans_.push_back({std::move(signature), {wanted.begin(), wanted.end()}, plan});
  return plan;
}

std::unique_ptr<Run> Program::take_idle_run(const Plan* plan) {
  const auto found = std::find_if(idle_runs_.rbegin(), idle_runs_.rend(),
                                  [&](const auto& run) { return run->plan() == plan; });
  if (found == idle_runs_.rend()) return nullptr;
  std::unique_ptr<Run> run = std::move(*found);
  idle_runs_.erase(std::prev(found.base()));
  return run;
}

std::shared_ptr<void> Program::take_idle_runs() {
  auto taken = std::make_shared<std::vector<std::unique_ptr<Run>>>();
  const std::lock_guard lock(mutex_);
  taken->swap(idle_runs_);
  return taken;
}

void Program::run(std::span<Datum> arguments, std::span<const ValueId> wanted,
                  const LaunchContext& context, std::span<Datum> results, Profiler* profiler) {
  // Also once a turn of a loop, even one whose bodies have no steps.
  if (context.cancellation) context.cancellation->check();
  // These go after the lock has.
  std::shared_ptr<const Plan> plan;
  std::unique_ptr<Run> run;
  std::unique_ptr<Run> surplus;
  std::unique_lock lock(mutex_);
  plan = find_plan(arguments, wanted, context.device);
  run = take_idle_run(plan.get());
  most_running_ = std::max(most_running_, ++running_);
  lock.unlock();
  try {
    if (!plan) plan = make_plan(arguments, wanted, context);
    if (!run) run = std::make_unique<Run>(plan, context, receiver_);
    run->execute(arguments, context, results, profiler);
  } catch (...) {
    lock.lock();
    --running_;
    throw;
  }
  lock.lock();
  --running_;
  if (idle_runs_.size() >= most_running_ + kSpareRuns) {
    surplus = std::move(idle_runs_.front());
    idle_runs_.erase(idle_runs_.begin());
  }
  idle_runs_.push_back(std::move(run));
}

}  // namespace ndops::graph
