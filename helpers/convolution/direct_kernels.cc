#include "helpers/convolution/direct_kernels.h"

#include <utility>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

using namespace blas::HWY_NAMESPACE;
using blas::kTileRows;

// These always compute a whole tile: the taps of rows that it lacks are still readable.

template <class T, int Vectors, class Count>
HWY_INLINE void depthwise_tile(const DirectJob<T>& job, const blas::RowTile<T>& tile,
                               int64_t channel, Count count) {
  constexpr int64_t kN = kLanes<T>;
  Vector<T> sums[kTileRows][Vectors];
  NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
    const Vector<T> bias = load_bias(job.output, channel + v * kN, count);
    NDOPS_UNROLL for (auto& row : sums) row[v] = bias;
  }
  const int64_t channels = job.channels.all_outputs();
  for (int64_t t = 0; t < job.tap_count; ++t) {
    const blas::Tap<T>& tap = tile.taps[t];
    if (tap[0] == nullptr) continue;
    Vector<T> factors[Vectors];
    NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
      factors[v] = load(job.weights + t * channels + channel + v * kN, count);
    }
    NDOPS_UNROLL for (int r = 0; r < kTileRows; ++r) {
      const T* pixel = tap[r] + tile.tap_offset + channel;
      NDOPS_UNROLL for (int v = 0; v < Vectors; ++v) {
        sums[r][v] = hn::MulAdd(load(pixel + v * kN, count), factors[v], sums[r][v]);
      }
    }
  }
  const Finisher<T> finish(job.output);
  const int rows = tile.rows;
  NDOPS_UNROLL for (int r = 0; r < kTileRows; ++r) {
    if (r >= rows) break;
    NDOPS_UNROLL for (int v = 0; v < Vectors; ++v)
        finish(sums[r][v], tile.targets[r], channel + v * kN, count);
  }
}

template <class T>
void depthwise(const DirectJob<T>& job) {
  constexpr int64_t kWide = kTileVectors * kLanes<T>;
  const int64_t channels = job.channels.all_outputs();
  for (const blas::RowTile<T>& tile : job.tiles) {
    int64_t wide = 0;
    for (; wide + kWide <= channels; wide += kWide) {
      depthwise_tile<T, kTileVectors>(job, tile, wide, Whole{});
    }
    for_each_vector<T>(channels - wide, [&](int64_t start, auto count) HWY_ATTR {
      depthwise_tile<T, 1>(job, tile, wide + start, count);
    });
    job.output.finish(std::span(tile.targets).first(tile.rows), channels);
  }
}

template <class T>
HWY_FLATTEN void dot(const DirectJob<T>& job) {
  const hn::ScalableTag<T> d;
  const int64_t inputs = job.channels.inputs;
  const Finisher<T> finish(job.output);
  for (const blas::RowTile<T>& tile : job.tiles) {
    const T* weights = job.weights;
    for (int64_t group = 0, output = 0; group < job.channels.groups; ++group) {
      for (int64_t i = 0; i < job.channels.outputs; ++i, ++output) {
        Vector<T> sums[kTileRows];
        NDOPS_UNROLL for (Vector<T>& sum : sums) sum = hn::Zero(d);
        for (int64_t t = 0; t < job.tap_count; ++t, weights += inputs) {
          const blas::Tap<T>& tap = tile.taps[t];
          if (tap[0] == nullptr) continue;
          for_each_vector<T>(inputs, [&](int64_t start, auto count) HWY_ATTR {
            const Vector<T> factors = load(weights + start, count);
            NDOPS_UNROLL for (int r = 0; r < kTileRows; ++r) {
              sums[r] = hn::MulAdd(load(tap[r] + tile.tap_offset + group * inputs + start, count),
                                   factors, sums[r]);
            }
          });
        }
        const Vector<T> bias = load_bias(job.output, output, int64_t{1});
        NDOPS_UNROLL for (int r = 0; r < kTileRows; ++r) {
          if (r >= tile.rows) break;
          finish(hn::Add(hn::SumOfLanes(d, sums[r]), bias), tile.targets[r], output, int64_t{1});
        }
      }
    }
    job.output.finish(std::span(tile.targets).first(tile.rows), job.channels.all_outputs());
  }
}

std::pair<DirectKernels<float>, DirectKernels<double>> direct_kernels() {
  return {{depthwise<float>, dot<float>}, {depthwise<double>, dot<double>}};
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(direct_kernels);

template <class T>
DirectKernels<T> DirectKernels<T>::best() {
  return std::get<DirectKernels<T>>(HWY_DYNAMIC_DISPATCH(direct_kernels)());
}

template struct DirectKernels<float>;
template struct DirectKernels<double>;

}  // namespace ndops::cpu
#endif
