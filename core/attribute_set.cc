#include "core/attribute_set.h"

#include <algorithm>
#include <limits>

#include "core/convert_element.h"
#include "core/text.h"

namespace ndops {
namespace {

template <class Number>
std::vector<Number> read_numbers(std::string_view name, const Tensor& input) {
  // Attributes are outside the memory budget.
  constexpr int64_t kMostNumbers = 1 << 24;
  REQUIRE_TRUE(input.size() <= kMostNumbers, "{} may hold up to {} numbers, got {}", name,
               kMostNumbers, input.size());
  const Tensor dense = input.to(Device{}).contiguous();
  std::vector<Number> numbers(dense.size());
  dispatch<kNumbersAndBool>(dense.dtype(), [&]<class T>() {
    std::transform(dense.data<T>(), dense.data<T>() + dense.size(), numbers.begin(),
                   convert_element<Number, T>);
  });
  if (dense.dtype() == DType::uint64) {
    REQUIRE_TRUE(std::ranges::all_of(numbers, [](Number number) { return number >= 0; }),
                 "{} must not exceed {}", name, std::numeric_limits<int64_t>::max());
  }
  return numbers;
}

Padding read_padding(std::string_view name, const Tensor& input) {
  REQUIRE_TRUE(input.rank() == 2 && input.dim(1) == 2, "{} must have the shape [rank, 2], got {}",
               name, input.shape());
  const IntList edges = read_numbers<int64_t>(name, input);
  std::vector<PaddingDimension> dimensions(input.dim(0));
  for (size_t i = 0; i < dimensions.size(); ++i) dimensions[i] = {edges[2 * i], edges[2 * i + 1]};
  return Padding(std::move(dimensions));
}

AttrValue read_attribute(const AttrDef& attribute, const Tensor& input) {
  const std::string& name = attribute.name;
  if (attribute.type == AttrType::padding) return read_padding(name, input);
  if (attribute.type == AttrType::int_list || attribute.type == AttrType::float_list) {
    REQUIRE_TRUE(input.rank() <= 1, "{} must have rank 0 or 1, got shape {}", name, input.shape());
    if (attribute.type == AttrType::int_list) return read_numbers<int64_t>(name, input);
    return read_numbers<double>(name, input);
  }
  REQUIRE_TRUE(input.size() == 1, "{} must hold one element, got shape {}", name, input.shape());
  if (attribute.type == AttrType::floating) return read_numbers<double>(name, input)[0];
  const int64_t integer = read_numbers<int64_t>(name, input)[0];
  return attribute.type == AttrType::boolean ? AttrValue(integer != 0) : AttrValue(integer);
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
  const int index = index_of(name);
  set(index, converted_.emplace_front(read_attribute(op_.attributes[index], input)));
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
