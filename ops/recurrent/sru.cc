// Simple recurrent units (Lei, Zhang and Artzi, 2017). Their gates do not depend on the state, so
// all but one elementwise recurrence is done for every step at once.

#include "ops/recurrent/recurrence.h"
#include "ops/reduce/steps.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void declare_sru(OpBuilder& types, std::initializer_list<std::string_view> inputs) {
  uses_index_helpers(types)
      .family("recurrent")
      .output("h", "The shape of x.")
      .output("c", "The shape of x: the state after each step.")
      .allow("x", kFloats)
      .same("h", "x")
      .same("c", "x")
      .composed_of({"matmul", "add", "subtract", "multiply", "sigmoid", "tanh"});
  for (const std::string_view input : inputs) types.same(input, "x");
}

/// Checks all but the weights and the mask, and gives [batch, units].
Shape infer_sru(ShapeContext& op, int rank, int batch_axis) {
  const TensorSpec& x = op.input("x");
  REQUIRE_TRUE(x.rank() == rank, "x must have rank {}, got shape {}", rank, x.shape);
  Shape state = sizes_between(x.shape, batch_axis, batch_axis + 2);
  checked_multiply(state[1], 3);
  require_shape(op, "initial_c", state, "[batch, units]");
  require_shape(op, "bias", {2 * state[1]}, "[2 * units]");
  op.set_output("h", x.dtype, x.shape);
  op.set_output("c", x.dtype, x.shape);
  return state;
}

/// Works on [time, batch, units] in the dtype in which the inputs are summed.
class Units {
 public:
  /// The last axis of `projected` is the candidates, f and r, in turn or else `interleaved`.
  Units(const OpContext& op, const Tensor& projected, bool interleaved) : op_(op), run_(op) {
    const int64_t units = projected.dim(2) / 3;
    const auto part = [&](int index) {
      return projected.slice(2, interleaved ? index : index * units, units, interleaved ? 3 : 1);
    };
    const auto gate = [&](int index) {
      const Tensor bias = op.input("bias").slice(0, (index - 1) * units, units);
      return run_("sigmoid", {run_("add", {part(index), bias})});
    };
    forget_ = gate(1);
    reset_ = gate(2);
    c_ = run_("subtract", {part(0), run_("multiply", {forget_, part(0)})});
  }

  /// Carries the state of `count` units from `first` on through the steps.
  void carry(int64_t first, int64_t count, bool backward) const {
    Tensor state = op_.input("initial_c").slice(1, first, count);
    for (int64_t step = 0; step < c_.dim(0); ++step) {
      const auto now = [&](const Tensor& all) {
        return all.select(0, backward ? c_.dim(0) - 1 - step : step).slice(1, first, count);
      };
      state = run_("add", {now(c_), run_("multiply", {now(forget_), state})}, {}, now(c_));
    }
  }

  const Tensor& c() const { return c_; }
  Tensor h(const Tensor& x, const Tensor& mask = {}) const {
    Tensor seen = run_("tanh", {c_});
    if (mask.defined()) seen = run_("multiply", {seen, mask});
    return run_("add", {x, run_("multiply", {reset_, run_("subtract", {seen, x})})});
  }

 private:
  const OpContext& op_;
  Steps run_;
  Tensor forget_;
  Tensor reset_;
  Tensor c_;
};

Tensor masked(const OpContext& op, const Tensor& x) {
  const Tensor wide = widened(op.launch(), x);
  return op.has_input("mask") ? Steps(op)("multiply", {wide, op.input("mask")}) : wide;
}

Tensor projected(const OpContext& op, const Tensor& x, bool transposed = false) {
  return Steps(op)("matmul", {x, widened(op.launch(), op.input("weights"))},
                   {{"transpose_b", transposed}});
}

constexpr std::string_view kStateDoc = "[batch, units].";
constexpr std::string_view kBiasDoc = "[2 units]: those of f, and then those of r.";

}  // namespace

DECLARE_OP(sru_cell)
    .alias("sruCell")
    .doc(
        "Takes one step of simple recurrent units.\n\n"
        "With [z, f, r] = x weights, the gates f and r get their biases and a sigmoid. Then c "
        "becomes f c + (1 - f) z, and h is r tanh(c) + (1 - r) x.")
    .input("x", kStateDoc)
    .input("initial_c", kStateDoc)
    .input("weights", "[units, 3 units].")
    .input("bias", kBiasDoc);

DECLARE_TYPES(sru_cell) {
  declare_sru(types, {"initial_c", "weights", "bias"});
}

DECLARE_SHAPE_FN(sru_cell) {
  const int64_t units = infer_sru(op, 2, 0)[1];
  require_shape(op, "weights", {units, 3 * units}, "[units, 3 * units]");
}

OP_IMPL(sru_cell) {
  const Tensor x =
      widened(op.launch(), op.input("x")).broadcast_to(joined({1}, op.input("x").shape()));
  const Units units(op, projected(op, x), false);
  units.carry(0, x.dim(2), false);
  deliver(op, "h", units.h(x));
  deliver(op, "c", units.c());
}

DECLARE_OP(sru)
    .doc("Runs sru_cell over sequences that have the time last.")
    .input("x", "[batch, units, time].")
    .input("weights", "[3 units, units]: the transpose of sru_cell's.")
    .input("bias", kBiasDoc)
    .input("initial_c", kStateDoc)
    .optional_input("mask", "[batch, units]: factors of x at every step.");

DECLARE_TYPES(sru) {
  declare_sru(types, {"weights", "bias", "initial_c", "mask"});
}

DECLARE_SHAPE_FN(sru) {
  const Shape state = infer_sru(op, 3, 0);
  require_shape(op, "weights", {3 * state[1], state[1]}, "[3 * units, units]");
  require_shape(op, "mask", state, "[batch, units]");
}

OP_IMPL(sru) {
  const Tensor x = masked(op, op.input("x").permute({2, 0, 1})).contiguous(op.launch());
  const Units units(op, projected(op, x, true), false);
  units.carry(0, x.dim(2), false);
  deliver(op, "h", units.h(x).permute({1, 2, 0}));
  deliver(op, "c", units.c().permute({1, 2, 0}));
}

DECLARE_OP(sru_bi)
    .doc("Runs simple recurrent units over sequences: half forward, and the second half backward.")
    .input("x", "[time, batch, units], with an even number of units.")
    .input("weights", "[units, 3 units]: sru_cell's z, f and r of one unit after another.")
    .input("bias", kBiasDoc)
    .input("initial_c", kStateDoc)
    .optional_input("mask", "[batch, units]: factors of x, and of tanh(c), at every step.");

DECLARE_TYPES(sru_bi) {
  declare_sru(types, {"weights", "bias", "initial_c", "mask"});
}

DECLARE_SHAPE_FN(sru_bi) {
  const Shape state = infer_sru(op, 3, 1);
  REQUIRE_TRUE(state[1] % 2 == 0, "x must have an even number of units, got {}", state[1]);
  require_shape(op, "weights", {state[1], 3 * state[1]}, "[units, 3 * units]");
  require_shape(op, "mask", state, "[batch, units]");
}

OP_IMPL(sru_bi) {
  const Tensor x = masked(op, op.input("x"));
  const Units units(op, projected(op, x), true);
  const int64_t half = x.dim(2) / 2;
  units.carry(0, half, false);
  units.carry(half, half, true);
  deliver(op, "h", units.h(x, op.input("mask")));
  deliver(op, "c", units.c());
}

}  // namespace ndops
