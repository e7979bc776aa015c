// The general resize, of any axes.

#include <algorithm>
#include <cmath>

#include "core/interpolation.h"
#include "ops/image/resampling.h"
#include "ops/staging.h"

namespace ndops {
namespace {

enum class Transform : uint8_t {
  half_pixel,
  half_pixel_symmetric,
  pytorch_half_pixel,
  tf_half_pixel_for_nn,
  align_corners,
  asymmetric,
  tf_crop_and_resize,
};

enum class NearestMode : uint8_t { round_prefer_floor, round_prefer_ceil, floor, ceil, by_scale };

enum class AspectPolicy : uint8_t { stretch, not_larger, not_smaller };

}  // namespace

template <>
struct Choices<Transform> {
  static constexpr std::string_view kName = "CoordinateTransform";
  static constexpr std::array kValues{
      "half_pixel",    "half_pixel_symmetric", "pytorch_half_pixel", "tf_half_pixel_for_nn",
      "align_corners", "asymmetric",           "tf_crop_and_resize"};
};

template <>
struct Choices<NearestMode> {
  static constexpr std::string_view kName = "NearestMode";
  static constexpr std::array kValues{"round_prefer_floor", "round_prefer_ceil", "floor", "ceil",
                                      "by_scale"};
};

template <>
struct Choices<AspectPolicy> {
  static constexpr std::string_view kName = "AspectPolicy";
  static constexpr std::array kValues{"stretch", "not_larger", "not_smaller"};
};

namespace {

/// Models are made and checked with float32 coordinates, whose rounding decides sizes and the ties
/// of nearest. Beyond this length they could no longer tell neighbours apart.
constexpr int64_t kLongestInFloat32 = 1 << 20;

struct AxisResize {
  int axis;
  int64_t source_size;
  int64_t size;
  double scale;
  double roi_start;
  double roi_end;

  /// The size before it is rounded, unless the two differ only by the precision of a scale.
  double scaled_length() const {
    const double length = scale * static_cast<double>(source_size);
    const auto whole = static_cast<double>(size);
    return std::abs(length - whole) <= 0x1p-23 * whole ? whole : length;
  }

  /// Where output i lies in the source, counted from the centre of its first element.
  template <class Real>
  Real position(Transform transform, int64_t i) const {
    const auto x = static_cast<Real>(i);
    const auto factor = static_cast<Real>(scale);
    const auto length = static_cast<Real>(source_size);
    const auto count = static_cast<Real>(size);
    const Real half = 0.5;
    const Real centred = (x + half) / factor - half;
    const auto start = static_cast<Real>(roi_start);
    const auto end = static_cast<Real>(roi_end);
    switch (transform) {
      case Transform::half_pixel_symmetric:
        return length / 2 * (1 - count / static_cast<Real>(scaled_length())) + centred;
      case Transform::pytorch_half_pixel:
        return size == 1 ? 0 : centred;
      case Transform::tf_half_pixel_for_nn:
        return (x + half) / factor;
      case Transform::align_corners:
        return size == 1 ? 0 : x * (length - 1) / (count - 1);
      case Transform::asymmetric:
        return x / factor;
      case Transform::tf_crop_and_resize:
        return size == 1 ? half * (start + end) * (length - 1)
                         : start * (length - 1) + x * (end - start) * (length - 1) / (count - 1);
      default:
        return centred;
    }
  }

  /// The same for choices that a tie could turn.
  double deciding_position(Transform transform, int64_t i) const {
    return std::max(source_size, size) <= kLongestInFloat32 ? position<float>(transform, i)
                                                            : position<double>(transform, i);
  }

