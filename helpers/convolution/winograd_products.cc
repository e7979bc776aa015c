// The GEMMs in the middle of a Winograd convolution. They own the layout of their operands, so
// unlike the packed GEMM they need no pointer a row, and narrow panels can take more rows at once.

#include <utility>

#include "core/winograd.h"
#include "helpers/convolution/winograd_kernels.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

using namespace blas::HWY_NAMESPACE;
using blas::kRowsPerStep;

constexpr bool kHas32Registers = kTileVectors == 4;
constexpr std::array<int, 4> kTilesAtOnce =
    kHas32Registers ? std::array{12, 12, 8, 6} : std::array{8, 6, 0, 0};
constexpr int kMostTiles = 12;

/// Calls row(address of the first tile's element) for each of `depth` channels in order, and
/// prefetch() once in kRowsPerStep of them.
template <class T, class Prefetch, class Row>
HWY_INLINE void for_each_channel(const T* inputs, int64_t vector_stride, int64_t depth,
                                 const Prefetch& prefetch, const Row& row) {
  for (; depth > 0; depth -= kLanes<T>, inputs += vector_stride) {
    const T* channel = inputs;
    const T* const end = inputs + std::min(depth, kLanes<T>);
#pragma GCC unroll 1
    for (; (end - channel) % kRowsPerStep != 0; ++channel) row(channel);
    if constexpr (kLanes<T> >= kRowsPerStep) {
      for (; channel != end; channel = opaque(channel + kRowsPerStep)) {
        prefetch();
        NDOPS_UNROLL for (int i = 0; i < kRowsPerStep; ++i) row(channel + i);
      }
    }
  }
}

template <class T, int Tiles, int Vectors>
HWY_FLATTEN void multiply_tiles(const PointProduct<T>& product, int64_t first_tile) {
  Vector<T> sums[Tiles][Vectors];
  NDOPS_UNROLL for (auto& row : sums) {
    NDOPS_UNROLL for (Vector<T>& sum : row) sum = hn::Zero(hn::ScalableTag<T>());
  }
  const T* weights = product.weights;
  blas::Stream next_weights = product.next_weights;
  blas::Prefetcher& next_pixels = product.next_pixels;
  for_each_channel(
      product.inputs.data + first_tile * kLanes<T>, product.inputs.vector_stride, product.depth,
      [&] {
        next_weights.step();
        next_pixels.step();
      },
      [&](const T* channel) HWY_ATTR {
        multiply_step(sums, weights, [=](int tile) { return channel + tile * kLanes<T>; });
        weights += Vectors * kLanes<T>;
      });
  product.next_weights = next_weights;
  const Points<T> results = product.results;
  T* target = results.from_tile(first_tile).data;
  NDOPS_UNROLL for (auto& row : sums) {
    NDOPS_UNROLL for (int v = 0; v < Vectors; ++v)
        store(row[v], target + v * results.vector_stride);
    target = opaque(target + results.tile_stride);
  }
}

/// By (vectors - 1) * kMostTiles + (tiles - 1).
template <class T, int... Is>
constexpr auto tile_kernels(std::integer_sequence<int, Is...> /*indices*/) {
  return std::array{multiply_tiles<T, std::min(Is % kMostTiles + 1, kTilesAtOnce[Is / kMostTiles]),
                                   Is / kMostTiles + 1>...};
}

template <class T>
void multiply(const PointProduct<T>& product) {
  static constexpr auto kKernels =
      tile_kernels<T>(std::make_integer_sequence<int, kMostTiles * kTileVectors>());
  const auto* kernels = &kKernels[(product.vectors - 1) * kMostTiles];
  const int64_t most = kTilesAtOnce[product.vectors - 1];
  for (int64_t tile = 0; tile < product.tiles;) {
    // The last two share what is left, as a kernel of a tile or two waits on its own sums.
    const int64_t left = product.tiles - tile;
    const int64_t count = left <= most ? left : left < 2 * most ? (left + 1) / 2 : most;
    kernels[count - 1](product, tile);
    tile += count;
  }
}

/// Filters are evaluated at each point without the divisions of Transform::kFilter, which are made
/// up for in the sums.
template <class T>
class FilterMultiplier {
 public:
  explicit FilterMultiplier(const FilterProduct<T>& product) : product_(product) {}

  void run() {
    for (first_ = 0; first_ < product_.depth; first_ += kDepth) {
      depth_ = std::min(kDepth, product_.depth - first_);
      const T* const next = product_.weights + (first_ + depth_) * kFilterSize;
      const int64_t steps = product_.tiles / kTiles * kSide * depth_ / kRowsPerStep;
      next_weights_ = {
          next, std::min(kDepth * kFilterSize, product_.weights_end - next) * int64_t{sizeof(T)},
          2 * steps};
      for (int64_t tile = 0; tile < product_.tiles; tile += kTiles) {
        multiply_row<1>(tile);
        multiply_row<2>(tile);
        multiply_row<3>(tile);
        multiply_row<4>(tile);
        multiply_row<0>(tile);
        multiply_row<5>(tile);
      }
    }
  }

