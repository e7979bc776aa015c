// A kernel goes down a strip, one vector wide, of a band of one plane that stays in L1. Each row
// that it loads adds to the sums of all the outputs over it, so the strip is read once.

#include "helpers/convolution/planes.h"

#include <numeric>
#include <utility>

#include "core/planar_filter.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

using namespace blas::HWY_NAMESPACE;
using blas::Rows;

constexpr int64_t kPlaneLanes = kLanes<float>;
constexpr int64_t kMostBandRows = 128;

/// Loads the lanes from `first` up to `end`, and zeros for the others, which it does not touch.
class LaneRange {
 public:
  HWY_INLINE void set(int64_t first, int64_t end) {
    first = std::clamp<int64_t>(first, 0, kPlaneLanes);
    end = std::clamp(end, first, kPlaneLanes);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    const hn::ScalableTag<float> d;
    mask_ = hn::AndNot(hn::FirstN(d, first), hn::FirstN(d, end));
#else
    first_ = first;
    end_ = end;
#endif
  }

  HWY_INLINE Vector<float> operator()(const float* from) const {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    return hn::MaskedLoad(mask_, hn::ScalableTag<float>(), from);
#else
    if (end_ - first_ == kPlaneLanes) return load(from);
    float lanes[kPlaneLanes]{};
    std::copy(from + first_, from + end_, lanes + first_);
    return load(lanes);
#endif
  }

 private:
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  hn::Mask<hn::ScalableTag<float>> mask_;
#else
  int64_t first_;
  int64_t end_;
#endif
};

/// Some rows of one channel's results.
struct Band {
  Rows<const float> inputs;
  Rows<float> outputs;
  int64_t channel;
  int64_t top;
  int64_t rows;
};

/// Brings a band's rows into L2, in step with the work on the one before.
class BandPrefetcher {
 public:
  BandPrefetcher(const Band& band, bool has_adjacent_rows)
      : inputs_(reinterpret_cast<uintptr_t>(band.inputs[band.top])),
        outputs_(reinterpret_cast<uintptr_t>(band.outputs[band.top])),
        step_(has_adjacent_rows ? sizeof(Vector<float>) : 0) {}

  HWY_INLINE void step() {
    blas::prefetch_to_l2(inputs_ += step_);
    blas::prefetch_to_l2(outputs_ += step_);
  }

 private:
  uintptr_t inputs_;
  uintptr_t outputs_;
  uintptr_t step_;
};

template <int Size>
HWY_FLATTEN void filter_band(const Planes<float>& planes, const float* weights, const Band& band,
                             const blas::Output<float>& output, BandPrefetcher next) {
  const hn::ScalableTag<float> d;
  const Axis& down = planes.geometry.down();
  const Axis& across = planes.geometry.across();
  const int64_t channels = planes.y.shape()[3];
  Vector<float> factors[Size][Size];
  NDOPS_UNROLL for (int i = 0; i < Size * Size; ++i) {
    factors[i / Size][i % Size] = hn::Set(d, weights[i * channels + band.channel]);
  }
  const Vector<float> bias = hn::Set(d, planes.bias == nullptr ? 0 : planes.bias[band.channel]);
  const Vector<float> lowest = hn::Set(d, output.lowest);
  const Vector<float> highest = hn::Set(d, output.highest);
  const Rows<const float> inputs = band.inputs;
  const Rows<float> outputs = band.outputs;
  const auto height = static_cast<uint64_t>(down.inputs);
  const int64_t first_row = band.top - down.window.padding_low;
  const int64_t first_whole = first_row + Size - 1;
  const int64_t end_row = first_whole + band.rows;

  for_each_vector<float>(across.outputs, [&](int64_t left, auto count) HWY_ATTR {
    const int64_t first_column = left - across.window.padding_low;
    LaneRange load_column[Size];
    // sums[k] has met k rows of its window so far.
    Vector<float> sums[Size];
    NDOPS_UNROLL for (int k = 0; k < Size; ++k) {
      load_column[k].set(-first_column - k, across.inputs - first_column - k);
      sums[k] = bias;
    }
    const float* input = inputs[first_row] + first_column;
    float* target = outputs[band.top] + left;
    for (int64_t row = first_row; row < end_row; ++row, input += inputs.stride) {
      if (static_cast<uint64_t>(row) < height) {
        NDOPS_UNROLL for (int column = 0; column < Size; ++column) {
          const Vector<float> value = load_column[column](input + column);
          NDOPS_UNROLL for (int k = 0; k < Size; ++k)
              add_product(sums[k], value, factors[k][column]);
        }
      }
      if (row >= first_whole) {
        store(clip(sums[Size - 1], lowest, highest), target, count);
        target += outputs.stride;
        next.step();
      }
      NDOPS_UNROLL for (int k = Size - 1; k > 0; --k) sums[k] = sums[k - 1];
      sums[0] = bias;
    }
  });
}

void filter_planes(const LaunchContext& context, const Planes<float>& planes,
                   const float* weights) {
  constexpr int64_t kBandElements = 4 << 10;
  const Axis& down = planes.geometry.down();
  const int64_t width = planes.geometry.across().outputs;
  const int64_t channels = planes.y.dim(3);
  const int64_t copies = channels / planes.x.dim(3);
  // The rows around a band cost arithmetic too, so a wide image's bands are left to L2.
  const int64_t band_rows = std::clamp(kBandElements / width, 8 * down.window.size, kMostBandRows);
  const int64_t bands = ceil_divide(down.outputs, band_rows);
  const float* const x = planes.x.data<float>();
  float* const y = planes.y.mutable_data<float>();
  const Strides& x_strides = planes.x.strides();
  const Strides& y_strides = planes.y.strides();
  const auto band_at = [&](int64_t index) {
    const int64_t image = index / bands / channels;
    const int64_t channel = index / bands % channels;
    const int64_t top = index % bands * band_rows;
    return Band{{x + image * x_strides[0] + channel / copies * x_strides[3], x_strides[1]},
                {y + image * y_strides[0] + channel * y_strides[3], y_strides[1]},
                channel,
                top,
                std::min(band_rows, down.outputs - top)};
  };
  const auto filter = down.window.size == 3 ? filter_band<3> : filter_band<5>;

  const int64_t grain = ceil_divide(4 * kBandElements, std::min(band_rows, down.outputs) * width);
  context.parallel_for(
      planes.geometry.batch * channels * bands, grain, [&](int64_t begin, int64_t end) {
        auto output = blas::Output<float>::of({}, nullptr, {}, planes.epilogue);
        Band next = band_at(begin);
        for (int64_t index = begin; index < end; ++index) {
          const Band band = std::exchange(next, band_at(std::min(index + 1, end - 1)));
          output.values = band.outputs;
          filter(planes, weights, band, output, BandPrefetcher(next, y_strides[1] == width));
          if (output.last_pass == nullptr) continue;
          std::array<int64_t, kMostBandRows> rows;
          std::iota(rows.begin(), rows.end(), band.top);
          output.finish(std::span(rows).first(band.rows), width);
        }
      });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(filter_planes);

bool convolve_planes(const LaunchContext& context, const Planes<float>& planes,
                     const float* weights) {
  if (!is_planar_filter(planes.geometry.down().window, planes.geometry.across().window))
    return false;
  HWY_DYNAMIC_DISPATCH(filter_planes)(context, planes, weights);
  return true;
}

}  // namespace ndops::cpu
#endif
