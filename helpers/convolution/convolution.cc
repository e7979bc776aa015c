// Prepares a convolution, and feeds its algorithm whole tensors or converted bands of them.

#include "core/slots/convolution.h"

#include <algorithm>

#include "helpers/convolution/algorithm.h"
#include "helpers/convolution/staging.h"
#include "helpers/convolution/work_split.h"

namespace ndops::cpu {
namespace {

/// Narrows `axis` to `count` outputs and the inputs under them, and returns the first of those.
int64_t narrow(Axis& axis, int64_t first_output, int64_t count) {
  WindowDimension& window = axis.window;
  const int64_t start = first_output * window.stride - window.padding_low;
  const int64_t end =
      start + (count - 1) * window.stride + dilated_bound(window.size, window.window_dilation);
  const int64_t first =
      std::clamp<int64_t>(ceil_divide(start, window.base_dilation), 0, axis.inputs);
  axis.inputs = std::clamp(ceil_divide(end, window.base_dilation), first, axis.inputs) - first;
  axis.outputs = count;
  window.padding_low = first * window.base_dilation - start;
  return first;
}

template <class T>
class CpuConvolution final : public ConvolutionKernel {
 public:
  CpuConvolution(const LaunchContext& context, const ConvolutionSpec& spec, const Tensor& weights,
                 const Tensor& bias, WeightPacker packed)
      : geometry_(Geometry::of(spec)), epilogue_(spec.epilogue), weight_count_(weights.size()) {
    if (bias.defined()) bias_ = packed("bias", [&] { return copy_as(context, bias, kDTypeOf<T>); });
    const Channels channels{spec.groups, weights.dim(-2), weights.dim(-1) / spec.groups};
    const Filter filter{channels, geometry_, spec.window, weights, packed};

    const int64_t lanes = blas::PackedGemm<T>::best().layout.lanes;
    chosen_ = spec.algorithm;
    if (chosen_ == ConvolutionAlgorithm::automatic) {
      chosen_ = choose_algorithm(spec, channels, lanes, sizeof(T));
    }
    if (chosen_ == ConvolutionAlgorithm::gemm) {
      algorithm_ = make_gemm_algorithm<T>(context, filter);
    } else if (chosen_ == ConvolutionAlgorithm::direct) {
      algorithm_ = make_direct_algorithm<T>(context, filter);
      if (channels.is_depthwise()) channel_copies_ = channels.outputs;
    } else if (chosen_ == ConvolutionAlgorithm::winograd_2x2) {
      algorithm_ = make_winograd_algorithm<T>(context, filter, 2, false);
    } else {
      algorithm_ = make_winograd_algorithm<T>(
          context, filter, 4, winograd_keeps_filters(spec, channels, lanes, sizeof(T)));
    }
  }

  ConvolutionAlgorithm algorithm() const override { return chosen_; }

  void run(const LaunchContext& context, const Tensor& x, const Tensor& residual,
           const Tensor& y) const override {
    const auto unless_rows = [](const Tensor& tensor) {
      return is_rows<T>(tensor) ? 0 : tensor.size();
    };
    const int64_t staged = (channel_copies_ > 1 ? x.size() * channel_copies_ : unless_rows(x)) +
                           unless_rows(residual) + unless_rows(y);
    if (staged == 0) return convolve(context, geometry_, x, residual, y);
    if (is_planes(x) && is_planes(y) && !residual.defined() &&
        algorithm_->run_planes(context, {geometry_, x, y, bias(), epilogue_})) {
      return;
    }
    run_in_bands(context, staged, x, residual, y);
  }

 private:
  static bool is_planes(const Tensor& tensor) {
    return tensor.dtype() == kDTypeOf<T> && tensor.rank() == 4 && tensor.size() > 0 &&
           tensor.strides()[2] == 1;
  }

  const T* bias() const { return bias_.defined() ? bias_.data<T>() : nullptr; }

  void convolve(const LaunchContext& context, const Geometry& geometry, const Tensor& x,
                const Tensor& residual, const Tensor& y) const {
    const Staged<T> inputs(x, channel_copies_);
    const Staged<T> residuals(residual);
    const Staged<T> results(y);
    algorithm_->run(
        context, {geometry, inputs.read(context),
                  blas::Output<T>::of(results.rows(), bias(), residuals.read(context), epilogue_)});
    results.write_back(context);
  }

  /// Other dtypes and layouts, `staged` elements in all, are converted a band at a time. Where the
  /// weights are small, each thread takes bands of its own, which never leave its cache. Otherwise
  /// the threads share bands that are large enough to repay reading the weights again.
  void run_in_bands(const LaunchContext& context, int64_t staged, const Tensor& x,
                    const Tensor& residual, const Tensor& y) const {
    constexpr int64_t kSharedBandElements = (4 << 20) / sizeof(T);
    const int64_t row_multiple = algorithm_->row_multiple();
    const int64_t cache_elements = blas::l2_cache_bytes() / int64_t{sizeof(T)};
    const int64_t batch = y.dim(0);
    const int64_t height = y.dim(1);
    const int64_t threads = context.thread_count();
    const bool each_its_own = weight_count_ <= cache_elements / 16 &&
                              staged >= cache_elements / 8 &&
                              batch * (height / row_multiple) >= 4 * threads;
    const int64_t band_elements =
        each_its_own ? std::min(cache_elements / 4, staged / (4 * threads)) : kSharedBandElements;
    const int64_t image_elements = ceil_divide(staged, batch);
    const int64_t images = std::max<int64_t>(band_elements / image_elements, 1);
    const int64_t rows =
        round_up(ceil_divide(height, ceil_divide(image_elements, band_elements)), row_multiple);
    const int64_t bands = ceil_divide(height, rows);

    LaunchContext across = context;
    LaunchContext within = context;
    (each_its_own ? within : across).threads = 1;
    across.parallel_tasks(ceil_divide(batch, images) * bands, [&](int64_t task, int /*worker*/) {
      const int64_t image = task / bands * images;
      const int64_t row = task % bands * rows;
      Geometry band = geometry_;
      band.batch = std::min(images, batch - image);
      Axis& axis = band.axes[5 - y.rank()];
      const int64_t first_input = narrow(axis, row, std::min(rows, height - row));
      const auto part = [&](const Tensor& tensor, int64_t first, int64_t count) {
        return tensor.defined() ? tensor.slice(0, image, band.batch).slice(1, first, count)
                                : tensor;
      };
      convolve(within, band, part(x, first_input, axis.inputs), part(residual, row, axis.outputs),
               part(y, row, axis.outputs));
    });
  }

  Geometry geometry_;
  Epilogue epilogue_;
  int64_t weight_count_;
  Tensor bias_;
  ConvolutionAlgorithm chosen_;
  std::unique_ptr<Algorithm<T>> algorithm_;
  int64_t channel_copies_ = 1;
};

std::shared_ptr<const ConvolutionKernel> prepare_convolution(const LaunchContext& context,
                                                             const ConvolutionSpec& spec,
                                                             const Tensor& weights,
                                                             const Tensor& bias,
                                                             WeightPacker packed) {
  if (spec.dtype == DType::float64) {
    return std::make_shared<CpuConvolution<double>>(context, spec, weights, bias, packed);
  }
  return std::make_shared<CpuConvolution<float>>(context, spec, weights, bias, packed);
}

}  // namespace

REGISTER_HELPER(helpers::prepare_convolution, cpu, prepare_convolution);

}  // namespace ndops::cpu
