#pragma once

#include "ndops/op.h"

// The presets of resample and gaussian_blur, for the ops that build on them.

namespace ndops {

enum class ResampleMethod : uint8_t { nearest, linear, cubic, lanczos, area };
enum class ImageLibrary : uint8_t { pillow, opencv, torch, tensorflow };

template <>
struct Choices<ResampleMethod> {
  static constexpr std::string_view kName = "ResampleMethod";
  static constexpr std::array kValues{"nearest", "linear", "cubic", "lanczos", "area"};
};

template <>
struct Choices<ImageLibrary> {
  static constexpr std::string_view kName = "ImageLibrary";
  static constexpr std::array kValues{"pillow", "opencv", "torch", "tensorflow"};
};

// These two serve an op with the input "image" and the attributes "method" and "like".

/// Refuses a method that the library or the dtype lacks.
void require_preset(const OpArguments& op);
/// Resizes the image into `result`, which has any strides.
void resample_like(const OpContext& op, const Tensor& result);

/// OpenCV's kernel, not normalised. A `sigma` of 0 follows from the size.
FloatList gaussian_kernel(int64_t size, double sigma);

}  // namespace ndops
