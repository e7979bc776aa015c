// The LSTM of Sak, Senior and Beaufays (2014), which may project h to fewer units than c has.

#include "ops/recurrent/recurrence.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

/// `leading` is the axes of x and the outputs before the last.
void declare_lstm(OpBuilder& types, std::string_view leading) {
  uses_index_helpers(types)
      .family("recurrent")
      .input("x", fmt::format("[{}, inputs].", leading))
      .input("initial_h", "[batch, outputs].")
      .input("initial_c", "[batch, hidden].")
      .input("input_weights", "[inputs, 4 hidden], in the order i, f, g, o.")
      .input("recurrent_weights", "[outputs, 4 hidden].")
      .optional_input("peepholes",
                      "[3 hidden]: the factors by which the old c is added to i and f, and the new "
                      "c to o.")
      .optional_input("projection", "[hidden, outputs]. Without it, outputs is hidden.")
      .optional_input("bias", "[4 hidden].")
      .attr("cell_clip", 0.0, "Unless it is 0, bounds the magnitude of c.")
      .attr("projection_clip", 0.0, "Unless it is 0, bounds the magnitude of a projected h.")
      .attr("forget_bias", 0.0, "Added to f before its sigmoid.")
      .output("h", fmt::format("[{}, outputs].", leading))
      .output("c", fmt::format("[{}, hidden].", leading))
      .allow("x", kFloats)
      .composed_of({"matmul", "add", "multiply", "sigmoid", "tanh", "clip"});
  for (const char* port : {"initial_h", "initial_c", "input_weights", "recurrent_weights",
                           "peepholes", "projection", "bias", "h", "c"}) {
    types.same(port, "x");
  }
}

void infer_lstm(ShapeContext& op, int rank) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& h = op.input("initial_h");
  const TensorSpec& c = op.input("initial_c");
  REQUIRE_TRUE(x.rank() == rank && h.rank() == 2 && c.rank() == 2,
               "x must have rank {} and the states rank 2, got the shapes {}, {} and {}", rank,
               x.shape, h.shape, c.shape);
  const int64_t hidden = c.dim(1);
  const int64_t outputs = op.has_input("projection") ? h.dim(1) : hidden;
  const int64_t columns = checked_multiply(4, hidden);
  require_shape(op, "initial_h", {x.dim(-2), outputs}, "[batch, outputs]");
  require_shape(op, "initial_c", {x.dim(-2), hidden}, "[batch, hidden]");
  require_shape(op, "input_weights", {x.dim(-1), columns}, "[inputs, 4 * hidden]");
  require_shape(op, "recurrent_weights", {outputs, columns}, "[outputs, 4 * hidden]");
  require_shape(op, "peepholes", {3 * hidden}, "[3 * hidden]");
  require_shape(op, "projection", {hidden, outputs}, "[hidden, outputs]");
  require_shape(op, "bias", {columns}, "[4 * hidden]");
  clip_attr(op, "cell_clip");
  clip_attr(op, "projection_clip");
  const Shape leading = sizes_between(x.shape, 0, rank - 1);
  op.set_output("h", x.dtype, joined(leading, {outputs}));
  op.set_output("c", x.dtype, joined(leading, {hidden}));
}

class Lstm {
 public:
  explicit Lstm(const OpContext& op) : op_(op), run_(op) {}

  /// The part of the gates that does not depend on the state, for all steps at once.
  Tensor project_x() const {
    const Tensor sums = run_("matmul", {input("x"), input("input_weights")});
    if (op_.has_input("bias")) run_("add", {sums, op_.input("bias")}, {}, sums);
    const Tensor forget = part(sums, 1);
    run_("add", {forget, run_.number(op_.attr<double>("forget_bias"), sums.dtype())}, {}, forget);
    return sums;
  }

  void step(const Tensor& from_x, const Tensor& h, const Tensor& c) {
    const Tensor sums = run_("add", {from_x, run_("matmul", {h_, recurrent_})});
    const auto gate = [&](int index, int peephole, const Tensor& state) {
      const Tensor sum = part(sums, index);
      if (!peepholes_.defined()) return run_("sigmoid", {sum});
      const Tensor seen = run_("multiply", {state, part(peepholes_, peephole)});
      return run_("sigmoid", {run_("add", {sum, seen})});
    };
    const Tensor fresh = run_("multiply", {gate(0, 0, c_), run_("tanh", {part(sums, 2)})});
    c_ = run_("add", {run_("multiply", {gate(1, 1, c_), c_}), fresh}, {}, c);
    clip(c_, "cell_clip");
    h_ = run_("multiply", {gate(3, 2, c_), run_("tanh", {c_})}, {},
              projection_.defined() ? Tensor() : h);
    if (!projection_.defined()) return;
    h_ = run_("matmul", {h_, projection_}, {}, h);
    clip(h_, "projection_clip");
  }

 private:
  Tensor input(std::string_view name) const { return widened(op_.launch(), op_.input(name)); }
  Tensor part(const Tensor& all, int index) const {
    return all.slice(-1, index * c_.dim(1), c_.dim(1));
  }
  void clip(const Tensor& values, std::string_view attribute) const {
    const double limit = op_.attr<double>(attribute);
    if (limit > 0) run_("clip", {values}, {{"min", -limit}, {"max", limit}}, values);
  }

  const OpContext& op_;
  Steps run_;
  Tensor recurrent_ = input("recurrent_weights");
  Tensor peepholes_ = input("peepholes");
  Tensor projection_ = input("projection");
  Tensor h_ = input("initial_h");
  Tensor c_ = input("initial_c");
};

}  // namespace

DECLARE_OP(lstm_cell)
    .alias("lstmCell")
    .doc(
        "Takes one step of an LSTM with sigmoid gates and tanh, whose h may be projected.\n\n"
        "lstm_layer has the formulas.");

DECLARE_TYPES(lstm_cell) {
  declare_lstm(types, "batch");
}

DECLARE_SHAPE_FN(lstm_cell) {
  infer_lstm(op, 2);
}

OP_IMPL(lstm_cell) {
  compute_widened(op, {"h", "c"}, [&](std::span<const Tensor> results) {
    Lstm cell(op);
    cell.step(cell.project_x(), results[0], results[1]);
  });
}

DECLARE_OP(lstm).doc(
    "Runs lstm_cell over sequences, and gives each step's h and c.\n\n"
    "Where neither a projection nor each c is needed, lstm_layer is faster.");

DECLARE_TYPES(lstm) {
  declare_lstm(types, "time, batch");
}

DECLARE_SHAPE_FN(lstm) {
  infer_lstm(op, 3);
}

OP_IMPL(lstm) {
  compute_widened(op, {"h", "c"}, [&](std::span<const Tensor> results) {
    Lstm cell(op);
    const Tensor from_x = cell.project_x();
    for (int64_t time = 0; time < from_x.dim(0); ++time) {
      cell.step(from_x.select(0, time), results[0].select(0, time), results[1].select(0, time));
    }
  });
}

}  // namespace ndops
