#include "core/invocation.h"

#include <algorithm>

#include "core/cards.h"
#include "core/device_block.h"
#include "ndops/call.h"
#include "ndops/cancellation.h"

namespace ndops {
namespace detail {
namespace {

bool is_known(const TensorSpec& spec) {
  return std::count(spec.shape.begin(), spec.shape.end(), kUnknownSize) == 0;
}

bool is_empty(const TensorSpec& spec) {
  return is_known(spec) && element_count(spec.shape) == 0;
}

}  // namespace

Invocation::Invocation(const OpDef& definition, std::span<const Tensor> given_inputs,
                       const Attributes& given_attributes, const LaunchContext& context,
                       std::span<const Tensor> supplied_outputs)
    : op(definition),
      launch(context),
      inputs(given_inputs),
      supplied(supplied_outputs),
      attributes(definition, given_attributes) {
  check_device();
  launch.thread_count();
  check_inputs();
  attributes.complete();

  output_specs.reserve(op.outputs.size());
  ShapeContext shape_context(*this);
  op.infer_shapes(shape_context);
  const size_t fixed_outputs = op.outputs.size() - (op.outputs.back().arity == Arity::variadic);
  if (output_specs.size() < fixed_outputs) {
    fail(ErrorCode::internal, "the shape function did not set {}",
         op.outputs[output_specs.size()].name);
  }

  REQUIRE_TRUE(supplied.size() <= output_specs.size(), "{} outputs were supplied, but there are {}",
               supplied.size(), output_specs.size());
  for (size_t i = 0; i < supplied.size(); ++i) {
    if (is_known(output_specs[i])) check_supplied(i, output_specs[i]);
  }
}

void Invocation::check_device() const {
  require_available(launch.device);
  REQUIRE_TRUE(launch.stream == nullptr || launch.stream->device() == launch.device,
               "the stream is on {}, but the op runs on {}", launch.stream->device(),
               launch.device);
  if (!launch.device.is_cpu() && !op.runs_on(launch.device.type)) {
    fail(ErrorCode::unsupported,
         "it has no kernel for {}; run it on the CPU and transfer its result", launch.device);
  }
}

void Invocation::order_use(const Tensor& tensor, Access access) const {
  if (!launch.device.is_cpu())
    DeviceBlock::order(tensor, stream_for(launch.device, launch), access);
}

void Invocation::check_inputs() {
  const bool variadic = !op.inputs.empty() && op.inputs.back().arity == Arity::variadic;
  REQUIRE_TRUE(variadic || inputs.size() <= op.inputs.size(), "takes at most {} inputs, got {}",
               op.inputs.size(), inputs.size());
  const OpArguments arguments(*this);
  for (size_t i = 0; i < std::max(inputs.size(), op.inputs.size()); ++i) {
    const PortDef& port = port_at(op.inputs, i);
    if (i >= inputs.size() || !inputs[i].defined()) {
      REQUIRE_TRUE(port.arity == Arity::optional, "the input {} is missing", port.name);
      continue;
    }
    const Tensor& input = inputs[i];
    REQUIRE_TRUE(port.dtypes.contains(input.dtype()), "{} must be {}, got {}", port.name,
                 port.dtypes, input.dtype());
    if (!port.same_dtype_as.empty() && arguments.has_input(port.same_dtype_as)) {
      const DType wanted = arguments.input(port.same_dtype_as).dtype;
      REQUIRE_TRUE(input.dtype() == wanted, "{} must be {} like {}, got {}", port.name, wanted,
                   port.same_dtype_as, input.dtype());
    }
    if (port.sets_attribute) {
      attributes.set_from_input(port.name, input);
    } else {
      REQUIRE_TRUE(input.device() == launch.device, "{} is on {}, but the op runs on {}", port.name,
                   input.device(), launch.device);
    }
  }
}

void Invocation::check_supplied(size_t position, const TensorSpec& spec) const {
  if (position >= supplied.size() || !supplied[position].defined()) return;
  const Tensor& target = supplied[position];
  const std::string& name = port_at(op.outputs, position).name;
  REQUIRE_TRUE(target.spec() == spec, "the output {} is {}, but {} was supplied for it", name, spec,
               target.spec());
  REQUIRE_TRUE(target.device() == launch.device, "the output {} is on {}, but the op runs on {}",
               name, target.device(), launch.device);
  REQUIRE_TRUE(target.is_writable(),
               "the tensor supplied for the output {} is read-only or a broadcast view", name);
}

bool Invocation::can_write_directly(size_t position) const {
  if (position >= supplied.size()) return false;
  const Tensor& target = supplied[position];
  if (!target.defined()) return false;
  if (!target.is_contiguous() && !port_at(op.outputs, position).any_strides) return false;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!target.overlaps(inputs[i])) continue;
    if (position > 0 || !port_at(op.inputs, i).in_place || !target.is_same_view(inputs[i])) {
      return false;
    }
  }
  for (size_t i = 0; i < supplied.size(); ++i) {
    if (i != position && target.overlaps(supplied[i])) return false;
  }
  return true;
}

const Tensor& Invocation::place_output(size_t position, const Shape& shape) {
  outputs[position] = can_write_directly(position)
                          ? supplied[position]
                          : Tensor::empty(output_specs[position].dtype, shape, launch.device);
  order_use(outputs[position], Access::read_write);
  return outputs[position];
}

std::vector<Tensor> Invocation::run(FunctionRef<std::shared_ptr<const Kernel>()> prepare) {
  if (launch.cancellation) launch.cancellation->check();
  const StreamScope scope(launch);
  for (const Tensor& input : inputs) order_use(input, Access::read_only);
  outputs.resize(output_specs.size());
  // No implementation needs a case for having nothing to write.
  if (std::all_of(output_specs.begin(), output_specs.end(), is_empty)) {
    for (size_t i = 0; i < outputs.size(); ++i) place_output(i, output_specs[i].shape);
  } else {
    if (op.prepare != nullptr) kernel = prepare();
    OpContext context(*this);
    op.run(context);
  }
  deliver_outputs();
  return std::move(outputs);
}

void Invocation::deliver_outputs() {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i].defined()) {
      fail(ErrorCode::internal, "the implementation did not set {}", port_at(op.outputs, i).name);
    }
    // A view of an input must be read before another output is copied over that input.
    for (size_t other = 0; other < supplied.size(); ++other) {
      if (other != i && outputs[i].overlaps(supplied[other])) outputs[i] = outputs[i].clone(launch);
    }
  }
  for (size_t i = 0; i < supplied.size(); ++i) {
    if (!supplied[i].defined()) continue;
    supplied[i].copy_from(outputs[i], launch);
    outputs[i] = supplied[i];
  }
}

}  // namespace detail

std::vector<Tensor> call(const OpDef& op, std::span<const Tensor> inputs,
                         const Attributes& attributes, const LaunchContext& context,
                         std::span<const Tensor> outputs) {
  return detail::naming_op(op, [&] {
    detail::Invocation invocation(op, inputs, attributes, context, outputs);
    return invocation.run([&] {
      PrepareContext prepare_context(invocation);
      return op.prepare(prepare_context);
    });
  });
}

}  // namespace ndops
