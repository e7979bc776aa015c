// What a plan works out from its constants.

#include <algorithm>

#include "core/cards.h"
#include "graph/inference.h"
#include "graph/intrinsics.h"
#include "graph/run/program.h"
#include "graph/value_type.h"

namespace ndops::graph {
namespace {

using detail::port_at;

/// Null unless the value comes from a constant node.
ConstantPtr constant_node(const Ir& ir, ValueId id) {
  const bool is_constant = id != kNoValue && ir.producer(id).op == &intrinsics().constant;
  return is_constant ? ir.value(id).constant : nullptr;
}

SharedTensor fetch(const Constant& constant, Device device, const LaunchContext& context) {
  const bool on_cpu = device.is_cpu() || constant.spec().dtype == DType::string;
  return constant.get(on_cpu ? LaunchContext{.threads = context.threads} : context);
}

/// The constants that a body captures become part of it, where rewrites and packing see them.
void prepare_bodies(const Ir& ir, Step& step, Environment& environment,
                    const LaunchContext& context) {
  const Node& node = *step.node;
  const size_t first_parameter = node.op == &intrinsics().if_else ? 1 : 0;
  const size_t first_captured =
      step.kind == StepKind::branch ? first_parameter : node.outputs.size();
  const bool is_stage = node.op == &intrinsics().stage;
  std::vector<ConstantPtr> fixed;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ConstantPtr constant = constant_node(ir, node.inputs[i]);
    if (i < first_captured && constant) step.constants[i] = fetch(*constant, step.device, context);
    if (i >= first_parameter) fixed.push_back(i < first_captured ? nullptr : constant);
  }
  for (const auto& body : node.bodies) {
    step.bodies.push_back(std::make_shared<Program>(environment, body, fixed, Program::kBody,
                                                    /*gives_up=*/!is_stage));
  }
}

/// Null unless all that the op prepares from is constant.
std::unique_ptr<NodePacks> packs_of(const Ir& ir, const Node& node, Environment& environment) {
  if (node.op->prepare == nullptr || node.has_attribute_inputs()) return nullptr;
  std::vector<uint64_t> operands;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == kNoValue || !port_at(node.op->inputs, i).prepared) continue;
    const ConstantPtr& constant = ir.value(node.inputs[i]).constant;
    if (!constant) return nullptr;
    operands.insert(operands.end(), {i, constant->id()});
  }
  return std::make_unique<NodePacks>(environment.packs,
                                     call_key(*node.op, node.attributes, operands));
}

/// Weights are the inputs that are both prepared and spec_only: only packing reads their elements.
void prepare_kernel(const Ir& ir, Step& step, bool fetches_weights, const LaunchContext& context) {
  const Node& node = *step.node;
  std::vector<Tensor> inputs = stand_ins(ir, node.inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const PortDef& port = port_at(node.op->inputs, i);
    if (node.inputs[i] == kNoValue || !port.prepared) continue;
    const Constant& constant = *ir.value(node.inputs[i]).constant;
    step.constants[i] = port.spec_only ? std::make_shared<Tensor>(stand_in(constant.spec()))
                                       : fetch(constant, step.device, context);
    inputs[i] = port.spec_only && fetches_weights ? *fetch(constant, step.device, context)
                                                  : *step.constants[i];
  }
  detail::Invocation call(*node.op, inputs, node.attributes, context);
  call.attributes.complete();
  call.pack_cache = step.packs.get();
  for (const Tensor& input : inputs) {
    if (!input.device().is_cpu()) call.order_use(input, Access::read_only);
  }
  PrepareContext prepare_context(call);
  step.kernel = node.op->prepare(prepare_context);
}

/// Reading and folding weights takes long, and is needless where another plan has packed them.
void prepare_kernel(const Ir& ir, Step& step, const LaunchContext& context) {
  step.packs->allow_packing(false);
  try {
    prepare_kernel(ir, step, false, context);
  } catch (const NodePacks::Missing&) {
    step.packs->allow_packing(true);
    prepare_kernel(ir, step, true, context);
  }
}

void prepare_step(const Ir& ir, Step& step, Environment& environment,
                  const LaunchContext& context) {
  const Node& node = *step.node;
  step.constants.resize(node.inputs.size());
  if (!node.bodies.empty()) return prepare_bodies(ir, step, environment, context);
  step.packs = packs_of(ir, node, environment);
  if (step.packs && step.kind == StepKind::op) prepare_kernel(ir, step, context);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ConstantPtr constant = constant_node(ir, node.inputs[i]);
    if (!constant || step.constants[i]) continue;
    // Indices and sizes are read by the host.
    const PortDef& port = port_at(node.op->inputs, i);
    const bool for_host = port.sets_attribute || (step.kind == StepKind::list && port.name != "x");
    step.constants[i] = fetch(*constant, for_host ? Device{} : step.device, context);
  }
}

}  // namespace

void prepare(Plan& plan, Environment& environment, const LaunchContext& context) {
  const StreamScope scope(context);
  const LaunchContext on_cpu{.threads = context.threads};
  for (Step& step : plan.steps) {
    naming_node(*step.node, [&] {
      detail::naming_op(*step.node->op, [&] {
        prepare_step(plan.ir, step, environment, step.device.is_cpu() ? on_cpu : context);
      });
    });
  }
}

}  // namespace ndops::graph
