// ND4J's recurrent ops whose weights have no axis for the directions. Each runs one of layers.cc.

#include "ops/recurrent/gates.h"
#include "ops/recurrent/recurrence.h"
#include "ops/reduce/steps.h"

namespace ndops {
namespace {

/// With a first axis of size 1, unless it is undefined.
Tensor lifted(const Tensor& x) {
  return x.defined() ? x.broadcast_to(joined({1}, x.shape())) : x;
}

/// The names of one direction's ports.
struct Direction {
  std::string prefix;
  std::string_view name;

  std::string operator()(std::string_view port) const { return prefix + std::string(port); }
};

Direction only() {
  return {"", "forward"};
}
std::array<Direction, 2> both() {
  return {{{"forward_", "forward"}, {"backward_", "backward"}}};
}

void declare_x(OpBuilder& types, std::string_view doc) {
  uses_index_helpers(types).family("recurrent").input("x", doc).allow("x", kFloats);
}

void add_input(OpBuilder& types, std::string_view name, std::string_view doc) {
  types.input(name, doc).same(name, "x");
}
void add_optional_input(OpBuilder& types, std::string_view name, std::string_view doc) {
  types.optional_input(name, doc).same(name, "x");
}
void add_output(OpBuilder& types, std::string_view name, std::string_view doc) {
  types.output(name, doc).same(name, "x");
}

/// Checks the rank of x and the two matrices, and gives the number of hidden units.
int64_t hidden_units(const OpArguments& op, int rank, int gates, const Direction& of = only()) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& recurrent = op.input(of("recurrent_weights"));
  REQUIRE_TRUE(x.rank() == rank && recurrent.rank() == 2,
               "x must have rank {} and {} rank 2, got the shapes {} and {}", rank,
               of("recurrent_weights"), x.shape, recurrent.shape);
  const int64_t hidden = recurrent.dim(0);
  const int64_t columns = checked_multiply(gates, hidden);
  require_shape(op, of("recurrent_weights"), {hidden, columns}, "[hidden, gates * hidden]");
  require_shape(op, of("input_weights"), {x.dim(-1), columns}, "[inputs, gates * hidden]");
  return hidden;
}

// Simple recurrent layers.

void declare_rnn_inputs(OpBuilder& types, std::span<const Direction> directions) {
  declare_x(types, "[time, batch, inputs], or with the batch first.");
  for (const Direction& of : directions) {
    add_input(types, of("input_weights"), "[inputs, hidden].");
    add_input(types, of("recurrent_weights"), "[hidden, hidden].");
    add_input(types, of("bias"), "[2 hidden]: two biases, which are both added.");
  }
  for (const Direction& of : directions) {
    add_optional_input(types, of("initial_h"), "[batch, hidden]; zeros if it is left out.");
  }
  types.optional_input("lengths", "[batch]: how many steps count, as for rnn_layer.")
      .allow("lengths", kIndices)
      .composed_of({"rnn_layer"});
}

void declare_batch_first(OpBuilder& types, bool usually) {
  types.attr("batch_first", usually, "Whether the sequences have the batch before the time.");
}

struct RnnShapes {
  Shape y;
  Shape last_h;
};

RnnShapes rnn_shapes(const OpArguments& op, const Direction& of) {
  const int64_t hidden = hidden_units(op, 3, 1, of);
  const Shape& x = op.input("x").shape;
  const Shape state{x[op.attr<bool>("batch_first") ? 0 : 1], hidden};
  require_shape(op, of("bias"), {2 * hidden}, "[2 * hidden]");
  require_shape(op, of("initial_h"), state, "[batch, hidden]");
  require_shape(op, "lengths", {state[0]}, "[batch]");
  return {{x[0], x[1], hidden}, state};
}

/// Delivers the direction's last_h, and returns its y.
Tensor run_rnn(OpContext& op, const Direction& of) {
  const Tensor bias = lifted(op.input(of("bias")));
  const int64_t hidden = bias.dim(1) / 2;
  const std::vector<Tensor> results =
      call("rnn_layer",
           {op.input("x"), lifted(op.input(of("input_weights"))),
            lifted(op.input(of("recurrent_weights"))), bias.slice(1, 0, hidden),
            bias.slice(1, hidden, hidden), op.input("lengths"), lifted(op.input(of("initial_h")))},
           {{"direction", std::string(of.name)}, {"batch_first", op.attr<bool>("batch_first")}},
           op.launch());
  deliver(op, of("last_h"), results[1]);
  return results[0].select(2, 0);
}

constexpr std::string_view kSequenceDoc = "h after each step: the first two axes of x, and hidden.";

OpBuilder rnn(std::string_view name, bool batch_first) {
  OpBuilder builder(name);
  declare_rnn_inputs(builder, std::array{only()});
  declare_batch_first(builder, batch_first);
  add_output(builder, "y", kSequenceDoc);
  add_output(builder, "last_h", "[batch, hidden].");
  builder.shape_function([](ShapeContext& op) {
    const RnnShapes shapes = rnn_shapes(op, only());
    op.set_output("y", op.input("x").dtype, shapes.y);
    op.set_output("last_h", op.input("x").dtype, shapes.last_h);
  });
  return builder;
}

}  // namespace

