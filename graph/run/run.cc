#include "graph/run/run.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/cards.h"
#include "core/float_mode.h"
#include "graph/permutation.h"
#include "graph/run/control.h"
#include "graph/run/lists.h"
#include "graph/value_type.h"
#include "ndops/call.h"
#include "ndops/cancellation.h"

namespace ndops::graph {

using detail::port_at;

struct Run::BoundStep {
  const Step& step;
  const LaunchContext& context;
  std::vector<Tensor> inputs{};
  /// The positions of the inputs that each run must fill in.
  std::vector<size_t> open_inputs{};
  /// For StepKind::op, with the outputs that have a fixed place already set.
  std::unique_ptr<detail::Invocation> call{};
  /// For the layers that a network spends its time in, whose weights may well be subnormal.
  bool flushes_subnormals =
      step.node->op->family == "convolution" || step.node->op->name == "attention";
};

namespace {

std::shared_ptr<const Kernel> prepare_now(const Step& step, detail::Invocation& call) {
  call.pack_cache = step.packs.get();
  PrepareContext context(call);
  std::shared_ptr<const Kernel> kernel = call.op.prepare(context);
  if (step.packs) step.packs->order_use(call);
  return kernel;
}

bool makes_new_tensors(const Step& step) {
  const bool is_op =
      step.kind == StepKind::op || step.kind == StepKind::dynamic_op || step.kind == StepKind::copy;
  return is_op && (step.kind == StepKind::copy ||
                   std::ranges::none_of(step.node->op->inputs, &PortDef::viewed));
}

}  // namespace

Run::Run(std::shared_ptr<const Plan> plan, const LaunchContext& context, Receiver receiver)
    : plan_(std::move(plan)),
      receiver_(receiver),
      context_(context),
      slots_(plan_->ir.value_count()),
      is_new_result_(slots_.size()),
      is_used_(slots_.size()) {
  const StreamScope scope(context);
  for (int dtype = 0; dtype < kDTypeCount; ++dtype) {
    const int64_t size = plan_->arena_sizes[dtype];
    if (size > 0) arenas_[dtype] = Tensor::empty(static_cast<DType>(dtype), {size}, plan_->device);
  }
  for (const ValueId id : plan_->ir.results) is_used_[id] = true;
  for (const Step& step : plan_->steps) {
    for (const ValueId id : step.node->outputs) {
      const ValueId first = step.node->input(0);
      const bool was_written_permuted = first != kNoValue && !plan_->places[first].is_fixed() &&
                                        !plan_->places[first].axes.empty();
      is_new_result_[id] = receiver == Receiver::user && is_used_[id] &&
                           (makes_new_tensors(step) || was_written_permuted);
    }
  }
  for (const Step& step : plan_->steps) bind(step);
}

Run::~Run() = default;

const Tensor& Run::fixed_tensor(ValueId id) {
  // Concats may be nested to any depth, so the wholes are set from the outermost without recursion.
  ValueIds unset;
  for (ValueId next = id; next != kNoValue && !slots_[next].tensor.defined();) {
    unset.push_back(std::exchange(next, plan_->places[next].whole));
  }
  std::ranges::reverse(unset);
  for (const ValueId next : unset) {
    const Place& place = plan_->places[next];
    const TensorSpec spec = spec_of(plan_->ir.value(next).type);
    Tensor& tensor = slots_[next].tensor;
    if (place.kind == Place::Kind::part) {
      tensor = slots_[place.whole].tensor.slice(place.axis, place.offset, spec.shape[place.axis]);
    } else if (place.kind == Place::Kind::transposed) {
      tensor = slots_[place.whole].tensor.permute(place.axes);
    } else {
      const Tensor& arena = arenas_[static_cast<int>(spec.dtype)];
      tensor = arena.slice(0, place.offset, element_count(spec.shape));
      tensor = place.axes.empty()
                   ? tensor.reshape(spec.shape)
                   : tensor.reshape(reordered(spec.shape, inverse(place.axes))).permute(place.axes);
    }
  }
  return slots_[id].tensor;
}

void Run::bind(const Step& step) {
  const Node& node = *step.node;
  const auto is_fixed = [&](ValueId id) { return plan_->places[id].is_fixed(); };
  auto bound =
      std::make_unique<BoundStep>(step, step.device == plan_->device ? context_ : cpu_context_);
  bound->inputs.resize(node.inputs.size());
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ValueId id = node.inputs[i];
    if (id == kNoValue) continue;
    is_used_[id] = true;
    if (step.constants[i]) {
      bound->inputs[i] = *step.constants[i];
    } else if (is_fixed(id) && step.device == plan_->device) {
      bound->inputs[i] = slots_[id].tensor;
    } else if (step.kind <= StepKind::copy) {
      bound->open_inputs.push_back(i);
    }
  }
  if (step.kind == StepKind::view) {
    std::vector<Tensor> views = call(*node.op, bound->inputs, node.attributes, context_);
    for (size_t k = 0; k < views.size(); ++k) slots_[node.outputs[k]].tensor = std::move(views[k]);
    return;
  }
  for (const ValueId id : node.outputs) {
    if (is_fixed(id)) fixed_tensor(id);
  }
  if (step.kind == StepKind::op) {
    bound->call = std::make_unique<detail::Invocation>(*node.op, bound->inputs, node.attributes,
                                                       bound->context);
    detail::Invocation& call = *bound->call;
    call.attributes.complete();
    call.kernel = step.kernel;
    for (const ValueId id : node.outputs) {
      call.output_specs.push_back(spec_of(plan_->ir.value(id).type));
      call.outputs.push_back(slots_[id].tensor);
    }
  }
  steps_.push_back(std::move(bound));
}

