#include <algorithm>
#include <limits>
#include <numeric>

#include "formats/onnx/node.h"
#include "formats/onnx/protos.h"

namespace ndops::onnx {
namespace {

using Bindings = std::vector<Binding>;

Bindings as_bindings(std::span<const Value> values) {
  Bindings bindings;
  for (const Value value : values) bindings.push_back({value});
  return bindings;
}

Values as_values(std::span<const Binding> bindings) {
  Values values;
  for (const auto& [value, present] : bindings) {
    REQUIRE_TRUE(!present.defined(), "a sub-graph gives an optional where none may be");
    values.push_back(value);
  }
  return values;
}

/// Our control flow carries only values, so an optional travels as two.
class Packing {
 public:
  Packing() = default;
  explicit Packing(std::span<const Binding> like) {
    for (const Binding& binding : like) optional_.push_back(binding.present.defined());
  }

  Values pack(const Node& node, std::span<const Binding> bindings) const {
    REQUIRE_TRUE(bindings.size() == optional_.size(), "a sub-graph must give {} values, got {}",
                 optional_.size(), bindings.size());
    Values values;
    for (size_t k = 0; k < bindings.size(); ++k) {
      const auto [value, present] = bindings[k];
      REQUIRE_TRUE(optional_[k] || !present.defined(), "value {} is optional only at times", k);
      values.push_back(value);
      if (optional_[k]) values.push_back(present.defined() ? present : node.boolean(true));
    }
    return values;
  }

  /// From the start of `values`.
  Bindings unpack(std::span<const Value> values) const {
    Bindings bindings;
    auto next = values.begin();
    for (const bool optional : optional_) {
      bindings.push_back({*next++});
      if (optional) bindings.back().present = *next++;
    }
    return bindings;
  }

 private:
  std::vector<bool> optional_;
};

void set_bindings(Node& node, const Bindings& bindings) {
  for (int k = 0; k < std::ssize(bindings); ++k) node.set_binding(k, bindings[k]);
}

/// Takes a value of one element.
Value with_rank(const Node& node, Value value, int rank) {
  if (node.known_rank(value) == rank) return value;
  return node.op("reshape", {value}, {{"shape", IntList(rank, 1)}});
}

void if_rule(Node& node) {
  // Exporters branch on ranks and sizes, and the branch not taken may make no sense for them.
  if (const auto known = node.known_integers(node.input(0)); known && known->size() == 1) {
    const bool holds = known->front() != 0;
    node.ignore_attr(holds ? "else_branch" : "then_branch");
    return set_bindings(node, node.add_subgraph(holds ? "then_branch" : "else_branch", {}));
  }
  std::optional<Packing> packing;
  const auto branch = [&](std::string_view name) {
    const Bindings outputs = node.add_subgraph(name, {});
    if (!packing) packing.emplace(outputs);
    return packing->pack(node, outputs);
  };
  const Values results = node.graph().if_else(
      node.input(0), [&] { return branch("then_branch"); }, [&] { return branch("else_branch"); });
  set_bindings(node, packing.value_or(Packing()).unpack(results));
}

/// Empty lists for the outputs of "body" from `first` on. Where the file does not declare their
/// dtypes, the body is added once more to learn them; nothing uses those nodes, so they never run.
Values empty_lists(Node& node, size_t first, FunctionRef<Bindings()> sample_inputs) {
  const std::vector<ValueInfoProto>& declared = node.graph_attr("body").outputs;
  Bindings sample;
  Values lists;
  for (size_t k = first; k < declared.size(); ++k) {
    const int64_t data_type = declared[k].type.data_type;
    if (data_type == 0 && sample.empty()) sample = node.add_subgraph("body", sample_inputs());
    const DType dtype = data_type == 0 ? node.dtype(sample[k].value) : dtype_of(data_type);
    lists.push_back(node.op("list_empty", {}, {{"dtype", dtype}}));
  }
  return lists;
}

/// The state of its while_loop is the turn, the condition, the carried values, and a list for each
/// scan output.
class Loop {
 public:
  explicit Loop(Node& node) : node_(node), body_(node.graph_attr("body")) {
    for (int k = 2; k < node.input_count(); ++k) {
      initial_.push_back(node.binding(k));
      REQUIRE_TRUE(initial_.back().value.defined(), "input {} is missing", k);
    }
    REQUIRE_TRUE(
        body_.inputs.size() >= initial_.size() + 2 && body_.outputs.size() > initial_.size(),
        "the body has too few inputs or outputs for {} carried values", initial_.size());
    for (size_t k = 0; k < initial_.size(); ++k) {
      if (body_.inputs[k + 2].type.is_optional && !initial_[k].present.defined()) {
        initial_[k].present = node.boolean(true);
      }
    }
    packing_ = Packing(initial_);
  }

