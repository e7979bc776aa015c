#include "formats/samediff/node.h"

#include <algorithm>

#include "core/text.h"
#include "ndops/op_def.h"

namespace ndops::samediff {
namespace {

template <class T>
T argument(const std::vector<T>& all, int index, std::optional<T> default_value,
           std::string_view kind) {
  if (index < std::ssize(all)) return all[index];
  if (default_value) return *default_value;
  fail(ErrorCode::invalid_argument, "its {} {} arguments are too few", all.size(), kind);
}

/// Sets the attributes that `names` lists, each in the type that the op declares for it.
template <class T>
void assign(std::map<std::string, AttrValue>& attributes, const OpDef& op, std::string_view names,
            const std::vector<T>& arguments) {
  auto next = arguments.begin();
  for (const std::string_view word : split(names, ' ')) {
    if (next == arguments.end()) return;
    const std::string name(word.substr(0, word.find('.')));
    const auto declared = std::ranges::find(op.attributes, name, &AttrDef::name);
    if (word.ends_with("...")) {
      attributes[name] = std::vector<T>(next, arguments.end());
    } else if (declared != op.attributes.end() && declared->type == AttrType::boolean) {
      attributes[name] = *next != 0;
    } else if (declared != op.attributes.end() && !declared->enum_name.empty()) {
      attributes[name] = choice_numbered(op.name, name, static_cast<double>(*next));
    } else if (word != "-") {
      attributes[name] = *next;
    }
    ++next;
  }
}

bool has_floats(const Node& node, Value x, Value y) {
  return kFloats.contains(promote(node.dtype(x), node.dtype(y)));
}

}  // namespace

Value Node::input(int index) const {
  REQUIRE_TRUE(index >= 0 && index < input_count(), "its {} inputs are too few", input_count());
  return inputs_[index];
}

Value Node::float_input(int index) const {
  const Value x = input(index);
  if (kFloats.contains(dtype(x))) return x;
  const DType declared = output_dtype(DType::float32);
  return cast(x, kFloats.contains(declared) ? declared : DType::float32);
}

int64_t Node::int_arg(int index, std::optional<int64_t> default_value) const {
  return argument(operation_.integers, index, default_value, "integer");
}

double Node::float_arg(int index, std::optional<double> default_value) const {
  return argument(operation_.floats, index, default_value, "float");
}

bool Node::bool_arg(int index, bool default_value) const {
  return argument<int64_t>(operation_.bools, index, default_value, "bool") != 0;
}

IntList Node::int_args(int first, std::optional<int> count) const {
  const int64_t end = count ? int64_t{first} + *count : std::ssize(operation_.integers);
  IntList values;
  for (int index = first; index < end; ++index) values.push_back(int_arg(index));
  return values;
}

Value Node::input_or_int_args(int index, int first) const {
  return index < input_count() ? input(index) : integers(int_args(first));
}

Value Node::input_or_int_arg(int index, int argument, std::optional<int64_t> default_value) const {
  return index < input_count() ? input(index) : integer(int_arg(argument, default_value));
}

double Node::property(std::string_view name, double default_value) const {
  const auto found = operation_.numbers.find(name);
  return found == operation_.numbers.end() ? default_value : found->second;
}

DType Node::output_dtype(DType default_value, int index) const {
  const int64_t number = argument<int64_t>(operation_.output_dtypes, index, 0, "");
  return number == 0 ? default_value : dtype_from_number(number);
}

Rules::Rule direct(std::string_view op, Positions positions) {
  return [op, positions = std::move(positions)](Node& node) {
    const OpDef& definition = find_op(op);
    std::map<std::string, AttrValue> by_name;
    for (const auto& [name, value] : positions.defaults) by_name[name] = value;
    assign(by_name, definition, positions.integers, node.operation().integers);
    assign(by_name, definition, positions.floats, node.operation().floats);
    assign(by_name, definition, positions.bools, node.operation().bools);
    for (size_t k = 0; k < std::min(definition.inputs.size(), node.inputs().size()); ++k) {
      if (definition.inputs[k].sets_attribute) by_name.erase(definition.inputs[k].name);
    }
    Attributes attributes;
    for (const auto& [name, value] : by_name) attributes.push_back({name, value});
    const bool is_variadic = definition.outputs.back().arity == Arity::variadic;
    node.emit(op, node.inputs(), attributes,
              is_variadic ? static_cast<int>(node.operation().output_names.size()) : -1);
  };
}

AttrValue choice_numbered(std::string_view op, std::string_view attribute, double number) {
  const std::vector<AttrValue>& choices =
      std::ranges::find(find_op(op).attributes, attribute, &AttrDef::name)->choices;
  if (!(number >= 0 && number < static_cast<double>(choices.size()))) {
    unsupported("the {} {} is not supported", attribute, number);
  }
  return choices[static_cast<size_t>(number)];
}

Value floor_quotient(const Node& node, Value x, Value y) {
  return node.op(has_floats(node, x, y) ? "floor_divide" : "truncate_divide", {x, y});
}

Value modulus(const Node& node, Value x, Value y) {
  return node.op(has_floats(node, x, y) ? "floor_mod" : "truncate_mod", {x, y});
}

}  // namespace ndops::samediff
