#include "core/allocator.h"
#include "core/slots/norm.h"
#include "helpers/reduce/lines.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/reduce/vector_folds-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

template <class T>
const T* data_or_null(const Tensor& tensor) {
  return tensor.defined() ? tensor.data<T>() : nullptr;
}

/// Each row is read from memory once; its second and third sweep find it in the cache. Summing
/// squares about the mean, not about zero, keeps the variance of values far from zero.
template <class T>
void normalize_row_range(const T* x, T* result, int64_t rows, int64_t length, bool centres,
                         const helpers::Rescaling& rescaling) {
  // Each step waits for the last, so a few rows take it in turn and overlap their waits.
  constexpr int64_t kMostRows = 4;
  const int64_t together = length <= 1024 ? kMostRows : 1;
  const T* scale = data_or_null<T>(rescaling.scale);
  const T* bias = data_or_null<T>(rescaling.bias);
  const auto epsilon = static_cast<T>(rescaling.epsilon);
  const auto size = static_cast<T>(length);
  for (int64_t first = 0; first < rows; first += together) {
    const int64_t count = std::min(together, rows - first);
    T means[kMostRows]{};
    T factors[kMostRows]{};
    for (int64_t row = 0; row < count && centres; ++row) {
      means[row] = fold_row<Fold::sum>(x + (first + row) * length, length) / size;
    }
    for (int64_t row = 0; row < count; ++row) {
      const T squares = fold_row<Fold::square_sum>(x + (first + row) * length, length, means[row]);
      factors[row] = 1 / std::sqrt(squares / size + epsilon);
    }
    for (int64_t row = 0; row < count; ++row) {
      const Vector<T> mean = splat(means[row]);
      const Vector<T> factor = splat(factors[row]);
      const int64_t start = (first + row) * length;
      for_each_vector<T>(length, [&](int64_t i, auto lanes) HWY_ATTR {
        Vector<T> y = hn::Mul(hn::Sub(load(x + start + i, lanes), mean), factor);
        if (scale != nullptr) y = hn::Mul(y, load(scale + i, lanes));
        if (bias != nullptr) y = hn::Add(y, load(bias + i, lanes));
        store(y, result + start + i, lanes);
      });
    }
  }
}

void normalize_all_rows(const LaunchContext& context, const Tensor& x, bool centres,
                        const helpers::Rescaling& rescaling, const Tensor& result) {
  const int64_t length = x.dim(1);
  dispatch<kFoldingFloats>(x.dtype(), [&]<class T>() {
    context.parallel_for(x.dim(0), ceil_divide(kGrainElements, length),
                         [&](int64_t begin, int64_t end) {
                           normalize_row_range(x.data<T>() + begin * length,
                                               result.mutable_data<T>() + begin * length,
                                               end - begin, length, centres, rescaling);
                         });
  });
}

/// (x - mean) * factor + bias: three arrays, with an entry for each channel of each item.
template <class T>
struct ChannelMaps {
  ChannelMaps(const Tensor& mean, const Tensor& variance, const helpers::Rescaling& rescaling,
              int64_t channels)
      : room(3 * mean.dim(0) * channels),
        means(room.data()),
        factors(means + room.size() / 3),
        biases(factors + room.size() / 3) {
    const int64_t count = room.size() / 3;
    const int64_t group = channels / mean.dim(1);
    const auto epsilon = static_cast<T>(rescaling.epsilon);
    const auto repeat_for_group = [&](const T* from, T* to) {
      if (group == 1) return void(std::copy_n(from, count, to));
      for (int64_t i = 0; i < count; i += group) std::fill_n(to + i, group, *from++);
    };
    repeat_for_group(mean.data<T>(), means);
    repeat_for_group(variance.data<T>(), factors);
    const T* scale = data_or_null<T>(rescaling.scale);
    const T* bias = data_or_null<T>(rescaling.bias);
    for (int64_t item = 0; item < count; item += channels) {
      for_each_vector<T>(channels, [&](int64_t i, auto lanes) HWY_ATTR {
        const Vector<T> spread = hn::Sqrt(hn::Add(load(factors + item + i, lanes), splat(epsilon)));
        store(hn::Div(scale == nullptr ? splat<T>(1) : load(scale + i, lanes), spread),
              factors + item + i, lanes);
        store(bias == nullptr ? splat<T>(0) : load(bias + i, lanes), biases + item + i, lanes);
      });
    }
  }