 private:
  using F = winograd::F4;
  static constexpr int kSide = F::kInputSize;
  static constexpr int64_t kN = kLanes<T>;
  static constexpr int64_t kTiles = FilterProduct<T>::kTiles;
  static constexpr int64_t kTileStride = odd_stride<T>(kSide * kSide, kN);
  static constexpr int64_t kRowSize = winograd::kTaps * kN;
  static constexpr int64_t kFilterSize = winograd::kTaps * kRowSize;
  /// Inputs at a time: their filters stay in L1 for all rows of points.
  static constexpr int64_t kDepth = 32;

  static constexpr T divisor(int point) {
    return static_cast<T>(F::kFilter[point][point + 1 < kSide ? 0 : winograd::kTaps - 1]);
  }

  /// a + b x + c x^2 at one of F's points.
  template <int Point>
  HWY_INLINE static Vector<T> evaluate(Vector<T> a, Vector<T> b, Vector<T> c) {
    const hn::ScalableTag<T> d;
    if (Point == 0) return a;
    if (Point == 1) return hn::Add(hn::Add(a, c), b);
    if (Point == 2) return hn::Sub(hn::Add(a, c), b);
    if (Point == 3) return hn::MulAdd(hn::Set(d, 2), b, hn::MulAdd(hn::Set(d, 4), c, a));
    if (Point == 4) return hn::NegMulAdd(hn::Set(d, 2), b, hn::MulAdd(hn::Set(d, 4), c, a));
    return c;
  }

  /// One row of points of kTiles tiles.
  template <int Row>
  HWY_NOINLINE HWY_FLATTEN void multiply_row(int64_t tile) {
    const hn::ScalableTag<T> d;
    const int64_t vector_stride = product_.inputs.vector_stride;
    const int64_t start = tile * kTileStride + Row * kSide * kN;
    Vector<T> sums[kSide][kTiles];
    NDOPS_UNROLL for (auto& point : sums) {
      NDOPS_UNROLL for (Vector<T>& sum : point) sum = hn::Zero(d);
    }
    const T* filter = product_.weights + first_ * kFilterSize;
    blas::Stream next_weights = next_weights_;
    blas::Prefetcher& next_pixels = product_.next_pixels;
    const auto prefetch = [&] {
      next_weights.step();
      next_weights.step();
      next_pixels.step();
    };
    for_each_channel(
        product_.inputs.data + first_ / kN * vector_stride + start, vector_stride, depth_, prefetch,
        [&](const T* channel) HWY_ATTR {
          const auto add = [&](int point, Vector<T> factor) HWY_ATTR {
            NDOPS_UNROLL for (int t = 0; t < kTiles; ++t) {
              add_product(sums[point][t], channel + t * kTileStride + point * kN, factor);
            }
          };
          const auto down = [&](const T* top) HWY_ATTR {
            return evaluate<Row>(load(top), load(top + kRowSize), load(top + 2 * kRowSize));
          };
          const Vector<T> left = down(filter);
          const Vector<T> middle = down(filter + kN);
          const Vector<T> right = down(filter + 2 * kN);
          filter += kFilterSize;
          add(0, left);
          add(5, right);
          add(1, evaluate<1>(left, middle, right));
          add(2, evaluate<2>(left, middle, right));
          add(3, evaluate<3>(left, middle, right));
          add(4, evaluate<4>(left, middle, right));
        });
    next_weights_ = next_weights;

    T* const results = opaque(product_.results.data + start);
    const bool resumes = first_ > 0;
    NDOPS_UNROLL for (int point = 0; point < kSide; ++point) {
      const Vector<T> scale = hn::Set(d, divisor(Row) * divisor(point));
      NDOPS_UNROLL for (int t = 0; t < kTiles; ++t) {
        T* const target = results + t * kTileStride + point * kN;
        store(hn::MulAdd(sums[point][t], scale, resumes ? load(target) : hn::Zero(d)), target);
      }
    }
  }

  const FilterProduct<T>& product_;
  int64_t first_ = 0;
  int64_t depth_ = 0;
  blas::Stream next_weights_;
};

template <class T>
WinogradProducts<T> products_of() {
  WinogradProducts<T> products{{kLanes<T>, kTileVectors}, kTilesAtOnce, multiply<T>, nullptr};
  if constexpr (HWY_TARGET == HWY_AVX3 && std::is_same_v<T, float>) {
    products.multiply_filters = [](const FilterProduct<T>& product)
                                    HWY_ATTR { FilterMultiplier<T>(product).run(); };
  }
  return products;
}

std::pair<WinogradProducts<float>, WinogradProducts<double>> winograd_products() {
  return {products_of<float>(), products_of<double>()};
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(winograd_products);

template <class T>
WinogradProducts<T> WinogradProducts<T>::best() {
  return std::get<WinogradProducts<T>>(HWY_DYNAMIC_DISPATCH(winograd_products)());
}

template struct WinogradProducts<float>;
template struct WinogradProducts<double>;

}  // namespace ndops::cpu
#endif
