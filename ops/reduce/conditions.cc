// Ops that test each element for one of ND4J's conditions, and then count, find or pick those that
// meet it.

#include "ops/reduce/reduction_op.h"
#include "ops/staging.h"

namespace ndops {
namespace {

/// What is tested: x, its magnitude, its distance from the value, or x without the value.
enum class Subject : uint8_t { value, magnitude, distance, alone };

struct Test {
  std::string_view op;
  Subject subject;
  bool is_negated = false;
};

}  // namespace

/// In libnd4j's order, as are kTests.
enum class ElementCondition : uint8_t {};

template <>
struct Choices<ElementCondition> {
  static constexpr std::string_view kName = "ElementCondition";
  static constexpr std::array kValues{"near",
                                      "not_near",
                                      "less",
                                      "greater",
                                      "less_equal",
                                      "greater_equal",
                                      "abs_less",
                                      "abs_greater",
                                      "infinite",
                                      "nan",
                                      "equal",
                                      "not_equal",
                                      "abs_greater_equal",
                                      "abs_less_equal",
                                      "finite",
                                      "not_finite"};
};

namespace {

constexpr auto kTests = std::to_array<Test>({{"less_equal", Subject::distance},
                                             {"greater", Subject::distance},
                                             {"less", Subject::value},
                                             {"greater", Subject::value},
                                             {"less_equal", Subject::value},
                                             {"greater_equal", Subject::value},
                                             {"less", Subject::magnitude},
                                             {"greater", Subject::magnitude},
                                             {"is_inf", Subject::alone},
                                             {"is_nan", Subject::alone},
                                             {"equal", Subject::value},
                                             {"not_equal", Subject::value},
                                             {"greater_equal", Subject::magnitude},
                                             {"less_equal", Subject::magnitude},
                                             {"is_finite", Subject::alone},
                                             {"is_finite", Subject::alone, true}});
static_assert(kTests.size() == Choices<ElementCondition>::kValues.size());

OpBuilder& with_condition(OpBuilder&& builder) {
  uses_index_helpers(builder)
      .required_attr<ElementCondition>(
          "condition",
          "How an element, or its magnitude, must compare with the value. "
          "Integers are compared as float64.")
      .attr("value", 0.0, "What the elements are compared with.")
      .attr("epsilon", 1e-5, "The greatest distance that is near.")
      .composed_of({"abs", "subtract", "less", "greater", "less_equal", "greater_equal", "equal",
                    "not_equal", "is_inf", "is_nan", "is_finite", "boolean_not"});
  return builder;
}

/// `values`, if defined, stands in for the attribute value.
Tensor matches_of(const OpContext& op, const Tensor& values = {}) {
  const Steps run(op);
  const auto [name, subject, is_negated] =
      kTests[static_cast<size_t>(op.attr<ElementCondition>("condition"))];
  Tensor x = op.input("x");
  if (!kFloats.contains(x.dtype())) x = as_dtype(op.launch(), x, DType::float64);
  Tensor limit = values.defined() ? values : run.number(op.attr<double>("value"), x.dtype());
  if (subject == Subject::distance) {
    x = run("subtract", {x, limit});
    limit = run.number(op.attr<double>("epsilon"), x.dtype());
  }
  if (subject == Subject::distance || subject == Subject::magnitude) x = run("abs", {x});
  const Tensor matches = subject == Subject::alone ? run(name, {x}) : run(name, {x, limit});
  return is_negated ? run("boolean_not", {matches}) : matches;
}

OpBuilder index_of_match(std::string_view name, std::string_view which) {
  return with_condition(reduction(name, kNumbersAndBool, Gives::int64))
      .doc(fmt::format("Finds the index of the {} element along some axes that meets a condition, "
                       "or -1.\n\nSeveral axes count as one, in row-major order.",
                       which))
      .composed_of({"argmax", "reduce_any", "select"});
}

void find_match(OpContext& op, bool last) {
  const Steps run(op);
  if (count_of(op) == 0) return op.output("result").copy_from(run.integer(-1), op.launch());
  const Tensor lines = reduced_axes_as_one(op, matches_of(op));
  const Tensor index = run("argmax", {lines}, {{"axes", -1}, {"last", last}});
  deliver(op, "result",
          run("select", {run("reduce_any", {lines}, {{"axes", -1}}), index, run.integer(-1)}));
}

}  // namespace

static OpBuilder ndops_op_meets_condition = with_condition(OpBuilder("meets_condition"))
                                                .alias("match_condition_transform")
                                                .family("elementwise")
                                                .doc("Tests each element for a condition.")
                                                .input("x", "The values.")
                                                .output("result", "The shape of x.")
                                                .allow("x", kNumbersAndBool)
                                                .allow("result", {DType::boolean});

DECLARE_SHAPE_FN(meets_condition) {
  op.set_output("result", DType::boolean, op.input("x").shape);
}

OP_IMPL(meets_condition) {
  deliver(op, "result", matches_of(op));
}

static OpBuilder ndops_op_count_matches =
    with_condition(reduction("count_matches", kNumbersAndBool, Gives::int64))
        .alias("match_condition")
        .doc("Counts the elements along some axes that meet a condition.")
        .composed_of({"count_nonzero"});
OP_IMPL(count_matches) {
  deliver(op, "result", reduced_like(op, "count_nonzero", matches_of(op)));
}

static OpBuilder ndops_op_first_index = index_of_match("first_index", "first");
OP_IMPL(first_index) {
  find_match(op, false);
}

static OpBuilder ndops_op_last_index = index_of_match("last_index", "last");
OP_IMPL(last_index) {
  find_match(op, true);
}

static OpBuilder ndops_op_choose =
    with_condition(OpBuilder("choose"))
        .family("index")
        .doc("Picks the elements that meet a condition.")
        .input("x", "The values.")
        .optional_input("y", "Stands in for the attribute value, and broadcasts to x.")
        .output("chosen", "A vector, in row-major order.")
        .output("count", "A scalar: its length.")
        .allow("x", kNumbers)
        .allow("y", kNumbers)
        .same("chosen", "x")
        .allow("count", {DType::int64})
        .composed_of({"boolean_mask"});

DECLARE_SHAPE_FN(choose) {
  require_input_broadcasts(op, "y", op.input("x").shape);
  op.set_output("chosen", op.input("x").dtype, {kUnknownSize});
  op.set_output("count", DType::int64, {});
}

OP_IMPL(choose) {
  const Steps run(op);
  const auto flat = [&](const Tensor& x) { return x.reshape({x.size()}, op.launch()); };
  const Tensor chosen =
      run("boolean_mask", {flat(op.input("x")), flat(matches_of(op, op.input("y")))});
  op.set_output("chosen", chosen);
  deliver(op, "count", run.integer(chosen.size()));
}

}  // namespace ndops
