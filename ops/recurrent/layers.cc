// Recurrent layers over whole sequences, in one direction or both.

#include <algorithm>
#include <vector>

#include "ops/recurrent/gates.h"
#include "ops/recurrent/recurrence.h"
#include "ops/staging.h"

namespace ndops {

enum class RecurrentDirection : uint8_t { forward, backward, both };

template <>
struct Choices<RecurrentDirection> {
  static constexpr std::string_view kName = "RecurrentDirection";
  static constexpr std::array kValues{"forward", "backward", "both"};
};

namespace {

/// What the three layers differ in.
struct LayerKind {
  CellKind cell;
  int gates;
  size_t activations;
};

constexpr LayerKind kSimple{CellKind::simple, 1, 1};
constexpr LayerKind kGru{CellKind::gru_reset_after, 3, 2};
constexpr LayerKind kLstm{CellKind::lstm, 4, 3};

void declare_layer(OpBuilder& builder, LayerKind kind) {
  const std::string columns = kind.gates == 1 ? "hidden" : fmt::format("{} hidden", kind.gates);
  builder.input("x", "[time, batch, inputs].")
      .input("input_weights", fmt::format("[directions, inputs, {}], which multiply x.", columns))
      .input("recurrent_weights",
             fmt::format("[directions, hidden, {}], which multiply h.", columns))
      .optional_input("bias", fmt::format("[directions, {}], added to the product of x.", columns))
      .optional_input("recurrent_bias", "The same, added to the product of h.")
      .optional_input("lengths",
                      "[batch]: how many steps count in each sequence. After them y is zero and "
                      "the state stands still.")
      .optional_input("initial_h", "[directions, batch, hidden]; zeros if it is left out.")
      .attr("direction", RecurrentDirection::forward,
            "With both, there are 2 directions, forward first.")
      .attr("batch_first", false, "Whether x and y have the batch before the time.")
      .attr("clip", 0.0, "Unless it is 0, bounds the magnitude of each gate before its activation.")
      .output("y", "[time, batch, directions, hidden]: h after each step.")
      .output("last_h", "[directions, batch, hidden].")
      .allow("x", kFloats)
      .allow("lengths", kIndices);
  for (const char* constant : {"input_weights", "recurrent_weights", "bias", "recurrent_bias"}) {
    builder.same(constant, "x").prepared(constant);
  }
  for (const char* port : {"initial_h", "y", "last_h"}) builder.same(port, "x");
  Recurrence::declare(builder);
}

int direction_count(const OpArguments& op) {
  return op.attr<RecurrentDirection>("direction") == RecurrentDirection::both ? 2 : 1;
}

/// The cell of each direction.
std::vector<Cell> cells_of(const OpArguments& op, LayerKind kind) {
  Cell cell = cell_in_order(op, kind.cell);
  cell.clip = clip_attr(op, "clip");
  if (kind.cell == CellKind::lstm) {
    cell.cell_clip = clip_attr(op, "cell_clip");
    cell.coupled = op.attr<bool>("coupled");
  } else if (kind.cell == CellKind::gru_reset_after && !op.attr<bool>("reset_after")) {
    cell.kind = CellKind::gru_reset_before;
  }
  const std::vector<GateActivation> activations = activations_of(op);
  const size_t count = kind.activations;
  REQUIRE_TRUE(activations.size() == count || activations.size() == 2 * count,
               "activations must have {} or {} names, got {}", count, 2 * count,
               activations.size());
  std::vector<Cell> cells(direction_count(op), cell);
  for (size_t i = 0; i < cells.size(); ++i) {
    const GateActivation* const own = &activations[i * count % activations.size()];
    cells[i].gate_activation = own[0];
    if (count > 1) cells[i].candidate_activation = own[1];
    if (count > 2) cells[i].output_activation = own[2];
  }
  return cells;
}

void infer_layer(ShapeContext& op, LayerKind kind) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& recurrent = op.input("recurrent_weights");
  REQUIRE_TRUE(x.rank() == 3 && recurrent.rank() == 3,
               "x and recurrent_weights must have rank 3, got the shapes {} and {}", x.shape,
               recurrent.shape);
  const int64_t directions = std::ssize(cells_of(op, kind));
  const int64_t batch = x.dim(op.attr<bool>("batch_first") ? 0 : 1);
  const int64_t hidden = recurrent.dim(1);
  const int64_t columns = checked_multiply(kind.gates, hidden);
  const Shape state{directions, batch, hidden};
  require_shape(op, "recurrent_weights", {directions, hidden, columns},
                "[directions, hidden, gates * hidden]");
  require_shape(op, "input_weights", {directions, x.dim(2), columns},
                "[directions, inputs, gates * hidden]");
  for (const char* bias : {"bias", "recurrent_bias"}) {
    require_shape(op, bias, {directions, columns}, "[directions, gates * hidden]");
  }
  require_shape(op, "lengths", {batch}, "[batch]");
  require_shape(op, "initial_h", state, "[directions, batch, hidden]");
  op.set_output("y", x.dtype, {x.dim(0), x.dim(1), directions, hidden});
  op.set_output("last_h", x.dtype, state);
  if (kind.cell != CellKind::lstm) return;
  require_shape(op, "initial_c", state, "[directions, batch, hidden]");
  require_shape(op, "peepholes", {directions, 3 * hidden}, "[directions, 3 * hidden]");
  op.set_output("last_c", x.dtype, state);
}

struct Layer : Kernel {
  /// None if there are no steps to take.
  std::vector<Recurrence> directions;
};

Tensor of_direction(const Tensor& tensor, int direction) {
  return tensor.defined() ? tensor.select(0, direction) : tensor;
}

std::shared_ptr<const Kernel> prepare_directions(const PrepareContext& op, LayerKind kind) {
  const auto layer = std::make_shared<Layer>();
  const Shape& x = op.input("x").shape;
  if (x[0] == 0 || x[1] == 0) return layer;
  for (const Cell& cell : cells_of(op, kind)) {
    const auto direction = static_cast<int>(layer->directions.size());
    const auto part = [&](const char* name) { return of_direction(op.constant(name), direction); };
    layer->directions.emplace_back(op, std::to_string(direction), cell, x,
                                   op.attr<bool>("batch_first"),
                                   CellWeights{part("input_weights"), part("recurrent_weights"),
                                               part("bias"), part("recurrent_bias")});
  }
  return layer;
}

/// The input, forget and output gates' parts of one direction's peepholes.
std::array<Tensor, 3> split_peepholes(const OpContext& op, int direction) {
  if (!op.has_input("peepholes")) return {};
  const Tensor all =
      widened(op.launch(), op.input("peepholes").select(0, direction)).contiguous(op.launch());
  const int64_t hidden = all.size() / 3;
  const int forget = op.attr<LstmGateOrder>("gate_order") == LstmGateOrder::iofg ? 2 : 1;
  return {all.slice(0, 0, hidden), all.slice(0, forget * hidden, hidden),
          all.slice(0, (3 - forget) * hidden, hidden)};
}

/// `results` are y, last_h and perhaps last_c.
void run_directions(const OpContext& op, std::span<const Tensor> results) {
  const LaunchContext& context = op.launch();
  const bool is_lstm = results.size() == 3;
  start_state(context, results[1], op.input("initial_h"));
  if (is_lstm) start_state(context, results[2], op.input("initial_c"));

  const Tensor x = widened(context, op.input("x"));
  const bool batch_first = op.attr<bool>("batch_first");
  const Tensor y = batch_first ? results[0].permute({1, 0, 2, 3}) : results[0];
  Tensor lengths = as_dtype(context, op.input("lengths"), DType::int64);
  if (lengths.defined()) lengths = lengths.contiguous(context);
  int index = 0;
  for (const Recurrence& direction : op.kernel<Layer>().directions) {
    direction.run(context,
                  {.x = x,
                   .batch_first = batch_first,
                   .backward = index > 0 || op.attr<RecurrentDirection>("direction") ==
                                                RecurrentDirection::backward,
                   .lengths = lengths,
                   .peepholes = is_lstm ? split_peepholes(op, index) : std::array<Tensor, 3>(),
                   .h = results[1].select(0, index),
                   .c = is_lstm ? results[2].select(0, index) : Tensor(),
                   .y = y.select(2, index)});
    ++index;
  }
}

void run_without_c(OpContext& op) {
  compute_widened(op, {"y", "last_h"},
                  [&](std::span<const Tensor> results) { run_directions(op, results); });
}

}  // namespace

