// What a convolution or a dense layer can do on the way:
//
//     y = activation(sums(x, weights) + bias + residual), or activation(sums + bias) + residual

#include <algorithm>
#include <cmath>
#include <utility>

#include "graph/rewrite/batch_norm.h"
#include "graph/rewrite/sketch.h"

namespace ndops::graph {
namespace {

enum Port : uint8_t { kX, kWeights, kBias, kResidual };

bool is_activated(const Node& layer) {
  return layer.attribute<std::string>("activation") != "none";
}

/// A copy of the layer that makes `y`, to change and then add.
class LayerCopy {
 public:
  LayerCopy(Editor& graph, ValueId y) : graph_(graph), node_(graph.node(y)) {
    node_.inputs.resize(kResidual + 1, kNoValue);
    graph.stand_for(node_);
  }

  ValueId& operator[](Port port) { return node_.inputs[port]; }
  void set(std::string_view attribute, AttrValue value) {
    node_.attributes = with(std::move(node_.attributes), attribute, std::move(value));
  }

  /// Both take a constant with one element, or one for each output channel.
  void scale(std::string_view op, ValueId factors) {
    for (const Port port : {kWeights, kBias}) {
      ValueId& scaled = (*this)[port];
      if (scaled != kNoValue) scaled = graph_.op(op, {scaled, flat(factors)});
    }
  }
  void shift(std::string_view op, ValueId amounts) {
    ValueId& bias = (*this)[kBias];
    if (bias == kNoValue) {
      const TensorSpec weights = graph_.spec((*this)[kWeights]);
      bias = graph_.op("broadcast_to", {graph_.scalar(0, weights.dtype)},
                       {{"shape", weights.dim(-1)}});
    }
    bias = graph_.op(op, {bias, flat(amounts)});
  }

  ValueId add() { return graph_.add(*node_.op, node_.inputs, node_.attributes)[0]; }

 private:
  ValueId flat(ValueId id) { return graph_.reshape(id, {element_count(graph_.shape(id))}); }

