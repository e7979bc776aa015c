#include "graph/inference.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/invocation.h"
#include "graph/intrinsics.h"
#include "graph/value_type.h"

namespace ndops::graph {
namespace {

using detail::port_at;

/// Far more than any model has, and few enough to allocate without asking the budget.
constexpr int kMaxOutputs = 1 << 20;

bool is_list_port(const OpDef& op, const PortDef& port) {
  return as_list_op(op) && port.name == "list";
}

std::optional<DType> input_dtype(const Ir& ir, const Node& node, std::string_view port) {
  const auto& ports = node.op->inputs;
  const ValueId id = node.input(std::ranges::find(ports, port, &PortDef::name) - ports.begin());
  return id == kNoValue ? std::nullopt : ir.value(id).type.dtype;
}

/// What Invocation checks of tensors, as far as the types tell.
void check_inputs(const Ir& ir, const Node& node) {
  const OpDef& op = *node.op;
  const bool variadic = !op.inputs.empty() && op.inputs.back().arity == Arity::variadic;
  REQUIRE_TRUE(variadic || node.inputs.size() <= op.inputs.size(),
               "takes at most {} inputs, got {}", op.inputs.size(), node.inputs.size());
  for (size_t i = 0; i < std::max(node.inputs.size(), op.inputs.size()); ++i) {
    const PortDef& port = port_at(op.inputs, i);
    if (node.input(i) == kNoValue) {
      REQUIRE_TRUE(port.arity == Arity::optional, "the input {} is missing", port.name);
      continue;
    }
    const ValueType& type = ir.value(node.inputs[i]).type;
    REQUIRE_TRUE(type.is_list == is_list_port(op, port), "{} must be a {}, got {}", port.name,
                 type.is_list ? "tensor" : "list", type);
    if (!type.dtype) continue;
    REQUIRE_TRUE(port.dtypes.contains(*type.dtype), "{} must be {}, got {}", port.name, port.dtypes,
                 *type.dtype);
    if (port.same_dtype_as.empty()) continue;
    const DType wanted = input_dtype(ir, node, port.same_dtype_as).value_or(*type.dtype);
    REQUIRE_TRUE(type.dtype == wanted, "{} must be {} like {}, got {}", port.name, wanted,
                 port.same_dtype_as, *type.dtype);
  }
}

bool is_default(const AttrDef& declared, const AttrValue& value) {
  const auto* number = std::get_if<double>(&value);
  const bool is_negative_zero = number != nullptr && *number == 0 && std::signbit(*number);
  return declared.default_value == value && !is_negative_zero;
}

/// Converts and orders the attributes, and takes those that constant inputs stand in for.
void standardize(const Ir& ir, Node& node, OnMisfit on_misfit) {
  const OpDef& op = *node.op;
  if (op.attributes.empty() && node.attributes.empty()) return;
  AttributeSet values(op, node.attributes);
  std::vector<std::string_view> given;
  std::vector<std::string_view> open;
  for (const Attribute& attribute : node.attributes) given.push_back(attribute.name);
  for (size_t i = 0; i < std::min(node.inputs.size(), op.inputs.size()); ++i) {
    if (!op.inputs[i].sets_attribute || node.inputs[i] == kNoValue) continue;
    const std::string& name = op.inputs[i].name;
    REQUIRE_TRUE(std::ranges::count(given, name) == 0, "{} is given twice", name);
    try {
      if (const ConstantPtr& constant = ir.value(node.inputs[i]).constant) {
        values.set_from_input(name, *constant->get());
        node.inputs[i] = kNoValue;
      }
    } catch (const Error&) {
      if (on_misfit == OnMisfit::refuse) throw;
    }
    (node.inputs[i] == kNoValue ? given : open).push_back(name);
  }

  Attributes standard;
  for (const AttrDef& declared : op.attributes) {
    if (std::ranges::count(given, declared.name) == 0) {
      REQUIRE_TRUE(declared.default_value || std::ranges::count(open, declared.name) > 0,
                   "the attribute {} is required", declared.name);
    } else if (const AttrValue& value = values[declared.name]; !is_default(declared, value)) {
      standard.push_back({declared.name, value});
    }
  }
  node.attributes = std::move(standard);
}

/// The inputs of an op that gives pictures a size of its own, if all is known but their height and
/// width, for which any then serve. This lets a model that follows decode_image be planned.
std::optional<std::vector<Tensor>> with_any_picture_size(const Ir& ir, const Node& node) {
  const std::string& name = node.op->name;
  const bool sets_size = name == "resample" || name == "letterbox";
  if (!sets_size || node.has_attribute_inputs() ||
      (name == "letterbox" && node.attribute<int64_t>("stride") != 0)) {
    return std::nullopt;
  }
  ValueType image = ir.value(node.inputs[0]).type;
  if (!image.shape || image.shape->size() < 2) return std::nullopt;
  const int height = image.shape->size() == 4 ? 1 : 0;
  for (const int axis : {height, height + 1}) (*image.shape)[axis] = 1;
  if (!image.is_static()) return std::nullopt;
  return std::vector{stand_in(spec_of(image))};
}

/// The input of a decoder, if all is known but the file's length, which says nothing of the result.
std::optional<std::vector<Tensor>> with_any_file_length(const Ir& ir, const Node& node) {
  const ValueType file{DType::uint8, Shape{kUnknownSize}};
  if (node.inputs.size() != 1 || node.op->inputs[0].layout != Layout::encoded ||
      ir.value(node.inputs[0]).type != file) {
    return std::nullopt;
  }
  return std::vector{stand_in({DType::uint8, {1}})};
}

/// The shape function's answer, if all that it reads is known.
std::optional<std::vector<TensorSpec>> run_shape_function(const Ir& ir, const Node& node) {
  if (node.op->infer_shapes == nullptr) return std::nullopt;
  std::optional<std::vector<Tensor>> inputs =
      has_known_inputs(ir, node) ? stand_ins(ir, node.inputs) : with_any_picture_size(ir, node);
  if (!inputs) inputs = with_any_file_length(ir, node);
  if (!inputs) return std::nullopt;
  const LaunchContext context;
  return std::move(
      detail::Invocation(*node.op, *inputs, node.attributes, context, {}).output_specs);
}

/// Without an output number; none unless all that the op reads is constant.
std::optional<Recipe> recipe_of(const Ir& ir, const Node& node) {
  Recipe recipe{.op = node.op};
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == kNoValue) {
      recipe.inputs.emplace_back();
    } else if (const ValueInfo& input = ir.value(node.inputs[i]);
               !reads_elements(port_at(node.op->inputs, i))) {
      recipe.inputs.push_back(ir.pool()->stand_in(spec_of(input.type)));
    } else if (input.constant) {
      recipe.inputs.push_back(input.constant);
    } else {
      return std::nullopt;
    }
  }
  recipe.attributes = node.attributes;
  return recipe;
}

