// Prepares a convolution: chooses its algorithm and packs its weights.

#include <algorithm>

#include "core/integer_math.h"
#include "helpers_cuda/convolution/layer.h"
#include "helpers_cuda/kernels/dense.h"
#include "helpers_cuda/runtime/plugin.h"
#include "ndops/runtime.h"

namespace ndops::cuda {

bool Layer::is_pointwise() const {
  return std::ranges::all_of(spec.window.dimensions(), &WindowDimension::is_trivial);
}

int64_t LayerCall::chunk_size(int64_t count, int64_t elements) const {
  // Enough for products that fill a large card, but only a small part of a tight budget.
  constexpr int64_t kMostBytes = 64 << 20;
  constexpr int64_t kBudgetShare = 16;
  const int64_t bytes =
      std::min(kMostBytes, memory_stats(context.device).budget_bytes / kBudgetShare);
  const int64_t most = std::max<int64_t>(bytes / size_of(layer.weights.dtype()) / elements, 1);
  return ceil_divide(count, ceil_divide(count, most));
}

namespace {

using Algorithm = ConvolutionAlgorithm;

/// By the shapes alone, so that a layer always rounds the same way.
Algorithm choose_algorithm(const Layer& layer) {
  // Below these, writing patches or transforms to memory costs more than the sums themselves.
  constexpr int64_t kLeastChannels = 16;
  constexpr int64_t kLeastTerms = 16;
  const ConvolutionSpec& spec = layer.spec;
  if (layer.is_pointwise() && spec.groups == 1) return Algorithm::gemm;
  if (layer.outputs < kLeastChannels || layer.taps * layer.inputs < kLeastTerms) {
    return Algorithm::direct;
  }
  if (!winograd_serves(spec.window) || layer.inputs < kLeastChannels) return Algorithm::gemm;
  const auto products = [&](int64_t side) {
    return ceil_divide(spec.output[1], side) * ceil_divide(spec.output[2], side) * (side + 2) *
           (side + 2);
  };
  return products(4) < products(2) ? Algorithm::winograd_4x4 : Algorithm::winograd_2x2;
}

Tensor plain_weights(const LaunchContext& context, const Window& window, Tensor weights) {
  for (int axis = 0; axis < window.rank(); ++axis) {
    const int64_t size = window[axis].size;
    if (window[axis].reversed) weights = weights.slice(axis, size - 1, size, -1);
  }
  return dense_as(context, weights, widened(weights.dtype()));
}

class CudaConvolution final : public ConvolutionKernel {
 public:
  CudaConvolution(const LaunchContext& context, const ConvolutionSpec& spec, const Tensor& weights,
                  const Tensor& bias, WeightPacker packed)
      : layer_{spec, 1, weights.dim(-2), weights.dim(-1) / spec.groups} {
    for (const WindowDimension& axis : spec.window.dimensions()) layer_.taps *= axis.size;
    Algorithm& algorithm = layer_.spec.algorithm;
    if (algorithm == Algorithm::automatic) algorithm = choose_algorithm(layer_);
    // There is nothing to multiply, so only the epilogue is left.
    if (layer_.inputs == 0) algorithm = Algorithm::direct;

    const auto plain = [&] { return plain_weights(context, spec.window, weights); };
    if (algorithm == Algorithm::direct || algorithm == Algorithm::gemm) {
      convolve_ = algorithm == Algorithm::direct ? convolve_directly : convolve_by_gemm;
      layer_.weights = packed("plain", plain);
    } else {
      convolve_ = convolve_by_winograd;
      layer_.weights = packed(Choices<Algorithm>::kValues[static_cast<int>(algorithm)],
                              [&] { return winograd_weights(context, layer_, plain()); });
    }
    if (bias.defined()) {
      layer_.bias = packed("bias", [&] { return dense_as(context, bias, widened(spec.dtype)); });
    }
  }

  void run(const LaunchContext& context, const Tensor& x, const Tensor& residual,
           const Tensor& y) const override {
    convolve_({context, layer_, x, residual, y});
  }

  Algorithm algorithm() const override { return layer_.spec.algorithm; }

 private:
  Layer layer_;
  void (*convolve_)(const LayerCall&);
};

std::shared_ptr<const ConvolutionKernel> prepare(const LaunchContext& context,
                                                 const ConvolutionSpec& spec, const Tensor& weights,
                                                 const Tensor& bias, WeightPacker packed) {
  return std::make_shared<CudaConvolution>(context, spec, weights, bias, packed);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::prepare_convolution, prepare);

}  // namespace ndops::cuda
