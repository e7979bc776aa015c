#include "packet.h"

#include <algorithm>

namespace ndops::jni {

void Packet::put(std::string_view text) {
  put(text.size());
  bytes_.append(text);
}

void Packet::put(ndops_string text) {
  put(std::string_view(text.data, text.size));
}

void Packet::put(ndops_values values) {
  put(std::span(values.data, values.count));
}

void Packet::put(const ndops_value_type& type) {
  put_all(type.dtype, type.is_list, type.rank);
  for (int axis = 0; axis < type.rank; ++axis) put(type.shape[axis]);
}

void Packet::put(const ndops_placeholder& placeholder) {
  put_all(std::string_view(placeholder.name), placeholder.type,
          std::span(placeholder.axis_names, placeholder.axis_name_count),
          placeholder.default_value != nullptr);
}

void Packet::put(const ndops_attribute& attribute) {
  put_all(std::string_view(attribute.name), attribute.kind);
  if (attribute.kind == NDOPS_ATTR_TEXT) {
    put(std::string_view(static_cast<const char*>(attribute.data), attribute.count));
  } else if (attribute.kind == NDOPS_ATTR_FLOAT || attribute.kind == NDOPS_ATTR_FLOATS) {
    put(std::span(static_cast<const double*>(attribute.data), attribute.count));
  } else {
    put(std::span(static_cast<const int64_t*>(attribute.data), attribute.count));
  }
}

void Packet::put(const ndops_node& node) {
  put_all(node.op, node.label, node.inputs, node.outputs,
          std::span(node.attributes, node.attribute_count));
}

void Packet::put(const ndops_match& match) {
  put_all(match.inputs.in_graph, match.outputs.in_graph, match.first_nodes.in_graph,
          match.last_nodes.in_graph, match.inner_nodes.in_graph, match.values.in_pattern,
          match.values.in_graph);
}

void Packet::put(const ndops_node_profile& node) {
  put_all(node.label, node.op, node.algorithm, node.result, node.device_type, node.device_index,
          node.start_ms, node.duration_ms, node.flops, node.bytes);
}

void Packet::put(const ndops_tally& tally) {
  put_all(tally.name, tally.count, std::span(tally.refusals, tally.refusal_count));
}

void Packet::put(const ndops_plan_report& report) {
  for (const int32_t form : {NDOPS_GRAPH_TEXT, NDOPS_GRAPH_GRAPHVIZ}) {
    Array text;
    checked(ndops_graph_get_strings, report.graph, form, text.out());
    put(text.items<ndops_string>()[0]);
  }
  put_all(std::span(report.ops, report.op_count), std::span(report.rewrites, report.rewrite_count),
          std::span(report.cpu_nodes, report.cpu_node_count), report.arena_bytes);
}

Names::Names(JNIEnv* env, jbyteArray packed) : text_(from_java(env, packed)) {
  for (size_t at = 0; at < text_.size(); at += std::string_view(names_.back()).size() + 1) {
    names_.push_back(&text_[at]);
  }
}

std::vector<ndops_value_type> to_types(JNIEnv* env, jlongArray fields) {
  const std::vector<int64_t> all = from_java(env, fields);
  std::vector<ndops_value_type> types;
  for (auto field = all.begin(); field != all.end();) {
    ndops_value_type& type = types.emplace_back();
    type.dtype = static_cast<int32_t>(*field++);
    type.is_list = static_cast<int32_t>(*field++);
    type.rank = static_cast<int32_t>(*field++);
    // A rank above the limit is passed on, to be refused.
    std::copy_n(field, std::clamp<int32_t>(type.rank, 0, NDOPS_MAX_RANK), type.shape);
    field += std::max(type.rank, 0);
  }
  return types;
}

}  // namespace ndops::jni