DECLARE_OP(rnn_layer).doc(
    "Runs a simple recurrent layer over sequences.\n\n"
    "Each step gives h = f(x W + h R + biases). To pack the weights only once, prepare the op.");

DECLARE_TYPES(rnn_layer) {
  declare_layer(types, kSimple);
  declare_activations(types, "tanh", "The name of f.");
}

DECLARE_SHAPE_FN(rnn_layer) {
  infer_layer(op, kSimple);
}

OP_PREPARE(rnn_layer) {
  return prepare_directions(op, kSimple);
}

OP_IMPL(rnn_layer) {
  run_without_c(op);
}

DECLARE_OP(gru_layer).doc(
    "Runs a layer of gated recurrent units over sequences.\n\n"
    "In each step, z and r are f(x W + h R + biases), each with its own columns. The candidate is "
    "n = g(x W + bias + r (h R + recurrent_bias)), and h becomes z h + (1 - z) n. To pack the "
    "weights only once, prepare the op.");

DECLARE_TYPES(gru_layer) {
  declare_layer(types, kGru);
  types
      .attr("gate_order", GruGateOrder::zrn,
            "The order of the blocks of columns. ONNX and Keras use zrn, and PyTorch rzn.")
      .attr("reset_after", true,
            "As in PyTorch and cuDNN. Otherwise n = g(x W + (r h) R + biases), as in the paper.");
  declare_activations(types, "sigmoid,tanh", "The names of f and g, with a comma.");
}

