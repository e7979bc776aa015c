#pragma once

#include <memory>
#include <new>
#include <span>
#include <stdexcept>
#include <vector>

#include "core/attribute_set.h"
#include "ndops/op_context.h"

namespace ndops {

/// Where a prepared op keeps what its prepare step packs.
class PackCache {
 public:
  virtual Tensor find_or_pack(Device device, std::string_view format,
                              FunctionRef<Tensor()> pack) = 0;

 protected:
  ~PackCache() = default;
};

namespace detail {

/// One call of an op, from its arguments to its outputs. The contexts that an op's functions see
/// are windows onto it.
struct Invocation {
  /// Checks the arguments against the declaration and runs the shape function. All are borrowed.
  Invocation(const OpDef& definition, std::span<const Tensor> given_inputs,
             const Attributes& given_attributes, const LaunchContext& context,
             std::span<const Tensor> supplied_outputs);

  /// Only reads the attributes. For a graph, which checks each node once and runs it many times.
  Invocation(const OpDef& definition, std::span<const Tensor> given_inputs,
             const Attributes& given_attributes, const LaunchContext& context)
      : op(definition),
        launch(context),
        inputs(given_inputs),
        attributes(definition, given_attributes) {}

  /// Runs the op with the kernel that `prepare` gives, which is asked only if the op has a prepare
  /// step and there is something to compute.
  std::vector<Tensor> run(FunctionRef<std::shared_ptr<const Kernel>()> prepare);

  /// Where the implementation writes output `position`, once its shape is known.
  const Tensor& place_output(size_t position, const Shape& shape);
  /// Refuses a caller's output that cannot receive `spec`.
  void check_supplied(size_t position, const TensorSpec& spec) const;
  /// On a card, holds the call's work back until other streams are done with `tensor`.
  void order_use(const Tensor& tensor, Access access) const;

  const OpDef& op;
  const LaunchContext& launch;
  std::span<const Tensor> inputs;
  std::span<const Tensor> supplied;
  AttributeSet attributes;
  std::vector<TensorSpec> output_specs;
  std::vector<Tensor> outputs;
  std::shared_ptr<const Kernel> kernel;
  PackCache* pack_cache = nullptr;

 private:
  void check_device() const;
  void check_inputs();
  bool can_write_directly(size_t position) const;
  void deliver_outputs();
};

/// The port that the tensor at `position` belongs to: a variadic one takes all the rest.
inline const PortDef& port_at(const std::vector<PortDef>& ports, size_t position) {
  return ports[std::min(position, ports.size() - 1)];
}

/// Runs `body`, making sure that whatever goes wrong comes out as an Error that names the op.
template <class Body>
auto naming_op(const OpDef& op, const Body& body) {
  try {
    return body();
  } catch (Error& error) {
    error.add_place(op.name);
    throw;
  } catch (const std::bad_alloc&) {
    fail(ErrorCode::out_of_memory, "{}: out of memory", op.name);
  } catch (const std::length_error&) {
    fail(ErrorCode::out_of_memory, "{}: a size is beyond any memory", op.name);
  } catch (const std::exception& error) {
    fail(ErrorCode::internal, "{}: {}", op.name, error.what());
  }
}

}  // namespace detail
}  // namespace ndops
