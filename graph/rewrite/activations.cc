// Activations that exporters spell out.

#include <cmath>
#include <numbers>
#include <utility>

#include "graph/rewrite/sketch.h"

namespace ndops::graph {
namespace {

/// A pattern that is a function of x alone, apart from constant numbers.
class Formula : public Sketch {
 public:
  Value number(double value) { return numbers_.emplace_back(any(), value).first; }

  /// `a` times the number, or `a` divided by its inverse.
  Value scaled(Value a, double factor, bool divides) {
    return divides ? op("divide", {a, number(1 / factor)}) : op("multiply", {a, number(factor)});
  }

  /// x * gate * factor, in one of the three ways to bracket it.
  Value product(Value gate, double factor, int bracketing, bool divides = false) {
    if (bracketing == 0) return scaled(op("multiply", {x, gate}), factor, divides);
    if (bracketing == 1) return op("multiply", {scaled(x, factor, divides), gate});
    return op("multiply", {x, scaled(gate, factor, divides)});
  }

  Rewrite is(std::string name, Value result, std::string_view activation,
             const Attributes& attributes = {}, const Guard& further = {}) {
    return rewrite(
        std::move(name), result,
        [further, input = x, numbers = numbers_](const Inspector& graph,
                                                 const Bound& at) -> Refusal {
          const TensorSpec spec = graph.spec(at[input]);
          if (spec != graph.spec(at.result()) || !kFloats.contains(spec.dtype)) {
            return "its result does not have the shape and float dtype of x";
          }
          for (const auto& [constant, value] : numbers) {
            if (!graph.is_about(at[constant], value))
              return fmt::format("an operand is not {}", value);
          }
          return further ? further(graph, at) : Refusal();
        },
        [=, input = x](Editor& graph, const Bound& at) {
          return graph.op(activation, {at[input]}, attributes);
        });
  }

  const Value x = any();

 private:
  std::vector<std::pair<Value, double>> numbers_;
};

constexpr int kBracketings = 3;

/// x * sigmoid(x).
Rewrite silu() {
  Formula f;
  return f.is("recognize_silu", f.op("multiply", {f.x, f.op("sigmoid", {f.x})}), "silu");
}

/// x * clip(x / 6 + 1 / 2, 0, 1).
Rewrite hard_swish_of_hard_sigmoid() {
  Formula f;
  const Value gate = f.op("hard_sigmoid", {f.x});
  return f.is("recognize_hard_swish", f.op("multiply", {f.x, gate}), "hard_swish", {},
              [=](const Inspector& graph, const Bound& at) -> Refusal {
                const Node& node = graph.node(at[gate]);
                const double alpha = node.attribute<double>("alpha");
                const bool is_sixth = graph.spec(at[gate]).dtype == DType::float64
                                          ? alpha == 1.0 / 6
                                          : static_cast<float>(alpha) == 1.0F / 6;
                if (is_sixth && node.attribute<double>("beta") == 0.5) return {};
                return "the gate is not x / 6 + 1 / 2";
              });
}

/// x * relu6(x + 3) / 6.
Rewrite hard_swish_of_relu6(int bracketing, bool divides) {
  Formula f;
  const Value gate = f.op("relu6", {f.op("add", {f.x, f.number(3)})});
  return f.is("recognize_hard_swish", f.product(gate, 1.0 / 6, bracketing, divides), "hard_swish");
}

/// x * (1 + erf(x / sqrt(2))) / 2, where the gate may also be erfc(-x / sqrt(2)).
Rewrite gelu(int bracketing, bool divides, bool uses_erfc) {
  Formula f;
  const Value argument =
      f.scaled(uses_erfc ? f.op("neg", {f.x}) : f.x, 1 / std::numbers::sqrt2, divides);
  const Value gate =
      uses_erfc ? f.op("erfc", {argument}) : f.op("add", {f.op("erf", {argument}), f.number(1)});
  return f.is("recognize_gelu", f.product(gate, 0.5, bracketing), "gelu");
}

/// x * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))) / 2.
Rewrite gelu_tanh(int bracketing, bool uses_pow) {
  Formula f;
  const Value cube =
      uses_pow ? f.op("pow", {f.x, f.number(3)}) : f.op("multiply", {f.op("square", {f.x}), f.x});
  const Value argument = f.scaled(f.op("add", {f.x, f.scaled(cube, 0.044715, false)}),
                                  std::sqrt(2 / std::numbers::pi), false);
  const Value gate = f.op("add", {f.op("tanh", {argument}), f.number(1)});
  return f.is("recognize_gelu", f.product(gate, 0.5, bracketing), "gelu",
              {{"approximate", "tanh"}});
}

}  // namespace

void add_activation_recognizers(Rewrites& rewrites) {
  rewrites.push_back(silu());
  rewrites.push_back(hard_swish_of_hard_sigmoid());
  for (int bracketing = 0; bracketing < kBracketings; ++bracketing) {
    for (const bool variant : {false, true}) {
      rewrites.push_back(hard_swish_of_relu6(bracketing, variant));
      rewrites.push_back(gelu(bracketing, variant, false));
      rewrites.push_back(gelu(bracketing, variant, true));
      rewrites.push_back(gelu_tanh(bracketing, variant));
    }
  }
}

}  // namespace ndops::graph
