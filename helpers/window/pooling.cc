// What pooling needs besides reduce_window.

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/axis_window.h"
#include "core/convert_element.h"
#include "core/integer_math.h"
#include "core/slots/window.h"

namespace ndops::cpu {
namespace {

constexpr int64_t kGrainMaxima = 8 << 10;

/// Searches windows for their maxima, a line of outputs at a time. Taps are visited backwards, so
/// that the first match is written last and no branch depends on the data.
template <class T>
class MaximumSearch {
 public:
  MaximumSearch(const Tensor& x, const Window& window) : x_(x.data<T>()), strides_(x.strides()) {
    int rank = x.rank();
    while (rank > 2 && window[rank - 1].is_trivial()) cell_ *= x.dim(--rank);
    for (int axis = 0; axis < rank; ++axis) axes_.emplace_back(window[axis], x.dim(axis));
  }

  int64_t line_size() const { return axes_.back().output_size() * cell_; }

  void run(int64_t number, const T* maxima, bool include_batch, int64_t* indices) const {
    Line line{maxima + number * line_size(), indices + number * line_size()};
    line.taps.resize(std::ssize(axes_) - 1);
    for (int axis = line.taps.size() - 1; axis >= 0; number /= axes_[axis--].output_size()) {
      line.taps[axis] = axes_[axis].taps(number % axes_[axis].output_size());
    }
    line.origin = include_batch ? 0 : line.taps[0].first * strides_[0];
    std::fill_n(line.indices, line_size(), -1);
    search(line, 0, 0);
  }

 private:
  struct Line {
    const T* maxima;
    int64_t* indices;
    int64_t origin = 0;
    SmallVector<WindowTaps, 6> taps{};  // Along the axes before the line's own.
  };

  // Inlined into its own recursion, this would be compiled nine times over for each dtype.
  [[gnu::noinline]] void search(const Line& line, int axis, int64_t base) const {
    const AxisWindow& window = axes_[axis];
    const auto offset = [&](WindowTaps taps, int64_t tap) {
      return base + (taps.first + tap * window.step()) * strides_[axis];
    };
    if (axis < line.taps.size()) {
      for (int64_t tap = line.taps[axis].count - 1; tap >= 0; --tap) {
        search(line, axis + 1, offset(line.taps[axis], tap));
      }
      return;
    }
    for (int64_t output = 0; output < window.output_size();) {
      const IndexRange outputs = window.alike_from(output);
      const WindowTaps taps = window.taps(output);
      for (int64_t tap = taps.count - 1; tap >= 0; --tap) compare(line, outputs, offset(taps, tap));
      output = outputs.end;
    }
  }

  /// Checks one tap, at `offset` for the first of the outputs.
  [[gnu::noinline]] void compare(const Line& line, IndexRange outputs, int64_t offset) const {
    using Number = std::conditional_t<HalfFloat<T>, float, T>;
    const auto check = [x = x_, maxima = line.maxima, indices = line.indices, origin = line.origin](
                           int64_t output, int64_t input) {
      // If a window holds a NaN, that is its maximum and nothing else compares.
      const auto value = static_cast<Number>(x[input]);
      const int64_t found =
          int64_t{value >= static_cast<Number>(maxima[output])} | int64_t{std::isnan(value)};
      indices[output] ^= -found & (indices[output] ^ (input - origin));
    };
    const int64_t cell = cell_;
    const int64_t step = axes_.back().dimension().stride;
    if (cell == 1) {
      for (int64_t k = 0; k < outputs.size(); ++k) check(outputs.begin + k, offset + k * step);
      return;
    }
    for (int64_t k = 0; k < outputs.size(); ++k) {
      for (int64_t i = 0; i < cell; ++i) {
        check((outputs.begin + k) * cell + i, offset + k * step * cell + i);
      }
    }
  }

  const T* x_;
  Strides strides_;
  std::vector<AxisWindow> axes_;
  int64_t cell_ = 1;  // The elements along the trailing axes that the window passes through.
};

void locate_maxima(const LaunchContext& context, const Tensor& x, const Window& window,
                   const Tensor& maxima, bool include_batch, const Tensor& indices) {
  dispatch<kNumbers>(x.dtype(), [&]<class T>() {
    const MaximumSearch<T> search(x, window);
    const T* const wanted = maxima.data<T>();
    auto* const found = indices.mutable_data<int64_t>();
    context.parallel_for(maxima.size() / search.line_size(),
                         ceil_divide(kGrainMaxima, search.line_size()),
                         [&](int64_t begin, int64_t end) {
                           for (int64_t line = begin; line < end; ++line) {
                             search.run(line, wanted, include_batch, found);
                           }
                         });
  });
}

}  // namespace

REGISTER_HELPER(helpers::locate_maxima, cpu, locate_maxima);

}  // namespace ndops::cpu