void Run::execute(std::span<Datum> arguments, const LaunchContext& context,
                  std::span<Datum> results, Profiler* profiler) {
  context_ = context;
  cpu_context_.threads = context.threads;
  cpu_context_.cancellation = context.cancellation;
  const StreamScope scope(context);
  const Ir& ir = plan_->ir;
  auto parameter = ir.parameters.begin();
  for (Datum& argument : arguments) {
    if (!argument.list && !argument.tensor.defined()) continue;
    Datum taken = std::exchange(argument, {});
    if (is_used_[*parameter]) slots_[*parameter] = std::move(taken);
    ++parameter;
  }

  for (const auto& bound : steps_) {
    if (context.cancellation) context.cancellation->check();
    const Node& node = *bound->step.node;
    naming_node(node, [&] { detail::naming_op(*node.op, [&] { run_step(*bound, profiler); }); });
  }

  for (size_t k = 0; k < results.size(); ++k) results[k] = take_result(k);
  for (const ValueId id : ir.results) {
    if (!plan_->places[id].is_fixed()) slots_[id] = {};
  }
  context_.stream.reset();
  context_.cancellation = cpu_context_.cancellation = nullptr;
}

void Run::run_step(BoundStep& bound, Profiler* profiler) {
  const Step& step = bound.step;
  const Node& node = *step.node;
  const bool is_timed = profiler != nullptr && step.kind <= StepKind::copy;
  if (is_timed) profiler->start();
  for (const size_t i : bound.open_inputs) {
    const Tensor& input = slots_[node.inputs[i]].tensor;
    const bool stays = input.device() == step.device || port_at(node.op->inputs, i).sets_attribute;
    bound.inputs[i] = stays ? input : input.to(step.device, context_);
  }
  switch (step.kind) {
    case StepKind::op:
      run_op(bound);
      break;
    case StepKind::dynamic_op:
      run_dynamic_op(bound);
      break;
    case StepKind::copy:
      run_copy(bound);
      break;
    case StepKind::view:
    case StepKind::nothing:
      for (const ValueId id : node.outputs) {
        if (plan_->places[id].is_fixed()) continue;
        const TensorSpec spec = spec_of(plan_->ir.value(id).type);
        slots_[id].tensor = Tensor::empty(spec.dtype, spec.shape, step.device);
      }
      break;
    case StepKind::list:
    case StepKind::branch:
    case StepKind::loop:
      run_structure(step, profiler);
      break;
  }
  if (is_timed && !node.outputs.empty()) {
    profiler->stop(step, bound.inputs, slots_[node.outputs[0]].tensor, context_);
  }
  for (const size_t i : bound.open_inputs) bound.inputs[i] = {};
  for (const ValueId id : step.last_uses) slots_[id] = {};
}

