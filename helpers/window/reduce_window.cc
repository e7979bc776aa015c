// A box window is separable: this reduces along one or two axes at a time.

#include <algorithm>

#include "core/allocator.h"
#include "core/slots/elementwise.h"
#include "core/slots/window.h"
#include "helpers/window/line_slider.h"
#include "helpers/window/pixel_pass.h"
#include "helpers/window/plane_pass.h"

namespace ndops::cpu {
namespace {

using Axes = SmallVector<AxisWindow, 5>;

/// The axes that one pass reduces: `columns` is the one after `rows`, and either may be absent.
struct PassAxes {
  static constexpr int kNone = -1;
  int rows;
  int columns;
};
using Passes = SmallVector<PassAxes, 5>;

int64_t product(const Shape& shape, int begin, int end) {
  int64_t result = 1;
  for (int axis = begin; axis < end; ++axis) result *= shape[axis];
  return result;
}

/// Those that shrink the data most come first, so that no intermediate outgrows both ends.
Passes plan_passes(const Axes& axes, const Shape& shape, int64_t element_bytes) {
  const auto active = [&](int axis) { return axis >= 0 && !axes[axis].dimension().is_trivial(); };
  const auto growth_along = [&](int axis) {
    if (axis == PassAxes::kNone) return 1.0;
    return static_cast<double>(axes[axis].output_size()) / axes[axis].input_size();
  };
  // A joint pass does the rows first, which is wasteful if padding multiplies them.
  constexpr double kMaxJointGrowth = 4;
  Passes passes;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (!active(axis)) continue;
    const int64_t cell_bytes = product(shape, axis + 1, shape.size()) * element_bytes;
    if (!passes.empty() || !LineSlider::suits(axes[axis], cell_bytes)) {
      passes.push_back({axis, PassAxes::kNone});
    } else if (active(axis - 1) && growth_along(axis - 1) <= kMaxJointGrowth) {
      passes.push_back({axis - 1, axis});
      --axis;
    } else {
      passes.push_back({PassAxes::kNone, axis});
    }
  }
  const auto growth = [&](const PassAxes& pass) {
    return growth_along(pass.rows) * growth_along(pass.columns);
  };
  // Among equals, outer axes go first: their rows are longer.
  std::ranges::sort(passes, {}, [&](const PassAxes& pass) {
    return std::pair(growth(pass), std::max(pass.rows, pass.columns));
  });
  return passes;
}

PlanePass lay_out(const Axes& axes, PassAxes pass, const Shape& shape, int64_t element_bytes) {
  const int64_t inner = product(shape, std::max(pass.rows, pass.columns) + 1, shape.size());
  if (pass.rows == PassAxes::kNone) {
    return {1, AxisWindow(product(shape, 0, pass.columns)), axes[pass.columns],
            inner * element_bytes};
  }
  const int64_t planes = product(shape, 0, pass.rows);
  if (pass.columns == PassAxes::kNone) {
    return {planes, axes[pass.rows], AxisWindow(inner), element_bytes};
  }
  return {planes, axes[pass.rows], axes[pass.columns], inner * element_bytes};
}

class WindowReduction {
 public:
  WindowReduction(const LaunchContext& context, DType dtype, Reducer reducer)
      : context_(context),
        compute_(dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype),
        kernels_(row_kernels(compute_, reducer)) {}

  /// Both tensors may have any strides.
  void run(const Tensor& x, const Axes& axes, const Tensor& result) const {
    const bool has_gaps = !x.is_contiguous() || !result.is_contiguous();
    if (has_gaps && x.dtype() == compute_ && try_pixel_pass(context_, kernels_, x, axes, result)) {
      return;
    }
    Passes passes;
    if (x.size() > 0) passes = plan_passes(axes, x.shape(), kernels_.element_bytes);
    const bool direct_source = x.is_contiguous() && x.dtype() == compute_;
    const bool direct_target = result.is_contiguous() && result.dtype() == compute_;
    const bool needs_copies = passes.size() > 1 || !direct_source || !direct_target;
    if (needs_copies && run_in_halves(x, axes, result)) return;

    const Tensor target = direct_target ? result : Tensor::empty(compute_, result.shape());
    if (x.size() == 0) {
      kernels_.combine({}, target.mutable_bytes(), {target.size_in_bytes()});
    } else if (passes.empty()) {
      return result.copy_from(x, context_);
    } else {
      run_passes(direct_source ? x : dense_copy(x, compute_), axes, passes, target);
    }
    if (direct_target) return;
    if (result.is_contiguous()) return helpers::convert(context_, target, result);
    result.copy_from(result.dtype() == compute_ ? target : dense_copy(target, result.dtype()),
                     context_);
  }

 private:
  Tensor dense_copy(const Tensor& tensor, DType dtype) const {
    Tensor copy = Tensor::empty(dtype, tensor.shape());
    helpers::convert(context_, tensor, copy);
    return copy;
  }

  /// Keeps copies and intermediates small by cutting a large problem along its outermost axis that
  /// is several windows long. Says whether it did.
  bool run_in_halves(const Tensor& x, const Axes& axes, const Tensor& result) const {
    constexpr int64_t kSlabBytes = 2 << 20;
    if (std::max(x.size(), result.size()) <= kSlabBytes / kernels_.element_bytes) return false;
    const auto cut = std::ranges::find_if(axes, [](const AxisWindow& axis) {
      return axis.output_size() > 1 &&
             axis.output_size() / 8 >= (axis.reach() - 1) / axis.dimension().stride;
    });
    if (cut == axes.end()) return false;
    const auto axis = static_cast<int>(cut - axes.begin());
    const int64_t outputs = cut->output_size();
    for (const IndexRange half : {IndexRange{0, outputs / 2}, IndexRange{outputs / 2, outputs}}) {
      const IndexRange inputs = cut->inputs_of(half);
      Axes part = axes;
      part[axis] = AxisWindow(cut->restricted_to(half), inputs.size());
      run(x.slice(axis, inputs.begin, inputs.size()), part,
          result.slice(axis, half.begin, half.size()));
    }
    return true;
  }

  void run_passes(Tensor source, const Axes& axes, const Passes& passes,
                  const Tensor& result) const {
    for (const PassAxes& pass : passes) {
      Shape shape = source.shape();
      for (const int axis : {pass.rows, pass.columns}) {
        if (axis != PassAxes::kNone) shape[axis] = axes[axis].output_size();
      }
      Tensor target = &pass == &passes.back() ? result : Tensor::empty(compute_, shape);
      run_pass(context_, kernels_, lay_out(axes, pass, source.shape(), kernels_.element_bytes),
               source.bytes(), target.mutable_bytes());
      source = std::move(target);
    }
  }

  const LaunchContext& context_;
  DType compute_;
  RowKernels kernels_;
};

void reduce_window(const LaunchContext& context, const Tensor& x, Reducer reducer,
                   const Window& window, const Tensor& result) {
  Axes axes;
  for (int axis = 0; axis < x.rank(); ++axis) axes.push_back({window[axis], x.dim(axis)});
  WindowReduction(context, x.dtype(), reducer).run(x, axes, result);
}

}  // namespace

REGISTER_HELPER(helpers::reduce_window, cpu, reduce_window);

}  // namespace ndops::cpu
