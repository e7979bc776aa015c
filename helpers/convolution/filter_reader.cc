#include "helpers/convolution/filter_reader.h"

#include "core/allocator.h"
#include "core/integer_math.h"
#include "helpers/convolution/staging.h"
#include "helpers/elementwise/transpose.h"

namespace ndops::cpu {

template <class T>
FilterReader<T>::FilterReader(const LaunchContext& context, const Tensor& weights,
                              const Window& window)
    : weights_(weights.dtype() == kDTypeOf<T> ? weights : copy_as(context, weights, kDTypeOf<T>)),
      tap_offsets_{0},
      tap_places_{0} {
  for (int axis = window.rank() - 1; axis >= 0; --axis) {
    const int64_t size = window[axis].size;
    const int64_t stride = weights_.strides()[axis];
    const int64_t inner = std::ssize(tap_offsets_);
    has_runs_ = has_runs_ && (size == 1 || stride == inner);
    tap_offsets_.resize(size * inner);
    tap_places_.resize(size * inner);
    for (int64_t tap = size * inner - 1; tap >= 0; --tap) {
      const int64_t index = window[axis].reversed ? size - 1 - tap / inner : tap / inner;
      tap_offsets_[tap] = tap_offsets_[tap % inner] + index * stride;
      tap_places_[tap] = tap_places_[tap % inner] + index * inner;
    }
  }
  has_runs_ = has_runs_ && (weights_.dim(-2) == 1 ||
                            weights_.strides()[window.rank()] == std::ssize(tap_offsets_));
}

template <class T>
void FilterReader<T>::read(int64_t first_output, int64_t columns,
                           FunctionRef<void(const FilterSlab<T>&)> visit) const {
  const int64_t inputs = weights_.dim(-2);
  if (inputs == 0) return;
  const int64_t input_stride = weights_.strides()[weights_.rank() - 2];
  const int64_t output_stride = weights_.strides().back();
  const T* const first = weights_.data<T>() + first_output * output_stride;
  if (output_stride == 1 || columns == 1) {
    return visit({first, tap_offsets_.data(), input_stride, 0, inputs});
  }

  // The rest pass through a buffer in cache, in whole squares of the transposition.
  constexpr int64_t kSlabRows = 128;
  constexpr int64_t kSquare = 16;
  const int64_t taps = std::ssize(tap_offsets_);
  const int64_t step = std::min(inputs, round_up(ceil_divide(kSlabRows, taps), kSquare));
  const Scratch<T> buffer(step * taps * columns);
  std::vector<int64_t> offsets = tap_places_;
  for (int64_t& offset : offsets) offset *= columns;
  for (int64_t begin = 0; begin < inputs; begin += step) {
    const int64_t count = std::min(step, inputs - begin);
    const T* const source = first + begin * input_stride;
    if (has_runs_) {
      transpose<T>({source, output_stride}, columns, count * taps, {buffer.data(), columns});
    }
    for (int64_t row = 0; row < count * taps && !has_runs_; ++row) {
      const T* const from = source + row / taps * input_stride + tap_offsets_[row % taps];
      T* const to = buffer.data() + row / taps * taps * columns + offsets[row % taps];
      for (int64_t column = 0; column < columns; ++column)
        to[column] = from[column * output_stride];
    }
    visit({buffer.data(), offsets.data(), taps * columns, begin, begin + count});
  }
}

template class FilterReader<float>;
template class FilterReader<double>;

}  // namespace ndops::cpu
