#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "core/epilogue.h"
#include "ndops/helper_slot.h"
#include "ndops/op_context.h"

namespace ndops {

enum class ConvolutionAlgorithm : uint8_t { automatic, direct, gemm, winograd_2x2, winograd_4x4 };

template <>
struct Choices<ConvolutionAlgorithm> {
  static constexpr std::string_view kName = "ConvolutionAlgorithm";
  static constexpr std::array kValues{"auto", "direct", "gemm", "winograd_2x2", "winograd_4x4"};
};

/// A validated convolution, channels last. No field of its window is beyond 2^31 either way, the
/// output is not empty, and a Winograd algorithm is named only where winograd_serves() it.
struct ConvolutionSpec {
  DType dtype;
  Shape input;   ///< [batch, spatial..., channels], with 1 to 3 spatial axes.
  Shape output;  ///< Likewise.
  Window window;
  int64_t groups;
  ConvolutionAlgorithm algorithm = ConvolutionAlgorithm::automatic;
  Epilogue epilogue{};
};

/// Whether the window is 3x3 without stride or dilation. Any padding and reversal will do.
inline bool winograd_serves(const Window& window) {
  return window.rank() == 2 && window[0].size == 3 && window[1].size == 3 && !window.has_stride() &&
         !window.has_dilation();
}

class NDOPS_API ConvolutionKernel : public Kernel {
 public:
  /// y = epilogue(convolution(x) + bias, residual). All have the spec's dtype and shapes and any
  /// strides; `residual` may be undefined, and `y` overlaps neither of the others.
  virtual void run(const LaunchContext& context, const Tensor& x, const Tensor& residual,
                   const Tensor& y) const = 0;
  /// The one that was chosen, for profiles.
  virtual ConvolutionAlgorithm algorithm() const { return ConvolutionAlgorithm::automatic; }
};

/// PrepareContext::packed(), for one set of weights.
using WeightPacker = FunctionRef<Tensor(std::string_view format, FunctionRef<Tensor()> pack)>;

namespace helpers {

/// `weights` is [spatial..., channels / groups, outputs] and `bias` is [outputs] or undefined, both
/// with any strides. The CPU's kernel keeps neither.
NDOPS_API inline constinit HelperSlot<std::shared_ptr<const ConvolutionKernel>(
    const ConvolutionSpec& spec, const Tensor& weights, const Tensor& bias, WeightPacker packed)>
    prepare_convolution{"convolution", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
