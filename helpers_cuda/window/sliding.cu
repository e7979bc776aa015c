// Long windows, after van Herk, Gil and Werman. Every window of a run is a suffix of the run's
// first one, followed by a prefix of what comes after that:
//
//     window 0   a b c d |
//     window 1     b c d | e
//     window 2       c d | e f
//
// A thread walks back to write the suffixes, then forward to join the prefixes to them. So each
// element is read twice, nothing is subtracted, and there is no scratch.

#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/window/pass.cuh"
#include "helpers_cuda/window/reducers.cuh"

namespace ndops::cuda {
namespace {

/// The windows, a period apart, that start within the first of them.
int64_t run_length(const AxisWindow& axis) {
  return std::min((axis.reach() - 1) / axis.dimension().stride / axis.period() + 1,
                  ceil_divide(axis.output_size(), axis.period()));
}

struct RunGrid {
  Divider runs;
  /// Under window dilation, this many runs interleave.
  Divider period;
  Divider packs;
  int64_t length;
  int64_t items;
};

template <class Op, class T = typename Op::Element>
__global__ void reduce_runs(Op op, Pass pass, RunGrid grid, const T* __restrict__ source,
                            T* __restrict__ target) {
  const AxisWindow& axis = pass.columns;
  const int64_t period = axis.period();
  const auto last_of = [&](WindowTaps taps) { return taps.first + (taps.count - 1) * axis.step(); };
  for (const int64_t item : thread_items(grid.items)) {
    const auto [cell, pack] = grid.packs.divide(item);
    const auto [span, phase] = grid.period.divide(cell);
    const auto [plane, run] = grid.runs.divide(span);
    const int64_t first = run * grid.length * period + phase;
    if (first >= axis.output_size()) continue;
    const int64_t later = grid.period.divide(axis.output_size() - 1 - first).quotient;
    const int64_t last = first + std::min(later, grid.length - 1) * period;

    const int64_t offset = pack * Pack<T>::kSize;
    const int64_t count = pass.cell - offset;
    const T* const inputs = source + plane * axis.input_size() * pass.cell + offset;
    T* const outputs = target + plane * axis.output_size() * pass.cell + offset;
    const WindowTaps leading = axis.taps(first);

    Running<Op> suffix(op);
    int64_t input = leading.count > 0 ? last_of(leading) : -1;
    for (int64_t output = last; output >= first; output -= period) {
      const WindowTaps taps = axis.taps(output);
      for (; taps.count > 0 && input >= taps.first; input -= axis.step()) {
        suffix.include(inputs + input * pass.cell, count);
      }
      suffix.values.store_some(outputs + output * pass.cell, count);
    }

    Running<Op> prefix(op);
    input = leading.count > 0 ? last_of(leading) + axis.step() : 0;
    for (int64_t output = first + period; output <= last; output += period) {
      const WindowTaps taps = axis.taps(output);
      if (taps.count == 0) continue;
      for (input = std::max(input, taps.first); input <= last_of(taps); input += axis.step()) {
        prefix.include(inputs + input * pass.cell, count);
      }
      Running<Op> whole = prefix;
      whole.include(outputs + output * pass.cell, count);
      whole.values.store_some(outputs + output * pass.cell, count);
    }
  }
}

}  // namespace

bool suits_sliding(const AxisWindow& axis) {
  constexpr int64_t kLeastTaps = 9;
  constexpr int64_t kLeastRun = 4;
  return axis.max_taps() >= kLeastTaps && run_length(axis) >= kLeastRun;
}

void reduce_sliding(const LaunchContext& context, const Pass& pass, const Tensor& source,
                    const Tensor& target) {
  const AxisWindow& axis = pass.columns;
  const int64_t length = run_length(axis);
  const int64_t runs = ceil_divide(axis.output_size(), length * axis.period());
  const int64_t packs = ceil_divide(pass.cell * size_of(source.dtype()), kPackBytes);
  const RunGrid grid{Divider(runs), Divider(axis.period()), Divider(packs), length,
                     pass.planes * runs * axis.period() * packs};
  dispatch_reducer(source.dtype(), pass.reducer, [&]<class Op>(Op op) {
    launch(context, thread_for_each(grid.items), reduce_runs<Op>, op, pass, grid,
           elements_of<Op>(source), mutable_elements_of<Op>(target));
  });
}

}  // namespace ndops::cuda
