#include "ndops/model.h"

#include <algorithm>
#include <array>
#include <memory_resource>
#include <optional>
#include <utility>

#include "core/text.h"
#include "graph/builder.h"
#include "graph/intrinsics.h"
#include "graph/run/program.h"
#include "graph/value_type.h"

namespace ndops {

using graph::Builder;
using graph::ValueId;

namespace {

void count_ops(const graph::Ir& ir, std::map<std::string, int64_t>& counts) {
  for (const graph::Node& node : ir.nodes()) {
    if (graph::is_source(*node.op)) continue;
    ++counts[node.op->name];
    for (const auto& body : node.bodies) count_ops(*body, counts);
  }
}

}  // namespace

struct Model::State {
  State(const Builder& source, size_t max_plans, ModelOptions&& options)
      : graph(std::make_shared<Builder>(source)),
        environment{.optimizer = graph::Optimizer(std::move(options)), .max_plans = max_plans},
        program(environment, {graph, &graph->ir}, defaults(), graph::Receiver::user) {}

  std::vector<graph::ConstantPtr> defaults() {
    std::vector<graph::ConstantPtr> constants;
    for (const Placeholder& placeholder : graph->placeholders) {
      const Tensor& tensor = placeholder.default_value;
      constants.push_back(tensor.defined() ? environment.pool->given(tensor) : nullptr);
    }
    return constants;
  }

  /// The position of the placeholder that takes such a tensor by this name.
  size_t parameter_for(const std::string& name, const TensorSpec& spec) const {
    const graph::ValueIds& parameters = graph->ir.parameters;
    const auto named = graph->names.find(name);
    const auto found = named == graph->names.end() ? parameters.end()
                                                   : std::ranges::find(parameters, named->second);
    if (found == parameters.end()) {
      std::vector<std::string> names;
      for (const Placeholder& placeholder : graph->placeholders) {
        if (!placeholder.default_value.defined()) names.push_back(placeholder.name);
      }
      fail(ErrorCode::invalid_argument, "the model has no input '{}' (it takes {}){}", name,
           names.empty() ? "none" : list_in_words(names, "and"), suggest_nearest(name, names));
    }
    const ValueType& type = graph->ir.value(*found).type;
    REQUIRE_TRUE(graph::implies(graph::type_of(spec), type), "the input '{}' must be {}, got {}",
                 name, type, spec);
    return found - parameters.begin();
  }

  void find_outputs(std::span<const std::string> names, std::pmr::vector<ValueId>& ids) const {
    if (names.empty()) names = graph->outputs;
    REQUIRE_TRUE(!names.empty(),
                 "the graph has no outputs, so the values to compute must be named");
    for (const std::string& name : names) {
      ids.push_back(graph->named(name));
      if (graph->ir.value(ids.back()).type.is_list) {
        fail(ErrorCode::unsupported, "'{}' is a list; stack or join it to fetch it", name);
      }
    }
  }

  std::shared_ptr<const Builder> graph;
  graph::Environment environment;
  graph::Program program;
};

Model::Model(const Graph& graph, ModelOptions options) {
  REQUIRE_TRUE(options.max_plans >= 1, "max_plans must be at least 1, got {}", options.max_plans);
  Builder::of(graph).require_outermost("a model");
  const int max_plans = options.max_plans;
  state_ = std::make_shared<State>(Builder::of(graph), max_plans, std::move(options));
}

std::vector<Tensor> Model::run(std::span<const NamedTensor> inputs,
                               std::span<const std::string> outputs, const LaunchContext& context,
                               std::vector<NodeProfile>* profile) const {
  require_available(context.device);
  context.thread_count();
  // Room for the lists of a usual call, so that a steady run allocates only what it returns.
  std::array<std::byte, 4096> room;
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::pmr::vector<graph::Datum> arguments(state_->graph->placeholders.size(), &memory);
  for (const auto& [name, tensor] : inputs) {
    REQUIRE_TRUE(tensor.defined(), "the input '{}' is undefined", name);
    Tensor& argument = arguments[state_->parameter_for(name, tensor.spec())].tensor;
    REQUIRE_TRUE(!argument.defined(), "the input '{}' is given twice", name);
    argument = tensor.dtype() == DType::string ? tensor : tensor.to(context.device, context);
  }
  std::pmr::vector<ValueId> wanted(&memory);
  state_->find_outputs(outputs, wanted);

  std::optional<graph::Profiler> profiler;
  if (profile != nullptr) profiler.emplace(*profile);
  std::pmr::vector<graph::Datum> results(wanted.size(), &memory);
  state_->program.run(arguments, wanted, context, results, profiler ? &*profiler : nullptr);
  std::vector<Tensor> tensors;
  tensors.reserve(results.size());
  for (graph::Datum& result : results) tensors.push_back(std::move(result.tensor));
  return tensors;
}

PlanReport Model::explain(std::span<const NamedSpec> inputs, std::span<const std::string> outputs,
                          Device device) const {
  const Builder& source = *state_->graph;
  graph::Program::Signature signature;
  for (const Placeholder& placeholder : source.placeholders) {
    auto& type = signature.emplace_back();
    if (!placeholder.default_value.defined()) type = placeholder.type;
  }
  for (const auto& [name, spec] : inputs) {
    signature[state_->parameter_for(name, spec)] = graph::type_of(spec);
  }
  std::pmr::vector<ValueId> wanted;
  state_->find_outputs(outputs, wanted);

  PlanReport report;
  report.graph = state_->program.specialize(signature, wanted, &report.rewrites);
  Builder& planned = Builder::of(report.graph);
  for (const ValueId id : planned.ir.parameters) {
    planned.placeholders.push_back({planned.ir.producer(id).label, planned.ir.value(id).type});
    planned.names.emplace(planned.placeholders.back().name, id);
  }
  if (outputs.empty()) outputs = source.outputs;
  planned.outputs.assign(outputs.begin(), outputs.end());
  for (size_t k = 0; k < outputs.size(); ++k)
    planned.names.emplace(outputs[k], planned.ir.results[k]);
  planned.metadata = source.metadata;
  count_ops(planned.ir, report.op_counts);

  const graph::Plan plan = graph::lay_out(planned.ir, device);
  for (const graph::Step& step : plan.steps) {
    if (step.device == device) continue;
    report.cpu_nodes.push_back(
        fmt::format("node '{}' ({})", step.node->label, step.node->op->name));
  }
  for (int dtype = 0; dtype < kDTypeCount; ++dtype) {
    const int64_t element_bytes = size_of(static_cast<DType>(dtype));
    report.arena_bytes =
        checked_add(report.arena_bytes, checked_multiply(plan.arena_sizes[dtype], element_bytes));
  }
  return report;
}

const std::vector<Placeholder>& Model::placeholders() const {
  return state_->graph->placeholders;
}

const std::vector<std::string>& Model::outputs() const {
  return state_->graph->outputs;
}

}  // namespace ndops
