#include "core/slots/thresholds.h"

#include <algorithm>
#include <cmath>

#include "ops/image/pictures.h"
#include "ops/image/resample.h"
#include "ops/staging.h"

namespace ndops {
namespace {

enum class LocalMean : uint8_t { mean, gaussian };

constexpr std::string_view kModeDoc =
    "What samples above the level and the others become. binary: max_value and 0. inverted: 0 and "
    "max_value. truncate: the level and themselves. to_zero: themselves and 0. to_zero_inverted: 0 "
    "and themselves.";
constexpr std::string_view kMaxValueDoc = "What marks a sample. The dtype must hold it.";

}  // namespace

template <>
struct Choices<ThresholdMode> {
  static constexpr std::string_view kName = "ThresholdMode";
  static constexpr std::array kValues{"binary", "inverted", "truncate", "to_zero",
                                      "to_zero_inverted"};
};

template <>
struct Choices<LocalMean> {
  static constexpr std::string_view kName = "LocalMean";
  static constexpr std::array kValues{"mean", "gaussian"};
};

DECLARE_OP(threshold)
    .family("image")
    .doc(
        "Maps each sample by whether it is above a level, as OpenCV's threshold does.\n\n"
        "NaN is not above any level. For a mask of bool, use greater.")
    .input("image", "Samples of any shape.")
    .required_attr<double>("level", "It is rounded down for integers.")
    .attr("mode", ThresholdMode::binary, kModeDoc)
    .attr("max_value", 255.0, kMaxValueDoc)
    .attribute_input("level")
    .output("result", "The shape and dtype of image.")
    .in_place("image")
    .helper(helpers::threshold)
    .helper(helpers::convert);

DECLARE_TYPES(threshold) {
  types.allow("image", kFloats | DTypeSet{DType::uint8, DType::uint16, DType::int16, DType::int32})
      .same("result", "image");
}

DECLARE_SHAPE_FN(threshold) {
  const TensorSpec& image = op.input("image");
  REQUIRE_TRUE(!std::isnan(op.attr<double>("level")), "level must not be NaN");
  require_holds_attr(op, "max_value", image.dtype);
  op.set_output("result", image.dtype, image.shape);
}

OP_IMPL(threshold) {
  const DType given = op.input("image").dtype();
  const DType dtype = kThresholdTypes.contains(given) ? given
                      : size_of(given) == 2           ? DType::float32
                                                      : DType::float64;
  const double level = op.attr<double>("level");
  const ThresholdRule rule{op.attr<ThresholdMode>("mode"),
                           kIntegers.contains(given) ? std::floor(level) : level,
                           op.attr<double>("max_value")};
  compute_result_as(op, dtype, [&](const Tensor& result) {
    helpers::threshold(op.launch(), dense_input_as(op, "image", dtype), rule, Tensor(), result);
  });
}

DECLARE_OP(threshold_otsu)
    .family("image")
    .doc(
        "Thresholds each grey picture at the level that best parts its dark and bright pixels, by "
        "Otsu's method.\n\n"
        "Of equally good levels it takes the lowest. A picture of one value has the level 0.")
    .input("image", "[height, width], [height, width, 1] or [batch, height, width, 1].")
    .attr("mode", ThresholdMode::binary, kModeDoc)
    .attr("max_value", 255.0, kMaxValueDoc)
    .output("result", "The shape of image.")
    .output("level", "A scalar, or [batch].")
    .helper(helpers::otsu_levels)
    .helper(helpers::threshold);

DECLARE_TYPES(threshold_otsu) {
  types.allow("image", {DType::uint8}).same("result", "image").allow("level", {DType::int32});
}

DECLARE_SHAPE_FN(threshold_otsu) {
  const TensorSpec& image = op.input("image");
  const Shape shape = batch_shape(image);
  REQUIRE_TRUE(shape[3] == 1, "image must have one channel, got shape {}; see convert_color",
               image.shape);
  REQUIRE_TRUE(shape[1] > 0 && shape[2] > 0, "a picture without pixels has no level, got shape {}",
               image.shape);
  require_holds_attr(op, "max_value", image.dtype);
  op.set_output("result", image.dtype, image.shape);
  op.set_output("level", DType::int32, image.rank() == 4 ? Shape{shape[0]} : Shape{});
}

OP_IMPL(threshold_otsu) {
  const Tensor image = op.contiguous_input("image");
  const ThresholdRule rule{op.attr<ThresholdMode>("mode"), 0, op.attr<double>("max_value")};
  helpers::otsu_levels(op.launch(), image, op.output("level"));
  helpers::threshold(op.launch(), image, rule, op.output("level"), op.output("result"));
}

DECLARE_OP(threshold_adaptive)
    .family("image")
    .doc(
        "Marks the samples that are above the mean around them less an offset, as OpenCV's "
        "adaptiveThreshold does.\n\n"
        "The mean is rounded to a whole number, and the border repeats the picture's edge. Each "
        "channel is taken on its own.")
    .input("image", kImageDoc)
    .required_attr<int64_t>("size", "The odd side of the square that is averaged, from 3.")
    .attr("offset", 0.0, "What is taken from the mean. It is rounded up, or down if inverted.")
    .attr("method", LocalMean::mean, "The weights: equal, or those of gaussian_blur for the size.")
    .attr("inverted", false, "True marks the other samples.")
    .attr("max_value", 255.0, kMaxValueDoc)
    .output("result", "The shape of image, with 0 where it is not marked.")
    .helper(helpers::threshold_by_box)
    .helper(helpers::threshold_locally);

DECLARE_TYPES(threshold_adaptive) {
  uses_resampling(types).allow("image", {DType::uint8}).same("result", "image");
}

DECLARE_SHAPE_FN(threshold_adaptive) {
  const TensorSpec& image = op.input("image");
  const int64_t size = op.attr<int64_t>("size");
  height_axis(image);
  REQUIRE_TRUE(size % 2 == 1 && size >= 3 && size <= kLargestBox,
               "size must be odd and from 3 to {}, got {}", kLargestBox, size);
  REQUIRE_TRUE(!std::isnan(op.attr<double>("offset")), "offset must not be NaN");
  require_holds_attr(op, "max_value", image.dtype);
  op.set_output("result", image.dtype, image.shape);
}

OP_IMPL(threshold_adaptive) {
  const Tensor image = op.contiguous_input("image");
  const int64_t size = op.attr<int64_t>("size");
  const bool inverted = op.attr<bool>("inverted");
  const double offset = std::clamp(op.attr<double>("offset"), -256.0, 256.0);
  const auto high = static_cast<uint8_t>(op.attr<double>("max_value"));
  const LocalThresholder rule =
      inverted ? LocalThresholder{static_cast<int16_t>(std::floor(offset)), 0, high}
               : LocalThresholder{static_cast<int16_t>(std::ceil(offset)), high, 0};
  if (op.attr<LocalMean>("method") == LocalMean::mean) {
    return helpers::threshold_by_box(op.launch(), as_batch(op.launch(), image), size, rule,
                                     op.output("result"));
  }
  const FloatList kernel = gaussian_kernel(size, 0);
  // Only the short Gaussians, whose weights are binary fractions, give means that end in a half.
  // Those go to the even neighbour, whereas resampling into bytes would round them up.
  const DType dtype = size <= 9 ? DType::float32 : DType::uint8;
  const Tensor means = Tensor::empty(dtype, image.shape(), op.launch().device);
  const auto taps_of = [&](int64_t length, int64_t /*same*/) {
    return sliding_taps(length, kernel, Border::repeat);
  };
  resample_image(op.launch(), image, taps_of, means);
  helpers::threshold_locally(op.launch(), image, means, rule, op.output("result"));
}

}  // namespace ndops
