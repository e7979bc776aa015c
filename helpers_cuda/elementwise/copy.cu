// Strided copies, by element size rather than by dtype.

#include <array>
#include <cstdlib>

#include "core/loop_nest.h"
#include "core/slots/elementwise.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {
namespace {

constexpr int kTarget = 0;
constexpr int kSource = 1;

struct Offsets {
  int64_t target;
  int64_t source;
};

/// A loop nest as a kernel takes it.
class Walk {
 public:
  /// More loops are peeled off on the host: a kernel's arguments are copied at every launch.
  static constexpr int kMaxLoops = 8;

  explicit Walk(const LoopNest& loops) : rank_(loops.size()) {
    for (int i = 0; i < rank_; ++i) {
      const Loop& loop = loops[rank_ - 1 - i];
      counts_[i] = Divider(loop.count);
      strides_[i] = {loop.strides[kTarget], loop.strides[kSource]};
      size_ *= loop.count;
    }
  }

  __host__ __device__ int64_t size() const { return size_; }

  __device__ Offsets at(int64_t index) const {
    Offsets offsets{0, 0};
#pragma unroll
    for (int i = 0; i < kMaxLoops; ++i) {
      if (i >= rank_) break;
      const auto [rest, place] =
          i + 1 < rank_ ? counts_[i].divide(index) : Divider::Result{0, index};
      offsets.target += place * strides_[i].target;
      offsets.source += place * strides_[i].source;
      index = rest;
    }
    return offsets;
  }

 private:
  int rank_;
  int64_t size_ = 1;
  Divider counts_[kMaxLoops];  // Innermost first.
  Offsets strides_[kMaxLoops]{};
};

/// Each thread loads all of its elements before it stores any, to keep the memory busy.
template <class T>
constexpr int kPerThread = sizeof(T) == kPackBytes ? 2 : 4;

template <class T>
__global__ void copy_strided(const T* __restrict__ source, T* __restrict__ target, Walk walk) {
  constexpr int kPerBlock = kPerThread<T> * kBlockThreads;
  for (const int64_t chunk : block_items(ceil_divide(walk.size(), kPerBlock))) {
    const int64_t first = chunk * kPerBlock + thread_in_block();
    T values[kPerThread<T>]{};
    int64_t places[kPerThread<T>]{};
#pragma unroll
    for (int i = 0; i < kPerThread<T>; ++i) {
      if (first + i * kBlockThreads >= walk.size()) break;
      const Offsets offsets = walk.at(first + i * kBlockThreads);
      values[i] = source[offsets.source];
      places[i] = offsets.target;
    }
#pragma unroll
    for (int i = 0; i < kPerThread<T>; ++i) {
      if (first + i * kBlockThreads < walk.size()) target[places[i]] = values[i];
    }
  }
}

/// Planes whose source runs along `rows` and whose target runs along `columns`.
struct Transpose {
  Walk planes;
  int64_t rows;
  int64_t columns;
  Offsets row_stride;
  Offsets column_stride;
  Divider tiles_down;
  Divider tiles_across;
  int64_t tiles;
};

template <class T>
constexpr int kTileSide = sizeof(T) == 8 ? 32 : 64;

/// A tile turns in shared memory, so that warps both read and write neighbouring elements.
template <class T>
__global__ void copy_transposed(const T* __restrict__ source, T* __restrict__ target, Transpose t) {
  constexpr int kSide = kTileSide<T>;
  constexpr int kLines = kBlockThreads / kSide;
  // The padding puts the elements of a column into different banks.
  __shared__ T tile[kSide][kSide + (sizeof(T) < 4 ? 4 / sizeof(T) : 1)];
  const int along = thread_in_block() % kSide;
  const int first_line = thread_in_block() / kSide;
  for (const int64_t index : block_items(t.tiles)) {
    const auto [band, across] = t.tiles_across.divide(index);
    const auto [plane, down] = t.tiles_down.divide(band);
    const Offsets origin = t.planes.at(plane);
    const int64_t top = down * kSide;
    const int64_t left = across * kSide;

    const int64_t from = origin.source + (top + along) * t.row_stride.source;
#pragma unroll
    for (int turn = 0; turn < kSide / kLines; ++turn) {
      const int line = first_line + turn * kLines;
      if (top + along < t.rows && left + line < t.columns) {
        tile[line][along] = source[from + (left + line) * t.column_stride.source];
      }
    }
    __syncthreads();
    const int64_t to = origin.target + (left + along) * t.column_stride.target;
#pragma unroll
    for (int turn = 0; turn < kSide / kLines; ++turn) {
      const int line = first_line + turn * kLines;
      if (top + line < t.rows && left + along < t.columns) {
        target[to + (top + line) * t.row_stride.target] = tile[along][line];
      }
    }
    __syncthreads();
  }
}

/// One copy, in units of `element` bytes.
struct Copy {
  const std::byte* source;
  std::byte* target;
  int64_t element;
  LoopNest loops;

