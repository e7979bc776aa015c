// What pooling needs besides reduce_window.

#include <cmath>

#include "core/axis_window.h"
#include "core/functors.h"
#include "core/slots/window.h"
#include "helpers_cuda/kernels/convert.cuh"
#include "helpers_cuda/kernels/dense.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

constexpr int kSearchedAxes = 3;

/// x as [planes, three axes that the window may slide along, cell].
struct Search {
  AxisWindow axes[kSearchedAxes] = {AxisWindow(1), AxisWindow(1), AxisWindow(1)};
  Divider outputs[kSearchedAxes];
  Divider cell;
  /// Indices count from the last multiple of this.
  Divider wrap;
};

template <class T>
__device__ bool is_the_maximum(T value, T maximum) {
  if constexpr (std::is_integral_v<T>) {
    return value == maximum;
  } else {
    using Number = std::conditional_t<HalfFloat<T>, float, T>;
    const auto number = convert_on_card<Number>(value);
    return number == convert_on_card<Number>(maximum) || std::isnan(number);
  }
}

template <class T>
__device__ int64_t find_maximum(const Search& search, const T* x, T maximum, int64_t output) {
  auto [rest, channel] = search.cell.divide(output);
  WindowTaps taps[kSearchedAxes];
#pragma unroll
  for (int axis = kSearchedAxes - 1; axis >= 0; --axis) {
    const Divider::Result position = search.outputs[axis].divide(rest);
    taps[axis] = search.axes[axis].taps(position.remainder);
    rest = position.quotient;
  }
  const auto descend = [&](int64_t outer, int axis, int64_t tap) {
    const AxisWindow& window = search.axes[axis];
    return outer * window.input_size() + taps[axis].first + tap * window.step();
  };
  for (int64_t i = 0; i < taps[0].count; ++i) {
    for (int64_t j = 0; j < taps[1].count; ++j) {
      const int64_t line = descend(descend(rest, 0, i), 1, j);
      for (int64_t k = 0; k < taps[2].count; ++k) {
        const int64_t index = descend(line, 2, k) * search.cell.divisor() + channel;
        if (is_the_maximum(x[index], maximum)) return search.wrap.divide(index).remainder;
      }
    }
  }
  return -1;
}

template <class T>
__global__ void find_maxima(Search search, const void* x, const void* maxima, int64_t* indices,
                            int64_t count) {
  for (const int64_t output : thread_items(count)) {
    indices[output] = find_maximum(search, static_cast<const T*>(x),
                                   static_cast<const T*>(maxima)[output], output);
  }
}

void locate_maxima(const LaunchContext& context, const Tensor& x, const Window& window,
                   const Tensor& maxima, bool include_batch, const Tensor& indices) {
  Search search;
  int axis = x.rank() - 1;
  int64_t cell = 1;
  for (; axis > 0 && window[axis].is_trivial(); --axis) cell *= x.dim(axis);
  for (int slot = kSearchedAxes - 1; slot >= 0 && axis > 0; --slot, --axis) {
    search.axes[slot] = AxisWindow(window[axis], x.dim(axis));
    search.outputs[slot] = Divider(maxima.dim(axis));
  }
  for (; axis > 0; --axis) {
    if (window[axis].is_trivial()) continue;
    fail(ErrorCode::unsupported, "a card searches along up to three neighbouring axes, got {}",
         window);
  }
  search.cell = Divider(cell);
  search.wrap = Divider(std::max<int64_t>(include_batch ? x.size() : x.size() / x.dim(0), 1));
  dispatch<kNumbers>(x.dtype(), [&]<class T>() {
    launch(context, thread_for_each(maxima.size()), find_maxima<functors::Wrapping<T>>, search,
           static_cast<const void*>(x.bytes()), static_cast<const void*>(maxima.bytes()),
           indices.mutable_data<int64_t>(), maxima.size());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::locate_maxima, locate_maxima);

}  // namespace ndops::cuda
