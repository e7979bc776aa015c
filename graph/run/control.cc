#include "graph/run/control.h"

#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "graph/run/program.h"

namespace ndops::graph {
namespace {

bool holds(const Datum& condition, const LaunchContext& context) {
  const Tensor& tensor = condition.tensor;
  REQUIRE_TRUE(tensor.dtype() == DType::boolean && tensor.size() == 1,
               "the condition must be one bool, got {}", condition.type());
  return *tensor.to({}, context).data<bool>();
}

/// Counts a loop's turns together with those of the loops around it, which run on the same thread.
class TurnCounter {
 public:
  TurnCounter() {
    if (open_loops++ == 0) turns = 0;
  }
  TurnCounter(const TurnCounter&) = delete;
  TurnCounter& operator=(const TurnCounter&) = delete;
  ~TurnCounter() { --open_loops; }

  void count() const { require_within(Limit::loop_turns, ++turns, "the number of turns"); }

 private:
  static inline thread_local int open_loops = 0;
  static inline thread_local int64_t turns = 0;
};

}  // namespace

void run_branch(const Step& step, std::span<Datum> inputs, const LaunchContext& context,
                std::span<Datum> results, Profiler* profiler) {
  const bool is_stage = step.bodies.size() == 1;
  Program& branch = *step.bodies[is_stage || holds(inputs[0], context) ? 0 : 1];
  branch.run(inputs.subspan(is_stage ? 0 : 1), branch.ir().results, context, results, profiler);
}

void run_loop(const Step& step, std::span<Datum> inputs, const LaunchContext& context,
              std::span<Datum> results, Profiler* profiler) {
  Program& condition = *step.bodies[0];
  Program& body = *step.bodies[1];
  const std::span state = inputs.first(results.size());
  std::vector<Datum> arguments(inputs.size());
  for (const TurnCounter turns;;) {
    Datum goes_on;
    std::ranges::copy(inputs, arguments.begin());
    condition.run(arguments, condition.ir().results, context, {&goes_on, 1}, profiler);
    if (!holds(goes_on, context)) break;
    turns.count();
    // The state is moved, so that the body is the sole owner of its lists.
    std::ranges::copy(inputs.subspan(state.size()),
                      std::ranges::move(state, arguments.begin()).out);
    body.run(arguments, body.ir().results, context, state, profiler);
  }
  std::ranges::move(state, results.begin());
}

}  // namespace ndops::graph
