#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ndops/call.h"
#include "ndops/helper_slot.h"
#include "ndops/op_context.h"
#include "ndops/op_def.h"

// Declaring an op: DECLARE_OP, DECLARE_TYPES, DECLARE_SHAPE_FN, optionally OP_PREPARE, and last
// OP_IMPL, in one source file. docs/adding-an-op.md walks through an example.

namespace ndops {

/// Collects a declaration. This runs while the library loads, so nothing here throws: an op with
/// a faulty declaration is left out, and looking it up reports the fault.
class NDOPS_API OpBuilder {
 public:
  explicit OpBuilder(std::string_view name);

  /// The section of the op reference.
  OpBuilder& family(std::string_view family);
  /// Its first sentence is the summary; a blank line starts a paragraph.
  OpBuilder& doc(std::string_view doc);
  OpBuilder& alias(std::string_view name);

  OpBuilder& input(std::string_view name, std::string_view doc, Layout layout = Layout::any);
  OpBuilder& optional_input(std::string_view name, std::string_view doc);
  OpBuilder& variadic_input(std::string_view name, std::string_view doc);
  /// An optional input whose values stand in for `attribute`, a number or a list declared before.
  OpBuilder& attribute_input(std::string_view attribute);
  OpBuilder& output(std::string_view name, std::string_view doc, Layout layout = Layout::any);
  OpBuilder& variadic_output(std::string_view name, std::string_view doc);

  /// An attribute with the type of its default.
  template <class T>
  OpBuilder& attr(std::string_view name, const T& default_value, std::string_view doc) {
    if constexpr (Choice<T>) {
      const std::string text = Choices<T>::kValues[static_cast<int>(default_value)];
      return add_attr(name, doc, AttrType::string, text).template choose_from<T>();
    } else {
      const AttrValue value = default_value;
      return add_attr(name, doc, type_of(value), value);
    }
  }
  template <class T>
  OpBuilder& required_attr(std::string_view name, std::string_view doc) {
    if constexpr (Choice<T>) {
      return add_attr(name, doc, AttrType::string, std::nullopt).template choose_from<T>();
    } else {
      return add_attr(name, doc, type_of(AttrValue(T{})), std::nullopt);
    }
  }
  /// Limits the attribute declared last to these values.
  OpBuilder& one_of(std::vector<AttrValue> choices);

  /// The helper gives the right result when the first output is this input itself.
  OpBuilder& in_place(std::string_view input);
  /// The outputs may share this input's memory.
  OpBuilder& view_of(std::string_view input);
  /// OP_PREPARE reads this input's values.
  OpBuilder& prepared(std::string_view input);
  /// Only this input's dtype and shape are read, never its elements.
  OpBuilder& spec_only(std::string_view input);
  /// The helper can write this output with any strides, such as straight into part of a concat.
  OpBuilder& any_strides(std::string_view output);

  /// What graphs may assume when they match and move the op; see OpDef.
  OpBuilder& elementwise();
  OpBuilder& commutative();

  /// The slots and ops that the implementation calls, from which its devices follow.
  OpBuilder& helper(const HelperSlotBase& slot);
  OpBuilder& composed_of(std::initializer_list<std::string_view> ops);

  /// For DECLARE_TYPES: the dtypes that an input or output may have.
  OpBuilder& allow(std::string_view port, DTypeSet dtypes);
  /// For DECLARE_TYPES: `port` always has the dtype of `input`, whose own rule comes first.
  OpBuilder& same(std::string_view port, std::string_view input);

  OpBuilder& shape_function(void (*function)(ShapeContext&));
  OpBuilder& prepare_function(std::shared_ptr<const Kernel> (*function)(PrepareContext&));
  OpBuilder& implementation(void (*function)(OpContext&));

 private:
  friend class OpRegistration;

  OpBuilder& add_attr(std::string_view name, std::string_view doc, AttrType type,
                      std::optional<AttrValue> default_value);
  template <Choice T>
  OpBuilder& choose_from() {
    op_.attributes.back().enum_name = Choices<T>::kName;
    return one_of({Choices<T>::kValues.begin(), Choices<T>::kValues.end()});
  }
  PortDef& port(std::string_view name);

  OpDef op_;
  std::string fault_;
  PortDef unknown_port_;  // Takes the settings meant for a misspelt port.
};

/// Moves a finished declaration into the registry.
class NDOPS_API OpRegistration {
 public:
  OpRegistration(OpBuilder& builder);
  OpRegistration(OpBuilder&& builder) : OpRegistration(builder) {}
};

}  // namespace ndops

// NOLINTBEGIN(bugprone-macro-parentheses): these expand to declarations.

/// Opens a declaration; OpBuilder's methods follow.
#define DECLARE_OP(name) static ::ndops::OpBuilder ndops_op_##name = ::ndops::OpBuilder(#name)

/// The body calls `types.allow()` or `types.same()` for each input and output.
#define DECLARE_TYPES(name)                                   \
  static void ndops_types_##name(::ndops::OpBuilder& types);  \
  [[maybe_unused]] static const bool ndops_has_types_##name = \
      (ndops_types_##name(ndops_op_##name), true);            \
  static void ndops_types_##name(::ndops::OpBuilder& types)

/// The body sees a ShapeContext `op`. It is pure: it validates and calls `op.set_output()`.
#define DECLARE_SHAPE_FN(name)                                 \
  static void ndops_shape_##name(::ndops::ShapeContext& op);   \
  [[maybe_unused]] static const auto& ndops_has_shape_##name = \
      ndops_op_##name.shape_function(ndops_shape_##name);      \
  static void ndops_shape_##name(::ndops::ShapeContext& op)

/// The body sees a PrepareContext `op` and returns the kernel that OP_IMPL will use.
#define OP_PREPARE(name)                                                                           \
  static std::shared_ptr<const ::ndops::Kernel> ndops_prepare_##name(::ndops::PrepareContext& op); \
  [[maybe_unused]] static const auto& ndops_has_prepare_##name =                                   \
      ndops_op_##name.prepare_function(ndops_prepare_##name);                                      \
  static std::shared_ptr<const ::ndops::Kernel> ndops_prepare_##name(::ndops::PrepareContext& op)

/// The body sees an OpContext `op` and calls helpers or other ops. Registers the op.
#define OP_IMPL(name)                                            \
  static void ndops_run_##name(::ndops::OpContext& op);          \
  static const ::ndops::OpRegistration ndops_registered_##name = \
      ndops_op_##name.implementation(ndops_run_##name);          \
  static void ndops_run_##name(::ndops::OpContext& op)

// NOLINTEND(bugprone-macro-parentheses)
