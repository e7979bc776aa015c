#include "formats/samediff/importer.h"

#include <algorithm>

#include "formats/samediff/node.h"
#include "formats/samediff/op_names.h"
#include "formats/samediff/rules/random.h"
#include "formats/samediff/wiring.h"

namespace ndops::samediff {
namespace {

using dataflow::Kind;
using dataflow::Port;
using dataflow::Result;

bool is_between(OpType type, OpType first, OpType last) {
  return type >= first && type <= last;
}

/// The key of the operation's rule.
std::string rule_name(const Operation& operation) {
  if (operation.type == OpType::custom) return std::string(custom_op_name(operation));
  const OpType type = operation.type;
  const bool has_operand = is_transform(type)
                               ? operation.inputs.size() > 1
                               : is_between(type, OpType::scalar, OpType::pairwise_bool);
  const std::string_view kind = has_operand              ? "binary"
                                : is_transform(type)     ? "unary"
                                : type == OpType::random ? "random"
                                                         : "reduce";
  return fmt::format("{} {}", kind, legacy_function_name(operation));
}

class Importer {
 public:
  Importer(const importer::ModelFile& file, Graph& graph)
      : file_(file), source_(parse_flat_graph(file.content())), wiring_(source_), emit_(graph) {}

  void run() {
    REQUIRE_TRUE(!wiring_.nodes.empty(), "the SameDiff graph has neither variables nor nodes");
    list_missing_rules();
    find_list_dtypes();
    add_seed_if_needed();
    results_ = dataflow::raise(
        emit_, wiring_.nodes, [&](int id, const Values& inputs) { return translate(id, inputs); },
        problems_);

    const std::vector<std::string_view> outputs = result_names(wiring_);
    const auto can_run = [&](std::string_view name) {
      return imported(wiring_.ports.at(name)).defined();
    };
    if (source_.losses.empty() && std::ranges::none_of(outputs, can_run)) problems_.refuse_if_any();
    name_values(outputs);
    emit_.graph().metadata()["format"] = "SameDiff";
  }

 private:
  /// Done first, since the nodes downstream of a failure never reach their rules.
  void list_missing_rules() {
    for (int id = 0; id < std::ssize(wiring_.nodes); ++id) {
      const Operation* operation = wiring_.operation(id);
      if (operation == nullptr || wiring_.nodes[id].kind != Kind::ordinary ||
          Rules::find(rule_name(*operation)) != nullptr) {
        continue;
      }
      problems_.add(wiring_.nodes[id].label,
                    operation->type == OpType::custom
                        ? fmt::format("the op {} is not supported", operation->op_name)
                        : fmt::format("the legacy op {} (type {}, number {}) is not supported",
                                      operation->op_name, static_cast<int>(operation->type),
                                      operation->number));
    }
  }

  /// The file does not say what a list holds, so this takes it from the ops that use its handle.
  void find_list_dtypes() {
    static const std::map<std::string_view, int> kValueInput{
        {"gather_list", -1}, {"read_list", -1},  {"scatter_list", 2},
        {"split_list", 1},   {"stack_list", -1}, {"write_list", 2}};
    for (int id = std::ssize(wiring_.stored); id < std::ssize(wiring_.nodes); ++id) {
      const auto use = kValueInput.find(rule_name(*wiring_.operation(id)));
      const std::vector<Port>& inputs = wiring_.nodes[id].inputs;
      if (use == kValueInput.end() || std::ssize(inputs) <= std::max(use->second, 0)) continue;
      int maker = inputs[0].node;
      // Counted, since a malformed file may hold a cycle.
      for (size_t steps = 0; steps < wiring_.nodes.size(); ++steps) {
        const dataflow::Node& node = wiring_.nodes[maker];
        if (node.kind == Kind::ordinary || node.inputs.empty()) break;
        maker = node.inputs[0].node;
      }
      const Operation* operation = wiring_.operation(maker);
      if (operation == nullptr || rule_name(*operation) != "create_list") continue;
      source_.operations[maker - wiring_.stored.size()].dtypes = {
          wiring_.declared_dtype(use->second < 0 ? Port{id, 0} : inputs[use->second])};
    }
  }