  Editor& graph_;
  Node node_;
};

/// Whether `y` can take a constant for each channel into its bias, and if `scales`, its weights.
Refusal refuse_folding(const Inspector& graph, ValueId y, bool scales) {
  const Node& layer = graph.node(y);
  if (is_activated(layer)) return "the layer ends in an activation";
  if (layer.input(kBias) != kNoValue && !graph.is_constant(layer.inputs[kBias])) {
    return "the bias is not constant";
  }
  if (!scales) return {};
  if (layer.input(kResidual) != kNoValue) return "the residual would have to be scaled too";
  if (!graph.is_constant(layer.inputs[kWeights])) return "the weights are not constant";
  if (size_of(graph.spec(y).dtype) < 4) return "scaled 16-bit weights could overflow or vanish";
  return {};
}

Refusal refuse_operand(const Inspector& graph, ValueId operand, ValueId y, ValueId result) {
  if (!graph.is_constant(operand)) return "the other operand is not constant";
  const TensorSpec spec = graph.spec(operand);
  if (graph.spec(result) != graph.spec(y) || spec.dtype != graph.spec(y).dtype ||
      (spec.rank() > 0 && element_count(spec.shape) != spec.dim(-1))) {
    return "the constant is not one number for each channel";
  }
  return {};
}

template <class Test>
bool all_numbers(const Inspector& graph, ValueId id, const Test& test) {
  const std::optional<FloatList> numbers = graph.numbers(id);
  return numbers && std::ranges::all_of(*numbers, test);
}

bool is_finite(double number) {
  return std::isfinite(number);
}

/// (w x + b) * k = (w k) x + b k, and likewise for division.
Rewrite fold_scale(std::string_view layer, std::string_view op) {
  Sketch p;
  const Value y = p.op(layer, {p.any(), p.any()});
  const Value factors = p.any();
  return p.rewrite(
      "fold_scale", p.op(op, {y, factors}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        if (Refusal why = refuse_operand(graph, at[factors], at[y], at.result())) return why;
        const auto is_safe = [&](double k) { return is_finite(op == "divide" ? 1 / k : k); };
        if (!all_numbers(graph, at[factors], is_safe)) return "the weights would not stay finite";
        return refuse_folding(graph, at[y], true);
      },
      [=](Editor& graph, const Bound& at) {
        LayerCopy fused(graph, at[y]);
        fused.scale(op, at[factors]);
        return fused.add();
      });
}

/// (w x + b) + c = w x + (b + c), likewise for subtraction, and c - (w x + b) = -w x + (c - b).
Rewrite fold_bias(std::string_view layer, std::string_view op, bool negates) {
  Sketch p;
  const Value y = p.op(layer, {p.any(), p.any()});
  const Value amounts = p.any();
  return p.rewrite(
      "fold_bias", negates ? p.op(op, {amounts, y}) : p.op(op, {y, amounts}),
      [=](const Inspector& graph, const Bound& at) {
        const Refusal why = refuse_operand(graph, at[amounts], at[y], at.result());
        return why ? why : refuse_folding(graph, at[y], negates);
      },
      [=](Editor& graph, const Bound& at) {
        LayerCopy fused(graph, at[y]);
        if (negates) fused.scale("multiply", graph.scalar(-1, graph.spec(at[y]).dtype));
        fused.shift(negates ? "add" : op, at[amounts]);
        return fused.add();
      });
}

/// The same for a vector beside a dense layer of unknown shape, whose last axis the weights tell.
Rewrite fold_bias_vector(std::string_view op) {
  Sketch p;
  const Value weights = p.any();
  const Value y = p.op("dense", {p.any(), weights});
  const Value amounts = p.any();
  p.allow_unknown_shapes();
  return p.rewrite(
      "fold_bias", p.op(op, {y, amounts}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const bool is_vector =
            graph.is_constant(at[weights]) && graph.is_constant(at[amounts]) &&
            graph.rank(at[weights]) == 2 &&
            graph.spec(at[amounts]) ==
                TensorSpec{graph.spec(at[weights]).dtype, {graph.spec(at[weights]).dim(1)}};
        if (!is_vector ||
            (op == "bias_add" && graph.node(at.result()).attribute<int64_t>("axis") != -1)) {
          return "the other operand is not one constant for each channel";
        }
        return refuse_folding(graph, at[y], false);
      },
      [=](Editor& graph, const Bound& at) {
        LayerCopy fused(graph, at[y]);
        fused.shift("add", at[amounts]);
        return fused.add();
      });
}

/// ((w x + b) - mean) * k + offset = (w k) x + ((b - mean) k + offset).
Rewrite fold_batch_norm(std::string_view layer) {
  Sketch p;
  const Value y = p.op(layer, {p.any(), p.any()});
  return p.rewrite(
      "fold_batch_norm", p.op("batch_norm", {y, p.any(), p.any()}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const Node& norm = graph.node(at.result());
        const TensorSpec spec = graph.spec(at[y]);
        if (normalize_axis(norm.attribute<int64_t>("axis"), spec.rank()) != spec.rank() - 1) {
          return "it normalises another axis than the channels";
        }
        for (const ValueId id : std::span(norm.inputs).subspan(kMean)) {
          if (id != kNoValue &&
              (graph.spec(id).dtype != spec.dtype || !all_numbers(graph, id, is_finite))) {
            return "its statistics are not finite constants of the layer's dtype";
          }
        }
        const double epsilon = norm.attribute<double>("epsilon");
        if (!all_numbers(graph, norm.inputs[kVariance],
                         [&](double v) { return v + epsilon > 0; })) {
          return "the weights would not stay finite";
        }
        return refuse_folding(graph, at[y], true);
      },
      [=](Editor& graph, const Bound& at) {
        const Node norm = graph.node(at.result());
        LayerCopy fused(graph, at[y]);
        fused.shift("subtract", norm.inputs[kMean]);
        fused.scale("multiply", batch_norm_factors(graph, norm));
        if (norm.input(kOffset) != kNoValue) fused.shift("add", norm.inputs[kOffset]);
        return fused.add();
      });
}

/// Transformers flatten their tokens for a layer and restore them before they add.
Rewrite fuse_residual(std::string_view layer, bool through_reshape) {
  Sketch p;
  const Value y = p.op(layer, {p.any(), p.any()});
  const Value addend = through_reshape ? p.op("reshape", {y}, {{"shape", 0}}) : y;
  const Value residual = p.any();
  return p.rewrite(
      "fuse_residual", p.op("add", {addend, residual}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        if (graph.node(at[y]).input(kResidual) != kNoValue)
          return "the layer has a residual already";
        if (graph.spec(at[residual]) != graph.spec(at[addend])) {
          return "the other operand has another shape or dtype";
        }
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        const bool is_last = is_activated(graph.node(at[y]));
        LayerCopy fused(graph, at[y]);
        fused[kResidual] = graph.reshape(at[residual], graph.shape(at[y]));
        fused.set("residual_last", is_last);
        return graph.reshape(fused.add(), graph.shape(at.result()));
      });
}

/// `parameters` are the op's attributes, in the order of activation_parameters.
Rewrite fuse_activation(std::string_view layer, std::string_view op,
                        const std::vector<std::string_view>& parameters) {
  Sketch p;
  const Value y = p.op(layer, {p.any(), p.any()});
  p.allow_unknown_shapes();
  return p.rewrite(
      "fuse_activation", p.op(op, {y}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        if (is_activated(graph.node(at[y]))) return "the layer ends in an activation";
        if (graph.node(at.result()).inputs.size() > 1) return "its bounds are tensors";
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        const Node& activation = graph.node(at.result());
        const bool is_gelu_tanh =
            op == "gelu" && activation.attribute<std::string>("approximate") == "tanh";
        FloatList values;
        for (const std::string_view name : parameters) {
          values.push_back(activation.attribute<double>(name));
        }
        LayerCopy fused(graph, at[y]);
        fused.set("activation", std::string(is_gelu_tanh ? "gelu_tanh" : op));
        fused.set("activation_parameters", values);
        fused.set("residual_last", false);
        return fused.add();
      });
}

/// Zeros around the spatial axes are the window's own padding.
Rewrite fold_padding() {
  Sketch p;
  const Value x = p.any();
  const Value padded = p.op("pad", {x}, {{"padding", Padding()}});
  const auto window_of = [](const Inspector& graph, ValueId y) {
    const Window& given = graph.node(y).attribute<Window>("window");
    const Shape weights = graph.shape(graph.node(y).inputs[kWeights]);
    return given.rank() > 0 ? given
                            : Window::of(Shape(std::span(weights).first(weights.size() - 2)));
  };
  return p.rewrite(
      "fold_padding", p.op("convolution", {padded, p.any()}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const Node& pad = graph.node(at[padded]);
        if (!pads_with_zeros(graph, at[padded])) return "it pads with something else than zeros";
        const std::span amounts = pad.attribute<Padding>("padding").dimensions();
        if (amounts.front() != PaddingDimension{} || amounts.back() != PaddingDimension{}) {
          return "it pads the batch or the channels";
        }
        constexpr int64_t kMaxAmount = 1 << 20;
        const auto is_plain = [](const PaddingDimension& d) {
          return d.interior == 0 && std::min(d.low, d.high) >= 0 &&
                 std::max(d.low, d.high) < kMaxAmount;
        };
        if (!std::ranges::all_of(amounts, is_plain) ||
            window_of(graph, at.result()).has_base_dilation()) {
          return "it crops, or there are holes between the elements";
        }
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        const Padding padding = graph.node(at[padded]).attribute<Padding>("padding");
        const Window window = window_of(graph, at.result());
        Shape low;
        Shape high;
        for (int axis = 0; axis < window.rank(); ++axis) {
          low.push_back(window[axis].padding_low + padding[axis + 1].low);
          high.push_back(window[axis].padding_high + padding[axis + 1].high);
        }
        LayerCopy fused(graph, at.result());
        fused[kX] = at[x];
        fused.set("window", window.with_padding(low, high));
        return fused.add();
      });
}

/// A product with a constant matrix is a layer, whose weights are packed once.
Rewrite matmul_to_dense() {
  Sketch p;
  const Value x = p.any();
  const Value weights = p.any();
  p.allow_unknown_shapes();
  return p.rewrite(
      "matmul_to_dense", p.op("matmul", {x, weights}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        if (!graph.is_constant(at[weights]) || graph.rank(at[weights]) != 2) {
          return "b is not a constant matrix";
        }
        if (!kFloats.contains(graph.spec(at[weights]).dtype) || graph.is_constant(at[x]) ||
            element_count(graph.shape(at[weights])) == 0) {
          return "it multiplies integers, constants or nothing";
        }
        if (graph.node(at.result()).attribute<bool>("transpose_a")) return "a is transposed";
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        const bool transposes = graph.node(at.result()).attribute<bool>("transpose_b");
        return graph.op("dense",
                        {at[x], transposes ? graph.permute(at[weights], {1, 0}) : at[weights]});
      });
}

/// TensorFlow flattens the leading axes for a product and restores them before it adds the bias.
/// A layer takes any leading axes, so it can give that shape itself, and fuse with what follows.
Rewrite dense_of_any_rank() {
  Sketch p;
  const Value y = p.op("dense", {p.op("reshape", {p.any()}, {{"shape", 0}}), p.any()});
  return p.rewrite(
      "matmul_to_dense", p.op("reshape", {y}, {{"shape", 0}}),
      [=](const Inspector& graph, const Bound& at) -> Refusal {
        const TensorSpec result = graph.spec(at.result());
        if (result.rank() < 2 || result.dim(-1) != graph.spec(at[y]).dim(-1)) {
          return "the reshape changes the channels";
        }
        if (graph.node(at[y]).input(kResidual) != kNoValue) return "the layer has a residual";
        return {};
      },
      [=](Editor& graph, const Bound& at) {
        LayerCopy fused(graph, at[y]);
        Shape shape = graph.shape(at.result());
        shape.back() = graph.shape(fused[kX]).back();
        fused[kX] = graph.reshape(fused[kX], shape);
        return fused.add();
      });
}

}  // namespace

void add_layer_fusions(Rewrites& rewrites) {
  rewrites.push_back(matmul_to_dense());
  rewrites.push_back(dense_of_any_rank());
  rewrites.push_back(fold_padding());
  rewrites.push_back(fold_bias_vector("add"));
  rewrites.push_back(fold_bias_vector("bias_add"));
  for (const std::string_view layer : {"convolution", "dense"}) {
    rewrites.push_back(fold_batch_norm(layer));
    rewrites.push_back(fold_scale(layer, "multiply"));
    rewrites.push_back(fold_scale(layer, "divide"));
    rewrites.push_back(fold_bias(layer, "add", false));
    rewrites.push_back(fold_bias(layer, "subtract", false));
    rewrites.push_back(fold_bias(layer, "subtract", true));
    for (const char* op : {"relu", "relu6", "sigmoid", "tanh", "silu", "hard_swish", "gelu"}) {
      rewrites.push_back(fuse_activation(layer, op, {}));
    }
    rewrites.push_back(fuse_activation(layer, "clip", {"min", "max"}));
    rewrites.push_back(fuse_activation(layer, "leaky_relu", {"alpha"}));
    rewrites.push_back(fuse_activation(layer, "hard_sigmoid", {"alpha", "beta"}));
    rewrites.push_back(fuse_residual(layer, false));
    rewrites.push_back(fuse_residual(layer, true));
  }
}

}  // namespace ndops::graph
