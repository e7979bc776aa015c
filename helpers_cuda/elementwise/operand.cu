#include "helpers_cuda/elementwise/operand.cuh"

#include <array>
#include <cstdlib>

#include "core/loop_nest.h"

namespace ndops::cuda {
namespace {

constexpr int kLoops = 3;

/// Whether neighbouring threads would each use one element of a memory sector whose others another
/// loop needs. The copy helper's tiles do better.
bool is_transposed(const LoopNest& loops) {
  constexpr int64_t kFarStride = 16;
  return loops.size() > 1 && std::abs(loops.back().strides[1]) >= kFarStride &&
         std::any_of(loops.begin(), loops.end(),
                     [](const Loop& loop) { return std::abs(loop.strides[1]) == 1; });
}

}  // namespace

Operand::Operand(const LaunchContext& context, Tensor& input, const Tensor& output, int pack_size) {
  const auto loops_of_input = [&] {
    return make_loop_nest(std::array<const Tensor*, 2>{&output, &input});
  };
  LoopNest loops = loops_of_input();
  if (loops.size() > kLoops || is_transposed(loops)) {
    input = input.contiguous(context);
    if (loops_of_input().size() > kLoops) input = input.broadcast_to(output.shape()).clone(context);
    loops = loops_of_input();
  }
  const bool is_one_row = loops.size() <= 1;
  while (loops.size() < kLoops) loops.insert(0, {1, {}});

  data_ = input.bytes();
  plane_stride_ = loops[0].strides[1];
  rows_ = Divider(loops[1].count);
  row_stride_ = loops[1].strides[1];
  columns_ = Divider(loops[2].count);
  column_stride_ = loops[2].strides[1];
  next_row_ = row_stride_ - loops[2].count * column_stride_;
  next_plane_ = plane_stride_ - loops[1].count * row_stride_;

  const bool aligned =
      reinterpret_cast<uintptr_t>(data_) % (pack_size * size_of(input.dtype())) == 0 &&
      row_stride_ % pack_size == 0 && plane_stride_ % pack_size == 0;
  if (!is_one_row && loops[2].count % pack_size != 0) return;
  if (column_stride_ == 0) kind_ = Kind::uniform_packs;
  if (column_stride_ == 1 && aligned) kind_ = is_one_row ? Kind::dense : Kind::packed_rows;
}

}  // namespace ndops::cuda
