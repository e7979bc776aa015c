#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ndops/model.h"

namespace ndops::graph {

inline constexpr std::string_view kFoldConstants = "fold_constants";

/// Applies the rewrites that a model's options leave on, in their order.
class Optimizer {
 public:
  /// Refuses to disable a rewrite that does not exist.
  explicit Optimizer(ModelOptions options);

  bool is_enabled(std::string_view rewrite) const;

  /// Rewrites the graph's nodes and results, and leaves them compact. Its names are not kept up.
  void optimize(Graph& graph, std::vector<RewriteReport>* report) const;

 private:
  ModelOptions options_;
};

}  // namespace ndops::graph