void Run::run_op(BoundStep& bound) {
  const Step& step = bound.step;
  detail::Invocation& call = *bound.call;
  for (size_t k = 0; k < call.outputs.size(); ++k) {
    const Shape& axes = plan_->places[step.node->outputs[k]].axes;
    if (axes.empty() || call.outputs[k].defined()) continue;
    const auto& [dtype, shape] = call.output_specs[k];
    call.outputs[k] =
        Tensor::empty(dtype, reordered(shape, inverse(axes)), step.device).permute(axes);
  }
  if (!step.device.is_cpu()) {
    for (const Tensor& input : bound.inputs) call.order_use(input, Access::read_only);
    for (const Tensor& output : call.outputs) call.order_use(output, Access::read_write);
    if (step.packs) step.packs->order_use(call);
  }
  if (call.op.prepare != nullptr && !step.kernel) call.kernel = prepare_now(step, call);
  {
    std::optional<SubnormalScope> flushing;
    if (bound.flushes_subnormals) flushing.emplace(true);
    OpContext context(call);
    call.op.run(context);
  }
  if (!step.kernel) call.kernel.reset();
  for (size_t k = 0; k < call.outputs.size(); ++k) {
    const Tensor& place = slots_[step.node->outputs[k]].tensor;
    if (place.defined() && call.outputs[k].is_same_view(place)) continue;
    if (!call.outputs[k].defined()) {
      fail(ErrorCode::internal, "the implementation did not set {}",
           port_at(call.op.outputs, k).name);
    }
    deliver(bound, k, std::exchange(call.outputs[k], place));
  }
}

void Run::run_dynamic_op(BoundStep& bound) {
  const Node& node = *bound.step.node;
  detail::Invocation call(*node.op, bound.inputs, node.attributes, bound.context, {});
  std::vector<Tensor> outputs = call.run([&] { return prepare_now(bound.step, call); });
  REQUIRE_TRUE(outputs.size() == node.outputs.size(), "it gives {} outputs, but {} are expected",
               outputs.size(), node.outputs.size());
  for (size_t k = 0; k < outputs.size(); ++k) deliver(bound, k, std::move(outputs[k]));
}

void Run::run_copy(BoundStep& bound) {
  const ValueId id = bound.step.node->outputs[0];
  Tensor& target = slots_[id].tensor;
  if (!target.defined()) {
    const TensorSpec spec = spec_of(plan_->ir.value(id).type);
    target = Tensor::empty(spec.dtype, spec.shape, bound.step.device);
  }
  target.reshape(bound.inputs[0].shape()).copy_from(bound.inputs[0], context_);
}

void Run::run_structure(const Step& step, Profiler* profiler) {
  const Node& node = *step.node;
  std::vector<Datum> inputs(node.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (step.constants[i]) {
      inputs[i].tensor = *step.constants[i];
    } else if (node.inputs[i] != kNoValue) {
      inputs[i] = slots_[node.inputs[i]];
      inputs[i].tensor = out_of_arena(std::move(inputs[i].tensor));
    }
  }
  // A list that nothing else holds can be changed in place.
  for (const ValueId id : step.last_uses) slots_[id] = {};
  if (const auto list_op = as_list_op(*node.op)) {
    slots_[node.outputs[0]] = run_list_op(*list_op, node, inputs, context_);
    return;
  }
  std::vector<Datum> results(node.outputs.size());
  (step.kind == StepKind::branch ? run_branch : run_loop)(step, inputs, context_, results,
                                                          profiler);
  for (size_t k = 0; k < results.size(); ++k) slots_[node.outputs[k]] = std::move(results[k]);
}

void Run::deliver(const BoundStep& bound, size_t position, Tensor tensor) {
  const ValueId id = bound.step.node->outputs[position];
  if (plan_->places[id].is_fixed()) return slots_[id].tensor.copy_from(tensor, context_);
  const auto is_shared = [&](const Tensor& input) { return tensor.overlaps(input); };
  slots_[id].tensor = is_new_result_[id] && makes_new_tensors(bound.step) &&
                              std::ranges::any_of(bound.inputs, is_shared)
                          ? tensor.clone(context_)
                          : out_of_arena(std::move(tensor));
}

Tensor Run::out_of_arena(Tensor tensor) const {
  const auto holds = [&](const Tensor& arena) { return tensor.overlaps(arena); };
  return std::ranges::any_of(arenas_, holds) ? tensor.clone(context_) : std::move(tensor);
}

Datum Run::take_result(size_t position) {
  const ValueIds& results = plan_->ir.results;
  const ValueId id = results[position];
  Datum result = slots_[id];
  Tensor& tensor = result.tensor;
  if (result.list) return result;
  if (!tensor.defined()) tensor = *plan_->ir.value(id).constant->get({.threads = context_.threads});
  if (receiver_ == Receiver::graph) return {out_of_arena(std::move(tensor))};
  const Device device = tensor.dtype() == DType::string ? Device{} : plan_->device;
  const bool is_first = std::ranges::find(results, id) == results.begin() + position;
  if (tensor.device() != device) return {tensor.to(device, context_)};
  if (is_new_result_[id] && is_first && tensor.is_contiguous() && tensor.is_writable()) {
    return result;
  }
  return {tensor.clone(context_)};
}

}  // namespace ndops::graph
