// What pooling needs besides reduce_window.

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/convert_element.h"
#include "core/integer_math.h"
#include "core/slots/window.h"
#include "helpers/window/axis_window.h"

namespace ndops::cpu {
namespace {

constexpr int64_t kGrainElements = 8 << 10;

/// Searches windows for their maxima, all the channels of a cell side by side.
template <class T>
class MaximumSearch {
 public:
  MaximumSearch(const Tensor& x, const Window& window) : x_(x.data<T>()), strides_(x.strides()) {
    int rank = x.rank();
    while (rank > 1 && window[rank - 1].is_trivial()) cell_ *= x.dim(--rank);
    for (int axis = 0; axis < rank; ++axis) axes_.emplace_back(window[axis], x.dim(axis));
  }

  int64_t cell() const { return cell_; }

  void run(int64_t begin, int64_t end, const T* maxima, bool include_batch,
           int64_t* indices) const {
    const int rank = std::ssize(axes_);
    Shape output = Shape::filled(rank, 0);
    auto taps = SmallVector<Taps, 6>::filled(rank, {});
    for (int64_t axis = rank - 1, rest = begin; axis >= 0; rest /= axes_[axis--].output_size()) {
      output[axis] = rest % axes_[axis].output_size();
      taps[axis] = axes_[axis].taps(output[axis]);
    }
    std::fill(indices + begin * cell_, indices + end * cell_, -1);
    for (int64_t position = begin; position < end; ++position) {
      const int64_t origin = include_batch ? 0 : output[0] * strides_[0];
      search(taps.data(), 0, 0, {maxima + position * cell_, indices + position * cell_, origin});
      for (int axis = rank - 1; axis >= 0; --axis) {
        if (++output[axis] == axes_[axis].output_size()) output[axis] = 0;
        taps[axis] = axes_[axis].taps(output[axis]);
        if (output[axis] != 0) break;
      }
    }
  }

 private:
  struct Cell {
    const T* maxima;
    int64_t* indices;
    int64_t origin;
  };

  /// Goes backwards, so that the first match is written last and no branch depends on the data.
  void search(const Taps* taps, int axis, int64_t base, const Cell& cell) const {
    using Number = std::conditional_t<HalfFloat<T>, float, T>;
    const int64_t channels = cell_;
    const auto [maxima, indices, origin] = cell;
    for (int64_t tap = taps[axis].count - 1; tap >= 0; --tap) {
      const int64_t offset = base + (taps[axis].first + tap * axes_[axis].step()) * strides_[axis];
      if (axis + 1 < std::ssize(axes_)) {
        search(taps, axis + 1, offset, cell);
        continue;
      }
      for (int64_t i = 0; i < channels; ++i) {
        // If a window holds a NaN, that is its maximum and nothing else compares.
        const auto value = static_cast<Number>(x_[offset + i]);
        const int64_t found = (value >= static_cast<Number>(maxima[i])) | std::isnan(value);
        indices[i] += found * (offset - origin + i - indices[i]);
      }
    }
  }

  const T* x_;
  Strides strides_;
  std::vector<AxisWindow> axes_;
  int64_t cell_ = 1;
};

void locate_maxima(const LaunchContext& context, const Tensor& x, const Window& window,
                   const Tensor& maxima, bool include_batch, const Tensor& indices) {
  dispatch<kNumbers>(x.dtype(), [&]<class T>() {
    const MaximumSearch<T> search(x, window);
    context.parallel_for(maxima.size() / search.cell(), ceil_divide(kGrainElements, search.cell()),
                         [&](int64_t begin, int64_t end) {
                           search.run(begin, end, maxima.data<T>(), include_batch,
                                      indices.mutable_data<int64_t>());
                         });
  });
}

void raise_magnitudes(const LaunchContext& context, double exponent, const Tensor& values) {
  dispatch<DTypeSet{DType::float32, DType::float64}>(values.dtype(), [&]<class T>() {
    T* const data = values.mutable_data<T>();
    context.parallel_for(values.size(), kGrainElements, [&](int64_t begin, int64_t end) {
      const auto apply = [&](auto raise) {
        for (int64_t i = begin; i < end; ++i) data[i] = raise(std::abs(data[i]));
      };
      if (exponent == 1) return apply([](T value) { return value; });
      if (exponent == 2) return apply([](T value) { return value * value; });
      if (exponent == 0.5) return apply([](T value) { return std::sqrt(value); });
      apply([&](T value) { return std::pow(value, exponent); });
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::locate_maxima, cpu, locate_maxima);
REGISTER_HELPER(helpers::raise_magnitudes, cpu, raise_magnitudes);

}  // namespace ndops::cpu
