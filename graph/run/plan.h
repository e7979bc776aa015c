#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "graph/ir.h"
#include "graph/run/packs.h"

namespace ndops::graph {

class Program;
struct Environment;

enum class StepKind : uint8_t {
  /// An op whose shapes are known: checked and prepared when the plan is made.
  op,
  /// An op that is checked each time, since its shapes depend on the data.
  dynamic_op,
  /// A view of something whose address does not change, taken once when a Run is set up.
  view,
  /// A reshape that the strides do not allow as a view.
  copy,
  /// Nothing to do: its outputs are empty, or were written in place by earlier steps.
  nothing,
  list,
  /// An `if`, or a stage, which has one body and no condition.
  branch,
  loop,
};

struct Step {
  const Node* node = nullptr;
  StepKind kind = StepKind::op;
  /// The plan's, or the CPU for a node that cannot run there.
  Device device{};
  /// By input: its value if it is a constant.
  std::vector<SharedTensor> constants{};
  /// The loose values that no later step needs.
  ValueIds last_uses{};
  /// Set if the op has a prepare step and all that it prepares is constant.
  std::unique_ptr<NodePacks> packs{};
  std::shared_ptr<const Kernel> kernel{};
  std::vector<std::shared_ptr<Program>> bodies{};
};

/// Where a value is while its plan runs.
struct Place {
  enum class Kind : uint8_t {
    /// Made anew by each run: inputs, results, and values of unknown size. If there are `axes`, it
    /// is to be a new tensor permuted by them.
    loose,
    /// `offset` elements into the arena of its dtype, and likewise permuted.
    arena,
    /// From `offset` along `axis` of the value `whole`, which a concat makes.
    part,
    /// The value `whole`, which is a permutation of this one, permuted back by `axes`.
    transposed,
    /// Given by a view step.
    view,
  };

  Kind kind = Kind::loose;
  int64_t offset = 0;
  ValueId whole = kNoValue;
  int axis = 0;
  Shape axes{};

  bool is_fixed() const { return kind != Kind::loose; }
};

/// All that is decided once for one set of input types, results and device. Immutable.
struct Plan {
  Plan(Ir graph, Device target) : ir(std::move(graph)), device(target) {}

  Ir ir;
  Device device;
  /// In order. Placeholders and constants have none.
  std::vector<Step> steps;
  /// By value.
  std::vector<Place> places;
  /// In elements, by dtype. An arena for each dtype lets plain views serve on any device.
  std::array<int64_t, kDTypeCount> arena_sizes{};
};

/// Decides each step's kind and device and each value's place, without touching any data.
Plan lay_out(Ir ir, Device device);

/// Fetches the constants, runs the prepare steps, and sets up the sub-graphs.
void prepare(Plan& plan, Environment& environment, const LaunchContext& context);

}  // namespace ndops::graph
