#include "blas/packed_gemm.h"

#include <unistd.h>

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blas/packed_gemm.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::blas::HWY_NAMESPACE {
namespace {

constexpr int64_t kCacheLineBytes = 64;

/// What the tiles of a PanelProduct have in common, worked out once.
template <class T>
struct TileWork {
  int64_t first_tap;
  int64_t tap_count;
  int64_t tap_offset;
  int64_t depth;
  const T* weights;
  /// Whether the output holds the sums of earlier passes.
  bool resumes;
  Output<T> output;
  /// The columns in the tile's last vector.
  int64_t last_lanes;
  /// The innermost loop prefetches at this address, and then moves it this far on.
  uintptr_t prefetch;
  uintptr_t prefetch_step;
};

/// The micro-kernel: Rows by Vectors sums stay in registers while each step broadcasts one element
/// of each row against one row of the panel.
template <class T, int Rows, int Vectors>
HWY_NOINLINE void multiply_tile(const RowTile<T>& tile, TileWork<T>& work) {
  constexpr int64_t kN = kLanes<T>;
  constexpr int kLast = Vectors - 1;
  constexpr int64_t kRowSize = Vectors * kN;
  const hn::ScalableTag<T> d;
  const int64_t last_lanes = work.last_lanes;

  Vector<T> sums[Rows][Vectors];
  NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
    const Vector<T> bias =
        v < kLast ? load_bias(work.output, v * kN) : load_bias(work.output, v * kN, last_lanes);
    NDOPS_UNROLL for (int r = 0; r < Rows; ++r) sums[r][v] = bias;
  }
  // The output arrives while the sums are worked out. Every second line is enough, as L2 fetches
  // them in pairs, and more requests at once would stall.
  NDOPS_UNROLL for (int r = 0; r < Rows; ++r) {
    NDOPS_UNROLL for (int64_t i = 0; i < kRowSize; i += 2 * kCacheLineBytes / sizeof(T)) {
      __builtin_prefetch(work.output.values[tile.targets[r]] + i, 0, 2);
    }
  }

  const T* weights = work.weights;
  uintptr_t prefetch = work.prefetch;
  const uintptr_t prefetch_step = work.prefetch_step;
  const int64_t depth = work.depth;
  const Tap<T>* tap = tile.taps + work.first_tap;
  for (const Tap<T>* const last_tap = tap + work.tap_count; tap != last_tap; ++tap) {
    if ((*tap)[0] == nullptr) {
      weights += depth * kRowSize;
      continue;
    }
    const T* ends[Rows];
    NDOPS_UNROLL for (int r = 0; r < Rows; ++r) ends[r] = (*tap)[r] + work.tap_offset + depth;
    // Counting up to zero makes one instruction both the increment and the test. Unrolling gains
    // nothing: the compiler then moves sums between registers.
    for (int64_t k = -depth; k != 0; ++k) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past any array.
      __builtin_prefetch(reinterpret_cast<const void*>(prefetch), 0, 2);
      prefetch += prefetch_step;
      Vector<T> factors[Vectors];
      NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) factors[v] = hn::Load(d, weights + v * kN);
      weights += kRowSize;
      NDOPS_UNROLL for (int r = 0; r < Rows; ++r) {
        const Vector<T> element = hn::Set(d, ends[r][k]);
        NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
          sums[r][v] = hn::MulAdd(element, factors[v], sums[r][v]);
        }
      }
    }
  }
  work.prefetch = prefetch;

  if (work.resumes) {
    NDOPS_UNROLL for (int r = 0; r < Rows; ++r) {
      const T* row = work.output.values[tile.targets[r]];
      NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
        sums[r][v] =
            hn::Add(sums[r][v], v < kLast ? load(row + v * kN) : load(row + v * kN, last_lanes));
      }
    }
  }
  const Finisher<T> finish(work.output);
  if (last_lanes == kN && finish.only_stores()) {
    const auto values = work.output.values;
    NDOPS_UNROLL for (int r = 0; r < Rows; ++r) {
      T* const row = values[tile.targets[r]];
      NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) store(sums[r][v], row + v * kN);
    }
    return;
  }
  NDOPS_UNROLL for (int r = 0; r < Rows; ++r) {
    const int64_t row = tile.targets[r];
    NDOPS_UNROLL for (int v = 0; v < kLast; ++v) finish(sums[r][v], row, v * kN);
    // A masked store is slow on some processors even when it masks nothing.
    if (last_lanes == kN) {
      finish(sums[r][kLast], row, kLast * kN);
    } else {
      finish(sums[r][kLast], row, kLast * kN, last_lanes);
    }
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
  const Upcoming& upcoming = product.upcoming;
  const int64_t vectors = ceil_divide(product.columns, kLanes<T>);
  const int64_t steps = product.tile_count * pass.rows();
  TileWork<T> work{
      .first_tap = pass.first_tap,
      .tap_count = pass.tap_count,
      .tap_offset = product.tap_offset + pass.first,
      .depth = pass.depth,
      .weights = product.panel + pass.start * vectors * kLanes<T>,
      .resumes = pass.start > 0,
      .output = pass.is_last ? product.output : Output<T>{product.output.values},
      .last_lanes = product.columns - (vectors - 1) * kLanes<T>,
      // An unmapped address would cost a page walk each time.
      .prefetch = reinterpret_cast<uintptr_t>(upcoming.bytes > 0 ? upcoming.start : &product),
      .prefetch_step = 0};
  if (upcoming.bytes > 0 && steps > 0) {
    work.prefetch_step = std::min(ceil_divide(upcoming.bytes, steps), kCacheLineBytes);
  }
  const auto* kernels = &kKernels[(vectors - 1) * kTileRows];
  for (int64_t t = 0; t < product.tile_count; ++t) {
    const RowTile<T>& tile = product.tiles[t];
    kernels[tile.rows - 1](tile, work);
    work.output.finish(std::span(tile.targets).first(tile.rows), product.columns);
  }
}

template <class T>
constexpr PackedGemm<T> kGemm{{kLanes<T>, kTileVectors* kLanes<T>}, multiply<T>};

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
