// TensorArray and TensorList, as the graph's lists.

#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

const Attributes kGrow{{"grow", true}};

Value length_of(const Node& node, Value list) {
  return node.cast(node.op("list_size", {list}), DType::int32);
}

/// In TensorFlow's form, where the scalar -1 is an unknown rank.
Value shape_attribute(const Node& node, std::string_view name) {
  const auto shape = node.attr<std::optional<Shape>>(name, std::nullopt);
  return shape ? node.integers({shape->begin(), shape->end()}) : node.integer(-1);
}

// A TensorArray is changed through a handle, and a "flow" passed from op to op orders the changes.
// Here the flow is the list itself, which leaves the handle free to carry the elements' shape. The
// flow is each op's last input. Every array may grow.

void array(Node& node) {
  node.set_outputs(
      {shape_attribute(node, "element_shape"),
       node.op("list_empty", {node.input(0)}, {{"dtype", node.attr<DType>("dtype")}})});
}

void array_write(Node& node) {
  node.emit("list_set", {node.input(3), node.input(1), node.input(2)}, kGrow);
}

void array_read(Node& node) {
  node.emit("list_get", {node.input(2), node.input(1), node.input(0)});
}

void array_gather(Node& node) {
  const bool has_shape = node.attr<std::optional<Shape>>("element_shape", std::nullopt).has_value();
  node.emit("list_gather", {node.input(2), node.input(1),
                            has_shape ? shape_attribute(node, "element_shape") : node.input(0)});
}

void array_scatter(Node& node) {
  node.emit("list_scatter", {node.input(3), node.input(1), node.input(2)}, kGrow);
}

/// All elements joined along their first axis, and how long each was.
void concatenate(Node& node, Value list, Value element_shape) {
  const Value count = node.op("list_size", {list});
  const Values last = node.graph().while_loop(
      {node.integer(0), node.op("list_empty", {}, {{"dtype", DType::int64}})},
      [&](const Values& state) { return node.op("less", {state[0], count}); },
      [&](const Values& state) {
        const Value shape = node.op("shape_of", {node.op("list_get", {list, state[0]})});
        const Value length =
            node.op("strided_slice", {node.cast(shape, DType::int64)}, {{"begin", 0}, {"end", 1}});
        return Values{node.op("add", {state[0], node.integer(1)}),
                      node.op("list_insert", {state[1], length})};
      });
  node.set_outputs({node.op("list_concat", {list, element_shape}),
                    node.op("list_concat", {last[1], node.integers({1})})});
}

// A TensorList is a value like our lists.

Value empty_list(const Node& node, Value size) {
  return node.op("list_empty", {size}, {{"dtype", node.attr<DType>("element_dtype")}});
}

void list_pop_back(Node& node) {
  node.set_outputs({node.op("list_erase", {node.input(0)}),
                    node.op("list_get", {node.input(0), node.integer(-1), node.input(1)})});
}

void list_set_item(Node& node) {
  node.emit("list_set", node.inputs(0, 3),
            {{"grow", node.attr<bool>("resize_if_index_out_of_bounds", false)}});
}

/// (tensor, indices, element_shape), and in V2 the list's length, or -1 for just enough.
void list_scatter(Node& node) {
  Value size;
  if (node.input_count() > 3) {
    size = node.op("maximum", {node.input(3), node.scalar_like(0, node.input(3))});
  }
  node.emit("list_scatter", {empty_list(node, size), node.input(1), node.input(0)}, kGrow);
}

const Rules::Registration kListsRules{
    {"EmptyTensorList", [](Node& node) { node.set_output(empty_list(node, Value())); }},
    {"TensorArrayCloseV3", [](Node& /*node*/) {}},
    {"TensorArrayConcatV3", [](Node& node) { concatenate(node, node.input(1), node.input(0)); }},
    {"TensorArrayGatherV3", array_gather},
    {"TensorArrayReadV3", array_read},
    {"TensorArrayScatterV3", array_scatter},
    {"TensorArraySizeV3", [](Node& node) { node.set_output(length_of(node, node.input(1))); }},
    {"TensorArraySplitV3", [](Node& node) { node.emit("list_split", node.inputs(1, 2)); }},
    {"TensorArrayV3", array},
    {"TensorArrayWriteV3", array_write},
    {"TensorListConcat",
     [](Node& node) { concatenate(node, node.input(0), shape_attribute(node, "element_shape")); }},
    {"TensorListConcatV2", [](Node& node) { concatenate(node, node.input(0), node.input(1)); }},
    {"TensorListFromTensor", [](Node& node) { node.emit("list_unstack", {node.input(0)}); }},
    {"TensorListGather", direct("list_gather")},
    {"TensorListGetItem", direct("list_get")},
    {"TensorListLength", [](Node& node) { node.set_output(length_of(node, node.input(0))); }},
    {"TensorListPopBack", list_pop_back},
    {"TensorListPushBack", direct("list_insert")},
    {"TensorListReserve", [](Node& node) { node.set_output(empty_list(node, node.input(1))); }},
    {"TensorListScatter", list_scatter},
    {"TensorListScatterIntoExistingList",
     [](Node& node) {
       node.emit("list_scatter", {node.input(0), node.input(2), node.input(1)}, kGrow);
     }},
    {"TensorListScatterV2", list_scatter},
    {"TensorListSetItem", list_set_item},
    {"TensorListSplit",
     [](Node& node) { node.emit("list_split", {node.input(0), node.input(2)}); }},
    {"TensorListStack", direct("list_stack")},
};

}  // namespace
}  // namespace ndops::tensorflow
