#pragma once

#include <cstdint>

#include "core/folds.h"

namespace ndops::cpu {

/// A matrix of a folding type whose rows lie `stride` elements apart, and where its totals go.
struct FoldTile {
  const void* values;
  int64_t rows;
  int64_t columns;
  int64_t stride;
  /// One for each total, or null for zeros.
  const void* centres;
  void* totals;
};

struct FoldKernels {
  /// Gives a total for each row.
  void (*along_rows)(const FoldTile& tile);
  /// Gives a total for each column.
  void (*down_columns)(const FoldTile& tile);
};

/// For the best instruction set at hand. `dtype` is one of kFoldingTypes.
FoldKernels fold_kernels(Fold fold, DType dtype);

/// The first or last index at which folds::is_match() holds, for float32; there must be one.
int64_t find_in_row(const float* row, int64_t length, float wanted, bool last);

}  // namespace ndops::cpu
