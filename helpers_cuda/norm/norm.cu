#include "core/slots/norm.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/reduce/teams.cuh"

namespace ndops::cuda {
namespace {

template <class Line, class T>
__global__ void softmax_lines(const T* x, Lines lines, bool logarithm, T* result) {
  for (const int64_t line : team_items<Line::kTeam>(lines.count)) {
    const int64_t start = lines.start(line);
    softmax_line(Line(x + start, lines.length, lines.inner), result + start, lines.inner,
                 logarithm);
  }
}

void softmax(const LaunchContext& context, const Tensor& x, bool logarithm, const Tensor& result) {
  const Lines lines(x);
  dispatch<kFoldingFloats>(x.dtype(), [&]<class T>() {
    dispatch_line<T>(lines, [&]<class Line>() {
      launch(context, lines.grid(), softmax_lines<Line, T>, x.data<T>(), lines, logarithm,
             result.mutable_data<T>());
    });
  });
}

/// helpers::Rescaling, for a kernel.
template <class T>
struct Rescaler {
  explicit Rescaler(const helpers::Rescaling& rescaling)
      : epsilon(static_cast<T>(rescaling.epsilon)),
        scale(data_or_null<T>(rescaling.scale)),
        bias(data_or_null<T>(rescaling.bias)) {}

  __device__ T factor(T variance) const { return 1 / std::sqrt(variance + epsilon); }
  __device__ T operator()(T normalized, int64_t index) const {
    // Read-only loads may move ahead of the stores of earlier elements.
    if (scale != nullptr) normalized *= __ldg(scale + index);
    return bias == nullptr ? normalized : normalized + __ldg(bias + index);
  }

  T epsilon;
  const T* scale;
  const T* bias;
};

template <class Line, class T>
__global__ void normalize_each_row(const T* x, Lines rows, bool centres, Rescaler<T> rescale,
                                   T* result) {
  const auto size = static_cast<T>(rows.length);
  for (const int64_t row : team_items<Line::kTeam>(rows.count)) {
    const Line line(x + row * rows.length, rows.length, 1);
    const T mean = centres ? fold_line(Fold::sum, line) / size : 0;
    const T factor = rescale.factor(fold_line(Fold::square_sum, line, mean) / size);
    T* const results = result + row * rows.length;
    line.each([&](auto i, T value) { results[i] = rescale((value - mean) * factor, i); });
  }
}

void normalize_rows(const LaunchContext& context, const Tensor& x, bool centres,
                    const helpers::Rescaling& rescaling, const Tensor& result) {
  const Lines rows(x.reshape({x.dim(0), x.dim(1), 1}));
  dispatch<kFoldingFloats>(x.dtype(), [&]<class T>() {
    dispatch_line<T>(rows, [&]<class Line>() {
      launch(context, rows.grid(), normalize_each_row<Line, T>, x.data<T>(), rows, centres,
             Rescaler<T>(rescaling), result.mutable_data<T>());
    });
  });
}

/// What leads from an element's position to its channel and its moments.
struct ChannelLayout {
  Divider inner;
  Divider channels;
  Divider outer;
  Divider group_size;
  int64_t groups;
};

template <class T>
__global__ void normalize_each_element(const T* x, int64_t size, ChannelLayout layout,
                                       const T* __restrict__ mean, const T* __restrict__ variance,
                                       Rescaler<T> rescale, T* result) {
  for (const int64_t i : thread_items(size)) {
    const Divider::Result place = layout.channels.divide(layout.inner.divide(i).quotient);
    const int64_t group = layout.outer.divide(place.quotient).quotient * layout.groups +
                          layout.group_size.divide(place.remainder).quotient;
    result[i] = rescale((x[i] - mean[group]) * rescale.factor(variance[group]), place.remainder);
  }
}

void normalize_channels(const LaunchContext& context, const Tensor& x, const Tensor& mean,
                        const Tensor& variance, const helpers::Rescaling& rescaling,
                        const Tensor& result) {
  const ChannelLayout layout{Divider(x.dim(3)), Divider(x.dim(2)), Divider(x.dim(1)),
                             Divider(x.dim(2) / mean.dim(1)), mean.dim(1)};
  dispatch<kFoldingFloats>(x.dtype(), [&]<class T>() {
    launch(context, thread_for_each(x.size()), normalize_each_element<T>, x.data<T>(), x.size(),
           layout, mean.data<T>(), variance.data<T>(), Rescaler<T>(rescaling),
           result.mutable_data<T>());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::softmax, softmax);
REGISTER_CUDA_HELPER(helpers::normalize_rows, normalize_rows);
REGISTER_CUDA_HELPER(helpers::normalize_channels, normalize_channels);

}  // namespace ndops::cuda
