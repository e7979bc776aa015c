// Cells that keep the weights of x and h in one matrix, and give out their gates.

#include <optional>

#include "ops/recurrent/gates.h"
#include "ops/recurrent/recurrence.h"
#include "ops/staging.h"

namespace ndops {
namespace {

const std::initializer_list<std::string_view> kLstmOutputs{
    "input_gate", "c", "forget_gate", "output_gate", "candidate", "tanh_c", "h"};
constexpr std::array kPeepholes{"input_peephole", "forget_peephole", "output_peephole"};

/// `leading` is the axes of x and the outputs before the last.
void declare_lstm_block(OpBuilder& builder, std::string_view leading) {
  builder.input("x", fmt::format("[{}, inputs].", leading))
      .input("initial_c", "[batch, hidden].")
      .input("initial_h", "[batch, hidden].")
      .input("weights", "[inputs + hidden, 4 hidden]: the rows for x, then those for h.")
      .allow("x", kFloats);
  for (const char* peephole : kPeepholes) {
    builder.optional_input(peephole, "[hidden]: the factors by which c is added to that gate.")
        .same(peephole, "x");
  }
  builder.optional_input("bias", "[4 hidden].")
      .attr("forget_bias", 0.0, "Added to the forget gate before its sigmoid.")
      .attr("cell_clip", 0.0, "Unless it is 0, bounds the magnitude of c.")
      .prepared("weights")
      .prepared("bias");
  declare_lstm_gate_order(builder, LstmGateOrder::igfo);
  for (const char* input : {"initial_c", "initial_h", "weights", "bias"}) builder.same(input, "x");
  for (const std::string_view output : kLstmOutputs) {
    builder.output(output, fmt::format("[{}, hidden].", leading)).same(output, "x");
  }
  Recurrence::declare(builder);
}

/// Checks x against initial_h, and gives the outputs' shape.
Shape shape_of_states(const OpArguments& op, int rank) {
  Shape shape = op.input("x").shape;
  const Shape& h = op.input("initial_h").shape;
  REQUIRE_TRUE(shape.size() == rank, "x must have rank {}, got shape {}", rank, shape);
  REQUIRE_TRUE(h.size() == 2 && h[0] == shape[rank - 2],
               "initial_h must be [batch, hidden] with the batch of x {}, got shape {}", shape, h);
  shape.back() = h[1];
  return shape;
}

void require_weights(const OpArguments& op, std::string_view weights, std::string_view bias,
                     int gates) {
  const int64_t hidden = op.input("initial_h").dim(1);
  const int64_t columns = checked_multiply(gates, hidden);
  require_shape(op, weights, {checked_add(op.input("x").dim(-1), hidden), columns},
                "[inputs + hidden, gates * hidden]");
  require_shape(op, bias, {columns}, "[gates * hidden]");
}

void infer_lstm_block(ShapeContext& op, int rank) {
  const Shape shape = shape_of_states(op, rank);
  require_shape(op, "initial_c", op.input("initial_h").shape, "[batch, hidden]");
  require_weights(op, "weights", "bias", 4);
  for (const char* peephole : kPeepholes) require_shape(op, peephole, {shape.back()}, "[hidden]");
  clip_attr(op, "cell_clip");
  for (const std::string_view name : kLstmOutputs) op.set_output(name, op.input("x").dtype, shape);
}

struct LstmBlock : Kernel {
  int64_t steps = 0;
  /// Absent if there are no steps.
  std::optional<Recurrence> recurrence;
};

std::shared_ptr<const Kernel> prepare_lstm_block(const PrepareContext& op, int64_t steps) {
  const auto block = std::make_shared<LstmBlock>();
  if (steps == 0) return block;
  Cell cell = cell_in_order(op, CellKind::lstm);
  cell.forget_bias = op.attr<double>("forget_bias");
  cell.cell_clip = clip_attr(op, "cell_clip");
  const TensorSpec& x = op.input("x");
  const Tensor& weights = op.constant("weights");
  const int64_t inputs = x.dim(-1);
  block->steps = steps;
  block->recurrence.emplace(
      op, "weights", cell, Shape{steps, x.dim(-2), inputs}, false,
      CellWeights{weights.slice(0, 0, inputs), weights.slice(0, inputs, weights.dim(0) - inputs),
                  op.constant("bias")});
  return block;
}

void run_lstm_block(OpContext& op) {
  const LaunchContext& context = op.launch();
  const auto& block = op.kernel<LstmBlock>();
  const auto taken = [&](const Tensor& tensor) {
    return tensor.rank() == 3 ? tensor.slice(0, 0, block.steps)
                              : tensor.reshape({1, tensor.dim(0), tensor.dim(1)}, context);
  };
  compute_widened(op, kLstmOutputs, [&](std::span<const Tensor> results) {
    for (const Tensor& result : results) {
      const int64_t rest = result.rank() == 3 ? result.dim(0) - block.steps : 0;
      if (rest > 0) start_state(context, result.slice(0, block.steps, rest), {});
    }
    if (!block.recurrence) return;
    Sequence sequence{.x = widened(context, taken(op.input("x"))),
                      .h = widened(context, op.input("initial_h")).clone(context),
                      .c = widened(context, op.input("initial_c")).clone(context),
                      .y = taken(results.back())};
    for (size_t i = 0; i < kPeepholes.size(); ++i) {
      if (!op.has_input(kPeepholes[i])) continue;
      sequence.peepholes[i] = widened(context, op.contiguous_input(kPeepholes[i]));
    }
    for (int i = 0; i < kLstmTraces; ++i) sequence.traces[i] = taken(results[i]);
    block.recurrence->run(context, sequence);
  });
}

}  // namespace

DECLARE_OP(lstm_block_cell)
    .alias("lstmBlockCell")
    .doc(
        "Takes one step of an LSTM with sigmoid gates and tanh, and gives all that it works "
        "out.\n\nThe new state is the outputs c and h; lstm_layer has the formulas.");

DECLARE_TYPES(lstm_block_cell) {
  declare_lstm_block(types, "batch");
}

DECLARE_SHAPE_FN(lstm_block_cell) {
  infer_lstm_block(op, 2);
}

OP_PREPARE(lstm_block_cell) {
  return prepare_lstm_block(op, 1);
}

OP_IMPL(lstm_block_cell) {
  run_lstm_block(op);
}

DECLARE_OP(lstm_block)
    .alias("lstmBlock")
    .doc("Runs lstm_block_cell over sequences, and gives each step's outputs.");

DECLARE_TYPES(lstm_block) {
  declare_lstm_block(types, "time, batch");
  types.attr("steps", -1, "How many to take, or -1 for all. Later outputs are zeros.")
      .attribute_input("steps");
}

DECLARE_SHAPE_FN(lstm_block) {
  infer_lstm_block(op, 3);
  const int64_t steps = op.attr<int64_t>("steps");
  REQUIRE_TRUE(steps >= -1 && steps <= op.input("x").dim(0), "x has {} steps, but steps is {}",
               op.input("x").dim(0), steps);
}

OP_PREPARE(lstm_block) {
  const int64_t steps = op.attr<int64_t>("steps");
  return prepare_lstm_block(op, steps < 0 ? op.input("x").dim(0) : steps);
}

OP_IMPL(lstm_block) {
  run_lstm_block(op);
}

DECLARE_OP(gru_cell)
    .alias("gruCell")
    .family("recurrent")
    .doc(
        "Takes one step of a gated recurrent unit, and gives all that it works out.\n\n"
        "With [,] joining columns, [reset, update] = sigmoid([x, h] gate_weights + gate_bias), "
        "candidate = tanh([x, reset h] candidate_weights + candidate_bias), and the new h is "
        "update h + (1 - update) candidate.")
    .input("x", "[batch, inputs].")
    .input("initial_h", "[batch, hidden].")
    .input("gate_weights", "[inputs + hidden, 2 hidden].")
    .input("candidate_weights", "[inputs + hidden, hidden].")
    .input("gate_bias", "[2 hidden].")
    .input("candidate_bias", "[hidden].")
    .output("reset", "[batch, hidden].")
    .output("update", "[batch, hidden].")
    .output("candidate", "[batch, hidden].")
    .output("h", "[batch, hidden].")
    .composed_of({"concat", "matmul", "add", "subtract", "multiply", "sigmoid", "tanh", "cast"});

DECLARE_TYPES(gru_cell) {
  types.allow("x", kFloats);
  for (const char* port : {"initial_h", "gate_weights", "candidate_weights", "gate_bias",
                           "candidate_bias", "reset", "update", "candidate", "h"}) {
    types.same(port, "x");
  }
}

DECLARE_SHAPE_FN(gru_cell) {
  const Shape shape = shape_of_states(op, 2);
  require_weights(op, "gate_weights", "gate_bias", 2);
  require_weights(op, "candidate_weights", "candidate_bias", 1);
  for (const char* name : {"reset", "update", "candidate", "h"}) {
    op.set_output(name, op.input("x").dtype, shape);
  }
}

OP_IMPL(gru_cell) {
  const LaunchContext& context = op.launch();
  const auto input = [&](std::string_view name) { return widened(context, op.input(name)); };
  const auto apply = [&](std::string_view name, std::initializer_list<Tensor> inputs,
                         const Tensor& output = {}) {
    return call(name, inputs, {}, context, {output})[0];
  };
  const Tensor x = input("x");
  const Tensor h = input("initial_h");
  const auto project = [&](const Tensor& state, std::string_view weights, std::string_view bias) {
    const Tensor joined = call("concat", {x, state}, {{"axis", 1}}, context)[0];
    return apply("add", {apply("matmul", {joined, input(weights)}), input(bias)});
  };
  compute_widened(op, {"reset", "update", "candidate", "h"}, [&](std::span<const Tensor> results) {
    const int64_t hidden = h.dim(1);
    const Tensor gates = project(h, "gate_weights", "gate_bias");
    const Tensor reset = apply("sigmoid", {gates.slice(1, 0, hidden)}, results[0]);
    const Tensor update = apply("sigmoid", {gates.slice(1, hidden, hidden)}, results[1]);
    const Tensor sums =
        project(apply("multiply", {reset, h}), "candidate_weights", "candidate_bias");
    const Tensor candidate = apply("tanh", {sums}, results[2]);
    apply("add", {candidate, apply("multiply", {update, apply("subtract", {h, candidate})})},
          results[3]);
  });
}

}  // namespace ndops