  bool has_dense_rows() const {
    return !loops.empty() && loops.back().strides[kTarget] == 1 &&
           loops.back().strides[kSource] == 1;
  }

  /// Joins neighbours into one element for as long as every row stays whole and aligned.
  void widen() {
    while (element < kPackBytes && has_dense_rows()) {
      const auto addresses =
          reinterpret_cast<uintptr_t>(source) | reinterpret_cast<uintptr_t>(target);
      int64_t sizes = loops.back().count;
      for (int i = 0; i < loops.size() - 1; ++i) {
        sizes |= loops[i].strides[kTarget] | loops[i].strides[kSource];
      }
      if (addresses % (2 * element) != 0 || sizes % 2 != 0) return;
      element *= 2;
      loops.back().count /= 2;
      for (int i = 0; i < loops.size() - 1; ++i) {
        for (int64_t& stride : loops[i].strides) stride /= 2;
      }
    }
  }

  /// The outer loop along which the source is dense, if it is long enough to fill tiles; else -1.
  int transposed_loop() const {
    constexpr int64_t kShortestSide = 16;
    if (loops.empty() || loops.back().count < kShortestSide ||
        std::abs(loops.back().strides[kSource]) <= 1) {
      return -1;
    }
    for (int i = 0; i < loops.size() - 1; ++i) {
      if (std::abs(loops[i].strides[kSource]) == 1 && loops[i].count >= kShortestSide) return i;
    }
    return -1;
  }
};

template <class T>
void launch_transposed(const LaunchContext& context, const Copy& job, int row_loop) {
  const Loop rows = job.loops[row_loop];
  const Loop columns = job.loops.back();
  LoopNest outer = job.loops;
  outer.erase(outer.size() - 1);
  outer.erase(row_loop);
  const Walk planes(outer);
  const int64_t down = ceil_divide(rows.count, kTileSide<T>);
  const int64_t across = ceil_divide(columns.count, kTileSide<T>);
  const Transpose transpose{planes,
                            rows.count,
                            columns.count,
                            {rows.strides[kTarget], rows.strides[kSource]},
                            {columns.strides[kTarget], columns.strides[kSource]},
                            Divider(down),
                            Divider(across),
                            planes.size() * down * across};
  launch(context, {transpose.tiles}, copy_transposed<T>, reinterpret_cast<const T*>(job.source),
         reinterpret_cast<T*>(job.target), transpose);
}

void run(const LaunchContext& context, Copy job) {
  if (job.loops.size() > Walk::kMaxLoops) {
    const Loop* shortest =
        std::min_element(job.loops.begin(), job.loops.end(),
                         [](const Loop& a, const Loop& b) { return a.count < b.count; });
    const Loop peeled = *shortest;
    job.loops.erase(static_cast<int>(shortest - job.loops.begin()));
    for (int64_t i = 0; i < peeled.count; ++i) {
      run(context,
          {job.source + i * peeled.strides[kSource] * job.element,
           job.target + i * peeled.strides[kTarget] * job.element, job.element, job.loops});
    }
  } else if (job.loops.size() == 1 && job.has_dense_rows()) {
    check(cudaMemcpyAsync(job.target, job.source, job.loops[0].count * job.element,
                          cudaMemcpyDeviceToDevice, CudaStream::of(context).native()),
          "copy on the card");
  } else if (const int row_loop = job.transposed_loop(); row_loop >= 0) {
    dispatch_size(job.element, [&]<class T>() { launch_transposed<T>(context, job, row_loop); });
  } else {
    job.widen();
    const Walk walk(job.loops);
    dispatch_size<kPackBytes>(job.element, [&]<class T>() {
      launch(context, {ceil_divide(walk.size(), kPerThread<T> * kBlockThreads)}, copy_strided<T>,
             reinterpret_cast<const T*>(job.source), reinterpret_cast<T*>(job.target), walk);
    });
  }
}

void copy(const LaunchContext& context, const Tensor& source, const Tensor& target) {
  run(context, {source.bytes(), target.mutable_bytes(), size_of(target.dtype()),
                make_loop_nest(std::array{&target, &source})});
}

void copy_bytes(const LaunchContext& context, const Tensor& source, const Tensor& target) {
  run(context, {source.bytes(), target.mutable_bytes(), 1, {Loop{target.size_in_bytes(), {1, 1}}}});
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::copy, copy);
REGISTER_CUDA_HELPER(helpers::copy_bytes, copy_bytes);

}  // namespace ndops::cuda
