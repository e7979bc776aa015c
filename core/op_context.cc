#include "ndops/op_context.h"

#include "core/invocation.h"

namespace ndops {
namespace {

using detail::Invocation;

size_t position_of(const std::vector<PortDef>& ports, std::string_view name) {
  for (size_t i = 0; i < ports.size(); ++i) {
    // Names are too short to be worth a call of memcmp.
    if (std::ranges::equal(ports[i].name, name, [](char a, char b) { return a == b; })) return i;
  }
  fail(ErrorCode::internal, "no such input or output is declared: {}", name);
}

const Tensor& input_tensor(const Invocation& invocation, std::string_view name, int index) {
  static const Tensor kLeftOut;
  const size_t position = position_of(invocation.op.inputs, name) + index;
  return position < invocation.inputs.size() ? invocation.inputs[position] : kLeftOut;
}

size_t output_position(const Invocation& invocation, std::string_view name, int index) {
  const size_t position = position_of(invocation.op.outputs, name) + index;
  if (position >= invocation.output_specs.size()) {
    fail(ErrorCode::internal, "the output {} has no tensor {}", name, index);
  }
  return position;
}

/// Holds the implementation to what its shape function said, and the caller's output to both.
void check_result(const Invocation& invocation, size_t position, const TensorSpec& result) {
  const TensorSpec& promised = invocation.output_specs[position];
  const auto agrees = [](int64_t size, int64_t got) { return size == kUnknownSize || size == got; };
  if (result.dtype != promised.dtype ||
      !std::equal(promised.shape.begin(), promised.shape.end(), result.shape.begin(),
                  result.shape.end(), agrees)) {
    fail(ErrorCode::internal, "the shape function promised {}, but the implementation gave {}",
         promised, result);
  }
  invocation.check_supplied(position, result);
}

}  // namespace

const AttrValue& OpArguments::attr_value(std::string_view name) const {
  return invocation().attributes[name];
}

int OpArguments::input_count(std::string_view name) const {
  const size_t position = position_of(invocation().op.inputs, name);
  if (invocation().op.inputs[position].arity == Arity::variadic) {
    return static_cast<int>(invocation().inputs.size() - position);
  }
  return input_tensor(invocation(), name, 0).defined() ? 1 : 0;
}

const TensorSpec& OpArguments::input(std::string_view name, int index) const {
  const Tensor& tensor = input_tensor(invocation(), name, index);
  if (!tensor.defined()) fail(ErrorCode::internal, "the absent input {} was read", name);
  return tensor.spec();
}

void ShapeContext::set_output(std::string_view name, DType dtype, Shape shape) {
  Invocation& call = invocation();
  const size_t position = call.output_specs.size();
  const PortDef& port = detail::port_at(call.op.outputs, position);
  if (port.name != name || (position >= call.op.outputs.size() && port.arity != Arity::variadic)) {
    fail(ErrorCode::internal, "the shape function set {} out of order", name);
  }
  REQUIRE_TRUE(port.dtypes.contains(dtype), "the output {} must be {}, but would be {}", name,
               port.dtypes, dtype);
  call.output_specs.push_back({dtype, std::move(shape)});
}

Kernel::~Kernel() = default;

const LaunchContext& PrepareContext::launch() const {
  return invocation().launch;
}

const Tensor& PrepareContext::constant(std::string_view name) const {
  const std::vector<PortDef>& ports = invocation().op.inputs;
  if (!ports[position_of(ports, name)].prepared) {
    fail(ErrorCode::internal, "the prepare step reads {}, which is not declared prepared()", name);
  }
  return input_tensor(invocation(), name, 0);
}

Tensor PrepareContext::packed(std::string_view format, FunctionRef<Tensor()> pack) const {
  PackCache* cache = invocation().pack_cache;
  return cache == nullptr ? pack() : cache->find_or_pack(launch().device, format, pack);
}

const LaunchContext& OpContext::launch() const {
  return invocation().launch;
}

const Tensor& OpContext::input(std::string_view name, int index) const {
  return input_tensor(invocation(), name, index);
}

Tensor OpContext::contiguous_input(std::string_view name) const {
  return input(name).contiguous(launch());
}

const TensorSpec& OpContext::output_spec(std::string_view name, int index) const {
  return invocation().output_specs[output_position(invocation(), name, index)];
}

const Tensor& OpContext::output(std::string_view name, int index) {
  Invocation& call = invocation();
  const size_t position = output_position(call, name, index);
  if (call.outputs[position].defined()) return call.outputs[position];
  return call.place_output(position, call.output_specs[position].shape);
}

const Tensor& OpContext::allocate_output(std::string_view name, const Shape& shape) {
  Invocation& call = invocation();
  const size_t position = output_position(call, name, 0);
  check_result(call, position, {call.output_specs[position].dtype, shape});
  return call.place_output(position, shape);
}

void OpContext::set_output(std::string_view name, Tensor tensor, int index) {
  const size_t position = output_position(invocation(), name, index);
  check_result(invocation(), position, tensor.spec());
  invocation().outputs[position] = std::move(tensor);
}

const Kernel& OpContext::prepared_kernel() const {
  if (!invocation().kernel) fail(ErrorCode::internal, "the op has no prepare step");
  return *invocation().kernel;
}

}  // namespace ndops
