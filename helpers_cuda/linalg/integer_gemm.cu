#include "helpers_cuda/linalg/integer_gemm.h"

#include <type_traits>

#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

// A block makes a square tile of c, and each thread kEach by kEach of its elements.
constexpr int kThreadsAcross = 16;
constexpr int kEach = 4;
constexpr int kTile = kThreadsAcross * kEach;
constexpr int kDepth = 16;
static_assert(kThreadsAcross * kThreadsAcross == kBlockThreads);

/// The extra column spreads a transposing store over the banks.
template <class T>
using Panel = std::make_unsigned_t<T>[kDepth][kTile + 1];

/// Reads `side` by `depth` elements, and zeros beyond them, in the order of their memory.
template <class T>
__device__ void load_panel(Panel<T>& panel, const T* matrix, int64_t leading, bool is_depth_first,
                           int64_t first, int64_t side, int64_t level, int64_t depth) {
  for (int item = thread_in_block(); item < kDepth * kTile; item += kBlockThreads) {
    const int across = is_depth_first ? item / kDepth : item % kTile;
    const int down = is_depth_first ? item % kDepth : item / kTile;
    const int64_t i = first + across;
    const int64_t p = level + down;
    panel[down][across] =
        i < side && p < depth ? matrix[is_depth_first ? i * leading + p : p * leading + i] : 0;
  }
}

template <class T>
__global__ void multiply_tiles(Gemm<T> p, int64_t row_tiles, int64_t tiles) {
  __shared__ Panel<T> left;
  __shared__ Panel<T> right;
  const int row = thread_in_block() % kThreadsAcross;
  const int column = thread_in_block() / kThreadsAcross;
  for (const int64_t item : block_items(p.batch * tiles)) {
    const int64_t matrix = item / tiles;
    const int64_t top = item % row_tiles * kTile;
    const int64_t start = item % tiles / row_tiles * kTile;
    std::make_unsigned_t<T> sums[kEach * kEach] = {};
    for (int64_t level = 0; level < p.k; level += kDepth) {
      load_panel(left, p.a.data + matrix * p.a.batch_stride, p.a.leading, p.transpose_a, top, p.m,
                 level, p.k);
      load_panel(right, p.b.data + matrix * p.b.batch_stride, p.b.leading, !p.transpose_b, start,
                 p.n, level, p.k);
      __syncthreads();
      for (int k = 0; k < kDepth; ++k) {
#pragma unroll
        for (int i = 0; i < kEach * kEach; ++i) {
          sums[i] += left[k][row + i % kEach * kThreadsAcross] *
                     right[k][column + i / kEach * kThreadsAcross];
        }
      }
      __syncthreads();
    }
    T* const c = p.c.data + matrix * p.c.batch_stride;
#pragma unroll
    for (int i = 0; i < kEach * kEach; ++i) {
      const int64_t m = top + row + i % kEach * kThreadsAcross;
      const int64_t n = start + column + i / kEach * kThreadsAcross;
      if (m < p.m && n < p.n) c[n * p.c.leading + m] = static_cast<T>(sums[i]);
    }
  }
}

template <class T>
void multiply(const LaunchContext& context, const Gemm<T>& product) {
  const int64_t row_tiles = ceil_divide(product.m, kTile);
  const int64_t tiles = row_tiles * ceil_divide(product.n, kTile);
  launch(context, {product.batch * tiles}, multiply_tiles<T>, product, row_tiles, tiles);
}

}  // namespace

void gemm(const LaunchContext& context, const Gemm<int32_t>& product) {
  multiply(context, product);
}

void gemm(const LaunchContext& context, const Gemm<int64_t>& product) {
  multiply(context, product);
}

}  // namespace ndops::cuda
