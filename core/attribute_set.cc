#include "core/attribute_set.h"

#include <algorithm>

#include "core/text.h"

namespace ndops {
namespace {

/// A number for a rank-0 tensor, and a list for a vector.
template <class Number, DTypeSet Allowed>
AttrValue read_numbers(const Tensor& input) {
  std::vector<Number> numbers;
  dispatch<Allowed>(input.dtype(), [&]<class T>() {
    for (const T value : input.to_vector<T>()) numbers.push_back(static_cast<Number>(value));
  });
  return input.rank() == 0 ? AttrValue(numbers[0]) : AttrValue(std::move(numbers));
}

void require_allowed(const AttrDef& attribute, const AttrValue& value) {
  const auto& choices = attribute.choices;
  if (choices.empty() || std::find(choices.begin(), choices.end(), value) != choices.end()) return;
  std::vector<std::string> names(choices.size());
  std::transform(choices.begin(), choices.end(), names.begin(),
                 [](const AttrValue& choice) { return to_string(choice); });
  fail(ErrorCode::invalid_argument, "{} must be {}, got '{}'", attribute.name,
       list_in_words(names, "or"), to_string(value));
}

}  // namespace

AttributeSet::AttributeSet(const OpDef& op, const Attributes& given) : op_(op) {
  values_.resize(static_cast<int>(op.attributes.size()));
  for (const Attribute& attribute : given) set(index_of(attribute.name), attribute.value);
}

void AttributeSet::set_from_input(std::string_view name, const Tensor& input) {
  REQUIRE_TRUE(input.rank() <= 1, "{} must have rank 0 or 1, got shape {}", name, input.shape());
  constexpr DTypeSet kWideFloats{DType::float32, DType::float64};
  set(index_of(name), converted_.emplace_front(kIndices.contains(input.dtype())
                                                   ? read_numbers<int64_t, kIndices>(input)
                                                   : read_numbers<double, kWideFloats>(input)));
}

void AttributeSet::complete() {
  for (int i = 0; i < values_.size(); ++i) {
    const AttrDef& attribute = op_.attributes[i];
    if (values_[i] != nullptr) continue;
    if (!attribute.default_value) {
      fail(ErrorCode::invalid_argument, "the attribute {} is required", attribute.name);
    }
    values_[i] = &*attribute.default_value;
  }
}

int AttributeSet::index_of(std::string_view name) const {
  for (int i = 0; i < values_.size(); ++i) {
    if (op_.attributes[i].name == name) return i;
  }
  std::vector<std::string> names(op_.attributes.size());
  std::transform(op_.attributes.begin(), op_.attributes.end(), names.begin(),
                 [](const AttrDef& attribute) { return attribute.name; });
  fail(ErrorCode::invalid_argument, "unknown attribute '{}' (the op takes {}){}", name,
       names.empty() ? "none" : list_in_words(names, "and"), suggest_nearest(name, names));
}

void AttributeSet::set(int index, const AttrValue& value) {
  const AttrDef& attribute = op_.attributes[index];
  REQUIRE_TRUE(values_[index] == nullptr, "{} is given twice", attribute.name);
  values_[index] = &value;
  if (type_of(value) != attribute.type) {
    try {
      values_[index] = &converted_.emplace_front(convert_attribute(value, attribute.type));
    } catch (Error& error) {
      error.add_place(attribute.name);
      throw;
    }
  }
  require_allowed(attribute, *values_[index]);
}

}  // namespace ndops
