#include <array>

#include "capi/graph_boundary.h"

using namespace ndops;
using namespace ndops::capi;

namespace {

ModelOptions to_options(const ndops_model_options* options) {
  if (options == nullptr) return {};
  const ndops_model_options& given = sized_struct(options, "the options");
  ModelOptions converted{.optimize = given.no_optimize == 0,
                         .disabled = from_c(given.disabled, given.disabled_count)};
  for (const ndops_rewrite& rewrite : to_span(given.rewrites, given.rewrite_count, "rewrites")) {
    converted.rewrites.push_back(from_c(rewrite));
  }
  if (given.max_plans != 0) converted.max_plans = given.max_plans;
  return converted;
}

/// Pairs each of the request's input names with convert(its item).
template <class Named, class Item, class Convert>
std::vector<Named> named_inputs(const ndops_request& request, const Item* items,
                                const Convert& convert) {
  const auto names = to_span(request.input_names, request.input_count, "input_names");
  std::vector<Named> named;
  named.reserve(names.size());
  for (const Item& item : to_span(items, names.size(), "inputs")) {
    const std::string_view name = to_text(names[named.size()], "an input's name");
    named.push_back({std::string(name), convert(item, name)});
  }
  return named;
}

Tensor to_input(const ndops_tensor* tensor, std::string_view name) {
  REQUIRE_TRUE(tensor != nullptr, "the input '{}' is null", name);
  return tensor->tensor;
}

TensorSpec to_spec(const ndops_value_type& given, std::string_view name) {
  const ValueType type = from_c(given);
  REQUIRE_TRUE(type.is_static(), "the type of the input '{}' must be wholly known, got {}", name,
               type);
  TensorSpec spec{type.dtype.value_or(DType{}), type.shape.value_or(Shape{})};
  element_count(spec.shape);
  return spec;
}

ndops_node_profile profile_to_c(ndops_array& owner, const NodeProfile& node) {
  return {.label = to_c(owner, node.label),
          .op = to_c(owner, node.op),
          .algorithm = to_c(owner, node.algorithm),
          .result = to_c(ValueType{node.result.dtype, node.result.shape}),
          .device_type = static_cast<int32_t>(node.device.type),
          .device_index = node.device.index,
          .start_ms = node.start_ms,
          .duration_ms = node.duration_ms,
          .flops = node.flops,
          .bytes = node.bytes};
}

/// Takes the report's graph.
ndops_plan_report report_to_c(ndops_array& owner, PlanReport* report) {
  const auto op_tally = [&](const auto& entry) {
    return ndops_tally{to_c(owner, entry.first), entry.second, nullptr, 0};
  };
  const auto rewrite_tally = [&](const RewriteReport& entry) {
    return ndops_tally{to_c(owner, entry.name), entry.fired, to_c(owner, entry.refusals),
                       entry.refusals.size()};
  };
  return {.graph = owner.keep(std::make_shared<ndops_graph>(std::move(report->graph))).get(),
          .ops = owner.keep_each(report->op_counts, op_tally),
          .op_count = report->op_counts.size(),
          .rewrites = owner.keep_each(report->rewrites, rewrite_tally),
          .rewrite_count = report->rewrites.size(),
          .cpu_nodes = to_c(owner, report->cpu_nodes),
          .cpu_node_count = report->cpu_nodes.size(),
          .arena_bytes = report->arena_bytes};
}

}  // namespace

ndops_status ndops_model_create(const ndops_graph* graph, const ndops_model_options* options,
                                ndops_model** model, ndops_error** error) {
  return guarded(error, [&] {
    ndops_model*& result = non_null(model, "model");
    result =
        new ndops_model{Model(as_whole(graph, "make a model of a graph"), to_options(options))};
  });
}

void ndops_model_release(ndops_model* model) {
  delete model;
}

ndops_status ndops_model_run(const ndops_model* model, const ndops_request* request,
                             ndops_tensor* const* inputs, ndops_tensor_list** results,
                             ndops_array** profile, ndops_error** error) {
  return guarded(error, [&] {
    ndops_tensor_list*& list = non_null(results, "results");
    const ndops_request& given = sized_struct(request, "the request");
    std::vector<NodeProfile> nodes;
    std::unique_ptr<ndops_tensor_list> tensors(to_list(
        non_null(model, "model")
            .model.run(named_inputs<NamedTensor>(given, inputs, to_input),
                       from_c(given.output_names, given.output_count),
                       to_launch_context(given.context), profile != nullptr ? &nodes : nullptr)));
    if (profile != nullptr) *profile = new_array(nodes, profile_to_c);
    list = tensors.release();
  });
}

ndops_status ndops_model_explain(const ndops_model* model, const ndops_request* request,
                                 const ndops_value_type* inputs, ndops_array** report,
                                 ndops_error** error) {
  return guarded(error, [&] {
    ndops_array*& result = non_null(report, "report");
    const ndops_request& given = sized_struct(request, "the request");
    PlanReport plan = non_null(model, "model")
                          .model.explain(named_inputs<NamedSpec>(given, inputs, to_spec),
                                         from_c(given.output_names, given.output_count),
                                         to_launch_context(given.context).device);
    result = new_array(std::array{&plan}, report_to_c);
  });
}
