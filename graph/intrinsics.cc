#include "graph/intrinsics.h"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "graph/value_type.h"
#include "ndops/op_context.h"

namespace ndops::graph {
namespace {

PortDef port(std::string name, DTypeSet dtypes = kAllDTypes, Arity arity = Arity::required) {
  return {.name = std::move(name), .arity = arity, .dtypes = dtypes};
}

PortDef like(std::string name, std::string input, Arity arity = Arity::required) {
  PortDef result = port(std::move(name), kAllDTypes, arity);
  result.same_dtype_as = std::move(input);
  return result;
}

OpDef op(std::string name, std::vector<PortDef> inputs, PortDef output,
         std::vector<AttrDef> attributes = {}) {
  return {.name = std::move(name),
          .family = "graph",
          .inputs = std::move(inputs),
          .attributes = std::move(attributes),
          .outputs = {std::move(output)}};
}

OpDef make_expect_shape() {
  OpDef expect = op("expect_shape", {port("x")}, like("result", "x"),
                    {{.name = "shape", .type = AttrType::int_list, .default_value = IntList{}},
                     {.name = "any_rank", .type = AttrType::boolean, .default_value = false}});
  expect.inputs[0].viewed = true;
  expect.infer_shapes = [](ShapeContext& call) {
    const TensorSpec& x = call.input("x");
    const ValueType expected{
        x.dtype, expected_shape(call.attr<IntList>("shape"), call.attr<bool>("any_rank"))};
    REQUIRE_TRUE(may_be(type_of(x), expected), "expected {}, got {}", expected, x);
    call.set_output("result", x.dtype, x.shape);
  };
  expect.run = [](OpContext& call) { call.set_output("result", call.input("x")); };
  return expect;
}

std::array<OpDef, kListOpCount> make_list_ops() {
  const auto optional = [](std::string name) {
    return port(std::move(name), kIntegers, Arity::optional);
  };
  const PortDef list = port("list");
  const PortDef index = port("index", kIntegers);
  const PortDef indices = port("indices", kIntegers);
  const PortDef element_shape = optional("element_shape");
  const PortDef x = like("x", "list");
  const PortDef changed = like("list", "list");
  const PortDef result = like("result", "list");
  const AttrDef axis{.name = "axis", .type = AttrType::integer, .default_value = int64_t{0}};
  const AttrDef grow{.name = "grow", .type = AttrType::boolean, .default_value = false};
  return {
      op("list_empty", {optional("size")}, list, {{.name = "dtype", .type = AttrType::dtype}}),
      op("list_of", {like("x", "x", Arity::variadic)}, like("list", "x")),
      op("list_unstack", {port("x")}, like("list", "x"), {axis}),
      op("list_split", {port("x"), optional("sizes")}, like("list", "x"), {axis}),
      op("list_size", {list}, port("size", {DType::int64})),
      op("list_get", {list, index, element_shape}, result),
      op("list_set", {list, index, x}, changed, {grow}),
      op("list_insert", {list, x, optional("index")}, changed),
      op("list_erase", {list, optional("index")}, changed),
      op("list_gather", {list, indices, element_shape}, result),
      op("list_scatter", {list, indices, x}, changed, {grow}),
      op("list_stack", {list, element_shape}, result, {axis}),
      op("list_concat", {list, element_shape}, result, {axis}),
  };
}

}  // namespace

const Intrinsics& intrinsics() {
  // Never destroyed, like the registry.
  static const auto* const all = [] {
    const PortDef operands = port("operands", kAllDTypes, Arity::variadic);
    const PortDef results = port("results", kAllDTypes, Arity::variadic);
    return new Intrinsics{op("placeholder", {}, port("value")),
                          op("constant", {}, port("value")),
                          op("if", {operands}, results),
                          op("while", {operands}, results),
                          op("stage", {operands}, results),
                          make_expect_shape(),
                          make_list_ops()};
  }();
  return *all;
}

std::optional<Shape> expected_shape(const IntList& shape, bool any_rank) {
  if (any_rank) return std::nullopt;
  Shape known(shape);
  std::ranges::replace(known, kUnknownSize, int64_t{1});
  element_count(known);
  return Shape(shape);
}

std::optional<ListOp> as_list_op(const OpDef& op) {
  const auto& lists = intrinsics().lists;
  if (std::less()(&op, lists.data()) || std::less()(&lists.back(), &op)) return std::nullopt;
  return static_cast<ListOp>(&op - lists.data());
}

const OpDef& find_graph_op(std::string_view name) {
  if (name == intrinsics().expect_shape.name) return intrinsics().expect_shape;
  for (const OpDef& list_op : intrinsics().lists) {
    if (list_op.name == name) return list_op;
  }
  return find_op(name);
}

}  // namespace ndops::graph
