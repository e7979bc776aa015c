// Graph's branches and loops.

#include <array>
#include <utility>

#include "graph/builder.h"
#include "graph/intrinsics.h"
#include "graph/splice.h"
#include "graph/value_type.h"

namespace ndops {
namespace {

using graph::Builder;
using graph::Ir;
using graph::ValueIds;

/// Adds a node whose inputs are `operands` and then all that its two bodies capture.
Values add_control_node(Builder& builder, const OpDef& op, ValueIds operands,
                        std::span<const ValueType> parameters, Graph::Step first,
                        Graph::Step second) {
  const std::string label = builder.label;
  ValueIds captured;
  std::array bodies{builder.build_body(parameters, first, captured),
                    builder.build_body(parameters, second, captured)};
  while (bodies[0].parameters.size() < bodies[1].parameters.size()) {
    const ValueType& type = bodies[1].value(bodies[1].parameters[bodies[0].parameters.size()]).type;
    bodies[0].parameters.push_back(bodies[0].add_placeholder(type));
  }
  builder.label = label;
  graph::Node node{.op = &op, .inputs = std::move(operands), .label = label};
  node.inputs.insert(node.inputs.end(), captured.begin(), captured.end());
  for (Ir& body : bodies) node.bodies.push_back(std::make_shared<Ir>(std::move(body)));
  return builder.handles(
      builder.ir.add(std::move(node), static_cast<int>(parameters.size())).outputs);
}

}  // namespace

Values Graph::if_else(Value condition, Branch then_branch, Branch else_branch) {
  return add_control_node(
      *builder_, graph::intrinsics().if_else, {builder_->id_of(condition)}, {},
      [&](const Values& /*none*/) { return then_branch(); },
      [&](const Values& /*none*/) { return else_branch(); });
}

Values Graph::while_loop(const Values& initial, FunctionRef<Value(const Values&)> condition,
                         Step step) {
  std::vector<ValueType> state;
  state.reserve(initial.size());
  for (const Value value : initial) state.push_back(graph::without_shape(type(value)));
  return add_control_node(
      *builder_, graph::intrinsics().while_loop, builder_->ids_of(initial), state,
      [&](const Values& now) { return Values{condition(now)}; }, step);
}

Values Graph::scan(const Values& initial, const Values& sequences, Step step) {
  REQUIRE_TRUE(!sequences.empty(), "scan needs a sequence");
  const size_t state_size = initial.size();
  Values lists;
  for (const Value sequence : sequences) lists.push_back(op("list_unstack", {sequence}));
  const Value length = op("list_size", {lists[0]});
  // Going on to the longest makes a shorter sequence fail, rather than a longer one be cut.
  Value longest = length;
  for (size_t k = 1; k < lists.size(); ++k) {
    longest = op("maximum", {longest, op("list_size", {lists[k]})});
  }

  // The loop's state needs a list for each stacked value, and only the step tells what those are.
  // So the step is built first, as a graph of its own, and then copied into the loop.
  std::vector<ValueType> parameters;
  for (const Value value : initial) parameters.push_back(graph::without_shape(type(value)));
  for (const Value value : sequences) {
    ValueType& slice = parameters.emplace_back(type(value));
    REQUIRE_TRUE(!slice.shape || !slice.shape->empty(), "a sequence must have an axis");
    if (slice.shape) slice.shape->erase(0);
  }
  ValueIds captured;
  const Ir body = builder_->build_body(parameters, step, captured);
  REQUIRE_TRUE(body.results.size() >= state_size, "the state has {} values, but the step gives {}",
               state_size, body.results.size());

  Values state = initial;
  for (size_t k = state_size; k < body.results.size(); ++k) {
    const ValueType& stacked = body.value(body.results[k]).type;
    if (!stacked.dtype) fail(ErrorCode::unsupported, "the dtype of result {} is unknown", k);
    state.push_back(op("list_empty", {}, {{"dtype", *stacked.dtype}}));
  }
  state.push_back(constant(Tensor::scalar(int64_t{0})));
  Values results = while_loop(
      state, [&](const Values& now) { return op("less", {now.back(), longest}); },
      [&](const Values& now) {
        ValueIds arguments = builder_->ids_of(std::span(now).first(state_size));
        for (const Value list : lists) arguments.push_back(op("list_get", {list, now.back()}).id);
        arguments.insert(arguments.end(), captured.begin(), captured.end());
        const ValueIds moved = graph::splice(builder_->ir, body, arguments, body.results,
                                             {.on_misfit = graph::OnMisfit::defer});
        Values next;
        for (const graph::ValueId id : body.results) {
          const Value result = builder_->handle(moved[id]);
          next.push_back(next.size() < state_size ? result
                                                  : op("list_insert", {now[next.size()], result}));
        }
        next.push_back(op("add", {now.back(), constant(Tensor::scalar(int64_t{1}))}));
        return next;
      });
  results.pop_back();
  for (size_t k = state_size; k < results.size(); ++k) {
    // With no turn, this is all that tells the shape.
    const Shape element = body.value(body.results[k]).type.shape.value_or(Shape{});
    const Tensor hint = Tensor::of(IntList(element.begin(), element.end()));
    results[k] = op("list_stack", {results[k], constant(hint)});
  }
  return results;
}

}  // namespace ndops
