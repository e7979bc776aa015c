#include "blas/packed_gemm.h"

#include <unistd.h>

#include <utility>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::blas::HWY_NAMESPACE {
namespace {

/// What the tiles of a PanelProduct have in common, worked out once.
template <class T>
struct TileWork {
  int64_t first_tap;
  int64_t tap_count;
  int64_t tap_offset;
  int64_t depth;
  const T* weights;
  /// The sums of earlier passes, if any.
  Rows<const T> earlier;
  Output<T> output;
  /// The columns in the tile's last vector.
  int64_t last_lanes;
  Stream next_weights;
  Prefetcher* next_pixels;
};

/// Each step is over the whole tile, so that its test is made once.
template <class T, int Height, int Vectors, class Count>
HWY_INLINE void finish_tile(Vector<T> (&sums)[Height][Vectors], const RowTile<T>& tile,
                            const TileWork<T>& work, Count last_lanes) {
  constexpr int64_t kN = kLanes<T>;
  constexpr int kLast = Vectors - 1;
  const hn::ScalableTag<T> d;
  const auto add = [&](Rows<const T> terms) HWY_ATTR {
    NDOPS_UNROLL for (int r = 0; r < Height; ++r) {
      const T* const row = terms[tile.targets[r]];
      NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
        const Vector<T> term = v < kLast ? load(row + v * kN) : load(row + v * kN, last_lanes);
        sums[r][v] = hn::Add(sums[r][v], term);
      }
    }
  };
  const Output<T>& output = work.output;
  if (work.earlier) add(work.earlier);
  if (output.residual) add(output.residual);
  if (output.lowest >= std::numeric_limits<T>::lowest()) {
    const Vector<T> lowest = hn::Set(d, output.lowest);
    NDOPS_UNROLL for (auto& row : sums) {
      NDOPS_UNROLL for (Vector<T>& sum : row) sum = at_least(sum, lowest);
    }
  }
  if (output.highest <= std::numeric_limits<T>::max()) {
    const Vector<T> highest = hn::Set(d, output.highest);
    NDOPS_UNROLL for (auto& row : sums) {
      NDOPS_UNROLL for (Vector<T>& sum : row) sum = at_most(sum, highest);
    }
  }
  const Rows<T> values = output.values;
  NDOPS_UNROLL for (int r = 0; r < Height; ++r) {
    T* const row = values[tile.targets[r]];
    NDOPS_UNROLL for (int v = 0; v < kLast; ++v) store(sums[r][v], row + v * kN);
    store(sums[r][kLast], row + kLast * kN, last_lanes);
  }
}

/// The micro-kernel: Height by Vectors sums stay in registers while each step broadcasts one
/// element of each row against one row of the panel.
template <class T, int Height, int Vectors>
HWY_NOINLINE HWY_FLATTEN void multiply_tile(const RowTile<T>& tile, TileWork<T>& work) {
  constexpr int64_t kN = kLanes<T>;
  constexpr int64_t kRowSize = Vectors * kN;

  Vector<T> sums[Height][Vectors];
  NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
    const Vector<T> bias = v < Vectors - 1 ? load_bias(work.output, v * kN)
                                           : load_bias(work.output, v * kN, work.last_lanes);
    NDOPS_UNROLL for (int r = 0; r < Height; ++r) sums[r][v] = bias;
  }

  const T* weights = work.weights;
  Stream next_weights = work.next_weights;
  const int64_t depth = work.depth;
  const int64_t tap_end = work.tap_offset + tile.tap_offset + depth;
  const Tap<T>* tap = tile.taps + work.first_tap;
  for (const Tap<T>* const last_tap = tap + work.tap_count; tap != last_tap; ++tap) {
    if ((*tap)[0] == nullptr) {
      weights += depth * kRowSize;
      continue;
    }
    const T* ends[Height];
    NDOPS_UNROLL for (int r = 0; r < Height; ++r) ends[r] = opaque((*tap)[r] + tap_end);
    // Counting up to zero makes one instruction both the increment and the test.
    int64_t k = -depth;
#pragma GCC unroll 1
    for (; k % kRowsPerStep != 0; ++k, weights += kRowSize) {
      multiply_step(sums, weights, [&](int r) { return ends[r] + k; });
    }
    for (; k != 0; k = opaque(k + kRowsPerStep), weights += kRowsPerStep * kRowSize) {
      next_weights.step();
      work.next_pixels->step();
      NDOPS_UNROLL for (int i = 0; i < kRowsPerStep; ++i) {
        multiply_step(sums, weights + i * kRowSize, [&](int r) { return ends[r] + k + i; });
      }
    }
  }
  work.next_weights = next_weights;

  // A masked store is slow on some processors even when it masks nothing.
  if (work.last_lanes == kN) {
    finish_tile(sums, tile, work, Whole{});
  } else {
    finish_tile(sums, tile, work, work.last_lanes);
  }
}

/// By (vectors - 1) * kTileRows + (rows - 1).
template <class T, int... Is>
constexpr auto micro_kernels(std::integer_sequence<int, Is...> /*indices*/) {
  return std::array{multiply_tile<T, Is % kTileRows + 1, Is / kTileRows + 1>...};
}

template <class T>
void multiply(const PanelProduct<T>& product) {
  static constexpr auto kKernels =
      micro_kernels<T>(std::make_integer_sequence<int, kTileRows * kTileVectors>());
  const Pass& pass = product.pass;
  const Rows<T> values = product.output.values;
  const int64_t vectors = ceil_divide(product.columns, kLanes<T>);
  TileWork<T> work{.first_tap = pass.first_tap,
                   .tap_count = pass.tap_count,
                   .tap_offset = product.tap_offset + pass.first,
                   .depth = pass.depth,
                   .weights = product.panel + pass.start * vectors * kLanes<T>,
                   .earlier = {pass.start > 0 ? values.data : nullptr, values.stride},
                   .output = pass.is_last ? product.output : Output<T>{values},
                   .last_lanes = product.columns - (vectors - 1) * kLanes<T>,
                   .next_weights = product.next_weights,
                   .next_pixels = &product.next_pixels};
  const auto* kernels = &kKernels[(vectors - 1) * kTileRows];
  for (const RowTile<T>& tile : product.tiles) {
    kernels[tile.rows - 1](tile, work);
    work.output.finish(std::span(tile.targets).first(tile.rows), product.columns);
  }
}

template <class T>
constexpr PackedGemm<T> kGemm{{kLanes<T>, kTileVectors}, multiply<T>};

std::pair<PackedGemm<float>, PackedGemm<double>> packed_gemms() {
  return {kGemm<float>, kGemm<double>};
}

}  // namespace
}  // namespace ndops::blas::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::blas {

HWY_EXPORT(packed_gemms);

template <class T>
PackedGemm<T> PackedGemm<T>::best() {
  return std::get<PackedGemm<T>>(HWY_DYNAMIC_DISPATCH(packed_gemms)());
}

template struct PackedGemm<float>;
template struct PackedGemm<double>;

int64_t l2_cache_bytes() {
  // Virtual machines report nothing, or nonsense.
  static const int64_t bytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10, 2 << 20);
  return bytes;
}

}  // namespace ndops::blas
#endif
