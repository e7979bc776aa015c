// Views of evenly spaced elements.

#include <algorithm>
#include <bit>
#include <limits>

#include "core/integer_math.h"
#include "ops/shape/view_op.h"

namespace ndops {
namespace {

struct AxisSlice {
  int axis;
  int64_t start;
  int64_t count;
  int64_t step;
};

/// Python's begin:end:step over `size` elements.
AxisSlice clamp_slice(int axis, int64_t size, int64_t begin, int64_t end, int64_t step) {
  REQUIRE_TRUE(step != 0, "steps must not be 0");
  step = std::clamp(step, -size - 1, size + 1);
  const auto clamp = [&](int64_t index) {
    const int64_t lowest = step > 0 ? 0 : -1;
    return std::clamp(index < 0 ? index + size : index, lowest, size + lowest);
  };
  const int64_t distance = step > 0 ? clamp(end) - clamp(begin) : clamp(begin) - clamp(end);
  return {axis, clamp(begin), std::max<int64_t>(ceil_divide(distance, std::abs(step)), 0), step};
}

std::vector<AxisSlice> slices(const OpArguments& op) {
  const TensorSpec& x = op.input("x");
  const auto& begin = op.attr<IntList>("begin");
  const auto& end = op.attr<IntList>("end");
  const auto& steps = op.attr<IntList>("steps");
  const auto& axes = op.attr<IntList>("axes");
  const auto fits = [&](const IntList& list) {
    return list.empty() || list.size() == begin.size();
  };
  REQUIRE_TRUE(end.size() == begin.size() && fits(steps) && fits(axes),
               "begin, end, steps and axes must be equally long, got {}, {}, {} and {} entries",
               begin.size(), end.size(), steps.size(), axes.size());
  std::vector<AxisSlice> result;
  for (size_t i = 0; i < begin.size(); ++i) {
    const int axis = normalize_axis(axes.empty() ? static_cast<int64_t>(i) : axes[i], x.rank());
    for (const AxisSlice& earlier : result) {
      REQUIRE_TRUE(earlier.axis != axis, "axes name axis {} twice", axis);
    }
    result.push_back(
        clamp_slice(axis, x.shape[axis], begin[i], end[i], steps.empty() ? 1 : steps[i]));
  }
  return result;
}

/// What masked_slice takes: a slice of x, some of whose axes are then dropped or added.
struct MaskedSlice {
  std::vector<AxisSlice> slices;
  Shape shape;
};

MaskedSlice masked_slice(const OpArguments& op) {
  constexpr int64_t kFar = std::numeric_limits<int64_t>::max();
  const TensorSpec& x = op.input("x");
  const auto& begin = op.attr<IntList>("begin");
  const auto& end = op.attr<IntList>("end");
  const auto& steps = op.attr<IntList>("steps");
  REQUIRE_TRUE(end.size() == begin.size() && (steps.empty() || steps.size() == begin.size()),
               "begin, end and steps must be equally long, got {}, {} and {} entries", begin.size(),
               end.size(), steps.size());
  REQUIRE_TRUE(begin.size() < 64, "the masks have no bits for {} entries", begin.size());
  const int entries = static_cast<int>(begin.size());
  const auto mask = [&](const char* name) {
    return static_cast<uint64_t>(op.attr<int64_t>(name)) & ((uint64_t{1} << entries) - 1);
  };
  const uint64_t ellipsis = mask("ellipsis_mask");
  const uint64_t new_axes = mask("new_axis_mask") & ~ellipsis;
  REQUIRE_TRUE(std::popcount(ellipsis) <= 1, "ellipsis_mask may have only one bit set");
  const int indexed = entries - std::popcount(ellipsis | new_axes);
  REQUIRE_TRUE(indexed <= x.rank(), "{} axes are indexed, but x has the shape {}", indexed,
               x.shape);

  MaskedSlice result;
  int axis = 0;
  const auto keep_whole = [&](int count) {
    for (int i = 0; i < count; ++i) result.shape.push_back(x.shape[axis++]);
  };
  for (int i = 0; i < entries; ++i) {
    const auto marked = [&](uint64_t bits) { return ((bits >> i) & 1U) != 0; };
    if (marked(ellipsis)) {
      keep_whole(x.rank() - indexed);
    } else if (marked(new_axes)) {
      result.shape.push_back(1);
    } else if (const int64_t size = x.shape[axis]; marked(mask("shrink_axis_mask"))) {
      REQUIRE_TRUE(begin[i] >= -size && begin[i] < size,
                   "index {} is outside axis {} of the shape {}", begin[i], axis, x.shape);
      result.slices.push_back({axis++, begin[i] < 0 ? begin[i] + size : begin[i], 1, 1});
    } else {
      const int64_t step = steps.empty() ? 1 : steps[i];
      const int64_t far_end = step > 0 ? kFar : -kFar;
      result.slices.push_back(clamp_slice(axis++, size,
                                          marked(mask("begin_mask")) ? -far_end : begin[i],
                                          marked(mask("end_mask")) ? far_end : end[i], step));
      result.shape.push_back(result.slices.back().count);
    }
  }
  keep_whole(x.rank() - axis);
  return result;
}

Tensor sliced(Tensor view, const std::vector<AxisSlice>& slices) {
  for (const auto [axis, start, count, step] : slices) view = view.slice(axis, start, count, step);
  return view;
}

}  // namespace

DECLARE_OP(strided_slice)
    .alias("stridedslice")
    .family("shape")
    .doc(
        "Takes begin:end:step along some axes, as Python does.\n\n"
        "A negative index counts from the end, and an index beyond either end stops there.")
    .input("x", "The values.")
    .required_attr<IntList>("begin", "The first index along each sliced axis.")
    .required_attr<IntList>("end", "The index at which to stop, which is not taken.")
    .attr("steps", IntList{}, "Negative ones walk backwards; none given means 1.")
    .attr("axes", IntList{}, "The sliced axes; none given means the leading ones.")
    .attribute_input("begin")
    .attribute_input("end")
    .attribute_input("steps")
    .attribute_input("axes")
    .output("result", "A view of x, of the same rank.")
    .view_of("x");

DECLARE_TYPES(strided_slice) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(strided_slice) {
  Shape shape = op.input("x").shape;
  for (const AxisSlice& slice : slices(op)) shape[slice.axis] = slice.count;
  op.set_output("result", op.input("x").dtype, shape);
}

OP_IMPL(strided_slice) {
  op.set_output("result", sliced(op.input("x"), slices(op)));
}

DECLARE_OP(masked_slice)
    .family("shape")
    .doc(
        "Indexes as NumPy's `x[1, ..., None, ::2]` does, in the encoding of TensorFlow's "
        "StridedSlice.\n\n"
        "Entry k of the lists and bit k of the masks describe the k-th index. Where several masks "
        "mark an entry, an ellipsis comes before a new axis, and that before a single index.")
    .input("x", "The values.")
    .required_attr<IntList>("begin", "The first index of each entry.")
    .required_attr<IntList>("end", "The index at which to stop, which is not taken.")
    .attr("steps", IntList{}, "Negative ones walk backwards; none given means 1.")
    .attr("begin_mask", 0, "The entries that start at the axis's edge instead of at begin.")
    .attr("end_mask", 0, "The entries that run to the axis's edge instead of to end.")
    .attr("ellipsis_mask", 0, "The one entry that stands for all axes that no other indexes.")
    .attr("new_axis_mask", 0, "The entries that insert an axis of size 1.")
    .attr("shrink_axis_mask", 0, "The entries that take the one index begin and drop the axis.")
    .attribute_input("begin")
    .attribute_input("end")
    .attribute_input("steps")
    .output("result", "A view of x.")
    .view_of("x");

DECLARE_TYPES(masked_slice) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(masked_slice) {
  op.set_output("result", op.input("x").dtype, masked_slice(op).shape);
}

OP_IMPL(masked_slice) {
  const MaskedSlice taken = masked_slice(op);
  op.set_output("result", sliced(op.input("x"), taken.slices).reshape(taken.shape));
}

DECLARE_OP(slice)
    .family("shape")
    .doc("Takes a block that lies wholly inside a tensor.")
    .input("x", "The values.")
    .required_attr<IntList>("begin", "The block's first index along each axis.")
    .required_attr<IntList>("size", "Its size along each axis; -1 runs to the end.")
    .attribute_input("begin")
    .attribute_input("size")
    .output("result", "A view of x.")
    .view_of("x");

DECLARE_TYPES(slice) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(slice) {
  const TensorSpec& x = op.input("x");
  const Shape begin(op.attr<IntList>("begin"));
  const Shape size(op.attr<IntList>("size"));
  REQUIRE_TRUE(begin.size() == x.rank() && size.size() == x.rank(),
               "begin {} and size {} need an entry for each axis of {}", begin, size, x.shape);
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool starts_inside = begin[axis] >= 0 && begin[axis] <= x.shape[axis];
    REQUIRE_TRUE(starts_inside && size[axis] >= -1 && size[axis] <= x.shape[axis] - begin[axis],
                 "a block of {} from {} does not fit the shape {}", size, begin, x.shape);
    shape.push_back(size[axis] == -1 ? x.shape[axis] - begin[axis] : size[axis]);
  }
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(slice) {
  const auto& begin = op.attr<IntList>("begin");
  const Shape& shape = op.output_spec("result").shape;
  Tensor view = op.input("x");
  for (int axis = 0; axis < view.rank(); ++axis) view = view.slice(axis, begin[axis], shape[axis]);
  op.set_output("result", view);
}

}  // namespace ndops
