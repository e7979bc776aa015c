// Ops that tell where the largest or smallest element is.

#include <numeric>

#include "core/slots/reduce.h"
#include "core/slots/shortcuts.h"
#include "ops/reduce/fold_axes.h"
#include "ops/staging.h"

namespace ndops {
namespace {

/// `x` as [outer, length, inner] of its folding type, with `axes` flattened into the length.
Tensor as_lines(const LaunchContext& context, const Tensor& x, AxisSet axes) {
  const DType dtype = folding_dtype(x.dtype());
  for (int axis = 0; axis < x.rank() && x.is_contiguous(); ++axis) {
    if (axes == AxisSet().set(axis)) {
      return as_dense(context, x, dtype).reshape(lines_along(x.shape(), axis));
    }
  }
  const int64_t length = reduced_count(x.shape(), axes);
  return as_dense(context, with_axes_last(x, axes), dtype).reshape({x.size() / length, length, 1});
}

void locate(const LaunchContext& context, Fold fold, const Tensor& x, AxisSet axes, bool last,
            const Tensor& indices) {
  const Tensor lines = as_lines(context, x, axes);
  // The shortcut gives a line to one thread, where a fold shares it out.
  constexpr int64_t kLongestAlone = 1 << 16;
  const bool has_shortcut = lines.dtype() == DType::float32 &&
                            lines.dim(1) <= (indices.size() > 1 ? INT32_MAX : kLongestAlone) &&
                            helpers::find_extremes.serves(context.device.type);
  fill_through(context, indices, DType::int64, [&](const Tensor& found) {
    if (has_shortcut) return helpers::find_extremes(context, fold, lines, last, found);
    helpers::find_in_lines(context, lines, folded(context, {fold}, lines, AxisSet().set(1)), last,
                           found);
  });
}

void infer_index_shape(ShapeContext& op) {
  const TensorSpec& x = op.input("x");
  const AxisSet axes = chosen_axes(op, x.rank());
  const int64_t length = reduced_count(x.shape, axes);
  REQUIRE_TRUE(length > 0, "there are no elements to choose from along the axes of the shape {}",
               x.shape);
  op.set_output("indices", index_dtype(op, length),
                reduced_shape(x.shape, axes, op.attr<bool>("keep_dims")));
}

OpBuilder index_reduction(std::string_view name, std::string_view extreme) {
  OpBuilder builder = folding_op(name, "reduce");
  builder
      .doc(fmt::format("Finds the index of the {} element along some axes.\n\n"
                       "NaN wins over any number. Several axes count as one, in row-major order.",
                       extreme))
      .input("x", "The values.")
      .attr("axes", IntList{}, "The axes to search; none given means all.")
      .attribute_input("axes")
      .attr("keep_dims", false, "Whether the searched axes stay, with size 1.")
      .attr("last", false, "Whether the last of equal elements wins, instead of the first.")
      .attr("dtype", DType::int64, kIndexDTypeDoc)
      .output("indices", "The shape of x without the axes, or with 1 for each.")
      .allow("x", kNumbersAndBool)
      .allow("indices", kIndices)
      .shape_function(infer_index_shape)
      .helper(helpers::find_in_lines);
  return builder;
}

void reduce_to_index(OpContext& op, Fold fold) {
  const Tensor& x = op.input("x");
  locate(op.launch(), fold, x, chosen_axes(op, x.rank()), op.attr<bool>("last"),
         op.output("indices"));
}

}  // namespace

static OpBuilder ndops_op_argmax = index_reduction("argmax", "largest");
OP_IMPL(argmax) {
  reduce_to_index(op, Fold::max);
}

static OpBuilder ndops_op_argmin = index_reduction("argmin", "smallest");
OP_IMPL(argmin) {
  reduce_to_index(op, Fold::min);
}

DECLARE_OP(hardmax)
    .family("norm")
    .doc("Puts 1 at the first largest element along an axis, and 0 elsewhere.")
    .input("x", "The values.")
    .attr("axis", -1, "The axis to search.")
    .output("result", "The shape of x.")
    .composed_of({"argmax", "equal", "cast"});

DECLARE_TYPES(hardmax) {
  types.allow("x", kNumbers).same("result", "x");
}

DECLARE_SHAPE_FN(hardmax) {
  const TensorSpec& x = op.input("x");
  normalize_axis(op.attr<int64_t>("axis"), x.rank());
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(hardmax) {
  const Tensor& x = op.input("x");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  const Tensor places = Tensor::empty(DType::int64, reduced_shape(x.shape(), ~AxisSet().set(axis)));
  std::iota(places.mutable_data<int64_t>(), places.mutable_data<int64_t>() + places.size(), 0);
  const Tensor best =
      call("argmax", {x}, {{"axes", IntList{axis}}, {"keep_dims", true}}, op.launch())[0];
  const Tensor chosen =
      call("equal", {best, places.to(op.launch().device, op.launch())}, {}, op.launch())[0];
  call("cast", {chosen}, {{"dtype", x.dtype()}}, op.launch(), {op.output("result")});
}

}  // namespace ndops
