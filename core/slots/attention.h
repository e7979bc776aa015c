#pragma once

#include <algorithm>
#include <cstdint>

#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// How the products of queries and keys become weights; the op `attention` explains each field.
struct Scoring {
  double scale;
  double softcap;
  /// From minus the number of queries, which hides every key, to that of keys, which hides none.
  int64_t causal_offset;
  bool zero_masked_rows;

  constexpr int64_t visible_keys(int64_t query, int64_t keys) const {
    return std::max<int64_t>(0, std::min(query + causal_offset + 1, keys));
  }
};

/// All are float32 or all float64, none is empty, and they have the same batch axes. The inputs'
/// last axes have stride 1 or size 1; all other strides are free.
struct AttentionTensors {
  Tensor query;   ///< [batch..., q, d].
  Tensor key;     ///< [batch..., k, d].
  Tensor value;   ///< [batch..., k, dv].
  Tensor mask;    ///< [batch..., q, k], added to the scores; or undefined.
  Tensor result;  ///< [batch..., q, dv].
};

NDOPS_API inline constinit HelperSlot<void(const AttentionTensors& tensors, const Scoring& scoring)>
    attention{"attention", InCudaPlugin{}};

}  // namespace ndops::helpers
