#pragma once

#include "ndops/graph.h"

namespace ndops::graph {

inline ValueType type_of(const TensorSpec& spec) {
  return {spec.dtype, spec.shape};
}

/// Refuses a type that is not static.
TensorSpec spec_of(const ValueType& type);

/// Whether a value could have both types.
bool may_be(const ValueType& a, const ValueType& b);
/// Whether every value of type `narrow` has the type `wide` too.
bool implies(const ValueType& narrow, const ValueType& wide);

/// The same kind and dtype, with any shape.
inline ValueType without_shape(const ValueType& type) {
  return {.dtype = type.dtype, .is_list = type.is_list};
}

}  // namespace ndops::graph
