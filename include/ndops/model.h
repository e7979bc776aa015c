#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ndops/cancellation.h"
#include "ndops/graph.h"
#include "ndops/launch_context.h"
#include "ndops/pattern.h"

namespace ndops {

struct ModelOptions {
  /// False runs the nodes as they are, without any rewrite.
  bool optimize = true;
  /// The names of rewrites to leave out; see built_in_rewrites().
  std::vector<std::string> disabled{};
  /// Tried before the built-in ones.
  std::vector<Rewrite> rewrites{};
  /// How many plans to keep. A plan serves one set of input shapes, outputs and device.
  int max_plans = 64;
};

NDOPS_API std::vector<std::string> built_in_rewrites();

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

struct NamedSpec {
  std::string name;
  TensorSpec spec;
};

/// What one node of a run cost. Nodes that only take views cost nothing and are left out.
struct NodeProfile {
  std::string label{};
  std::string op{};
  /// How a prepared op computes, such as "winograd_4x4"; else empty.
  std::string algorithm{};
  /// Of its first output.
  TensorSpec result{};
  Device device{};
  /// Since the run began.
  double start_ms = 0;
  double duration_ms = 0;
  /// Those that the op's definition implies, whatever the algorithm; 0 if they are not counted.
  int64_t flops = 0;
  /// The size of its inputs and outputs.
  int64_t bytes = 0;
};

struct RewriteReport {
  std::string name{};
  int64_t fired = 0;
  /// "node 'label': reason" for each match that its guard refused in the end.
  std::vector<std::string> refusals{};
};

/// How a model would run.
struct PlanReport {
  /// After the rewrites.
  Graph graph{};
  /// How many nodes of each op that graph has, those of sub-graphs included.
  std::map<std::string, int64_t> op_counts{};
  /// Those that fired or refused something.
  std::vector<RewriteReport> rewrites{};
  /// The nodes that cannot run on the card that was asked for, and so run on the CPU.
  std::vector<std::string> cpu_nodes{};
  /// The memory for intermediate values that each concurrent run takes.
  int64_t arena_bytes = 0;
};

/// A graph that is ready to run, from any number of threads at once. Copies share everything, so
/// a caller that runs its own copy lets another thread replace the original meanwhile.
///
///     Model model(load_graph("resnet18.onnx"));
///     Tensor scores = model.run({{"image", image}})[0];
///
/// The first run with new input shapes makes a plan: it rewrites the graph, packs weights that no
/// other plan has packed, and lays out the memory.
class NDOPS_API Model {
 public:
  /// Later changes to `graph` have no effect. Its constants are shared, not copied.
  explicit Model(const Graph& graph, ModelOptions options = {});

  /// Computes the values with these names, or else the graph's outputs, and only what they need.
  /// Inputs may be on any device. Results are new, contiguous, and on the context's device.
  /// A `profile` receives an entry for each node, and makes a card wait after each.
  /// The context's Cancellation stops it between nodes and loop turns.
  std::vector<Tensor> run(std::span<const NamedTensor> inputs,
                          std::span<const std::string> outputs = {},
                          const LaunchContext& context = {},
                          std::vector<NodeProfile>* profile = nullptr) const;
  std::vector<Tensor> run(std::initializer_list<NamedTensor> inputs,
                          std::initializer_list<std::string> outputs = {},
                          const LaunchContext& context = {}) const {
    return run(std::span(inputs), std::span(outputs), context);
  }

  /// What run() would do with such inputs. A placeholder that is not given keeps its default, or
  /// else its own type, and few rewrites apply where shapes are unknown. The device need not exist.
  PlanReport explain(std::span<const NamedSpec> inputs = {},
                     std::span<const std::string> outputs = {}, Device device = {}) const;

  const std::vector<Placeholder>& placeholders() const;
  const std::vector<std::string>& outputs() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ndops
