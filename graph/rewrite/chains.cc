// Runs of elementwise ops, each the only user of the one before, become one pass over memory.

#include <algorithm>
#include <cmath>

#include "graph/inference.h"
#include "graph/match/use_index.h"
#include "graph/rewrite/batch_norm.h"
#include "graph/rewrite/passes.h"
#include "ops/elementwise/chain.h"

namespace ndops::graph {
namespace {

/// A chain while it grows. It becomes a node once nothing more can join it.
struct Chain {
  ValueIds inputs{};
  std::string ops{};
  IntList operands{};
  FloatList parameters{};
  int links = 0;
  int nodes = 0;

  /// `previous` is the value that the chain makes so far, if any.
  void add(std::string_view link, const ValueIds& arguments, ValueId previous,
           const std::array<double, 2>& numbers = {}) {
    ops += (links++ == 0 ? "" : ",") + std::string(link);
    parameters.insert(parameters.end(), numbers.begin(), numbers.end());
    for (const ValueId id : arguments) {
      if (id != previous && std::ranges::count(inputs, id) == 0) inputs.push_back(id);
      operands.push_back(id == previous ? -1 : std::ranges::find(inputs, id) - inputs.begin());
    }
  }
  bool fits() const { return inputs.size() <= kMaxChainInputs && links <= kMaxChainLinks; }
};

class Linker {
 public:
  explicit Linker(Editor& graph)
      : graph_(graph), chains_(graph.ir().value_count()), has_one_user_(chains_.size()) {
    const UseIndex uses(graph.ir());
    for (ValueId id = 0; id < std::ssize(chains_); ++id) {
      const std::span users = uses.users(id);
      has_one_user_[id] = !users.empty() && users.front() == users.back() && !uses.is_result(id);
    }
  }

  int64_t run() {
    for (NodeId id = 0, end = graph_.ir().node_count(); id < end; ++id) {
      if (can_link(graph_.ir().node(id))) link(Node(graph_.ir().node(id)));
    }
    int64_t fused = 0;
    for (ValueId id = 0; id < std::ssize(chains_); ++id) {
      const Chain& chain = chains_[id];
      if (chain.nodes < 2) continue;
      graph_.stand_for(graph_.node(id));
      const Attributes attributes{
          {"ops", chain.ops}, {"operands", chain.operands}, {"parameters", chain.parameters}};
      graph_.replace(id, graph_.add(elementwise_chain_op(), chain.inputs, attributes)[0]);
      ++fused;
    }
    return fused;
  }

 private:
  bool can_link(const Node& node) const {
    const bool is_norm = node.op->name == "batch_norm";
    if ((!is_norm && chain_parameters(node.op->name) == nullptr) ||
        (node.op->name == "clip" && node.inputs.size() > 1) || !is_static_op(graph_.ir(), node) ||
        graph_.is_constant(node.outputs[0])) {
      return false;
    }
    return std::ranges::all_of(
               node.inputs,
               [&](ValueId id) {
                 return id == kNoValue ||
                        (graph_.spec(id).dtype == DType::float32 &&
                         (!is_norm || id == node.inputs[0] || graph_.is_constant(id)));
               }) &&
           (!is_norm || std::ranges::count(node.inputs, node.inputs[0]) == 1);
  }

  void link(const Node& node) {
    const ValueId result = node.outputs[0];
    for (const ValueId id : node.inputs) {
      if (id == kNoValue || chains_[id].links == 0 || !has_one_user_[id] ||
          graph_.shape(id) != graph_.shape(result)) {
        continue;
      }
      if (Chain longer = extended(chains_[id], node, id); longer.fits()) {
        chains_[id] = {};
        chains_[result] = std::move(longer);
        return;
      }
    }
    chains_[result] = extended({}, node, kNoValue);
  }

  Chain extended(Chain chain, const Node& node, ValueId previous) {
    ++chain.nodes;
    if (node.op->name == "batch_norm") {
      const auto [factors, offsets] = affine_form(node);
      chain.add("multiply", {node.inputs[0], factors}, previous);
      chain.add("add", {node.outputs[0], offsets}, node.outputs[0]);
      return chain;
    }
    const bool is_gelu_tanh =
        node.op->name == "gelu" && node.attribute<std::string>("approximate") == "tanh";
    std::array<double, 2> numbers{};
    std::ranges::transform(*chain_parameters(node.op->name), numbers.begin(), [&](auto name) {
      return name.empty() ? 0 : node.attribute<double>(name);
    });
    chain.add(is_gelu_tanh ? "gelu_tanh" : node.op->name, node.inputs, previous, numbers);
    return chain;
  }

  /// batch_norm(x) = x * k + (offset - mean * k), with both shaped to broadcast along its axis.
  std::pair<ValueId, ValueId> affine_form(const Node& norm) {
    const int rank = graph_.rank(norm.inputs[0]);
    Shape shape = Shape::filled(rank - normalize_axis(norm.attribute<int64_t>("axis"), rank), 1);
    shape[0] = graph_.shape(norm.inputs[kMean])[0];
    const ValueId factors = batch_norm_factors(graph_, norm);
    const ValueId offset =
        norm.input(kOffset) == kNoValue ? graph_.scalar(0, DType::float32) : norm.inputs[kOffset];
    const ValueId offsets =
        graph_.op("subtract", {offset, graph_.op("multiply", {norm.inputs[kMean], factors})});
    return {graph_.reshape(factors, shape), graph_.reshape(offsets, shape)};
  }

  Editor& graph_;
  /// By the value that each makes.
  std::vector<Chain> chains_;
  std::vector<bool> has_one_user_;
};

}  // namespace

int64_t fuse_elementwise(Editor& graph) {
  return Linker(graph).run();
}

}  // namespace ndops::graph
