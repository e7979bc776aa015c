// Small windows over pictures, whose cells are too narrow for packs. A line is read as flat
// elements, in packs, and only shared memory is read at the window's shifts.

#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/window/pass.cuh"
#include "helpers_cuda/window/reducers.cuh"

namespace ndops::cuda {
namespace {

constexpr int kMostRowTaps = 8;
constexpr int kMostColumnTaps = 32;
/// A segment of a line is a pack for each thread.
constexpr int kSegmentBytes = kBlockThreads * kPackBytes;

struct LineGrid {
  Divider rows;
  Divider segments;
  Divider cell;
  /// The outputs that a segment makes.
  int64_t columns;
  int64_t items;
};

template <class Op, class T = typename Op::Element>
__global__ void reduce_segments(Op op, Pass pass, LineGrid grid, const T* __restrict__ source,
                                T* __restrict__ target) {
  constexpr int kSize = Pack<T>::kSize;
  __shared__ uint4 packs[kBlockThreads];
  T* const segment = reinterpret_cast<T*>(packs);
  const WindowDimension& across = pass.columns.dimension();
  const int64_t line = pass.columns.input_size() * pass.cell;
  for (const int64_t item : block_items(grid.items)) {
    const auto [output_line, number] = grid.segments.divide(item);
    const auto [plane, row] = grid.rows.divide(output_line);
    const int64_t first_column = number * grid.columns;
    // A segment starts at a whole pack, so no pack straddles the start of the line.
    const int64_t start = pass.columns.start(first_column) * pass.cell;
    const int lead = static_cast<int>(start & (kSize - 1));
    const int64_t first = start - lead + thread_in_block() * kSize;

    Running<Op> column(op);
    if (first >= 0 && first < line) {
      const WindowTaps down = pass.rows.taps(row);
      const T* const top = source + (plane * pass.rows.input_size() + down.first) * line + first;
      for (int64_t i = 0; i < down.count; ++i) {
        column.include(top + i * pass.rows.step() * line, line - first);
      }
#pragma unroll
      for (int i = 1; i < kSize; ++i) {
        if (i >= line - first) column.values[i] = op.identity;
      }
    }
    column.values.store(segment + thread_in_block() * kSize);
    __syncthreads();

    const int64_t columns = std::min(grid.columns, pass.columns.output_size() - first_column);
    const auto outputs = static_cast<int>(columns * pass.cell);
    const auto taps = static_cast<int>(across.size);
    const auto tap_step = static_cast<int>(across.window_dilation * pass.cell);
    const auto skipped = static_cast<int>((across.stride - 1) * pass.cell);
    T* const results =
        target + (output_line * pass.columns.output_size() + first_column) * pass.cell;
    for (int output = thread_in_block(); output < outputs; output += kBlockThreads) {
      int at = lead + output;
      if (skipped != 0) at += static_cast<int>(grid.cell.divide(output).quotient) * skipped;
      T result = segment[at];
      for (int tap = 1; tap < taps; ++tap) result = op(result, segment[at + tap * tap_step]);
      results[output] = result;
    }
    __syncthreads();
  }
}

}  // namespace

bool suits_lines(const Pass& pass, int64_t element_bytes) {
  const WindowDimension& across = pass.columns.dimension();
  const int64_t cell_bytes = pass.cell * element_bytes;
  if (cell_bytes >= kSectorBytes || across.base_dilation != 1) return false;
  // Shorter lines would leave most of a block idle, and longer windows most of a segment.
  const int64_t quarter = kSegmentBytes / 4 / cell_bytes;
  return pass.rows.max_taps() <= kMostRowTaps && across.size <= kMostColumnTaps &&
         pass.columns.input_size() * pass.cell >= kBlockThreads &&
         std::max(pass.columns.reach(), across.stride) <= quarter &&
         std::max(across.padding_low, across.padding_high) <= quarter;
}

void reduce_lines(const LaunchContext& context, const Pass& pass, const Tensor& source,
                  const Tensor& target) {
  const int64_t cells = (kSegmentBytes - kPackBytes) / (pass.cell * size_of(source.dtype()));
  const int64_t columns =
      strided_bound(cells, pass.columns.reach(), pass.columns.dimension().stride);
  const int64_t segments = ceil_divide(pass.columns.output_size(), columns);
  const LineGrid grid{Divider(pass.rows.output_size()), Divider(segments), Divider(pass.cell),
                      columns, pass.planes * pass.rows.output_size() * segments};
  dispatch_reducer(source.dtype(), pass.reducer, [&]<class Op>(Op op) {
    launch(context, {grid.items}, reduce_segments<Op>, op, pass, grid, elements_of<Op>(source),
           mutable_elements_of<Op>(target));
  });
}

}  // namespace ndops::cuda
