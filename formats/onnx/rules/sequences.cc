// ONNX's sequences are our lists. An optional is a value and a flag; see Binding.

#include "formats/onnx/node.h"
#include "formats/onnx/protos.h"

namespace ndops::onnx {
namespace {

void sequence_empty(Node& node) {
  node.set_output(node.op("list_empty", {}, {{"dtype", node.dtype_attr("dtype", DType::float32)}}));
}

void split_to_sequence(Node& node) {
  const Attributes axis{{"axis", node.int_attr("axis", 0)}};
  const bool keeps_axis = node.bool_attr("keepdims", true) || node.has_input(1);
  node.set_output(keeps_axis ? node.op("list_split", node.inputs(), axis)
                             : node.op("list_unstack", {node.input(0)}, axis));
}

void concat_from_sequence(Node& node) {
  node.set_output(node.op(node.bool_attr("new_axis", false) ? "list_stack" : "list_concat",
                          {node.input(0)}, {{"axis", node.int_attr("axis")}}));
}

void optional(Node& node) {
  if (node.has_input(0)) {
    node.ignore_attr("type");
    return node.set_binding(0, {node.input(0), node.boolean(true)});
  }
  const TypeProto& type = node.type_attr("type");
  if (!type.foreign_kind.empty()) unsupported("{} is not supported", type.foreign_kind);
  const DType dtype = dtype_of(type.data_type);
  const Value nothing = type.is_sequence ? node.op("list_empty", {}, {{"dtype", dtype}})
                                         : node.constant(Tensor::empty(dtype, {0}));
  node.set_binding(0, {nothing, node.boolean(false)});
}

void optional_has_element(Node& node) {
  const auto [value, present] = node.binding(0);
  node.set_output(present.defined() ? present : node.boolean(value.defined()));
}

/// ONNX leaves the element of an empty optional undefined. Ours is empty.
void optional_get_element(Node& node) {
  REQUIRE_TRUE(node.binding(0).value.defined(), "input 0 is missing");
  node.set_output(node.binding(0).value);
}

const Rules::Registration kSequencesRules{
    {"ConcatFromSequence", concat_from_sequence},
    {"Optional", optional},
    {"OptionalGetElement", optional_get_element},
    {"OptionalHasElement", optional_has_element},
    {"SequenceAt", same_inputs("list_get")},
    {"SequenceConstruct", same_inputs("list_of")},
    {"SequenceEmpty", sequence_empty},
    {"SequenceErase", same_inputs("list_erase")},
    {"SequenceInsert", same_inputs("list_insert")},
    {"SequenceLength", same_inputs("list_size")},
    {"SplitToSequence", split_to_sequence},
};

}  // namespace
}  // namespace ndops::onnx
