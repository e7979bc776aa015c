// Windows that are small or hardly overlap. The caches serve what neighbours read again.

#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/window/pass.cuh"
#include "helpers_cuda/window/reducers.cuh"

namespace ndops::cuda {
namespace {

/// The target's axes after its planes.
struct BoxGrid {
  Divider rows;
  Divider columns;
  Divider parts;
  Divider packs;
  int64_t items;
};

template <class Op, int Size, class T = typename Op::Element>
__global__ void reduce_each_box(Op op, Pass pass, BoxGrid grid, const T* __restrict__ source,
                                T* __restrict__ target) {
  const int64_t line = pass.columns.input_size() * pass.cell;
  for (const int64_t item : thread_items(grid.items)) {
    const auto [cell, pack] = grid.packs.divide(item);
    const auto [output, part] = grid.parts.divide(cell);
    const auto [output_line, column] = grid.columns.divide(output);
    const auto [plane, row] = grid.rows.divide(output_line);
    const WindowTaps down = pass.rows.taps(row);
    const WindowTaps across = pass.columns.taps(column);
    const int64_t first = pack * Size;

    Running<Op, Size> result(op);
    for (int64_t i = 0; i < down.count; ++i) {
      const int64_t input_row = plane * pass.rows.input_size() + down.first + i * pass.rows.step();
      const T* const cells = source + input_row * line + first;
      for (int64_t k = part; k < across.count; k += grid.parts.divisor()) {
        result.include(cells + (across.first + k * pass.columns.step()) * pass.cell,
                       pass.cell - first);
      }
    }
    result.values.store_some(target + cell * pass.cell + first, pass.cell - first);
  }
}

}  // namespace

void reduce_boxes(const LaunchContext& context, const Pass& pass, int64_t parts,
                  const Tensor& source, const Tensor& target) {
  dispatch_reducer(source.dtype(), pass.reducer, [&]<class Op>(Op op) {
    constexpr int kSize = Pack<typename Op::Element>::kSize;
    const bool is_packed = pass.cell % kSize == 0;
    const int64_t size = is_packed ? kSize : 1;
    const BoxGrid grid{Divider(pass.rows.output_size()), Divider(pass.columns.output_size()),
                       Divider(parts), Divider(pass.cell / size), target.size() / size};
    launch(context, thread_for_each(grid.items),
           is_packed ? reduce_each_box<Op, kSize> : reduce_each_box<Op, 1>, op, pass, grid,
           elements_of<Op>(source), mutable_elements_of<Op>(target));
  });
}

}  // namespace ndops::cuda
