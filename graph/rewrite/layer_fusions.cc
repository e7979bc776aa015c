// What a layer can do on the way: padding, a residual and an activation.

#include <algorithm>

#include "graph/rewrite/layer_copy.h"
#include "graph/rewrite/sketch.h"

namespace ndops::graph {
namespace {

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
  add_constant_folds(rewrites);
  for (const std::string_view layer : kLayerOps) {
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
