#include "ops/reduce/fold_axes.h"

#include <cstdlib>

#include "core/slots/elementwise.h"
#include "core/slots/reduce.h"
#include "ops/staging.h"

namespace ndops {
namespace {

/// The axes from the longest stride to the shortest, in which order a permuted view is contiguous.
Shape memory_order(const Tensor& x) {
  Shape order;
  const auto reach = [&](int64_t axis) { return std::abs(x.strides()[static_cast<int>(axis)]); };
  for (int axis = 0; axis < x.rank(); ++axis) {
    int place = axis;
    while (!x.is_contiguous() && place > 0 && reach(order[place - 1]) < reach(axis)) --place;
    order.insert(place, axis);
  }
  return order;
}

/// Neighbouring axes, which one call of the slot can reduce.
struct Run {
  int first = 0;
  int last = -1;
  int64_t length = 1;
};

/// Of the axes in which `shape` differs from `goal`, the run that leaves least for later steps.
Run longest_run(const Shape& shape, const Shape& goal) {
  Run longest;
  Run run;
  for (int axis = 0; axis < shape.size(); ++axis) {
    run = goal[axis] == 1 ? Run{run.first, axis, run.length * shape[axis]} : Run{axis + 1, axis};
    if (run.length > longest.length) longest = run;
  }
  return longest;
}

/// Reduces the contiguous `x` to the shape of `result`, a run of axes at a time.
void fold_runs(const LaunchContext& context, Folding folding, Tensor x, const Tensor& centre,
               const Tensor& result) {
  while (true) {
    const Run run = longest_run(x.shape(), result.shape());
    const Tensor lines = x.reshape(lines_along(x.shape(), run.first, run.last));
    Shape shape = x.shape();
    for (int axis = run.first; axis <= run.last; ++axis) shape[axis] = 1;
    if (shape == result.shape()) {
      return helpers::fold(context, folding, lines, centre.contiguous(context), result);
    }
    const bool centres = centre.defined() && folding.fold != Fold::sum;
    x = Tensor::empty(result.dtype(), shape, context.device);
    helpers::fold(context, {folding.fold}, lines,
                  centres ? centre.broadcast_to(shape).contiguous(context) : Tensor(), x);
    folding.fold = merging(folding.fold);
  }
}

}  // namespace

OpBuilder folding_op(std::string_view name, std::string_view family) {
  OpBuilder builder(name);
  builder.family(family).helper(helpers::fold).helper(helpers::convert).helper(helpers::copy);
  return builder;
}

void fold_axes(const LaunchContext& context, const Folding& folding, const Tensor& x, AxisSet axes,
               const Tensor& result, const Tensor& centre) {
  Tensor target = result.reshape(reduced_shape(x.shape(), axes));
  if (x.is_contiguous() && target.is_contiguous() && target.dtype() == folding_dtype(x.dtype())) {
    return fold_runs(context, folding, x, centre, target);
  }
  const Shape order = memory_order(x);
  target = target.permute(order);
  fill_through(context, target, folding_dtype(x.dtype()), [&](const Tensor& totals) {
    fold_runs(context, folding, x.permute(order).contiguous(context),
              centre.defined() ? centre.permute(order) : centre, totals);
  });
}

Tensor folded(const LaunchContext& context, const Folding& folding, const Tensor& x, AxisSet axes,
              const Tensor& centre) {
  Tensor result =
      Tensor::empty(folding_dtype(x.dtype()), reduced_shape(x.shape(), axes), context.device);
  fold_axes(context, folding, x, axes, result, centre);
  return result;
}

Moments moments_of(const LaunchContext& context, const Tensor& x, AxisSet axes) {
  const int64_t count = reduced_count(x.shape(), axes);
  const Tensor mean = folded(context, {Fold::sum, count}, x, axes);
  return {mean, folded(context, {Fold::square_sum, count}, x, axes, mean)};
}

}  // namespace ndops