std::vector<ValueInfo> with_known_inputs(const Ir& ir, const Node& node,
                                         const std::vector<TensorSpec>& specs) {
  std::optional<Recipe> recipe = recipe_of(ir, node);
  std::vector<ValueInfo> outputs(specs.size());
  for (size_t k = 0; k < specs.size(); ++k) {
    if (recipe) {
      recipe->output = static_cast<int>(k);
      outputs[k].constant = ir.pool()->derived(specs[k], *recipe);
    }
    outputs[k].type = type_of(outputs[k].constant ? outputs[k].constant->spec() : specs[k]);
  }
  return outputs;
}

void require_condition(const ValueType& type) {
  const bool may_be_single = !type.is_static() || element_count(spec_of(type).shape) == 1;
  REQUIRE_TRUE(may_be(type, {.dtype = DType::boolean}) && may_be_single,
               "the condition must be one bool, got {}", type);
}

const ValueType& result_type(const Ir& body, size_t position) {
  return body.value(body.results[position]).type;
}

std::vector<ValueInfo> infer_if(const Ir& ir, const Node& node) {
  require_condition(ir.value(node.inputs[0]).type);
  const Ir& first = *node.bodies[0];
  const Ir& second = *node.bodies[1];
  REQUIRE_TRUE(first.results.size() == second.results.size(), "the branches give {} and {} results",
               first.results.size(), second.results.size());
  std::vector<ValueInfo> outputs(first.results.size());
  for (size_t k = 0; k < outputs.size(); ++k) {
    const ValueType& a = result_type(first, k);
    const ValueType& b = result_type(second, k);
    REQUIRE_TRUE(may_be(without_shape(a), b), "result {} is {} in one branch and {} in the other",
                 k, a, b);
    outputs[k].type = a == b ? a : without_shape(a);
  }
  return outputs;
}

