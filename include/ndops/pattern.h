#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ndops/graph.h"

// Finding small graphs inside large ones, and replacing them. docs/patterns.md has the rules.

namespace ndops {

namespace graph {
struct PatternPlan;
}

/// Nodes of a pattern that match more loosely than by having equal arguments.
struct Wildcard {
  /// Any output of the node.
  Value node{};
  /// The attribute that may differ. If empty, all may, and the matched node may also have optional
  /// inputs that the pattern's leaves out.
  std::string attribute{};
};

/// A small graph to look for. Its placeholders match any value of their type, its constants match
/// equal constants, and its outputs are the values that may have users outside a match. Immutable.
class NDOPS_API Pattern {
 public:
  /// Takes the nodes that the outputs need. The graph's values go on naming the pattern's.
  explicit Pattern(const Graph& graph, const std::vector<Wildcard>& wildcards = {});

 private:
  friend struct graph::PatternPlan;

  std::shared_ptr<const graph::PatternPlan> plan_;
};

/// A value of a pattern, and the value of the searched graph that it matched.
struct Binding {
  Value pattern{};
  Value graph{};
};

/// One place where a pattern was found. A node is given by its first output.
struct NDOPS_API Match {
  std::vector<Binding> inputs{};   ///< The placeholders that the pattern uses, in order.
  std::vector<Binding> outputs{};  ///< In order.
  /// Nodes that read an input of the pattern.
  std::vector<Binding> first_nodes{};
  /// Nodes that make an output of the pattern. A node may be both first and last.
  std::vector<Binding> last_nodes{};
  /// All other nodes.
  std::vector<Binding> inner_nodes{};
  /// Every value of the pattern.
  std::vector<Binding> values{};

  Value operator[](Value of_pattern) const;
};

/// Matches that share no node, such that no further one could be added, and that could all be
/// replaced at once without making a cycle. Sub-graphs are not searched.
NDOPS_API std::vector<Match> find_matches(const Graph& graph, const Pattern& pattern);

/// Replaces each match of a pattern by something equivalent. A Model applies it, to sub-graphs too,
/// whenever it plans for new input shapes, so the functions may be called from any thread.
struct Rewrite {
  /// For ModelOptions::disabled and for reports. Several rewrites may share one.
  std::string name;
  Pattern pattern;
  /// The reason to leave a match alone, or nothing. May be empty.
  std::function<std::optional<std::string>(const Graph& graph, const Match& match)> guard;
  /// Adds nodes to `graph` and gives a value, of the same type, for each output of the match.
  std::function<Values(Graph& graph, const Match& match)> replace;
};

}  // namespace ndops