static OpBuilder ndops_op_static_rnn =
    rnn("static_rnn", false).doc("Runs h = tanh(x W + h R + biases) over sequences, time first.");
OP_IMPL(static_rnn) {
  deliver(op, "y", run_rnn(op, only()));
}

static OpBuilder ndops_op_dynamic_rnn =
    rnn("dynamic_rnn", true).doc("Runs h = tanh(x W + h R + biases) over sequences, batch first.");
OP_IMPL(dynamic_rnn) {
  deliver(op, "y", run_rnn(op, only()));
}

DECLARE_OP(static_bidirectional_rnn)
    .doc("Runs static_rnn forward and backward, each with its own units, and joins the two.")
    .composed_of({"concat"});

DECLARE_TYPES(static_bidirectional_rnn) {
  declare_rnn_inputs(types, both());
  declare_batch_first(types, false);
  add_output(types, "y", "The first two axes of x, and the forward and then the backward units.");
  for (const Direction& of : both()) add_output(types, of("last_h"), "[batch, hidden].");
}

DECLARE_SHAPE_FN(static_bidirectional_rnn) {
  const DType dtype = op.input("x").dtype;
  Shape y = rnn_shapes(op, both()[0]).y;
  y.back() += rnn_shapes(op, both()[1]).y.back();
  op.set_output("y", dtype, y);
  for (const Direction& of : both()) op.set_output(of("last_h"), dtype, rnn_shapes(op, of).last_h);
}

OP_IMPL(static_bidirectional_rnn) {
  Steps{op}("concat", {run_rnn(op, both()[0]), run_rnn(op, both()[1])}, {{"axis", 2}},
            op.output("y"));
}

DECLARE_OP(dynamic_bidirectional_rnn)
    .doc("Runs dynamic_rnn forward and backward, each with its own units.");

DECLARE_TYPES(dynamic_bidirectional_rnn) {
  declare_rnn_inputs(types, both());
  declare_batch_first(types, true);
  for (const Direction& of : both()) add_output(types, of("y"), kSequenceDoc);
  for (const Direction& of : both()) add_output(types, of("last_h"), "[batch, hidden].");
}

DECLARE_SHAPE_FN(dynamic_bidirectional_rnn) {
  const DType dtype = op.input("x").dtype;
  for (const Direction& of : both()) op.set_output(of("y"), dtype, rnn_shapes(op, of).y);
  for (const Direction& of : both()) op.set_output(of("last_h"), dtype, rnn_shapes(op, of).last_h);
}

OP_IMPL(dynamic_bidirectional_rnn) {
  for (const Direction& of : both()) deliver(op, of("y"), run_rnn(op, of));
}

DECLARE_OP(gru)
    .doc("Runs gru_layer forward, with the gates in the order reset, update, candidate.")
    .composed_of({"gru_layer"});

