#pragma once

#include <optional>
#include <string_view>

#include "ndops/graph.h"

namespace ndops::importer {

/// Short ways to add to a graph. What a format's rules see of a node derives from this.
class Emitter {
 public:
  explicit Emitter(Graph& graph) : graph_(graph) {}

  Graph& graph() const { return graph_; }

  /// An op's first output. Value() leaves out an optional input.
  Value op(std::string_view name, const Values& inputs, const Attributes& attributes = {}) const;
  /// All its outputs. A variadic output needs `count`.
  Values ops(std::string_view name, const Values& inputs, const Attributes& attributes = {},
             int count = -1) const;
  /// Adds nothing if `value` has this dtype already.
  Value cast(Value value, DType dtype) const;

  // Constants.

  Value constant(const Tensor& tensor) const;
  Value boolean(bool value) const;
  /// An int64 scalar.
  Value integer(int64_t value) const;
  /// An int64 vector.
  Value integers(const IntList& values) const;
  Value scalar(double value, DType dtype) const;
  /// A scalar with the dtype of `other`.
  Value scalar_like(double value, Value other) const { return scalar(value, dtype(other)); }

  // What is known at import. Only the dtype always is.

  DType dtype(Value value) const;
  bool is_list(Value value) const;
  std::optional<int> known_rank(Value value) const;
  /// A negative axis counts from the end.
  std::optional<int64_t> known_size(Value value, int64_t axis) const;
  /// The elements in row-major order, if they follow from constants and known shapes.
  std::optional<IntList> known_integers(Value value) const;

  // For the few things that must be known at import. `what` names the value in the refusal.

  int required_rank(Value value, std::string_view what) const;
  Tensor required_constant(Value value, std::string_view what) const;
  IntList required_integers(Value value, std::string_view what) const;
  /// Of a tensor with one element.
  int64_t required_integer(Value value, std::string_view what) const;
  double required_number(Value value, std::string_view what) const;

 private:
  Graph& graph_;
};

/// Refuses something that is well-formed, but beyond ndops.
template <class... Args>
[[noreturn]] void unsupported(fmt::format_string<Args...> format, Args&&... args) {
  fail(ErrorCode::unsupported, format, std::forward<Args>(args)...);
}

}  // namespace ndops::importer
