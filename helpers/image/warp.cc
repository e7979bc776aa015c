#include <algorithm>

#include "core/integer_math.h"
#include "core/slots/warping.h"
#include "helpers/image/warp_band.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/image/warp_vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR
/// Works in tiles, so that a turned picture is still read from the cache. A row's last vector steps
/// back to end at its edge.
template <class T, int Channels, int Taps>
void warp_by_vectors(const WarpBand& band) {
  constexpr int kTileWidth = 128;
  const VectorWarper<T, Channels, Taps> warper(reinterpret_cast<const T*>(band.image), band.source,
                                               band.projection);
  const int width = band.width;
  for (int left = 0; left < width; left += kTileWidth) {
    for (int y = band.top; y < band.bottom; ++y) {
      T* const row = reinterpret_cast<T*>(band.result) + int64_t{y} * width * Channels;
      for (int next = left; next < std::min(left + kTileWidth, width); next += kWarpLanes) {
        const int x = std::min(next, width - kWarpLanes);
        // The same place in the next tile, which may be the first of the next band.
        const bool wraps = x + kTileWidth >= width;
        const int ahead_x = wraps ? x + kTileWidth - width : x + kTileWidth;
        const int rows_ahead = wraps ? band.bottom - band.top : 0;
        warper.foresee(ahead_x, y + rows_ahead);
        prefetch<kWarpLanes * Channels * sizeof(T)>(
            row, (int64_t{rows_ahead} * width + ahead_x) * Channels * sizeof(T));
        warper.warp(x, y, row + x * Channels);
      }
    }
  }
}
#endif

/// Null where only the scalar kernel serves.
WarpKernel vector_warp_kernel([[maybe_unused]] const Tensor& images,
                              [[maybe_unused]] Interpolation method,
                              [[maybe_unused]] int64_t width) {
  WarpKernel kernel = nullptr;
#if HWY_TARGET != HWY_SCALAR
  const int64_t channels = images.dim(3);
  const int64_t pitch = images.dim(2) * channels;
  if (width < kWarpLanes || pitch < 4 || pitch * images.dim(1) > INT32_MAX) return nullptr;
  dispatch<kPixelTypes>(images.dtype(), [&]<class T>() {
    dispatch_taps(method, [&]<int Taps>() {
      if (channels == 1) kernel = warp_by_vectors<T, 1, Taps>;
      if (channels == 3) kernel = warp_by_vectors<T, 3, Taps>;
      if (channels == 4) kernel = warp_by_vectors<T, 4, Taps>;
    });
  });
#endif
  return kernel;
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(vector_warp_kernel);

template <class T, int Taps>
void warp_by_pixels(const WarpBand& band) {
  const int64_t channels = band.source.channels;
  T* result = reinterpret_cast<T*>(band.result) + int64_t{band.top} * band.width * channels;
  for (int y = band.top; y < band.bottom; ++y) {
    for (int x = 0; x < band.width; ++x, result += channels) {
      warp_pixel<Taps>(reinterpret_cast<const T*>(band.image), band.source, band.projection, x, y,
                       result);
    }
  }
}

/// Item `index` of a batch, where one of 1 serves all.
const std::byte* item_of(const Tensor& batch, int64_t index) {
  return batch.bytes() + index % batch.dim(0) * (batch.size_in_bytes() / batch.dim(0));
}

const double* numbers_of(const Tensor& batch, int64_t index) {
  return reinterpret_cast<const double*>(item_of(batch, index));
}

void warp(const LaunchContext& context, const Tensor& images, const Tensor& matrices,
          const WarpRule& rule, const Tensor& result) {
  constexpr int kBandRows = 32;
  constexpr int64_t kGrainPixels = 4 << 10;
  const int height = static_cast<int>(result.dim(1));
  const int width = static_cast<int>(result.dim(2));
  WarpKernel kernel = HWY_DYNAMIC_DISPATCH(vector_warp_kernel)(images, rule.method, width);
  if (kernel == nullptr) {
    dispatch<kPixelTypes>(images.dtype(), [&]<class T>() {
      dispatch_taps(rule.method, [&]<int Taps>() { kernel = warp_by_pixels<T, Taps>; });
    });
  }
  const int64_t bands = ceil_divide(height, kBandRows);
  const auto warp_bands = [&](int64_t begin, int64_t end) {
    for (int64_t item = begin; item < end; ++item) {
      const int64_t n = item / bands;
      const int top = static_cast<int>(item % bands) * kBandRows;
      kernel({item_of(images, n), rule.source,
              Projection::of(numbers_of(matrices, n), matrices.dim(1), rule.is_inverse), top,
              std::min(top + kBandRows, height), width,
              result.mutable_bytes() + n * (result.size_in_bytes() / result.dim(0))});
    }
  };
  context.parallel_for(result.dim(0) * bands, ceil_divide(kGrainPixels, kBandRows * width),
                       warp_bands);
}

void solve_homographies(const LaunchContext& /*context*/, const Tensor& from, const Tensor& to,
                        const Tensor& matrices) {
  for (int64_t n = 0; n < matrices.dim(0); ++n) {
    solve_homography(numbers_of(from, n), numbers_of(to, n),
                     matrices.mutable_data<double>() + 9 * n);
  }
}

}  // namespace

REGISTER_HELPER(helpers::warp, cpu, warp);
REGISTER_HELPER(helpers::solve_homographies, cpu, solve_homographies);

}  // namespace ndops::cpu
#endif
