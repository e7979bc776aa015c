// Cuts a box window into passes along one or two axes, and gives each to the kernel that suits it.

#include <algorithm>
#include <span>
#include <vector>

#include "helpers_cuda/kernels/dense.h"
#include "helpers_cuda/window/pass.cuh"

namespace ndops::cuda {
namespace {

/// Whether both axes in one trip beat two trips, though a thread then visits the taps' product.
bool is_worth_joining(const Pass& pass, int64_t element_bytes) {
  constexpr int64_t kMostOverlapping = 25;
  constexpr int64_t kMostApart = 64;
  const auto is_apart = [](const AxisWindow& axis) {
    return axis.output_size() == 1 || axis.reach() <= axis.dimension().stride;
  };
  const int64_t taps = pass.rows.max_taps() * pass.columns.max_taps();
  return suits_lines(pass, element_bytes) ||
         taps <= (is_apart(pass.rows) && is_apart(pass.columns) ? kMostApart : kMostOverlapping);
}

/// Into how many parts to cut each window, where there are too few to keep a card busy.
int64_t parts_for(const Pass& pass, int64_t outputs) {
  constexpr int64_t kBusyThreads = 1 << 18;
  constexpr int64_t kLeastTapsEach = 64;
  return std::max<int64_t>(
      std::min(pass.columns.max_taps() / kLeastTapsEach, kBusyThreads / outputs), 1);
}

void run_pass(const LaunchContext& context, const Pass& pass, const Tensor& source,
              const Tensor& target) {
  const int64_t element_bytes = size_of(source.dtype());
  const auto scratch = [&](const Shape& shape) {
    return Tensor::empty(source.dtype(), shape, context.device);
  };
  const AxisWindow& axis = pass.columns;
  if (suits_lines(pass, element_bytes)) return reduce_lines(context, pass, source, target);

  if (pass.rows.dimension().is_trivial() && pass.rows.input_size() == 1 && suits_sliding(axis)) {
    if (pass.cell * element_bytes >= kSectorBytes || pass.planes < kWarpSize) {
      return reduce_sliding(context, pass, source, target);
    }
    // Neighbouring threads need neighbouring memory, so the planes become part of the cell.
    const Shape swap{1, 0, 2};
    const Tensor lines = source.reshape({pass.planes, axis.input_size(), pass.cell});
    const Tensor results = scratch({axis.output_size(), pass.planes, pass.cell});
    reduce_sliding(context, {pass.reducer, 1, pass.rows, axis, pass.planes * pass.cell},
                   lines.permute(swap).contiguous(context), results);
    return target.reshape({pass.planes, axis.output_size(), pass.cell})
        .copy_from(results.permute(swap), context);
  }

  const int64_t parts = parts_for(pass, target.size());
  if (parts == 1) return reduce_boxes(context, pass, 1, source, target);
  const Tensor partial = scratch({target.size() * parts});
  reduce_boxes(context, pass, parts, source, partial);
  const AxisWindow all_parts({.size = parts}, parts);
  run_pass(context, {pass.reducer, target.size() / pass.cell, AxisWindow(1), all_parts, pass.cell},
           partial, target);
}

/// The axes from `first` to `last`, which is the same one or the next.
struct PassAxes {
  int first;
  int last;
};

class Reduction {
 public:
  Reduction(const Tensor& x, Reducer reducer, const Window& window) : reducer_(reducer) {
    axes_.reserve(x.rank());
    for (int axis = 0; axis < x.rank(); ++axis) axes_.emplace_back(window[axis], x.dim(axis));
  }

  /// Both tensors are contiguous and of one dtype.
  void run(const LaunchContext& context, Tensor source, const Tensor& result) const {
    const std::vector<PassAxes> passes = plan(source);
    if (passes.empty()) return result.copy_from(source, context);
    for (const PassAxes& pass : passes) {
      Shape shape = source.shape();
      for (const int axis : {pass.first, pass.last}) shape[axis] = axes_[axis].output_size();
      Tensor target =
          &pass == &passes.back() ? result : Tensor::empty(result.dtype(), shape, context.device);
      run_pass(context, lay_out(pass, source.shape()), source, target);
      source = std::move(target);
    }
  }

 private:
  Pass lay_out(PassAxes pass, std::span<const int64_t> shape) const {
    return {reducer_, element_count(Shape(shape.first(pass.first))),
            pass.first == pass.last ? AxisWindow(1) : axes_[pass.first], axes_[pass.last],
            element_count(Shape(shape.subspan(pass.last + 1)))};
  }

  std::vector<PassAxes> plan(const Tensor& x) const {
    const auto moves = [&](int axis) { return axis >= 0 && !axes_[axis].dimension().is_trivial(); };
    std::vector<PassAxes> passes;
    for (int axis = x.rank() - 1; axis >= 0; --axis) {
      if (!moves(axis)) continue;
      const bool joins = moves(axis - 1) &&
                         is_worth_joining(lay_out({axis - 1, axis}, x.shape()), size_of(x.dtype()));
      passes.push_back({joins ? axis - 1 : axis, axis});
      axis = passes.back().first;
    }
    // What shrinks most goes first, so that no intermediate is larger than both ends.
    std::ranges::sort(passes, {}, [&](PassAxes pass) {
      double growth = 1;
      for (int axis = pass.first; axis <= pass.last; ++axis) {
        growth *= static_cast<double>(axes_[axis].output_size()) / axes_[axis].input_size();
      }
      return std::pair(growth, pass.first);
    });
    return passes;
  }

  Reducer reducer_;
  std::vector<AxisWindow> axes_;
};

void reduce_window(const LaunchContext& context, const Tensor& x, Reducer reducer,
                   const Window& window, const Tensor& result) {
  const auto reduce_into = [&](const Tensor& target) {
    const Tensor source = dense_as(context, x, target.dtype());
    if (x.size() > 0) return Reduction(x, reducer, window).run(context, source, target);
    const AxisWindow all_padding({.padding_high = target.size()}, 0);
    reduce_boxes(context, {reducer, 1, AxisWindow(1), all_padding, 1}, 1, source, target);
  };
  // The extremes of 16-bit floats are exact as they are.
  reducer == Reducer::sum ? compute_widened(context, result, reduce_into) : reduce_into(result);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::reduce_window, reduce_window);

}  // namespace ndops::cuda
