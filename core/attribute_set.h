#pragma once

#include <forward_list>
#include <string_view>

#include "ndops/op_def.h"
#include "ndops/small_vector.h"
#include "ndops/tensor.h"

namespace ndops {

/// A value for each attribute of an op, checked and of the declared type. It borrows the values
/// that need no conversion, so `given` must outlive it.
class AttributeSet {
 public:
  AttributeSet(const OpDef& op, const Attributes& given);
  AttributeSet(const AttributeSet&) = delete;
  AttributeSet& operator=(const AttributeSet&) = delete;

  /// Takes an attribute from the values of the input that stands in for it.
  void set_from_input(std::string_view name, const Tensor& input);
  /// Fills in the defaults, and refuses if a required attribute is still missing.
  void complete();

  const AttrValue& operator[](std::string_view name) const { return *values_[index_of(name)]; }

 private:
  int index_of(std::string_view name) const;
  void set(int index, const AttrValue& value);

  const OpDef& op_;
  SmallVector<const AttrValue*, 12> values_;
  std::forward_list<AttrValue> converted_;
};

/// `value` as a `type`: parsed if it is text, widened if it is a number.
AttrValue convert_attribute(const AttrValue& value, AttrType type);

}  // namespace ndops