  void add_seed_if_needed() const {
    const auto draws = [](const Operation& operation) {
      const auto entry = Rules::entries().find(rule_name(operation));
      return entry != Rules::entries().end() && entry->second.family == "random";
    };
    const bool loops =
        std::ranges::count(wiring_.nodes, Kind::next_iteration, &dataflow::Node::kind) > 0;
    if (loops || std::ranges::none_of(source_.operations, draws)) return;
    if (wiring_.ports.contains(kSeedPlaceholder)) {
      unsupported("the name {} is needed for the seed of its random numbers", kSeedPlaceholder);
    }
    Placeholder seed{.name = std::string(kSeedPlaceholder), .type = {DType::int64}};
    seed.type.shape.emplace();
    seed.default_value = Tensor::scalar(int64_t{0});
    emit_.graph().placeholder(seed);
  }

  Value add_variable(const Variable& variable) const {
    const Tensor value =
        variable.value ? to_tensor(file_, *variable.value, variable.dtype) : Tensor();
    if (variable.role != Role::placeholder) {
      REQUIRE_TRUE(value.defined(), "the file holds no value for it");
      return emit_.constant(value);
    }
    const bool is_typed = variable.dtype != 0 || !value.defined();
    Placeholder placeholder{.name = std::string(variable.name),
                            .type = {is_typed ? dtype_from_number(variable.dtype) : value.dtype()}};
    if (variable.shape) placeholder.type.shape = Shape(*variable.shape);
    if (value.defined()) placeholder.default_value = value;
    return emit_.graph().placeholder(placeholder);
  }

  Result translate(int id, Values inputs) const {
    const Operation* operation = wiring_.operation(id);
    if (operation == nullptr) return {{add_variable(*wiring_.stored[id])}};
    const Rules::Rule* rule = Rules::find(rule_name(*operation));
    if (rule == nullptr) throw importer::FailedInput();
    if (is_between(operation->type, OpType::scalar, OpType::scalar_bool) && inputs.size() == 1 &&
        operation->scalar) {
      inputs.push_back(emit_.constant(to_tensor(file_, *operation->scalar).reshape({})));
    }

    Node node(emit_.graph(), *operation, std::move(inputs));
    (*rule)(node);
    Result result = node.result();
    for (int k = 0; k < std::ssize(result.outputs); ++k) {
      Value& output = result.outputs[k];
      if (emit_.is_list(output)) continue;
      output = emit_.cast(output, node.output_dtype(emit_.dtype(output), k));
    }
    return result;
  }

  /// Undefined unless the port is a tensor at the top of the graph.
  Value imported(Port port) const {
    const std::optional<Result>& result = results_[port.node];
    if (!result || port.index >= std::ssize(result->outputs)) return {};
    const Value value = result->outputs[port.index];
    return emit_.is_list(value) ? Value() : value;
  }

  /// Stands for each value that could not be imported: only a run that fetches one is refused.
  Value refusal() const {
    try {
      problems_.refuse_if_any();
      return {};
    } catch (const Error& error) {
      const std::string_view text = error.what();
      emit_.graph().set_label("");
      return emit_.op(
          "assert_true", {emit_.boolean(false)},
          {{"message", fmt::format("a fetched value needs what could not be imported:{}",
                                   text.substr(text.find('\n')))}});
    }
  }

  void name_values(const std::vector<std::string_view>& outputs) const {
    Graph& graph = emit_.graph();
    const Value refused = refusal();
    for (const auto& [name, port] : wiring_.ports) {
      const std::optional<Result>& result = results_[port.node];
      const Value value = result && result->failed ? refused : imported(port);
      if (value.defined() && !graph.has_value(name)) graph.add_name(name, value);
    }
    for (const std::string_view name : outputs) {
      if (graph.has_value(name)) graph.add_output(name, graph.value(name));
    }
  }

  const importer::ModelFile& file_;
  FlatGraph source_;
  Wiring wiring_;
  importer::Emitter emit_;
  importer::Problems problems_;
  std::vector<std::optional<Result>> results_;
};

}  // namespace

Graph import_graph(const importer::ModelFile& file) {
  Graph graph;
  Importer(file, graph).run();
  return graph;
}

}  // namespace ndops::samediff
