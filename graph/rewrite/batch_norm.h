#pragma once

#include <cstdint>

#include "graph/rewrite/editor.h"

namespace ndops::graph {

/// The inputs of batch_norm after x.
enum NormPort : uint8_t { kMean = 1, kVariance, kScale, kOffset };

/// k = scale / sqrt(variance + epsilon), for which batch_norm(x) = (x - mean) * k + offset.
inline ValueId batch_norm_factors(Editor& graph, const Node& norm) {
  const DType dtype = graph.spec(norm.inputs[kVariance]).dtype;
  const ValueId epsilon = graph.scalar(norm.attribute<double>("epsilon"), dtype);
  const ValueId deviation = graph.op("sqrt", {graph.op("add", {norm.inputs[kVariance], epsilon})});
  const ValueId scale =
      norm.input(kScale) == kNoValue ? graph.scalar(1, dtype) : norm.inputs[kScale];
  return graph.op("divide", {scale, deviation});
}

}  // namespace ndops::graph
