#include "ops/recurrent/recurrence.h"

#include "core/slots/elementwise.h"
#include "ops/convolution/layer.h"
#include "ops/staging.h"

namespace ndops {
namespace {

Tensor columns_of(const Tensor& tensor, int64_t first, int64_t count) {
  return tensor.defined() ? tensor.slice(-1, first, count) : tensor;
}

/// [..., depth] of rank 3 times `weights`, plus `bias`. A convolution with one tap is that product
/// with weights that are packed once, where matmul would pack them in every step.
std::shared_ptr<const ConvolutionKernel> prepare_product(const PrepareContext& op,
                                                         std::string_view name, const Shape& input,
                                                         const Tensor& weights,
                                                         const Tensor& bias) {
  const DType dtype = summing_dtype(weights.dtype());
  const Tensor taps =
      widened(op.launch(), weights).broadcast_to({1, weights.dim(0), weights.dim(1)});
  ConvolutionSpec spec = convolution_spec(dtype, input, taps.shape(), Window::of({1}), 1);
  spec.algorithm = ConvolutionAlgorithm::gemm;
  return prepare_layer(op, spec, name, taps, as_dtype(op.launch(), bias, dtype));
}

/// The rows of [..., rows, columns] at `index` along `axis`, the other being that of the rows.
CellRows rows_at(const Tensor& tensor, int axis = 0, int64_t index = 0) {
  if (!tensor.defined()) return {};
  const Strides& strides = tensor.strides();
  return {tensor.mutable_bytes() + index * strides[axis] * size_of(tensor.dtype()),
          strides[1 - axis]};
}

}  // namespace

Recurrence::Recurrence(const PrepareContext& op, std::string_view name, const Cell& cell,
                       const Shape& x, bool batch_first, const CellWeights& weights)
    : cell_(cell), columns_(weights.recurrent.dim(1)) {
  const int64_t hidden = weights.recurrent.dim(0);
  const auto prepare_recurrent = [&](int64_t first, int64_t count) {
    return prepare_product(op, fmt::format("{} h {}", name, first),
                           {1, x[batch_first ? 0 : 1], hidden},
                           columns_of(weights.recurrent, first, count),
                           columns_of(weights.recurrent_bias, first, count));
  };
  project_x_ = prepare_product(op, fmt::format("{} x", name), x, weights.input, weights.bias);
  const bool waits_for_reset = cell.kind == CellKind::gru_reset_before;
  project_h_ = prepare_recurrent(0, waits_for_reset ? 2 * hidden : columns_);
  if (waits_for_reset) project_reset_h_ = prepare_recurrent(2 * hidden, hidden);
}

void Recurrence::run(const LaunchContext& context, const Sequence& sequence) const {
  const Tensor& x = sequence.x;
  const int time_axis = sequence.batch_first ? 1 : 0;
  const int64_t steps = x.dim(time_axis);
  const int64_t batch = sequence.h.dim(0);
  const int64_t hidden = sequence.h.dim(1);
  const auto room = [&](const Shape& shape) { return Tensor::empty(x.dtype(), shape, x.device()); };

  const Tensor projected = room({x.dim(0), x.dim(1), columns_});
  project_x_->run(context, x, {}, projected);

  const Tensor h = sequence.h.reshape({1, batch, hidden});
  const Tensor recurrent = room({1, batch, project_reset_h_ ? 2 * hidden : columns_});
  const Tensor reset_h = project_reset_h_ ? room(h.shape()) : Tensor();
  Tensor candidate = project_reset_h_ ? room(h.shape()) : Tensor();
  if (cell_.kind == CellKind::gru_reset_after) candidate = recurrent.slice(-1, 2 * hidden, hidden);

  CellStep step{.cell = cell_, .dtype = x.dtype(), .batch = batch, .hidden = hidden};
  if (sequence.lengths.defined()) step.lengths = sequence.lengths.data<int64_t>();
  step.recurrent = rows_at(recurrent);
  step.recurrent_candidate = rows_at(candidate);
  for (size_t i = 0; i < step.peepholes.size(); ++i) {
    step.peepholes[i] = sequence.peepholes[i].bytes();
  }
  step.h = rows_at(h);
  if (sequence.c.defined()) step.c = rows_at(sequence.c.reshape(h.shape()));

  // Going backward, a short sequence keeps its first state until the time reaches its end.
  for (int64_t turn = 0; turn < steps; ++turn) {
    step.time = sequence.backward ? steps - 1 - turn : turn;
    step.projected = rows_at(projected, time_axis, step.time);
    project_h_->run(context, h, {}, recurrent);
    if (project_reset_h_) {
      step.cell.kind = CellKind::gru_reset;
      step.y = rows_at(reset_h);
      helpers::step_cell(context, step);
      project_reset_h_->run(context, reset_h, {}, candidate);
      step.cell.kind = cell_.kind;
    }
    step.y = rows_at(sequence.y, 0, step.time);
    for (int i = 0; i < kLstmTraces; ++i) {
      step.traces[i] = rows_at(sequence.traces[i], 0, step.time);
    }
    helpers::step_cell(context, step);
  }
}

void Recurrence::declare(OpBuilder& builder) {
  builder.family("recurrent")
      .helper(helpers::prepare_convolution)
      .helper(helpers::step_cell)
      .helper(helpers::convert);
}

void start_state(const LaunchContext& context, const Tensor& state, const Tensor& initial) {
  state.copy_from(initial.defined() ? widened(context, initial) : scalar_of(state.dtype(), 0),
                  context);
}

void require_shape(const OpArguments& op, std::string_view name, const Shape& shape,
                   std::string_view meaning) {
  REQUIRE_TRUE(!op.has_input(name) || op.input(name).shape == shape,
               "{} must be {}, which is {}, got shape {}", name, meaning, shape,
               op.input(name).shape);
}

double clip_attr(const OpArguments& op, std::string_view name) {
  const double limit = op.attr<double>(name);
  REQUIRE_TRUE(limit >= 0, "{} must not be negative, got {}", name, limit);
  return limit == 0 ? Cell::kNoClip : limit;
}

}  // namespace ndops
