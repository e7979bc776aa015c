#pragma once

#include <memory>

#include "core/counted.h"
#include "ndops/graph.h"

namespace ndops::graph {

using TensorElements = CountedVector<Tensor>;

struct TensorList {
  DType dtype;
  /// One that was never set is undefined.
  TensorElements elements;
};

/// A value while its graph runs: a tensor, a list, or neither for an input that is left out.
struct Datum {
  Tensor tensor{};
  /// Changed in place only by its sole owner.
  std::shared_ptr<TensorList> list{};

  ValueType type() const {
    if (list) return {.dtype = list->dtype, .is_list = true};
    return tensor.defined() ? ValueType{tensor.dtype(), tensor.shape()} : ValueType{};
  }
};

}  // namespace ndops::graph
