#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "formats/import/emitter.h"
#include "formats/import/problems.h"

// TensorFlow 1's kind of graph, which SameDiff shares. Its nodes come in any order, a branch is the
// nodes downstream of one side of a switch, and a loop is a cycle between enter and exit nodes.

namespace ndops::dataflow {

/// One output of a node.
struct Port {
  int node = 0;
  int index = 0;

  friend auto operator<=>(Port, Port) = default;
};

enum class Kind : uint8_t {
  ordinary,        ///< Left to the format's rules.
  identity,        ///< Passes on its one input.
  switch_on,       ///< (data, selector): data leaves by the output that the selector chooses.
  merge,           ///< Gives the one input that arrived, and its position.
  enter,           ///< Takes a value into a loop.
  exit,            ///< Takes a value out after the last turn.
  next_iteration,  ///< Takes a value to the loop's merge for the next turn.
};

struct Node {
  std::string_view name{};  ///< What the graph's nodes are labelled with.
  std::string label{};      ///< Names it in the refusals of the import.
  Kind kind = Kind::ordinary;
  std::vector<Port> inputs{};
  std::vector<int> controls{};  ///< The nodes that must have run first.
  std::string loop{};           ///< For enter: the loop's name.
  int ways = 2;                 ///< For switch_on: its number of outputs.
};

/// What a node became.
struct Result {
  Values outputs{};
  /// Defined if the node can fail an assertion, its own or one upstream: computing this runs them.
  Value effect{};
  /// It or something that it needs is among the Problems.
  bool failed = false;
};

/// Adds the ops of an ordinary node. It is called once for each branch or loop that needs the node.
using Translate = FunctionRef<Result(int node, const Values& inputs)>;

/// Adds `nodes` to the graph, with branches and loops raised into if_else and while_loop. Returns
/// the result of each node that lies outside all of those. Faults of single nodes go to `problems`,
/// and a malformed structure throws.
std::vector<std::optional<Result>> raise(const importer::Emitter& emitter,
                                         const std::vector<Node>& nodes, Translate translate,
                                         importer::Problems& problems);

/// `value`, a tensor or a list, once all `effects` have been computed.
Value after(const importer::Emitter& emitter, Value value, const Values& effects);

/// The effect that fails unless `condition` holds. Its message is the constant strings in `data`.
Value assertion(const importer::Emitter& emitter, Value condition, const Values& data);

/// The results of branch(index), or of the last of `count` branches if the index is out of range.
Values choose_branch(const importer::Emitter& emitter, Value index, int count,
                     FunctionRef<Values(int)> branch);

}  // namespace ndops::dataflow
