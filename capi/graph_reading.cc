#include <array>

#include "capi/graph_boundary.h"

using namespace ndops;
using namespace ndops::capi;

namespace {

std::vector<std::string> strings_of(const ndops_graph* graph, int32_t which) {
  switch (which) {
    case NDOPS_GRAPH_NAMES:
      return for_reading(graph).names();
    case NDOPS_GRAPH_OUTPUTS:
      return for_reading(graph).outputs();
    case NDOPS_GRAPH_METADATA: {
      std::vector<std::string> entries;
      for (const auto& [key, text] : for_reading(graph).metadata()) {
        entries.insert(entries.end(), {key, text});
      }
      return entries;
    }
    case NDOPS_GRAPH_TEXT:
      return {ndops::to_text(as_whole(graph, "print a graph"))};
    case NDOPS_GRAPH_GRAPHVIZ:
      return {to_graphviz(as_whole(graph, "print a graph"))};
    default:
      fail(ErrorCode::invalid_argument, "{} is none of the NDOPS_GRAPH_ constants", which);
  }
}

ndops_attribute attribute_to_c(ndops_array& owner, const Attribute& attribute) {
  const auto& [name, value] = owner.keep(attribute);
  if (const auto* flag = std::get_if<bool>(&value)) {
    return {name.c_str(), NDOPS_ATTR_BOOL, &owner.keep<int64_t>(*flag ? 1 : 0), 1};
  }
  if (const auto* number = std::get_if<int64_t>(&value)) {
    return {name.c_str(), NDOPS_ATTR_INT, number, 1};
  }
  if (const auto* number = std::get_if<double>(&value)) {
    return {name.c_str(), NDOPS_ATTR_FLOAT, number, 1};
  }
  if (const auto* list = std::get_if<IntList>(&value)) {
    return {name.c_str(), NDOPS_ATTR_INTS, list->data(), list->size()};
  }
  if (const auto* list = std::get_if<FloatList>(&value)) {
    return {name.c_str(), NDOPS_ATTR_FLOATS, list->data(), list->size()};
  }
  const std::string& text = owner.keep(to_string(value));
  return {name.c_str(), NDOPS_ATTR_TEXT, text.c_str(), text.size()};
}

ndops_node node_to_c(ndops_array& owner, const NodeInfo& node) {
  return {to_c(owner, node.op),
          to_c(owner, node.label),
          to_c(owner, node.inputs),
          to_c(owner, node.outputs),
          owner.keep_each(node.attributes,
                          [&](const Attribute& item) { return attribute_to_c(owner, item); }),
          node.attributes.size()};
}

ndops_placeholder placeholder_to_c(ndops_array& owner, const Placeholder& placeholder) {
  ndops_tensor* default_value = nullptr;
  if (placeholder.default_value.defined()) {
    default_value = owner
                        .keep(std::shared_ptr<ndops_tensor>(
                            new ndops_tensor{placeholder.default_value}, ndops_tensor_release))
                        .get();
  }
  return {sizeof(ndops_placeholder),     to_c(owner, placeholder.name).data,
          to_c(placeholder.type),        to_c(owner, placeholder.axis_names),
          placeholder.axis_names.size(), default_value};
}

}  // namespace

ndops_status ndops_graph_get_strings(const ndops_graph* graph, int32_t which, ndops_array** strings,
                                     ndops_error** error) {
  return guarded(error, [&] {
    ndops_array*& result = non_null(strings, "strings");
    result = new_array(strings_of(graph, which));
  });
}

ndops_status ndops_graph_get_placeholders(const ndops_graph* graph, ndops_array** placeholders,
                                          ndops_error** error) {
  return guarded(error, [&] {
    ndops_array*& result = non_null(placeholders, "placeholders");
    result = new_array(for_reading(graph).placeholders(), placeholder_to_c);
  });
}

ndops_status ndops_graph_find_value(const ndops_graph* graph, const char* name, ndops_value* value,
                                    ndops_error** error) {
  return guarded(error, [&] {
    non_null(value, "value") = to_c(for_reading(graph).value(to_text(name, "the name")));
  });
}

ndops_status ndops_graph_get_type(const ndops_graph* graph, ndops_value value,
                                  ndops_value_type* type, ndops_error** error) {
  return guarded(error,
                 [&] { non_null(type, "type") = to_c(for_reading(graph).type(from_c(value))); });
}

ndops_status ndops_graph_get_node(const ndops_graph* graph, ndops_value value, ndops_array** node,
                                  ndops_error** error) {
  return guarded(error, [&] {
    ndops_array*& result = non_null(node, "node");
    result = new_array(std::array{for_reading(graph).node(from_c(value))}, node_to_c);
  });
}

ndops_status ndops_graph_get_attribute(const ndops_graph* graph, ndops_value value,
                                       const char* name, ndops_array** attribute,
                                       ndops_error** error) {
  return guarded(error, [&] {
    ndops_array*& result = non_null(attribute, "attribute");
    const std::string key(to_text(name, "the name"));
    const Attributes found{{key, for_reading(graph).attribute(from_c(value), key)}};
    result = new_array(found, attribute_to_c);
  });
}

ndops_status ndops_graph_evaluate(const ndops_graph* graph, ndops_value value,
                                  ndops_tensor** tensor, ndops_error** error) {
  return guarded(error, [&] {
    ndops_tensor*& result = non_null(tensor, "tensor");
    Tensor known = for_reading(graph).evaluate(from_c(value));
    result = known.defined() ? new ndops_tensor{std::move(known)} : nullptr;
  });
}
