#include "ops/image/resampling.h"

#include <algorithm>

#include "core/strides.h"
#include "ops/staging.h"

namespace ndops {
namespace {

/// One sweep of a helper: an axis, with the one before it if that changes too.
struct Pass {
  const AxisTaps* rows;
  const AxisTaps* columns;

  /// As [images, height, width, channels].
  Shape planes_of(const Shape& shape) const {
    Shape planes{1, 1, shape[columns->axis], 1};
    for (int axis = 0; axis < columns->axis; ++axis) {
      planes[rows != nullptr && axis == rows->axis ? 1 : 0] *= shape[axis];
    }
    for (int axis = columns->axis + 1; axis < shape.size(); ++axis) planes[3] *= shape[axis];
    return planes;
  }

  Shape result_of(Shape shape) const {
    if (rows != nullptr) shape[rows->axis] = rows->taps.size();
    shape[columns->axis] = columns->taps.size();
    return shape;
  }

  bool can_write(const Tensor& target, Rounding rounding) const {
    if (target.is_contiguous()) return true;
    const Shape planes = planes_of(target.shape());
    const auto strides = reshaped_strides(target.shape(), target.strides(), planes);
    return rounding == Rounding::natural && strides && (planes[3] == 1 || (*strides)[3] == 1);
  }
};

/// The last axes come first.
SmallVector<Pass, 4> passes_of(const std::vector<AxisTaps>& axes) {
  SmallVector<Pass, 4> passes;
  for (auto i = std::ssize(axes) - 1; i >= 0; --i) {
    const bool pairs = i > 0 && axes[i - 1].axis + 1 == axes[i].axis;
    passes.push_back({pairs ? &axes[i - 1] : nullptr, &axes[i]});
    if (pairs) --i;
  }
  return passes;
}

/// The dtypes that blend_pixels() reads and writes in place of the given ones.
struct BlendTypes {
  BlendTypes(DType from, DType to, Rounding rounding)
      : between(rounding == Rounding::fixed_point          ? DType::uint8
                : to != DType::float32 && size_of(to) >= 4 ? DType::float64
                                                           : DType::float32),
        source(from == DType::uint8 ? from : between),
        target(to == DType::uint8 ? to : between) {}

  DType between;
  DType source;
  DType target;
};

/// Moves each value a half away from zero, so that a conversion to integers rounds it.
void add_halves(const LaunchContext& context, const Tensor& x) {
  const auto number = [&](double value) {
    return scalar_of(x.dtype(), value).to(context.device, context);
  };
  const Tensor negative = call("less", {x, number(0)}, {}, context)[0];
  call("add", {x, call("select", {negative, number(-0.5), number(0.5)}, {}, context)[0]}, {},
       context, {x});
}

}  // namespace

void resample_axes(const LaunchContext& context, const Tensor& source, std::vector<AxisTaps> axes,
                   const Tensor& target, Rounding rounding) {
  std::erase_if(axes, [](const AxisTaps& axis) { return axis.taps.is_identity(); });
  std::ranges::sort(axes, {}, &AxisTaps::axis);
  const bool blends = std::ranges::any_of(axes, [](const auto& a) { return a.taps.width() > 1; });
  const BlendTypes types(source.dtype(), target.dtype(), rounding);
  const auto passes = passes_of(axes);

  Tensor current = blends ? as_dtype(context, source, types.source) : source;
  for (const Pass& pass : passes) {
    const bool is_last = &pass == &passes.back();
    const DType dtype = !blends ? source.dtype() : is_last ? types.target : types.between;
    const bool is_direct = is_last && dtype == target.dtype() && pass.can_write(target, rounding);
    const Tensor next =
        is_direct ? target : Tensor::empty(dtype, pass.result_of(current.shape()), context.device);
    const Tensor from = current.contiguous(context).reshape(pass.planes_of(current.shape()));
    const Tensor to = next.reshape(pass.planes_of(next.shape()));
    const Taps rows = pass.rows != nullptr ? pass.rows->taps : identity_taps(1);
    if (blends) {
      helpers::blend_pixels(context, from, {rows, pass.columns->taps}, rounding, to);
    } else {
      helpers::pick_pixels(context, from, {rows, pass.columns->taps}, to);
    }
    if (is_direct) return;
    current = next;
  }
  if (blends && kIntegers.contains(target.dtype()) && kFloats.contains(current.dtype())) {
    add_halves(context, current);
  }
  target.copy_from(as_dtype(context, current, target.dtype()), context);
}

OpBuilder& uses_resampling(OpBuilder& op) {
  return op.helper(helpers::pick_pixels)
      .helper(helpers::blend_pixels)
      .helper(helpers::convert)
      .helper(helpers::copy)
      .composed_of({"less", "select", "add"});
}

void require_resizable(const Shape& shape, int axis, int64_t size) {
  REQUIRE_TRUE(size >= 0, "a size must not be negative, got {}", size);
  REQUIRE_TRUE(size == 0 || shape[axis] > 0,
               "axis {} of the shape {} is empty and cannot grow to {}", axis, shape, size);
}

int height_axis(const TensorSpec& image) {
  REQUIRE_TRUE(image.rank() >= 2 && image.rank() <= 4,
               "an image must be [H, W], [H, W, C] or [N, H, W, C], got shape {}", image.shape);
  return image.rank() == 4 ? 1 : 0;
}

Shape resized_shape(const TensorSpec& image, const IntList& size) {
  const int axis = height_axis(image);
  REQUIRE_TRUE(size.size() == 2, "size must be a height and a width, got {} numbers", size.size());
  Shape shape = image.shape;
  for (int k = 0; k < 2; ++k) {
    REQUIRE_TRUE(size[k] > 0, "size must be positive, got {} by {}", size[0], size[1]);
    require_resizable(image.shape, axis + k, size[k]);
    shape[axis + k] = size[k];
  }
  return shape;
}

void resample_image(const LaunchContext& context, const Tensor& image,
                    FunctionRef<Taps(int64_t, int64_t)> taps_of, const Tensor& target,
                    Rounding rounding) {
  const int y = height_axis(image.spec());
  resample_axes(context, image,
                {{y, taps_of(image.dim(y), target.dim(y))},
                 {y + 1, taps_of(image.dim(y + 1), target.dim(y + 1))}},
                target, rounding);
}

Taps centred_taps(int64_t source_size, int64_t size, const FilterShape& shape) {
  const double step = static_cast<double>(source_size) / static_cast<double>(size);
  return filter_taps(source_size, size, shape,
                     [&](int64_t i) { return (static_cast<double>(i) + 0.5) * step; });
}

Taps area_taps(int64_t source_size, int64_t size, double step) {
  return coverage_taps(source_size, size, step, [&](int64_t i) {
    return std::pair(static_cast<double>(i) * step, static_cast<double>(i + 1) * step);
  });
}

}  // namespace ndops
