#include "capi/graph_boundary.h"
#include "ndops/graph_file.h"

using namespace ndops;
using namespace ndops::capi;

namespace {

/// A C callback as a step of the C++ API.
class Body {
 public:
  Body(ndops_graph* graph, ndops_body body) : graph_(graph), body_(body) {
    REQUIRE_TRUE(body.build != nullptr, "a body's function is null");
  }

  Values operator()(const Values& state = {}) const {
    ndops_array owner;
    const ndops_values arguments = to_c(owner, state);
    ndops_reply reply;
    ++graph_->open_bodies;
    const ndops_status status = body_.build(body_.user, graph_, arguments, &reply);
    --graph_->open_bodies;
    check_callback(status, reply);
    return std::move(reply.values);
  }

 private:
  ndops_graph* graph_;
  ndops_body body_;
};

template <class Make>
ndops_status new_graph(ndops_graph** graph, ndops_error** error, const Make& make) {
  return guarded(error, [&] {
    ndops_graph*& result = non_null(graph, "graph");
    result = new ndops_graph(make());
  });
}

/// Stores the values that add(graph) gives.
template <class Add>
ndops_status add_nodes(ndops_graph* graph, ndops_array** results, ndops_error** error,
                       const Add& add) {
  return guarded(error, [&] {
    ndops_array*& array = non_null(results, "results");
    array = new_array(add(for_adding(graph)));
  });
}

}  // namespace

ndops_status ndops_graph_create(ndops_graph** graph, ndops_error** error) {
  return new_graph(graph, error, [] { return Graph(); });
}

ndops_status ndops_graph_load(const char* path, ndops_graph** graph, ndops_error** error) {
  return new_graph(graph, error,
                   [&] { return load_graph(std::filesystem::path(to_text(path, "the path"))); });
}

ndops_status ndops_graph_load_bytes(const ndops_tensor* bytes, ndops_graph** graph,
                                    ndops_error** error) {
  return new_graph(graph, error, [&] { return load_graph(non_null(bytes, "bytes").tensor); });
}

ndops_status ndops_graph_save(const ndops_graph* graph, const char* path, ndops_error** error) {
  return guarded(error,
                 [&] { save_graph(as_whole(graph, "save a graph"), to_text(path, "the path")); });
}

void ndops_graph_release(ndops_graph* graph) {
  if (graph != nullptr && graph->owned) delete graph;
}

ndops_status ndops_graph_add_placeholder(ndops_graph* graph, const ndops_placeholder* placeholder,
                                         ndops_value* value, ndops_error** error) {
  return guarded(error, [&] {
    ndops_value& result = non_null(value, "value");
    const ndops_placeholder& given = sized_struct(placeholder, "the placeholder");
    Placeholder converted{std::string(to_text(given.name, "the name")), from_c(given.type)};
    for (const ndops_string name : to_span(given.axis_names, given.axis_name_count, "axis_names")) {
      converted.axis_names.push_back(from_c(name));
    }
    if (given.default_value != nullptr) converted.default_value = given.default_value->tensor;
    result = to_c(as_whole(graph, "add a placeholder").placeholder(converted));
  });
}

ndops_status ndops_graph_add_constant(ndops_graph* graph, const ndops_tensor* tensor,
                                      ndops_value* value, ndops_error** error) {
  return guarded(error, [&] {
    ndops_value& result = non_null(value, "value");
    result = to_c(for_adding(graph).constant(non_null(tensor, "tensor").tensor));
  });
}

ndops_status ndops_graph_add_op(ndops_graph* graph, const char* op, ndops_values inputs,
                                const ndops_attribute* attributes, size_t attribute_count,
                                int32_t output_count, ndops_array** outputs, ndops_error** error) {
  return add_nodes(graph, outputs, error, [&](Graph& target) {
    return target.add(to_text(op, "the op"), from_c(inputs),
                      to_attributes(attributes, attribute_count), output_count);
  });
}

ndops_status ndops_graph_include(ndops_graph* graph, const ndops_graph* other,
                                 const char* const* names, ndops_values inputs, const char* prefix,
                                 ndops_array** results, ndops_error** error) {
  return add_nodes(graph, results, error, [&](Graph& target) {
    if (!to_text(prefix, "the prefix").empty()) as_whole(graph, "add a name");
    const Values values = from_c(inputs);
    std::map<std::string, Value> bound;
    for (const std::string& name : from_c(names, inputs.count)) {
      REQUIRE_TRUE(bound.emplace(name, values[bound.size()]).second,
                   "the input '{}' is given twice", name);
    }
    return target.include(as_whole(other, "include a graph that is"), bound, prefix);
  });
}

ndops_status ndops_graph_add_name(ndops_graph* graph, const char* name, ndops_value value,
                                  int32_t is_output, ndops_error** error) {
  return guarded(error, [&] {
    const auto add = is_output != 0 ? &Graph::add_output : &Graph::add_name;
    (as_whole(graph, "add a name").*add)(to_text(name, "the name"), from_c(value));
  });
}

ndops_status ndops_graph_set_label(ndops_graph* graph, const char* label, ndops_error** error) {
  return guarded(error, [&] { for_adding(graph).set_label(to_text(label, "the label")); });
}

ndops_status ndops_graph_set_metadata(ndops_graph* graph, ndops_string key, ndops_string text,
                                      ndops_error** error) {
  return guarded(error,
                 [&] { as_whole(graph, "set metadata").metadata()[from_c(key)] = from_c(text); });
}

ndops_status ndops_graph_add_if(ndops_graph* graph, ndops_value condition, ndops_body then_branch,
                                ndops_body else_branch, ndops_array** results,
                                ndops_error** error) {
  return add_nodes(graph, results, error, [&](Graph& target) {
    return target.if_else(from_c(condition), Body(graph, then_branch), Body(graph, else_branch));
  });
}

ndops_status ndops_graph_add_while(ndops_graph* graph, ndops_values initial, ndops_body condition,
                                   ndops_body step, ndops_array** results, ndops_error** error) {
  return add_nodes(graph, results, error, [&](Graph& target) {
    const auto holds = [body = Body(graph, condition)](const Values& state) {
      const Values given = body(state);
      REQUIRE_TRUE(given.size() == 1, "the condition must give one value, got {}", given.size());
      return given[0];
    };
    return target.while_loop(from_c(initial), holds, Body(graph, step));
  });
}

ndops_status ndops_graph_add_scan(ndops_graph* graph, ndops_values initial, ndops_values sequences,
                                  ndops_body step, ndops_array** results, ndops_error** error) {
  return add_nodes(graph, results, error, [&](Graph& target) {
    return target.scan(from_c(initial), from_c(sequences), Body(graph, step));
  });
}
