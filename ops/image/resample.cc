// Resizing and blurring pictures as other libraries do.

#include "ops/image/resample.h"

#include <algorithm>
#include <cmath>

#include "ops/image/pictures.h"
#include "ops/image/tensorflow_taps.h"

namespace ndops {
namespace {

using Method = ResampleMethod;
using Library = ImageLibrary;

double ratio(int64_t a, int64_t b) {
  return static_cast<double>(a) / static_cast<double>(b);
}

Taps pillow_taps(Method method, int64_t source_size, int64_t size) {
  const double step = ratio(source_size, size);
  if (method == Method::nearest) {
    // Pillow adds the steps up, and the rounding of that sum decides ties.
    double next = step / 2;
    return picking_taps(source_size, size,
                        [&](int64_t /*in_order*/) { return std::exchange(next, next + step); });
  }
  const Filter filter = method == Method::linear  ? Filter::triangle
                        : method == Method::cubic ? Filter::cubic
                        : method == Method::area  ? Filter::box
                                                  : Filter::lanczos;
  return centred_taps(
      source_size, size,
      {filter, method == Method::cubic ? -0.5 : 3, std::max(step, 1.0), Border::exclude});
}

/// Where either side grows, OpenCV's area blends the two pixels at the start of each span.
Taps opencv_growing_area_taps(int64_t source_size, int64_t size) {
  const double scale = ratio(size, source_size);
  return filter_taps(source_size, size, {}, [&](int64_t i) {
    const double first = std::floor(static_cast<double>(i) * (1 / scale));
    const double beyond = static_cast<float>(static_cast<double>(i + 1) - (first + 1) * scale);
    return first + 0.5 + (beyond <= 0 ? 0 : beyond - std::floor(beyond));
  });
}

Taps opencv_taps(Method method, bool grows, int64_t source_size, int64_t size) {
  const double step = 1 / ratio(size, source_size);
  switch (method) {
    case Method::nearest:
      return picking_taps(source_size, size,
                          [&](int64_t i) { return static_cast<double>(i) * step; });
    case Method::linear:
      return centred_taps(source_size, size, {});
    case Method::cubic:
      return centred_taps(source_size, size, {Filter::cubic, -0.75});
    case Method::lanczos:
      return centred_taps(source_size, size, {Filter::lanczos, 4});
    default:
      return grows ? opencv_growing_area_taps(source_size, size)
                   : area_taps(source_size, size, ratio(source_size, size));
  }
}

Taps torch_taps(Method method, int64_t source_size, int64_t size) {
  if (method == Method::nearest) {
    return TensorFlowResize{ResizeMethod::nearest, false, false}(source_size, size);
  }
  if (method != Method::area) return opencv_taps(method, false, source_size, size);
  // Adaptive pooling: every pixel that a span touches counts in full.
  return coverage_taps(source_size, size, ratio(source_size, size) + 2, [&](int64_t i) {
    return std::pair(std::floor(ratio(checked_multiply(i, source_size), size)),
                     std::ceil(ratio(checked_multiply(i + 1, source_size), size)));
  });
}

Taps tensorflow_taps(Method method, int64_t source_size, int64_t size) {
  constexpr std::array kMethods{ResizeMethod::nearest, ResizeMethod::bilinear,
                                ResizeMethod::bicubic, ResizeMethod::lanczos3, ResizeMethod::area};
  return TensorFlowResize{kMethods[static_cast<int>(method)]}(source_size, size);
}

/// The length of a blur along the height (0) or the width (1), and its deviation.
std::pair<int64_t, double> blur_of(const OpArguments& op, size_t side) {
  constexpr int64_t kLongest = 32767;
  const IntList& sizes = op.attr<IntList>("size");
  const FloatList& sigmas = op.attr<FloatList>("sigma");
  REQUIRE_TRUE(!sizes.empty() && sizes.size() <= 2 && !sigmas.empty() && sigmas.size() <= 2,
               "size and sigma must each hold 1 or 2 numbers, got {} and {}", sizes.size(),
               sigmas.size());
  const int64_t size = sizes[std::min(side, sizes.size() - 1)];
  const double sigma = sigmas[std::min(side, sigmas.size() - 1)];
  REQUIRE_TRUE(size == 0 || (size % 2 == 1 && size <= kLongest),
               "size must be 0, or odd and from 1 to {}, got {}", kLongest, size);
  REQUIRE_TRUE(sigma >= 0 && 8 * sigma < kLongest, "sigma must be from 0 to {}, got {}",
               kLongest / 8, sigma);
  REQUIRE_TRUE(size > 0 || sigma > 0, "size or sigma must be given");
  if (size > 0) return {size, sigma};
  const double deviations = op.input("image").dtype == DType::uint8 ? 6 : 8;
  return {std::llrint(deviations * sigma + 1) | 1, sigma};
}

}  // namespace

FloatList gaussian_kernel(int64_t size, double sigma) {
  if (sigma == 0) {
    // OpenCV's fixed kernels, and its rule for longer ones.
    if (size == 3) return {1, 2, 1};
    if (size == 5) return {1, 4, 6, 4, 1};
    if (size == 7) return {2, 7, 14, 18, 14, 7, 2};
    if (size == 9) return {4, 13, 30, 51, 60, 51, 30, 13, 4};
    sigma = 0.15 * static_cast<double>(size) + 0.35;
  }
  FloatList kernel(size);
  for (int64_t i = 0; i < size; ++i) {
    const double distance = (static_cast<double>(i) - static_cast<double>(size - 1) / 2) / sigma;
    kernel[i] = std::exp(-distance * distance / 2);
  }
  return kernel;
}

void require_preset(const OpArguments& op) {
  const auto method = op.attr<Method>("method");
  REQUIRE_TRUE(op.input("image").dtype != DType::boolean || method == Method::nearest,
               "bool can only be resized by the method nearest");
  REQUIRE_TRUE(op.attr<Library>("like") != Library::torch || method != Method::lanczos,
               "torch has no method lanczos; pillow, opencv and tensorflow do");
}

void resample_like(const OpContext& op, const Tensor& result) {
  const LaunchContext& context = op.launch();
  const Tensor& image = op.input("image");
  const auto method = op.attr<Method>("method");
  const auto like = op.attr<Library>("like");
  const int y = height_axis(image.spec());
  const bool grows = result.dim(y) > image.dim(y) || result.dim(y + 1) > image.dim(y + 1);
  const auto taps_of = [&](int64_t source_size, int64_t size) {
    return like == Library::pillow   ? pillow_taps(method, source_size, size)
           : like == Library::opencv ? opencv_taps(method, grows, source_size, size)
           : like == Library::torch  ? torch_taps(method, source_size, size)
                                     : tensorflow_taps(method, source_size, size);
  };
  if (like != Library::pillow || image.dtype() != DType::uint8 || method == Method::nearest ||
      image.shape() == result.shape()) {
    return resample_image(context, image, taps_of, result);
  }
  if (image.rank() == 2 || (image.dim(-1) != 2 && image.dim(-1) != 4)) {
    return resample_image(context, image, taps_of, result, Rounding::fixed_point);
  }
  const Tensor weighed = Tensor::empty(image.dtype(), image.shape(), context.device);
  helpers::premultiply_alpha(context, image.contiguous(context), false, weighed);
  const Tensor dense = result.is_contiguous()
                           ? result
                           : Tensor::empty(result.dtype(), result.shape(), context.device);
  resample_image(context, weighed, taps_of, dense, Rounding::fixed_point);
  helpers::premultiply_alpha(context, dense, true, dense);
  if (!result.is_contiguous()) result.copy_from(dense, context);
}

DECLARE_OP(resample)
    .family("image")
    .doc(
        "Resizes pictures with the pixel centres, antialiasing and rounding of another library.\n\n"
        "For uint8, pillow gives exactly the pixels of Image.resize, which takes the last of 2 or "
        "4 channels as alpha and weighs the colours by it. The others are within 1 of cv2.resize, "
        "torch.nn.functional.interpolate and tf.image.resize with their defaults. Of the four, "
        "only pillow antialiases with every method but nearest.")
    .input("image", kImageDoc)
    .required_attr<IntList>("size", "The new height and width.")
    .attr("method", Method::linear, "The filter. torch has no lanczos.")
    .attr("like", Library::pillow, "The library to match.")
    .attribute_input("size")
    .output("result", "The resized pictures, in the same dtype.")
    .helper(helpers::premultiply_alpha);

DECLARE_TYPES(resample) {
  uses_resampling(types).allow("image", kNumbersAndBool).same("result", "image");
}

DECLARE_SHAPE_FN(resample) {
  const TensorSpec& image = op.input("image");
  require_preset(op);
  op.set_output("result", image.dtype, resized_shape(image, op.attr<IntList>("size")));
}

OP_IMPL(resample) {
  resample_like(op, op.output("result"));
}

DECLARE_OP(gaussian_blur)
    .family("image")
    .doc(
        "Blurs pictures as OpenCV's GaussianBlur does.\n\n"
        "The border mirrors the picture without repeating its edge. Integers are rounded to the "
        "nearest.")
    .input("image", kImageDoc)
    .attr("size", IntList{0},
          "The kernel's odd height and width, or one for both. 0 reaches 3 deviations each way for "
          "uint8, and else 4.")
    .attr("sigma", FloatList{0},
          "The deviation along the height and the width, or one for both. 0 derives it from size.")
    .output("result", "The shape and dtype of image.");

DECLARE_TYPES(gaussian_blur) {
  uses_resampling(types).allow("image", kNumbers).same("result", "image");
}

DECLARE_SHAPE_FN(gaussian_blur) {
  const TensorSpec& image = op.input("image");
  height_axis(image);
  for (const size_t side : {0, 1}) blur_of(op, side);
  op.set_output("result", image.dtype, image.shape);
}

OP_IMPL(gaussian_blur) {
  const Tensor& image = op.input("image");
  std::vector<AxisTaps> axes;
  for (const int side : {0, 1}) {
    const auto [size, sigma] = blur_of(op, side);
    const int axis = height_axis(image.spec()) + side;
    axes.push_back(
        {axis, sliding_taps(image.dim(axis), gaussian_kernel(size, sigma), Border::mirror)});
  }
  resample_axes(op.launch(), image, std::move(axes), op.output("result"));
}

}  // namespace ndops
