// The gates of a recurrent cell: a thread for each unit of each row.

#include "core/slots/recurrent.h"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

template <class T>
struct Unit {
  const CellStep& step;
  int64_t row;
  int64_t column;

  __device__ T& at(const CellRows& rows, int gate = 0) const {
    return rows.row<T>(row)[gate * step.hidden + column];
  }
  __device__ T sum(int gate) const { return at(step.projected, gate) + at(step.recurrent, gate); }
  __device__ T peeping(T x, const void* weights, T c) const {
    return weights == nullptr ? x : x + static_cast<const T*>(weights)[column] * c;
  }
  __device__ static T clipped(T x, double limit) {
    const auto bound = static_cast<T>(limit);
    return x < -bound ? -bound : x > bound ? bound : x;
  }
  __device__ T gate(T x) const { return step.cell.gate_activation(clipped(x, step.cell.clip)); }
  __device__ T candidate(T x) const {
    return step.cell.candidate_activation(clipped(x, step.cell.clip));
  }

  __device__ T lstm() const {
    const Cell& cell = step.cell;
    const T old = at(step.c);
    const T input = gate(peeping(sum(cell.input), step.peepholes[0], old));
    const T forget_sum = sum(cell.forget) + static_cast<T>(cell.forget_bias);
    const T forget = cell.coupled ? 1 - input : gate(peeping(forget_sum, step.peepholes[1], old));
    const T fresh = candidate(sum(cell.candidate));
    const T c = clipped(forget * old + input * fresh, cell.cell_clip);
    const T output = gate(peeping(sum(cell.output), step.peepholes[2], c));
    const T shown = cell.output_activation(c);
    at(step.c) = c;
    if (step.traces[0].data != nullptr) {
      const T traces[kLstmTraces] = {input, c, forget, output, fresh, shown};
#pragma unroll
      for (int i = 0; i < kLstmTraces; ++i) at(step.traces[i]) = traces[i];
    }
    return output * shown;
  }

  __device__ T gru() const {
    const Cell& cell = step.cell;
    if (cell.kind == CellKind::gru_reset) return at(step.h) * gate(sum(cell.input));
    T memory = at(step.recurrent_candidate);
    if (cell.kind == CellKind::gru_reset_after) memory *= gate(sum(cell.input));
    const T update = gate(sum(cell.forget));
    const T fresh = candidate(at(step.projected, cell.candidate) + memory);
    return update * at(step.h) + (1 - update) * fresh;
  }
};

template <class T>
__global__ void step_units(const CellStep step) {
  const CellKind kind = step.cell.kind;
  for (const int64_t index : thread_items(step.batch * step.hidden)) {
    const Unit<T> unit{step, index / step.hidden, index % step.hidden};
    if (step.lengths != nullptr && step.lengths[unit.row] <= step.time) {
      unit.at(step.y) = 0;
      continue;
    }
    const T h = kind == CellKind::lstm     ? unit.lstm()
                : kind == CellKind::simple ? unit.gate(unit.sum(0))
                                           : unit.gru();
    unit.at(step.y) = h;
    if (kind != CellKind::gru_reset) unit.at(step.h) = h;
  }
}

void step_cell(const LaunchContext& context, const CellStep& step) {
  launch(context, thread_for_each(step.batch * step.hidden),
         step.dtype == DType::float32 ? step_units<float> : step_units<double>, step);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::step_cell, step_cell);

}  // namespace ndops::cuda
