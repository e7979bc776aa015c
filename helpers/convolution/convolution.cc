// Prepares a convolution, and brings its tensors into the one form that the algorithms take.

#include "core/slots/convolution.h"

#include <algorithm>

#include "core/slots/elementwise.h"
#include "helpers/convolution/algorithm.h"

namespace ndops::cpu {
namespace {

bool is_plain(const Tensor& tensor, DType dtype) {
  return tensor.dtype() == dtype && tensor.is_contiguous();
}

/// `tensor` if it is contiguous and of `dtype`, and else a copy that is.
Tensor as_plain(const LaunchContext& context, const Tensor& tensor, DType dtype) {
  if (!tensor.defined()) return tensor;
  if (tensor.dtype() == dtype) return tensor.contiguous(context);
  Tensor converted = Tensor::empty(dtype, tensor.shape());
  helpers::convert(context, tensor, converted);
  return converted;
}

template <class T>
const T* data_or_null(const Tensor& tensor) {
  return tensor.defined() ? tensor.data<T>() : nullptr;
}

/// The input rows under some output rows, and the window that gives those from these.
struct Band {
  int64_t first_input;
  int64_t input_count;
  Window window;
};

Band band_under(const Window& window, int64_t inputs, int64_t first_output, int64_t output_count) {
  std::vector<WindowDimension> dimensions(window.dimensions().begin(), window.dimensions().end());
  WindowDimension& down = dimensions[0];
  const int64_t start = first_output * down.stride - down.padding_low;
  const int64_t end =
      start + (output_count - 1) * down.stride + dilated_bound(down.size, down.window_dilation);
  const int64_t first = std::clamp<int64_t>(ceil_divide(start, down.base_dilation), 0, inputs);
  const int64_t after = std::clamp<int64_t>(ceil_divide(end, down.base_dilation), first, inputs);
  down.padding_low = first * down.base_dilation - start;
  return {first, after - first, Window(std::move(dimensions))};
}

template <class T>
class CpuConvolution final : public ConvolutionKernel {
 public:
  CpuConvolution(const LaunchContext& context, const ConvolutionSpec& spec, const Tensor& weights,
                 const Tensor& bias, WeightPacker packed)
      : window_(spec.window),
        bounds_(bounds_of(spec.activation)),
        bias_(as_plain(context, bias, kDType)) {
    const Channels channels{spec.groups, weights.dim(-2), weights.dim(-1) / spec.groups};
    int64_t taps = 1;
    for (const WindowDimension& dimension : window_.dimensions()) taps *= dimension.size;
    const auto plain_weights = [&] {
      Tensor view = weights;
      for (int axis = 0; axis < window_.rank(); ++axis) {
        if (window_[axis].reversed) view = view.slice(axis, view.dim(axis) - 1, view.dim(axis), -1);
      }
      return as_plain(context, view, kDType)
          .reshape({taps, channels.inputs, channels.all_outputs()});
    };
    const Filter filter{channels, taps, plain_weights, packed};

    ConvolutionAlgorithm algorithm = spec.algorithm;
    if (algorithm == ConvolutionAlgorithm::automatic) {
      algorithm =
          choose_algorithm(spec, channels, blas::PackedGemm<T>::best().layout.lanes, sizeof(T));
    }
    if (algorithm == ConvolutionAlgorithm::gemm) {
      algorithm_ = make_gemm_algorithm<T>(context, filter);
    } else if (algorithm == ConvolutionAlgorithm::direct) {
      algorithm_ = make_direct_algorithm<T>(context, filter);
      if (channels.is_depthwise()) channel_copies_ = channels.outputs;
    } else {
      algorithm_ = make_winograd_algorithm<T>(
          context, filter, algorithm == ConvolutionAlgorithm::winograd_2x2 ? 2 : 4);
    }
  }

  void run(const LaunchContext& context, const Tensor& x, const Tensor& residual,
           const Tensor& y) const override {
    if (channel_copies_ == 1 && is_plain(x, kDType) && is_plain(y, kDType) &&
        (!residual.defined() || is_plain(residual, kDType))) {
      run_plain(context, window_, x, residual, y);
    } else {
      run_in_bands(context, x, residual, y);
    }
  }

 private:
  static constexpr DType kDType = kDTypeOf<T>;

  void run_plain(const LaunchContext& context, const Window& window, const Tensor& x,
                 const Tensor& residual, const Tensor& y) const {
    algorithm_->run(context,
                    {x.data<T>(),
                     x.shape(),
                     y.shape(),
                     window,
                     {y.mutable_data<T>(), data_or_null<T>(bias_), data_or_null<T>(residual),
                      static_cast<T>(bounds_.lowest), static_cast<T>(bounds_.highest)}});
  }

  /// Other dtypes and layouts are converted a band at a time, so that the copies stay small.
  void run_in_bands(const LaunchContext& context, const Tensor& x, const Tensor& residual,
                    const Tensor& y) const {
    // Large enough to share among threads, and to repay reading the weights again.
    constexpr int64_t kBandElements = (4 << 20) / sizeof(T);
    // Whole Winograd tiles, so that the results do not depend on the bands.
    constexpr int64_t kRowMultiple = 4;
    const int64_t batch = y.dim(0);
    const int64_t height = y.dim(1);
    const int64_t image_elements = (x.size() * channel_copies_ + y.size()) / batch;
    const int64_t images = std::max<int64_t>(kBandElements / image_elements, 1);
    const int64_t rows =
        round_up(ceil_divide(height, ceil_divide(image_elements, kBandElements)), kRowMultiple);

    for (int64_t image = 0; image < batch; image += images) {
      for (int64_t row = 0; row < height; row += rows) {
        const auto part = [&](const Tensor& tensor, int64_t first, int64_t count) {
          if (!tensor.defined()) return tensor;
          return tensor.slice(0, image, std::min(images, batch - image)).slice(1, first, count);
        };
        const int64_t count = std::min(rows, height - row);
        const Band band = band_under(window_, x.dim(1), row, count);
        const Tensor target = part(y, row, count);
        const Tensor sums =
            is_plain(target, kDType) ? target : Tensor::empty(kDType, target.shape());
        run_plain(context, band.window,
                  plain_input(context, part(x, band.first_input, band.input_count)),
                  as_plain(context, part(residual, row, count), kDType), sums);
        target.copy_from(as_plain(context, sums, y.dtype()), context);
      }
    }
  }

  Tensor plain_input(const LaunchContext& context, const Tensor& x) const {
    if (channel_copies_ == 1) return as_plain(context, x, kDType);
    Shape shape = x.shape();
    shape.push_back(1);
    const Tensor column = x.reshape(shape);
    shape.back() = channel_copies_;
    const Tensor repeated = as_plain(context, column.broadcast_to(shape), kDType);
    shape = x.shape();
    shape.back() *= channel_copies_;
    return repeated.reshape(shape);
  }

  Window window_;
  Bounds bounds_;
  Tensor bias_;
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
