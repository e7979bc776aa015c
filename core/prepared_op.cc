#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "core/invocation.h"
#include "ndops/call.h"

namespace ndops {

struct PreparedOp::State final : PackCache {
  /// Kernels are small beside the weights that they share, but input shapes may be endless.
  static constexpr size_t kMaxKernels = 32;

  struct CachedKernel {
    Device device;
    std::vector<TensorSpec> signature;
    std::shared_ptr<const Kernel> kernel;
  };

  explicit State(const OpDef& definition) : op(definition) {}

  /// The constants with `open` in the gaps and after them.
  std::vector<Tensor> merge(std::span<const Tensor> open) const {
    std::vector<Tensor> inputs;
    inputs.reserve(constants.size() + open.size());
    auto next = open.begin();
    for (const Tensor& constant : constants) {
      inputs.push_back(constant.defined() || next == open.end() ? constant : *next++);
    }
    inputs.insert(inputs.end(), next, open.end());
    return inputs;
  }

  /// A kernel is kept from call to call, so nothing that it was made from may vary.
  void require_constant_where_prepared(std::span<const Tensor> inputs) const {
    for (size_t i = 0; i < inputs.size() && op.prepare != nullptr; ++i) {
      const PortDef& port = detail::port_at(op.inputs, i);
      const bool is_open =
          inputs[i].defined() && (i >= constants.size() || !constants[i].defined());
      REQUIRE_TRUE(!is_open || !(port.prepared || port.sets_attribute),
                   "{} must be given when the op is prepared, not with each call", port.name);
    }
  }

  std::shared_ptr<const Kernel> kernel_for(detail::Invocation& call) {
    const auto fits = [&](const CachedKernel& cached) {
      return cached.device == call.launch.device &&
             std::equal(cached.signature.begin(), cached.signature.end(), call.inputs.begin(),
                        call.inputs.end(), [](const TensorSpec& spec, const Tensor& input) {
                          return spec == signature_of(input);
                        });
    };
    // Held while preparing, so that threads which start together pack only once.
    const std::lock_guard lock(mutex);
    auto found = std::find_if(kernels.begin(), kernels.end(), fits);
    if (found == kernels.end()) {
      call.pack_cache = this;
      PrepareContext context(call);
      CachedKernel fresh{call.launch.device, {}, op.prepare(context)};
      for (const Tensor& input : call.inputs) fresh.signature.push_back(signature_of(input));
      if (kernels.size() == kMaxKernels) kernels.pop_back();
      found = kernels.insert(kernels.end(), std::move(fresh));
    }
    for (const auto& entry : packs) call.order_use(entry.second, Access::read_only);
    std::rotate(kernels.begin(), found, found + 1);
    return kernels.front().kernel;
  }

  Tensor find_or_pack(Device device, std::string_view format, FunctionRef<Tensor()> pack) override {
    Tensor& packed = packs[{device.type, device.index, std::string(format)}];
    if (!packed.defined()) packed = pack();
    return packed;
  }

  static const TensorSpec& signature_of(const Tensor& input) {
    static const TensorSpec kLeftOut{.shape = {kUnknownSize}};
    return input.defined() ? input.spec() : kLeftOut;
  }

  const OpDef& op;
  std::vector<Tensor> constants;
  Attributes attributes;

  std::mutex mutex;
  std::vector<CachedKernel> kernels;  // The most recently used first.
  std::map<std::tuple<DeviceType, int, std::string>, Tensor> packs;
};

PreparedOp::PreparedOp(const OpDef& op, std::span<const Tensor> constants,
                       const Attributes& attributes)
    : state_(std::make_shared<State>(op)) {
  detail::naming_op(op, [&] {
    // Faulty attributes are refused now, and text is parsed only once.
    const AttributeSet checked(op, attributes);
    for (const Attribute& given : attributes) {
      state_->attributes.push_back({given.name, checked[given.name]});
    }
    for (const Tensor& constant : constants) {
      state_->constants.push_back(constant.defined() ? constant.clone() : Tensor());
    }
  });
}

std::vector<Tensor> PreparedOp::operator()(std::span<const Tensor> inputs,
                                           const LaunchContext& context,
                                           std::span<const Tensor> outputs) const {
  return detail::naming_op(state_->op, [&] {
    const std::vector<Tensor> all_inputs = state_->merge(inputs);
    detail::Invocation invocation(state_->op, all_inputs, state_->attributes, context, outputs);
    state_->require_constant_where_prepared(all_inputs);
    std::vector<Tensor> results = invocation.run([&] { return state_->kernel_for(invocation); });
    // A view would let the caller change a constant.
    for (Tensor& result : results) {
      for (const Tensor& constant : state_->constants) {
        if (result.overlaps(constant)) result = result.clone(context);
      }
    }
    return results;
  });
}

}  // namespace ndops
