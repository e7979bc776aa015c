#include "graph/run/control.h"

#include <algorithm>
#include <utility>

#include "graph/run/program.h"

namespace ndops::graph {
namespace {

bool holds(const Datum& condition, const LaunchContext& context) {
  const Tensor& tensor = condition.tensor;
  REQUIRE_TRUE(tensor.dtype() == DType::boolean && tensor.size() == 1,
               "the condition must be one bool, got {}", condition.type());
  return *tensor.to({}, context).data<bool>();
}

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
  for (;;) {
    Datum goes_on;
    std::ranges::copy(inputs, arguments.begin());
    condition.run(arguments, condition.ir().results, context, {&goes_on, 1}, profiler);
    if (!holds(goes_on, context)) break;
    // The state is moved, so that the body is the sole owner of its lists.
    std::ranges::copy(inputs.subspan(state.size()),
                      std::ranges::move(state, arguments.begin()).out);
    body.run(arguments, body.ir().results, context, state, profiler);
  }
  std::ranges::move(state, results.begin());
}

}  // namespace ndops::graph
