#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/builder.h"
#include "ndops/pattern.h"

namespace ndops::graph {

/// A pattern, with the order in which to look for its nodes.
struct PatternPlan {
  static const PatternPlan& of(const Pattern& pattern) { return *pattern.plan_; }

  PatternPlan(const Graph& graph, const std::vector<Wildcard>& wildcards);

  /// Where the candidates for a node come from, from the fewest to the most.
  enum class Source : uint8_t {
    producer,  ///< The one node that makes `link`.
    users,     ///< Those that read `link`.
    anywhere,
  };

  struct Step {
    NodeId node;
    Source source;
    /// A value that an earlier step has bound.
    ValueId link;
    bool has_any_arguments = false;
    std::vector<std::string> open_attributes{};
  };

  Builder builder;
  std::vector<Step> steps;
  /// The placeholders that are used.
  ValueIds inputs;
  /// By value: how often the pattern's nodes read it.
  std::vector<int> use_counts;
  /// Whether one node makes all outputs. Such matches can never form a cycle.
  bool has_one_last_node = true;
};

}  // namespace ndops::graph
