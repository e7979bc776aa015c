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

/// A part of a panel product, short enough for its weights to stay in cache from tile to tile.
template <class T>
struct Pass {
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
  /// Each step of the innermost loop prefetches one address, and then moves this far on.
  uintptr_t prefetch;
  uintptr_t prefetch_step;
};

/// The micro-kernel: Rows by Vectors sums stay in registers while each step broadcasts one element
/// of each row against one row of the panel.
template <class T, int Rows, int Vectors>
HWY_NOINLINE void multiply_tile(const RowTile<T>& tile, Pass<T>& pass) {
  constexpr int64_t kN = kLanes<T>;
  constexpr int kLast = Vectors - 1;
  const hn::ScalableTag<T> d;
  const int64_t last_lanes = pass.last_lanes;

  Vector<T> sums[Rows][Vectors];
  if (pass.resumes) {
    NDOPS_UNROLL for (int r = 0; r < Rows; ++r) {
      const T* row = pass.output.values + tile.offsets[r];
      NDOPS_UNROLL for (int v = 0; v < kLast; ++v) sums[r][v] = load(row + v * kN);
      sums[r][kLast] = load(row + kLast * kN, last_lanes);
    }
  } else {
    NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
      const Vector<T> bias =
          v < kLast ? load_bias(pass.output, v * kN) : load_bias(pass.output, v * kN, last_lanes);
      NDOPS_UNROLL for (int r = 0; r < Rows; ++r) sums[r][v] = bias;
    }
  }

  const T* weights = pass.weights;
  uintptr_t prefetch = pass.prefetch;
  const uintptr_t prefetch_step = pass.prefetch_step;
  const int64_t begin = pass.tap_offset;
  const int64_t end = begin + pass.depth;
  const Tap<T>* tap = tile.taps + pass.first_tap;
  for (const Tap<T>* const last_tap = tap + pass.tap_count; tap != last_tap; ++tap) {
    if ((*tap)[0] == nullptr) {
      weights += (end - begin) * Vectors * kN;
      continue;
    }
    const T* rows[Rows];
    NDOPS_UNROLL for (int r = 0; r < Rows; ++r) rows[r] = (*tap)[r] + end;
    // Counting up to zero makes one instruction both the step and the test.
    for (int64_t k = begin - end; k != 0; ++k) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past any array.
      __builtin_prefetch(reinterpret_cast<const void*>(prefetch), 0, 2);
      prefetch += prefetch_step;
      Vector<T> factors[Vectors];
      NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) factors[v] = hn::Load(d, weights + v * kN);
      weights += Vectors * kN;
      NDOPS_UNROLL for (int r = 0; r < Rows; ++r) {
        const Vector<T> element = hn::Set(d, rows[r][k]);
        NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
          sums[r][v] = hn::MulAdd(element, factors[v], sums[r][v]);
        }
      }
    }
  }
  pass.prefetch = prefetch;

  const Finisher<T> finish(pass.output);
  if (last_lanes == kN && finish.only_stores()) {
    T* const values = pass.output.values;
    NDOPS_UNROLL for (int r = 0; r < Rows; ++r) {
      T* const row = values + tile.offsets[r];
      NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) store(sums[r][v], row + v * kN);
    }
    return;
  }
  NDOPS_UNROLL for (int r = 0; r < Rows; ++r) {
    const int64_t offset = tile.offsets[r];
    NDOPS_UNROLL for (int v = 0; v < kLast; ++v) finish(sums[r][v], offset + v * kN);
    // A masked store is slow on some processors even when it masks nothing.
    if (last_lanes == kN) {
      finish(sums[r][kLast], offset + kLast * kN);
    } else {
      finish(sums[r][kLast], offset + kLast * kN, last_lanes);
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
  // The weights of a pass and those of the next fit any L2 that comes with these registers.
  constexpr int64_t kPassDepth = 512;
  constexpr int64_t kCacheLineBytes = 64;

  const int64_t vectors = ceil_divide(product.columns, kLanes<T>);
  const int64_t row_size = vectors * kLanes<T>;
  const int64_t total = product.tap_count * product.depth;
  const auto* kernels = &kKernels[(vectors - 1) * kTileRows];

  const auto run_pass = [&](int64_t first_tap, int64_t taps, int64_t first, int64_t depth) {
    const int64_t start = first_tap * product.depth + first;
    const int64_t end = start + taps * depth;
    Output<T> output = product.output;
    Upcoming upcoming = product.upcoming;
    if (end < total) {
      output = {.values = output.values, .bias = output.bias};
      upcoming = {product.panel + end * row_size,
                  std::min(end - start, total - end) * row_size * int64_t{sizeof(T)}};
    }
    const int64_t steps = std::max<int64_t>(product.tile_count * taps * depth, 1);
    Pass<T> pass{
        .first_tap = first_tap,
        .tap_count = taps,
        .tap_offset = product.tap_offset + first,
        .depth = depth,
        .weights = product.panel + start * row_size,
        .resumes = start > 0,
        .output = output,
        .last_lanes = product.columns - (vectors - 1) * kLanes<T>,
        // An unmapped address would cost a page walk at each step.
        .prefetch = reinterpret_cast<uintptr_t>(upcoming.bytes > 0 ? upcoming.start : &product),
        .prefetch_step =
            static_cast<uintptr_t>(std::min(ceil_divide(upcoming.bytes, steps), kCacheLineBytes))};
    for (int64_t t = 0; t < product.tile_count; ++t) {
      kernels[product.tiles[t].rows - 1](product.tiles[t], pass);
    }
  };

  if (total <= kPassDepth) {
    run_pass(0, product.tap_count, 0, product.depth);
  } else if (product.depth <= kPassDepth) {
    const int64_t taps = std::min(ceil_divide(product.tap_count, ceil_divide(total, kPassDepth)),
                                  ceil_divide(kPassDepth, product.depth));
    for (int64_t tap = 0; tap < product.tap_count; tap += taps) {
      run_pass(tap, std::min(taps, product.tap_count - tap), 0, product.depth);
    }
  } else {
    const int64_t depth = ceil_divide(product.depth, ceil_divide(product.depth, kPassDepth));
    for (int64_t tap = 0; tap < product.tap_count; ++tap) {
      for (int64_t first = 0; first < product.depth; first += depth) {
        run_pass(tap, 1, first, std::min(depth, product.depth - first));
      }
    }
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