  void add() {
    const Value limit = node_.has_input(0) ? with_rank(node_, node_.input(0), 0) : Value();
    Values state{node_.integer(0),
                 node_.has_input(1) ? with_rank(node_, node_.input(1), 0) : node_.boolean(true)};
    const Values carried = packing_.pack(node_, initial_);
    state.insert(state.end(), carried.begin(), carried.end());
    const size_t first_list = state.size();
    const size_t first_scan_output = initial_.size() + 1;
    const Values lists = empty_lists(node_, first_scan_output, [&] { return body_inputs(state); });
    state.insert(state.end(), lists.begin(), lists.end());

    const auto goes_on = [&](const Values& now) {
      if (!limit.defined()) return now[1];
      return node_.op("boolean_and", {now[1], node_.op("less", {now[0], limit})});
    };
    state = node_.graph().while_loop(state, goes_on, [&](const Values& now) { return step(now); });

    Bindings outputs = packing_.unpack(std::span(state).subspan(2));
    for (size_t k = 0; k < outputs.size(); ++k) {
      if (!gives_optional_[k]) outputs[k].present = {};
    }
    for (size_t k = 0; k < lists.size(); ++k) {
      // The declared shape serves a loop that never turns.
      const std::optional<Shape>& shape = body_.outputs[first_scan_output + k].type.shape;
      const Value hint = shape ? node_.integers({shape->begin(), shape->end()}) : Value();
      outputs.push_back({node_.op("list_stack", {state[first_list + k], hint})});
    }
    set_bindings(node_, outputs);
  }

 private:
  Bindings body_inputs(const Values& state) const {
    Bindings inputs = packing_.unpack(std::span(state).subspan(2));
    for (const int k : {1, 0}) {
      const std::optional<Shape>& declared = body_.inputs[k].type.shape;
      inputs.insert(inputs.begin(), {with_rank(node_, state[k], declared ? declared->size() : 0)});
    }
    return inputs;
  }

  Values step(const Values& state) {
    const Bindings outputs = node_.add_subgraph("body", body_inputs(state));
    const auto carried = std::span(outputs).subspan(1, initial_.size());
    for (const Binding& binding : carried) gives_optional_.push_back(binding.present.defined());
    Values next = packing_.pack(node_, carried);
    next.insert(next.begin(), {node_.op("add", {state[0], node_.integer(1)}),
                               with_rank(node_, outputs[0].value, 0)});
    for (const Value value : as_values(std::span(outputs).subspan(1 + initial_.size()))) {
      next.push_back(node_.op("list_insert", {state[next.size()], value}));
    }
    return next;
  }