DECLARE_SHAPE_FN(gru_layer) {
  infer_layer(op, kGru);
}

OP_PREPARE(gru_layer) {
  return prepare_directions(op, kGru);
}

OP_IMPL(gru_layer) {
  run_without_c(op);
}

DECLARE_OP(lstm_layer)
    .alias("lstmLayer")
    .doc(
        "Runs a long short-term memory layer over sequences.\n\n"
        "In each step the gates i, f and o and the candidate g are activations of x W + h R + "
        "biases, each with its own columns. Then c becomes f c + i g, and h becomes o times an "
        "activation of c. To pack the weights only once, prepare the op.");

DECLARE_TYPES(lstm_layer) {
  declare_layer(types, kLstm);
  types.optional_input("initial_c", "[directions, batch, hidden]; zeros if it is left out.")
      .optional_input("peepholes",
                      "[directions, 3 hidden], in gate_order without g: the factors by which the "
                      "old c is added to i and f, and the new c to o.")
      .attr("cell_clip", 0.0, "Unless it is 0, bounds the magnitude of c.")
      .attr("coupled", false, "Whether f is 1 - i, whatever its weights.")
      .output("last_c", "[directions, batch, hidden].");
  for (const char* port : {"initial_c", "peepholes", "last_c"}) types.same(port, "x");
  declare_lstm_gate_order(types, LstmGateOrder::ifgo);
  declare_activations(types, "sigmoid,tanh,tanh",
                      "The names for the gates, the candidate and c, with commas.");
}

DECLARE_SHAPE_FN(lstm_layer) {
  infer_layer(op, kLstm);
}

OP_PREPARE(lstm_layer) {
  return prepare_directions(op, kLstm);
}

OP_IMPL(lstm_layer) {
  compute_widened(op, {"y", "last_h", "last_c"},
                  [&](std::span<const Tensor> results) { run_directions(op, results); });
}

}  // namespace ndops
