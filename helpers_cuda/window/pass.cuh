#pragma once

#include "core/axis_window.h"
#include "core/slots/window.h"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {

/// One trip through memory: reduces contiguous [planes, rows, columns, cell] along its rows and
/// columns into a contiguous target of the same dtype. A pass along one axis has a single row.
struct Pass {
  Reducer reducer;
  int64_t planes;
  AxisWindow rows;
  AxisWindow columns;
  int64_t cell;
};

/// A cell of fewer bytes than a memory sector cannot fill it for the threads that run along it.
inline constexpr int64_t kSectorBytes = 32;

/// A thread visits every tap of an output. With `parts` above 1, that many threads share the taps
/// along the columns, and the target has a column for the result of each.
void reduce_boxes(const LaunchContext& context, const Pass& pass, int64_t parts,
                  const Tensor& source, const Tensor& target);

/// A block reduces rows into a line in shared memory, and then along that line.
bool suits_lines(const Pass& pass, int64_t element_bytes);
void reduce_lines(const LaunchContext& context, const Pass& pass, const Tensor& source,
                  const Tensor& target);

/// For a single row: a thread makes a run of overlapping windows, at a constant cost for each.
bool suits_sliding(const AxisWindow& axis);
void reduce_sliding(const LaunchContext& context, const Pass& pass, const Tensor& source,
                    const Tensor& target);

template <class Op>
const typename Op::Element* elements_of(const Tensor& source) {
  return reinterpret_cast<const typename Op::Element*>(source.bytes());
}

template <class Op>
typename Op::Element* mutable_elements_of(const Tensor& target) {
  return reinterpret_cast<typename Op::Element*>(target.mutable_bytes());
}

}  // namespace ndops::cuda
