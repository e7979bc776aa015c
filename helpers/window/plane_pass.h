#pragma once

#include <cstddef>
#include <cstdint>

#include "core/axis_window.h"
#include "helpers/window/row_kernels.h"

namespace ndops::cpu {

/// One trip through contiguous memory, read as [planes, rows, columns] cells, that applies a window
/// to the rows and one to the columns. The latter is trivial or suits a LineSlider.
struct PlanePass {
  int64_t planes;
  AxisWindow rows;
  AxisWindow columns;
  int64_t cell_bytes;
};

/// Cuts the pass into tiles for the threads. Neither side is empty.
void run_pass(const LaunchContext& context, const RowKernels& kernels, const PlanePass& pass,
              const std::byte* source, std::byte* target);

}  // namespace ndops::cpu