  Scratch<T> room;
  T* means;
  T* factors;
  T* biases;
};

/// Maps `rows` runs of `length` elements: with Across a run holds every channel from `channel` on,
/// and else each run is all of one channel, from that one on.
template <bool Across, class T>
void map_channels(const T* x, T* result, int64_t rows, int64_t length, const ChannelMaps<T>& maps,
                  int64_t channel) {
  const T* means = maps.means + channel;
  const T* factors = maps.factors + channel;
  const T* biases = maps.biases + channel;
  for (int64_t row = 0; row < rows; ++row, x += length, result += length) {
    if constexpr (Across) {
      for_each_vector<T>(length, [&](int64_t i, auto lanes) HWY_ATTR {
        store(hn::MulAdd(hn::Sub(load(x + i, lanes), load(means + i, lanes)),
                         load(factors + i, lanes), load(biases + i, lanes)),
              result + i, lanes);
      });
    } else {
      const Vector<T> mean = splat(means[row]);
      const Vector<T> factor = splat(factors[row]);
      const Vector<T> bias = splat(biases[row]);
      for_each_vector<T>(length, [&](int64_t i, auto lanes) HWY_ATTR {
        store(hn::MulAdd(hn::Sub(load(x + i, lanes), mean), factor, bias), result + i, lanes);
      });
    }
  }
}

void normalize_all_channels(const LaunchContext& context, const Tensor& x, const Tensor& mean,
                            const Tensor& variance, const helpers::Rescaling& rescaling,
                            const Tensor& result) {
  const int64_t channels = x.dim(2);
  const bool across = x.dim(3) == 1;
  const int64_t length = across ? channels : x.dim(3);
  const int64_t rows_an_item = x.size() / x.dim(0) / length;
  // The rows that one call of map_channels() can take.
  const int64_t period = across ? rows_an_item : channels;
  dispatch<kFoldingFloats>(x.dtype(), [&]<class T>() {
    const ChannelMaps<T> maps(mean, variance, rescaling, channels);
    const auto map = across ? map_channels<true, T> : map_channels<false, T>;
    context.parallel_for(
        x.size() / length, ceil_divide(kGrainElements, length), [&](int64_t row, int64_t end) {
          while (row < end) {
            const int64_t rows = std::min(end - row, period - row % period);
            map(x.data<T>() + row * length, result.mutable_data<T>() + row * length, rows, length,
                maps, row / rows_an_item * channels + (across ? 0 : row % channels));
            row += rows;
          }
        });
  });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(normalize_all_rows);
HWY_EXPORT(normalize_all_channels);

void normalize_rows(const LaunchContext& context, const Tensor& x, bool centres,
                    const helpers::Rescaling& rescaling, const Tensor& result) {
  HWY_DYNAMIC_DISPATCH(normalize_all_rows)(context, x, centres, rescaling, result);
}

void normalize_channels(const LaunchContext& context, const Tensor& x, const Tensor& mean,
                        const Tensor& variance, const helpers::Rescaling& rescaling,
                        const Tensor& result) {
  HWY_DYNAMIC_DISPATCH(normalize_all_channels)(context, x, mean, variance, rescaling, result);
}

}  // namespace

REGISTER_HELPER(helpers::normalize_rows, cpu, normalize_rows);
REGISTER_HELPER(helpers::normalize_channels, cpu, normalize_channels);

}  // namespace ndops::cpu
#endif
