#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "ndops/op_def.h"
#include "ndops/tensor.h"

// What the bodies of DECLARE_SHAPE_FN, OP_PREPARE and OP_IMPL see as `op`.

namespace ndops {

namespace detail {
struct Invocation;
}

/// A call's attributes, and the dtypes and shapes of its inputs.
class NDOPS_API OpArguments {
 public:
  explicit OpArguments(detail::Invocation& invocation) : invocation_(&invocation) {}

  /// The attribute as given, or its default. T is an alternative of AttrValue or a Choice.
  template <class T>
  decltype(auto) attr(std::string_view name) const {
    if constexpr (Choice<T>) {
      const auto& names = Choices<T>::kValues;
      const auto& text = std::get<std::string>(attr_value(name));
      return static_cast<T>(std::find(names.begin(), names.end(), text) - names.begin());
    } else {
      return std::get<T>(attr_value(name));
    }
  }

  bool has_input(std::string_view name) const { return input_count(name) > 0; }
  /// How many tensors the input holds: 0 or 1 unless it is variadic.
  int input_count(std::string_view name) const;
  const TensorSpec& input(std::string_view name, int index = 0) const;

 protected:
  detail::Invocation& invocation() const { return *invocation_; }

 private:
  const AttrValue& attr_value(std::string_view name) const;

  detail::Invocation* invocation_;
};

/// For the shape function, which holds all validation that does not depend on the data.
class NDOPS_API ShapeContext : public OpArguments {
 public:
  using OpArguments::OpArguments;

  /// Call it for each output in declared order, and once a tensor for a variadic one. Sizes that
  /// depend on the data are kUnknownSize.
  void set_output(std::string_view name, DType dtype, Shape shape);
};

/// The immutable result of a prepare step, such as packed weights or a chosen algorithm.
class NDOPS_API Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel();
};

/// For the prepare step. Its kernel may serve every call with the same attributes, constants,
/// device, and input dtypes and shapes, on any number of threads.
class NDOPS_API PrepareContext : public OpArguments {
 public:
  using OpArguments::OpArguments;

  const LaunchContext& launch() const;
  /// An input that is declared prepared(); undefined if it is optional and left out.
  const Tensor& constant(std::string_view name) const;
  /// What `pack` derives from the constants and attributes alone. Kernels for other input shapes
  /// that ask for the same `format` share it.
  Tensor packed(std::string_view format, FunctionRef<Tensor()> pack) const;
};

/// For the implementation, which runs only after the shape function has accepted the call.
class NDOPS_API OpContext : public OpArguments {
 public:
  using OpArguments::OpArguments;

  const LaunchContext& launch() const;

  /// The input with whatever strides it has; undefined if it is optional and left out.
  const Tensor& input(std::string_view name, int index = 0) const;
  Tensor contiguous_input(std::string_view name) const;

  /// What the shape function said of the output.
  const TensorSpec& output_spec(std::string_view name, int index = 0) const;
  /// Where to write the output. It is contiguous unless declared any_strides(), and overlaps no
  /// input, except that it may be an in_place() input itself.
  const Tensor& output(std::string_view name, int index = 0);
  /// The same for an output whose size depends on the data, once that is known.
  const Tensor& allocate_output(std::string_view name, const Shape& shape);
  /// Hands over a finished output instead: a view, or another op's result.
  void set_output(std::string_view name, Tensor tensor, int index = 0);

  /// What OP_PREPARE returned.
  template <class T>
  const T& kernel() const {
    return static_cast<const T&>(prepared_kernel());
  }

 private:
  const Kernel& prepared_kernel() const;
};

}  // namespace ndops