  bool changes() const {
    return size != source_size || scale != 1 || roi_start != 0 || roi_end != 1;
  }
};

using AxisResizes = SmallVector<AxisResize, 6>;

int64_t whole_size(double size) {
  REQUIRE_TRUE(size < 0x1p62, "the size {} is too large", size);
  return static_cast<int64_t>(size);
}

AxisResizes resized_axes(const OpArguments& op) {
  const TensorSpec& x = op.input("x");
  const IntList& listed = op.attr<IntList>("axes");
  AxisResizes axes;
  for (int k = 0; k < (listed.empty() ? x.rank() : std::ssize(listed)); ++k) {
    const int axis = listed.empty() ? k : normalize_axis(listed[k], x.rank());
    REQUIRE_TRUE(std::ranges::find(axes, axis, &AxisResize::axis) == axes.end(),
                 "axes names axis {} twice", axis);
    axes.push_back({axis, x.shape[axis], 0, 1, 0, 1});
  }
  return axes;
}

void apply_scales(const FloatList& scales, AxisResizes& axes) {
  for (int k = 0; k < axes.size(); ++k) {
    REQUIRE_TRUE(scales[k] > 0 && std::isfinite(scales[k]), "scales must be positive, got {}",
                 scales[k]);
    const double size = scales[k] * static_cast<double>(axes[k].source_size);
    axes[k].scale = scales[k];
    axes[k].size = whole_size(size <= kLongestInFloat32 ? static_cast<float>(size) : size);
  }
}

void apply_sizes(const IntList& sizes, AspectPolicy policy, const Shape& shape, AxisResizes& axes) {
  for (int k = 0; k < axes.size(); ++k) {
    require_resizable(shape, axes[k].axis, sizes[k]);
    axes[k].size = sizes[k];
    if (axes[k].source_size > 0) {
      axes[k].scale = static_cast<double>(sizes[k]) / static_cast<double>(axes[k].source_size);
    }
  }
  if (policy == AspectPolicy::stretch) return;
  const auto [least, most] = std::ranges::minmax(axes, {}, &AxisResize::scale);
  for (AxisResize& axis : axes) {
    axis.scale = policy == AspectPolicy::not_larger ? least.scale : most.scale;
    axis.size = whole_size(axis.scale * static_cast<double>(axis.source_size) + 0.5);
  }
}

void apply_roi(const FloatList& roi, AxisResizes& axes) {
  REQUIRE_TRUE(std::ssize(roi) == 2 * axes.size(),
               "roi must hold a start for each of the {} axes and then an end, got {} numbers",
               axes.size(), roi.size());
  for (const double bound : roi) {
    REQUIRE_TRUE(std::abs(bound) <= 1e9, "roi must be within 1e9 of 0, got {}", bound);
  }
  for (int k = 0; k < axes.size(); ++k) {
    axes[k].roi_start = roi[k];
    axes[k].roi_end = roi[axes.size() + k];
  }
}

AxisResizes plan_resize(const OpArguments& op) {
  AxisResizes axes = resized_axes(op);
  const IntList& sizes = op.attr<IntList>("sizes");
  const FloatList& scales = op.attr<FloatList>("scales");
  REQUIRE_TRUE(sizes.empty() != scales.empty(), "exactly one of sizes and scales must be given");
  REQUIRE_TRUE(std::ssize(sizes) + std::ssize(scales) == axes.size(),
               "{} must have a number for each of the {} axes, got {}",
               sizes.empty() ? "scales" : "sizes", axes.size(), sizes.size() + scales.size());
  if (sizes.empty()) {
    apply_scales(scales, axes);
  } else {
    apply_sizes(sizes, op.attr<AspectPolicy>("aspect_policy"), op.input("x").shape, axes);
  }
  const FloatList& roi = op.attr<FloatList>("roi");
  if (op.attr<Transform>("transform") == Transform::tf_crop_and_resize && !roi.empty()) {
    apply_roi(roi, axes);
  }
  return axes;
}

double nearest_to(double position, NearestMode mode) {
  if (mode == NearestMode::floor) return position;
  if (mode == NearestMode::ceil) return std::ceil(position);
  constexpr double kHalf = 0.5 + 1e-6;  // A tie stays one after the rounding of its position.
  return mode == NearestMode::round_prefer_ceil ? position + kHalf : std::ceil(position - kHalf);
}

Taps taps_of(const OpArguments& op, const AxisResize& axis) {
  const auto method = op.attr<Interpolation>("method");
  const auto transform = op.attr<Transform>("transform");
  if (method == Interpolation::nearest) {
    auto mode = op.attr<NearestMode>("nearest_mode");
    if (mode == NearestMode::by_scale)
      mode = axis.scale < 1 ? NearestMode::ceil : NearestMode::floor;
    return picking_taps(axis.source_size, axis.size, [&](int64_t i) {
      return nearest_to(axis.deciding_position(transform, i), mode);
    });
  }
  const FilterShape shape{method == Interpolation::linear ? Filter::triangle : Filter::cubic,
                          op.attr<double>("cubic_coefficient"),
                          op.attr<bool>("antialias") ? std::max(1.0, 1 / axis.scale) : 1,
                          op.attr<bool>("exclude_outside") ? Border::exclude : Border::repeat};
  return filter_taps(axis.source_size, axis.size, shape, [&](int64_t i) {
    // Only a region can reach further, and what lies there is overwritten.
    return std::clamp(axis.position<double>(transform, i), -1.0,
                      static_cast<double>(axis.source_size)) +
           0.5;
  });
}

/// What lies outside the source is at the two ends of the result.
void extrapolate(OpContext& op, const AxisResize& axis) {
  const auto is_outside = [&](int64_t i) {
    const double position = axis.deciding_position(Transform::tf_crop_and_resize, i);
    return position < 0 || position > static_cast<double>(axis.source_size - 1);
  };
  int64_t begin = 0;
  int64_t end = axis.size;
  while (begin < end && is_outside(begin)) ++begin;
  while (begin < end && is_outside(end - 1)) --end;
  const Tensor& result = op.output("result");
  const Tensor value = scalar_of(result.dtype(), op.attr<double>("extrapolation_value"));
  if (begin > 0) result.slice(axis.axis, 0, begin).copy_from(value, op.launch());
  if (end < axis.size) result.slice(axis.axis, end, axis.size - end).copy_from(value, op.launch());
}

}  // namespace

DECLARE_OP(resize)
    .family("image")
    .doc(
        "Resamples any axes of a tensor to new sizes, with every option of ONNX's Resize.\n\n"
        "Give either sizes or scales. Integers are rounded to the nearest and saturate. For "
        "pictures that must match another library's, use resample.")
    .input("x", "Of any rank. Only nearest takes bool.")
    .attr("axes", IntList{}, "The axes to resize; all if empty.")
    .attr("sizes", IntList{}, "The new size of each of axes.")
    .attr("scales", FloatList{}, "A factor for each of axes. Sizes are rounded down.")
    .attr("method", Interpolation::nearest, "How values between elements are made.")
    .attr("transform", Transform::half_pixel,
          "Where each output lies in x. half_pixel aligns the outer edges, align_corners the "
          "centres of the end elements, and asymmetric the centre of the first.")
    .attr("nearest_mode", NearestMode::round_prefer_floor,
          "How nearest rounds a position. by_scale is ceil where an axis shrinks, and else floor.")
    .attr("cubic_coefficient", -0.75,
          "The cubic's slope at a distance of 1, from -3 to 0. -0.5 is Catmull-Rom.")
    .attr("exclude_outside", false,
          "Whether taps beyond the ends get no weight. Otherwise they repeat the end element.")
    .attr("antialias", false, "Whether linear and cubic widen by the factor that an axis shrinks.")
    .attr("roi", FloatList{},
          "For tf_crop_and_resize: the start along each of axes and then each end, where 0 and 1 "
          "are the centres of the end elements. The whole of x if empty.")
    .attr("extrapolation_value", 0.0, "What the parts of roi outside x give.")
    .attr("aspect_policy", AspectPolicy::stretch,
          "With sizes: whether one factor serves all axes, so that none is larger or none smaller "
          "than asked.")
    .attribute_input("sizes")
    .attribute_input("scales")
    .attribute_input("roi")
    .output("result", "x with the new sizes.")
    .any_strides("result");

DECLARE_TYPES(resize) {
  uses_resampling(types).allow("x", kNumbersAndBool).same("result", "x");
}

DECLARE_SHAPE_FN(resize) {
  const TensorSpec& x = op.input("x");
  REQUIRE_TRUE(
      x.dtype != DType::boolean || op.attr<Interpolation>("method") == Interpolation::nearest,
      "bool can only be resized by the method nearest");
  const auto coefficient = op.attr<double>("cubic_coefficient");
  REQUIRE_TRUE(coefficient >= -3 && coefficient <= 0,
               "cubic_coefficient must be from -3 to 0, got {}", coefficient);
  if (op.attr<Transform>("transform") == Transform::tf_crop_and_resize) {
    require_holds_attr(op, "extrapolation_value", x.dtype);
  }
  Shape shape = x.shape;
  for (const AxisResize& axis : plan_resize(op)) shape[axis.axis] = axis.size;
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(resize) {
  const Tensor& result = op.output("result");
  const AxisResizes axes = plan_resize(op);
  std::vector<AxisTaps> taps;
  for (const AxisResize& axis : axes) {
    if (axis.changes()) taps.push_back({axis.axis, taps_of(op, axis)});
  }
  resample_axes(op.launch(), op.input("x"), std::move(taps), result);
  if (op.attr<Transform>("transform") != Transform::tf_crop_and_resize) return;
  for (const AxisResize& axis : axes) extrapolate(op, axis);
}

}  // namespace ndops
