// Describes batches of strided matrices to cuBLAS, which reads all but the oddest where they lie.

#include <algorithm>
#include <array>
#include <optional>

#include "core/loop_nest.h"
#include "core/slots/linalg.h"
#include "helpers_cuda/linalg/integer_gemm.h"
#include "helpers_cuda/linalg/precision.h"
#include "helpers_cuda/runtime/plugin.h"
#include "helpers_cuda/runtime/stream.h"

namespace ndops::cuda {
namespace {

/// The distance between the lines of each matrix that run along `axis`, -1 or -2, if the elements
/// of a line are neighbours and lines go forwards without overlapping.
std::optional<int64_t> line_distance(const Tensor& matrices, int axis) {
  const int other = -3 - axis;
  const auto stride = [&](int along) { return matrices.strides()[matrices.rank() + along]; };
  if (matrices.dim(axis) > 1 && stride(axis) != 1) return {};
  if (matrices.dim(other) == 1) return matrices.dim(axis);
  if (stride(other) < matrices.dim(axis)) return {};
  return stride(other);
}

/// An input as cuBLAS can read it.
struct Factor {
  Factor(const LaunchContext& context, const Tensor& given, DType dtype) : matrices(given) {
    const bool goes_forwards =
        std::ranges::all_of(given.strides(), [](int64_t stride) { return stride >= 0; });
    if (given.dtype() != dtype || !goes_forwards ||
        !(line_distance(given, -1) || line_distance(given, -2))) {
      // A matrix that the batch repeats is copied once.
      for (int axis = 0; axis < given.rank() - 2; ++axis) {
        if (given.strides()[axis] == 0) matrices = matrices.slice(axis, 0, 1);
      }
      matrices = dense_as(context, matrices, dtype).broadcast_to(given.shape());
    }
    is_transposed = !line_distance(matrices, -1);
    leading = line_distance(matrices, is_transposed ? -2 : -1).value_or(0);
  }

  Tensor matrices;
  bool is_transposed;
  int64_t leading;
};

/// The loops over the batch, with strides for c, a and b. There is at least one.
LoopNest batch_loops(const Tensor& a, const Tensor& b, const Tensor& c) {
  const auto corners = [](const Tensor& matrices) { return matrices.select(-1, 0).select(-1, 0); };
  const std::array<Tensor, 3> firsts{corners(c), corners(a), corners(b)};
  LoopNest loops = make_loop_nest(std::array{&firsts[0], &firsts[1], &firsts[2]});
  if (loops.empty()) loops.push_back({1, {}});
  return loops;
}

template <class T>
void multiply(const LaunchContext& context, const Factor& a, const Factor& b, const Tensor& c,
              bool allow_tf32) {
  // One call takes one loop, so it gets the longest.
  LoopNest loops = batch_loops(a.matrices, b.matrices, c);
  const auto longest = std::ranges::max_element(loops, {}, &Loop::count);
  const Loop batch = std::exchange(*longest, {1, {}});
  const int64_t calls = c.size() / (c.dim(-2) * c.dim(-1) * batch.count);

  for (int64_t call = 0; call < calls; ++call) {
    std::array<int64_t, 3> offsets{};
    int64_t rest = call;
    for (const Loop& loop : loops) {
      for (int i = 0; i < 3; ++i) offsets[i] += rest % loop.count * loop.strides[i];
      rest /= loop.count;
    }
    // Column-major, this is the transpose of c from those of b and a.
    gemm(context, Gemm<T>{.m = c.dim(-1),
                          .n = c.dim(-2),
                          .k = a.matrices.dim(-1),
                          .batch = batch.count,
                          .a = {b.matrices.data<T>() + offsets[2], b.leading, batch.strides[2]},
                          .b = {a.matrices.data<T>() + offsets[1], a.leading, batch.strides[1]},
                          .c = {c.mutable_data<T>() + offsets[0], c.dim(-1), batch.strides[0]},
                          .transpose_a = b.is_transposed,
                          .transpose_b = a.is_transposed,
                          .allow_tf32 = allow_tf32});
  }
}

void matmul(const LaunchContext& context, const Tensor& a, const Tensor& b, const Tensor& product) {
  const auto compute = [&](const Tensor& sums) {
    const Factor left(context, a, sums.dtype());
    const Factor right(context, b, sums.dtype());
    dispatch<kIndices | kFloats>(sums.dtype(), [&]<class T>() {
      multiply<T>(context, left, right, sums, allows_tf32(product.dtype()));
    });
  };
  // Cards before sm_80 have no arithmetic for bfloat16.
  const bool must_widen =
      product.dtype() == DType::bfloat16 && CudaStream::of(context).card().properties().major < 8;
  must_widen ? compute_widened(context, product, compute) : compute(product);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::matmul, matmul);

}  // namespace ndops::cuda
