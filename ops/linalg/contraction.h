#pragma once

#include <map>
#include <vector>

#include "ndops/op.h"

namespace ndops {

/// A name for each axis of a tensor. Axes with the same label share one index.
using Labels = Shape;

/// Einstein summation: the product of some operands, summed over each label that the result lacks.
struct Contraction {
  std::vector<Labels> operands;
  Labels result;
  /// Of each label. An operand's axis may have size 1 instead.
  std::map<int64_t, int64_t> sizes;

  Shape shape_of(const Labels& labels) const;
  /// `target` is contiguous and not empty, and has the dtype of the tensors.
  void run(const LaunchContext& context, const std::vector<Tensor>& tensors,
           const Tensor& target) const;
};

/// Says what run() is composed of.
void declare_contraction(OpBuilder& builder);

}  // namespace ndops