  Node& node_;
  const GraphProto& body_;
  Bindings initial_;
  Packing packing_;
  std::vector<bool> gives_optional_;
};

/// Moves one axis, where either `from` or `to` is 0.
Value move_axis(const Node& node, Value x, int64_t from, int64_t to) {
  if (from == to) return x;
  const std::optional<int> rank = node.known_rank(x);
  if (!rank) {
    return node.op("list_stack", {node.op("list_unstack", {x}, {{"axis", from}})}, {{"axis", to}});
  }
  IntList axes(*rank);
  std::iota(axes.begin(), axes.end(), 0);
  const int moved = normalize_axis(from, *rank);
  axes.erase(axes.begin() + moved);
  axes.insert(axes.begin() + normalize_axis(to, *rank), moved);
  return node.op("permute", {x}, {{"axes", axes}});
}

Value in_direction(const Node& node, Value sequence, int64_t direction) {
  if (direction == 0) return sequence;
  return node.op("strided_slice", {sequence},
                 {{"begin", IntList{-1}},
                  {"end", IntList{std::numeric_limits<int64_t>::min()}},
                  {"steps", IntList{-1}}});
}

IntList one_each(Node& node, std::string_view name, size_t count) {
  IntList list = node.ints_attr(name, IntList(count, 0));
  REQUIRE_TRUE(list.size() == count, "{} must have {} entries, got {}", name, count, list.size());
  return list;
}

/// `inputs` are the initial state and then the sequences.
Values scan_once(Node& node, const Values& inputs) {
  const int64_t count = node.int_attr("num_scan_inputs");
  REQUIRE_TRUE(count >= 1 && count <= std::ssize(inputs),
               "num_scan_inputs must be from 1 to {}, got {}", inputs.size(), count);
  const Values initial(inputs.begin(), inputs.end() - count);
  Values sequences(inputs.end() - count, inputs.end());
  const IntList axes = one_each(node, "scan_input_axes", count);
  const IntList directions =
      one_each(node, node.opset() < 9 ? "directions" : "scan_input_directions", count);
  for (int64_t k = 0; k < count; ++k) {
    sequences[k] = in_direction(node, move_axis(node, sequences[k], axes[k], 0), directions[k]);
  }
  Values results = node.graph().scan(initial, sequences, [&](const Values& now) {
    return as_values(node.add_subgraph("body", as_bindings(now)));
  });
  const auto stacked = std::span(results).subspan(initial.size());
  const IntList output_axes = one_each(node, "scan_output_axes", stacked.size());
  const IntList output_directions = one_each(node, "scan_output_directions", stacked.size());
  for (size_t k = 0; k < stacked.size(); ++k) {
    stacked[k] =
        move_axis(node, in_direction(node, stacked[k], output_directions[k]), 0, output_axes[k]);
  }
  return results;
}

void scan(Node& node) {
  if (node.opset() >= 9) return node.set_outputs(scan_once(node, node.inputs()));
  // In opset 8 every input and output has a batch axis first.
  if (node.has_input(0)) unsupported("the sequence_lens of opset 8 are not supported");
  node.set_outputs(node.graph().scan({}, node.inputs(1),
                                     [&](const Values& item) { return scan_once(node, item); }));
}

void sequence_map(Node& node) {
  const Value size = node.op("list_size", {node.input(0)});
  const auto elements_at = [&](Value index) {
    Values elements = node.inputs();
    for (Value& element : elements) {
      if (node.is_list(element)) element = node.op("list_get", {element, index});
    }
    return as_bindings(elements);
  };
  // The state is a list for each output, and then the index.
  Values state = empty_lists(node, 0, [&] { return elements_at(node.integer(0)); });
  state.push_back(node.integer(0));
  const auto goes_on = [&](const Values& now) { return node.op("less", {now.back(), size}); };
  state = node.graph().while_loop(state, goes_on, [&](const Values& now) {
    Values next;
    for (const Value value : as_values(node.add_subgraph("body", elements_at(now.back())))) {
      next.push_back(node.op("list_insert", {now[next.size()], value}));
    }
    next.push_back(node.op("add", {now.back(), node.integer(1)}));
    return next;
  });
  state.pop_back();
  node.set_outputs(state);
}

const Rules::Registration kControlFlowRules{
    {"If", if_rule},
    {"Loop", [](Node& node) { Loop(node).add(); }},
    {"Scan", scan},
    {"SequenceMap", sequence_map},
};

}  // namespace
}  // namespace ndops::onnx