std::vector<ValueInfo> infer_while(const Ir& ir, const Node& node, size_t state_size) {
  require_condition(result_type(*node.bodies[0], 0));
  const Ir& step = *node.bodies[1];
  REQUIRE_TRUE(step.results.size() == state_size, "the state has {} values, but the step gives {}",
               state_size, step.results.size());
  std::vector<ValueInfo> outputs(state_size);
  for (size_t k = 0; k < state_size; ++k) {
    outputs[k].type = without_shape(ir.value(node.inputs[k]).type);
    REQUIRE_TRUE(may_be(outputs[k].type, result_type(step, k)),
                 "value {} of the state starts as {}, but the step gives {}", k, outputs[k].type,
                 result_type(step, k));
  }
  return outputs;
}

std::vector<ValueInfo> infer_stage(const Ir& body) {
  std::vector<ValueInfo> outputs(body.results.size());
  for (size_t k = 0; k < outputs.size(); ++k) outputs[k].type = result_type(body, k);
  return outputs;
}

}  // namespace

bool all_static(const Ir& ir, const ValueIds& ids) {
  return std::ranges::all_of(
      ids, [&](ValueId id) { return id == kNoValue || ir.value(id).type.is_static(); });
}

std::vector<Tensor> stand_ins(const Ir& ir, const ValueIds& ids) {
  std::vector<Tensor> tensors(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] != kNoValue) tensors[i] = stand_in(spec_of(ir.value(ids[i]).type));
  }
  return tensors;
}

std::optional<DType> declared_dtype(const Ir& ir, const Node& node, size_t output) {
  const OpDef& op = *node.op;
  const PortDef& port = port_at(op.outputs, output);
  if (!port.same_dtype_as.empty()) {
    if (const auto same = input_dtype(ir, node, port.same_dtype_as)) return same;
  }
  if (std::has_single_bit(port.dtypes.bits)) {
    return static_cast<DType>(std::countr_zero(port.dtypes.bits));
  }
  const auto attribute = std::ranges::find(op.attributes, AttrType::dtype, &AttrDef::type);
  if (attribute != op.attributes.end()) return node.attribute<DType>(attribute->name);
  std::optional<DType> common;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const PortDef& input = port_at(op.inputs, i);
    if (node.inputs[i] == kNoValue || input.sets_attribute || input.dtypes != port.dtypes) continue;
    const std::optional<DType> dtype = ir.value(node.inputs[i]).type.dtype;
    if (!dtype) return std::nullopt;
    common = common ? promote(*common, *dtype) : dtype;
  }
  return common;
}

std::vector<ValueInfo> infer(const Ir& ir, Node& node, int output_count, OnMisfit on_misfit) {
  const OpDef& op = *node.op;
  if (&op == &intrinsics().if_else) return infer_if(ir, node);
  if (&op == &intrinsics().while_loop) return infer_while(ir, node, output_count);
  if (&op == &intrinsics().stage) return infer_stage(*node.bodies[0]);

  check_inputs(ir, node);
  standardize(ir, node, on_misfit);
  while (!node.inputs.empty() && node.inputs.back() == kNoValue) node.inputs.pop_back();
  const bool variadic = op.outputs.back().arity == Arity::variadic;
  try {
    if (const auto specs = run_shape_function(ir, node)) {
      REQUIRE_TRUE(!variadic || output_count < 0 || output_count == std::ssize(*specs),
                   "it gives {} outputs, but {} are expected", specs->size(), output_count);
      return with_known_inputs(ir, node, *specs);
    }
  } catch (const Error&) {
    if (on_misfit == OnMisfit::refuse || (variadic && output_count < 0)) throw;
  }

  REQUIRE_TRUE(!variadic || (output_count >= 0 && output_count <= kMaxOutputs),
               "the number of its outputs must be given, as its inputs' shapes are not yet known");
  std::vector<ValueInfo> outputs(variadic ? output_count : op.outputs.size());
  for (size_t k = 0; k < outputs.size(); ++k) {
    outputs[k].type.dtype = declared_dtype(ir, node, k);
    outputs[k].type.is_list = is_list_port(op, port_at(op.outputs, k));
  }
  if (as_list_op(op) == ListOp::size) outputs[0].type.shape = Shape{};
  // Each run checks it, so what follows may rely on it.
  if (&op == &intrinsics().expect_shape && !has_known_inputs(ir, node)) {
    outputs[0].type.shape =
        expected_shape(node.attribute<IntList>("shape"), node.attribute<bool>("any_rank"));
  }
  return outputs;
}

}  // namespace ndops::graph
