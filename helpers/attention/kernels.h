#pragma once

#include <cstdint>

#include "blas/output.h"

// The vectorised steps of attention, other than its two products.

namespace ndops::cpu {

template <class T>
struct StridedRows : blas::Rows<T> {
  StridedRows from(int64_t row, int64_t column = 0) const {
    return {(*this)[row] + column, this->stride};
  }
};

/// The products of some queries with some keys, and the queries' softmax over the keys before.
template <class T>
struct ScoreBlock {
  /// Aligned, with room for whole vectors.
  StridedRows<T> scores;
  int64_t queries;
  int64_t keys;
  /// Query i sees the first visible + i keys, which may be fewer than none or more than all.
  int64_t visible;
  /// Null data for none.
  StridedRows<const T> mask;
  T softcap;
  /// For each query: its largest score, and the sum of exp(score - largest).
  T* largest;
  T* totals;
  /// The sums of values with those weights, aligned and padded; null data for the first block.
  StridedRows<T> sums;
};

template <class T>
struct AttentionKernels {
  /// Transposes `count` keys, times `scale`, into a panel of the packed GEMM.
  void (*pack_keys)(StridedRows<const T> keys, int64_t count, int64_t depth, T scale, T* panel);
  void (*pack_values)(StridedRows<const T> values, int64_t count, int64_t columns, T* panel);
  /// Turns the scores into exp(score - largest), and brings the rest up to date with them.
  void (*weigh)(const ScoreBlock<T>& block);
  /// result = sums / total for each row. With `zero_if_none`, a total of 0 gives zeros.
  void (*finish)(StridedRows<const T> sums, const T* totals, int64_t rows, int64_t columns,
                 bool zero_if_none, StridedRows<T> result);

  static AttentionKernels best();
};

}  // namespace ndops::cpu
