#pragma once

#include <vector>

#include "ndops/model.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {

/// A graph of ops that rewrites and the planner care about, with what eager calls make of it.
struct RandomGraph {
  explicit RandomGraph(uint64_t seed);

  /// Whether `model` gives the expected outputs, on a first run and on a steady one.
  testing::AssertionResult is_computed_by(const Model& model, const LaunchContext& context) const;

  Graph graph;
  std::vector<NamedTensor> inputs;
  std::vector<Tensor> expected;
};

}  // namespace ndops::test
