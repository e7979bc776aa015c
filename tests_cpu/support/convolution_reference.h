#pragma once

#include "tests_cpu/support/support.h"

namespace ndops::test {

/// A call of the convolution op.
struct ConvolutionCase {
  Tensor x;
  Tensor weights;
  Tensor bias;
  Tensor residual;
  Window window;
  int64_t groups = 1;
  const char* activation = "none";
  FloatList parameters{};
  bool residual_last = false;

  /// Random values from -1 to 1. `inputs` and `outputs` are the channels of each group.
  static ConvolutionCase make(Random& random, DType dtype, int64_t batch, const Shape& spatial,
                              const Window& window, int64_t groups, int64_t inputs,
                              int64_t outputs);
  /// A small case of 1 to 3 axes with any window, or with one that Winograd serves.
  static ConvolutionCase pick(Random& random, bool for_winograd);

  Attributes attributes(const char* algorithm) const;
  std::string description() const;

  /// By the definition, in double.
  Tensor reference() const;
  /// The bound of docs/convolution.md for these values.
  double error_bound(std::string_view algorithm) const;
};

}  // namespace ndops::test