DECLARE_TYPES(gru) {
  declare_x(types, "[time, batch, inputs].");
  add_input(types, "initial_h", "[batch, hidden].");
  add_input(types, "input_weights", "[inputs, 3 hidden].");
  add_input(types, "recurrent_weights", "[hidden, 3 hidden].");
  add_optional_input(types, "bias", "[3 hidden], added to the product of x.");
  add_output(types, "y", "[time, batch, hidden]: h after each step.");
}

DECLARE_SHAPE_FN(gru) {
  const int64_t hidden = hidden_units(op, 3, 3);
  const TensorSpec& x = op.input("x");
  require_shape(op, "initial_h", {x.dim(1), hidden}, "[batch, hidden]");
  require_shape(op, "bias", {3 * hidden}, "[3 * hidden]");
  op.set_output("y", x.dtype, {x.dim(0), x.dim(1), hidden});
}

OP_IMPL(gru) {
  const auto input = [&](std::string_view name) { return lifted(op.input(name)); };
  const Tensor& y = op.output("y");
  Steps{op}("gru_layer",
            {op.input("x"), input("input_weights"), input("recurrent_weights"), input("bias"),
             Tensor(), Tensor(), input("initial_h")},
            {{"gate_order", "rzn"}}, y.reshape({y.dim(0), y.dim(1), 1, y.dim(2)}));
}

DECLARE_OP(lstm_layer_cell)
    .alias("lstmLayerCell")
    .doc("Takes one step of lstm_layer, with the gates in the order i, f, g, o.")
    .attr("cell_clip", 0.0, "Unless it is 0, bounds the magnitude of c.")
    .composed_of({"lstm_layer"});

DECLARE_TYPES(lstm_layer_cell) {
  declare_x(types, "[batch, inputs].");
  add_input(types, "input_weights", "[inputs, 4 hidden].");
  add_input(types, "recurrent_weights", "[hidden, 4 hidden].");
  add_optional_input(types, "bias", "[4 hidden].");
  add_optional_input(types, "initial_h", "[batch, hidden]; zeros if it is left out.");
  add_optional_input(types, "initial_c", "[batch, hidden]; zeros if it is left out.");
  add_optional_input(types, "peepholes", "[3 hidden], for i, f and o.");
  add_output(types, "h", "[batch, hidden].");
  add_output(types, "c", "[batch, hidden].");
  declare_activations(types, "sigmoid,tanh,tanh",
                      "The names for the gates, the candidate and c, with commas.");
}

DECLARE_SHAPE_FN(lstm_layer_cell) {
  const int64_t hidden = hidden_units(op, 2, 4);
  const TensorSpec& x = op.input("x");
  const Shape state{x.dim(0), hidden};
  require_shape(op, "bias", {4 * hidden}, "[4 * hidden]");
  require_shape(op, "initial_h", state, "[batch, hidden]");
  require_shape(op, "initial_c", state, "[batch, hidden]");
  require_shape(op, "peepholes", {3 * hidden}, "[3 * hidden]");
  clip_attr(op, "cell_clip");
  REQUIRE_TRUE(activations_of(op).size() == 3, "activations must have 3 names, got {}",
               activations_of(op).size());
  op.set_output("h", x.dtype, state);
  op.set_output("c", x.dtype, state);
}

OP_IMPL(lstm_layer_cell) {
  const auto input = [&](std::string_view name) { return lifted(op.input(name)); };
  const std::vector<Tensor> results =
      call("lstm_layer",
           {input("x"), input("input_weights"), input("recurrent_weights"), input("bias"), Tensor(),
            Tensor(), input("initial_h"), input("initial_c"), input("peepholes")},
           {{"cell_clip", op.attr<double>("cell_clip")},
            {"activations", op.attr<std::string>("activations")},
            {"alphas", op.attr<FloatList>("alphas")},
            {"betas", op.attr<FloatList>("betas")}},
           op.launch());
  deliver(op, "h", results[1]);
  deliver(op, "c", results[2]);
}

}  // namespace ndops
