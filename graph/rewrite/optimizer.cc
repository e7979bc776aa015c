#include "graph/rewrite/optimizer.h"

#include <algorithm>

#include "graph/builder.h"
#include "graph/intrinsics.h"

namespace ndops::graph {

Optimizer::Optimizer(ModelOptions options) : options_(std::move(options)) {}

bool Optimizer::is_enabled(std::string_view rewrite) const {
  return options_.optimize && std::ranges::count(options_.disabled, rewrite) == 0;
}

void Optimizer::optimize(Graph& graph, std::vector<RewriteReport>* /*report*/) const {
  Ir& ir = Builder::of(graph).ir;
  for (ValueId id = 0, end = ir.value_count(); id < end && is_enabled(kFoldConstants); ++id) {
    if (ir.value(id).constant && ir.producer(id).op != &intrinsics().constant) {
      ir.replace(id, ir.add_constant(ir.value(id).constant));
    }
  }
  ir.compact();
}

}  // namespace ndops::graph
