// The gates of a recurrent cell in one pass: each vector of units stays in registers from the two
// matrix products to the new state.

#include <algorithm>
#include <type_traits>

#include "core/slots/recurrent.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"
#include "blas/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace tile = blas::HWY_NAMESPACE;
using tile::kLanes;
using tile::Vector;

template <class T>
HWY_INLINE Vector<T> in_every_lane(double value) {
  return hn::Set(hn::ScalableTag<T>(), static_cast<T>(value));
}

/// Keeps a NaN.
template <class V>
HWY_INLINE V clamp(V x, V lowest, V highest) {
  return hn::IfThenElse(hn::Lt(x, lowest), lowest, hn::IfThenElse(hn::Gt(x, highest), highest, x));
}

template <class T>
HWY_NOINLINE void activate_lanes(const GateActivation& activation, T* lanes) {
  for (int64_t i = 0; i < kLanes<T>; ++i) lanes[i] = activation(lanes[i]);
}

template <class T>
HWY_INLINE Vector<T> activate(const GateActivation& activation, Vector<T> x) {
  const hn::ScalableTag<T> d;
  if constexpr (std::is_same_v<T, float>) {
    if (activation.function == GateFunction::sigmoid) return tile::vector_math::sigmoid(d, x);
    if (activation.function == GateFunction::tanh) return tile::vector_math::tanh(d, x);
    if (activation.function == GateFunction::relu) return tile::vector_math::at_least(d, x, 0);
    if (activation.function == GateFunction::hard_sigmoid) {
      return clamp(in_every_lane<T>(activation.alpha) * x + in_every_lane<T>(activation.beta),
                   in_every_lane<T>(0), in_every_lane<T>(1));
    }
  }
  HWY_ALIGN T lanes[kLanes<T>];
  hn::Store(x, d, lanes);
  activate_lanes(activation, lanes);
  return hn::Load(d, lanes);
}

/// Up to a vector of one row's units.
template <class T>
struct Units {
  const CellStep& step;
  int64_t row;
  int64_t first;
  int64_t count;

  HWY_INLINE Vector<T> load(const T* values) const {
    return count == kLanes<T> ? tile::load(values + first) : tile::load(values + first, count);
  }
  HWY_INLINE Vector<T> load(const CellRows& rows, int gate = 0) const {
    return load(rows.row<T>(row) + gate * step.hidden);
  }
  HWY_INLINE void store(Vector<T> values, const CellRows& rows) const {
    T* const target = rows.row<T>(row) + first;
    if (count == kLanes<T>) return tile::store(values, target);
    tile::store(values, target, count);
  }

  HWY_INLINE Vector<T> sum(int gate) const {
    return load(step.projected, gate) + load(step.recurrent, gate);
  }
  HWY_INLINE Vector<T> peeping(Vector<T> x, int peephole, Vector<T> c) const {
    const auto* const weights = static_cast<const T*>(step.peepholes[peephole]);
    return weights == nullptr ? x : hn::MulAdd(load(weights), c, x);
  }
  HWY_INLINE Vector<T> clipped(Vector<T> x, double limit) const {
    return limit == Cell::kNoClip ? x : clamp(x, in_every_lane<T>(-limit), in_every_lane<T>(limit));
  }
  HWY_INLINE Vector<T> gate(Vector<T> x) const {
    return activate<T>(step.cell.gate_activation, clipped(x, step.cell.clip));
  }
  HWY_INLINE Vector<T> candidate(Vector<T> x) const {
    return activate<T>(step.cell.candidate_activation, clipped(x, step.cell.clip));
  }

  HWY_INLINE Vector<T> lstm() const {
    const Cell& cell = step.cell;
    const Vector<T> old = load(step.c);
    const Vector<T> input = gate(peeping(sum(cell.input), 0, old));
    const Vector<T> forget =
        cell.coupled ? in_every_lane<T>(1) - input
                     : gate(peeping(sum(cell.forget) + in_every_lane<T>(cell.forget_bias), 1, old));
    const Vector<T> fresh = candidate(sum(cell.candidate));
    const Vector<T> c = clipped(hn::MulAdd(forget, old, input * fresh), cell.cell_clip);
    const Vector<T> output = gate(peeping(sum(cell.output), 2, c));
    const Vector<T> shown = activate<T>(cell.output_activation, c);
    store(c, step.c);
    if (step.traces[0].data != nullptr) {
      const Vector<T> traces[kLstmTraces] = {input, c, forget, output, fresh, shown};
      for (int i = 0; i < kLstmTraces; ++i) store(traces[i], step.traces[i]);
    }
    return output * shown;
  }

  HWY_INLINE Vector<T> gru() const {
    const Cell& cell = step.cell;
    Vector<T> memory = load(cell.kind == CellKind::gru_reset ? step.h : step.recurrent_candidate);
    if (cell.kind != CellKind::gru_reset_before) memory = memory * gate(sum(cell.input));
    if (cell.kind == CellKind::gru_reset) return memory;
    const Vector<T> update = gate(sum(cell.forget));
    const Vector<T> fresh = candidate(load(step.projected, cell.candidate) + memory);
    return hn::MulAdd(update, load(step.h), (in_every_lane<T>(1) - update) * fresh);
  }
};

template <class T>
void step_rows_of(const CellStep& step, int64_t begin, int64_t end) {
  const CellKind kind = step.cell.kind;
  for (int64_t row = begin; row < end; ++row) {
    if (step.lengths != nullptr && step.lengths[row] <= step.time) {
      std::fill_n(step.y.row<T>(row), step.hidden, T{0});
      continue;
    }
    for (int64_t first = 0; first < step.hidden; first += kLanes<T>) {
      const Units<T> units{step, row, first, std::min(kLanes<T>, step.hidden - first)};
      const Vector<T> h = kind == CellKind::lstm     ? units.lstm()
                          : kind == CellKind::simple ? units.gate(units.sum(0))
                                                     : units.gru();
      units.store(h, step.y);
      if (kind != CellKind::gru_reset) units.store(h, step.h);
    }
  }
}

void step_rows(const CellStep& step, int64_t begin, int64_t end) {
  if (step.dtype == DType::float32) return step_rows_of<float>(step, begin, end);
  step_rows_of<double>(step, begin, end);
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(step_rows);

void step_cell(const LaunchContext& context, const CellStep& step) {
  constexpr int64_t kGrainUnits = 2048;
  context.parallel_for(
      step.batch, ceil_divide(kGrainUnits, step.hidden),
      [&](int64_t begin, int64_t end) { HWY_DYNAMIC_DISPATCH(step_rows)(step, begin, end); });
}

}  // namespace

REGISTER_HELPER(helpers::step_cell, cpu, step_cell);

}  // namespace ndops::cpu
#endif
