#pragma once

#include <map>
#include <vector>

#include "formats/dataflow/dataflow.h"

namespace ndops::dataflow {

/// "This selector has this value."
struct Condition {
  Port selector;
  int ways = 2;
  int value = 0;

  friend auto operator<=>(const Condition&, const Condition&) = default;
};

/// The conditions under which a value exists, sorted.
using Guard = std::vector<Condition>;

inline constexpr int kNoLoop = -1;

/// Where a node runs: in which loop and, there, under which conditions.
struct Place {
  int loop = kNoLoop;
  Guard guard{};

  friend bool operator==(const Place&, const Place&) = default;
};

/// How a merge at the end of branches picks its input.
struct Junction {
  Port selector{};
  /// The merge's input for each value of the selector. With a single entry there is no choice,
  /// and with none the choice is not understood.
  std::vector<int> input_for{};
  /// Merges of one group are neighbours in the order, and become one if_else.
  int group = -1;
};

struct Loop {
  struct Variable {
    int merge;
    Port initial;
    Port next;
    bool is_invariant = false;
  };

  std::string name{};
  std::vector<int> enters{};
  std::vector<int> exits{};
  std::vector<Variable> variables{};
  /// The loop goes on while this holds.
  Port selector{};
  /// The step at which all that enters is there. Its place is the loop's.
  int entry = 0;
  /// The step that runs the loop.
  int run = 0;
};

/// The branches and loops of a dataflow graph. Its steps are the nodes, and then two for each loop.
struct Structure {
  explicit Structure(const std::vector<Node>& nodes);

  /// For each step, those that come before it. A loop's back edges are left out.
  std::vector<std::vector<int>> needs;
  std::vector<Place> places;
  /// For each step, its place in an order that respects `needs`.
  std::vector<int> positions;
  std::map<int, Junction> junctions;
  std::vector<Loop> loops;
};

}  // namespace ndops::dataflow
