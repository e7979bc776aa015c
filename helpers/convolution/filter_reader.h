#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "blas/output.h"
#include "ndops/function_ref.h"
#include "ndops/tensor.h"
#include "ndops/window.h"

namespace ndops::cpu {

/// The weights of some inputs and outputs, with the outputs side by side.
template <class T>
struct FilterSlab {
  const T* data;
  const int64_t* tap_offsets;
  int64_t input_stride;
  int64_t first_input;
  int64_t end_input;

  const T* at(int64_t input) const { return data + (input - first_input) * input_stride; }
  const T* at(int64_t tap, int64_t input) const { return at(input) + tap_offsets[tap]; }

  /// Writes `columns` of one tap to the row of each input, and zeros up to `room`.
  void copy_tap(int64_t tap, int64_t columns, blas::Rows<T> to, int64_t room) const {
    for (int64_t input = first_input; input < end_input; ++input) {
      std::fill(std::copy_n(at(tap, input), columns, to[input]), to[input] + room, T{0});
    }
  }
};

/// Reads [spatial..., inputs, outputs] weights of any strides without a copy of the whole, and
/// with the window's reversal done.
template <class T>
class FilterReader {
 public:
  /// Weights of another dtype are converted first.
  FilterReader(const LaunchContext& context, const Tensor& weights, const Window& window);

  /// Calls `visit` with slabs that cover all inputs of `columns` outputs.
  void read(int64_t first_output, int64_t columns,
            FunctionRef<void(const FilterSlab<T>&)> visit) const;

 private:
  Tensor weights_;
  std::vector<int64_t> tap_offsets_;
  /// Whether each output's weights are one run of [input][spatial...], as PyTorch and ONNX have it.
  bool has_runs_ = true;
  /// Where each tap lies among those of one input in such a run.
  std::vector<int64_t> tap_places_;
};

}  // namespace ndops::cpu
