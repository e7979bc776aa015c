// Softmax and the normalisations.

#include "formats/onnx/axes.h"
#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

/// Before opset 13 these ops take all axes from `axis` on as one.
Rules::Rule along_axis(std::string op) {
  return [op = std::move(op)](Node& node) {
    const Value x = node.input(0);
    const int64_t axis = node.int_attr("axis", node.opset() < 13 ? 1 : -1);
    const std::optional<int> rank = node.known_rank(x);
    if (node.opset() >= 13 || axis == -1 || (rank && axis == *rank - 1)) {
      return node.set_output(node.op(op, {x}, {{"axis", axis}}));
    }
    const Value rows = node.op("flatten_2d", {x}, {{"axis", axis}});
    node.set_output(node.op("reshape_as", {node.op(op, {rows}), x}));
  };
}

Attribute epsilon_of(Node& node) {
  return {"epsilon", node.float_attr("epsilon", 1e-5F)};
}

/// Input 0, in a dtype whose statistics are at least as precise as `stash_type` asks.
Value stashed_input(Node& node) {
  const bool wants_double = node.dtype_attr("stash_type", DType::float32) == DType::float64;
  return wants_double ? node.cast(node.input(0), DType::float64) : node.input(0);
}

bool is_training(Node& node) {
  if (node.opset() >= 14) return node.bool_attr("training_mode", false);
  if (node.opset() < 7) return !node.bool_attr("is_test", false);
  return node.wants_output(1) || node.wants_output(2);
}

void batch_normalization(Node& node) {
  // Without `spatial`, each position of each channel is a channel of its own.
  const bool flattens = !node.bool_attr("spatial", true) || node.known_rank(node.input(0)) == 1;
  const Value x = flattens ? node.op("flatten_2d", {node.input(0)}) : node.input(0);
  const auto per_channel = [&](int index) {
    return flattens ? node.op("reshape", {node.input(index)}, {{"shape", IntList{-1}}})
                    : node.input(index);
  };
  const double momentum = node.float_attr("momentum", 0.9F);
  Values moments{per_channel(3), per_channel(4)};
  if (is_training(node)) {
    const Value axes =
        node.op("concat", {node.integers({0}), axes_from(node, x, 2)}, {{"axis", 0}});
    moments = node.ops("moments",
                       {node.dtype(x) == DType::float64 ? x : node.cast(x, DType::float32), axes});
    for (int i = 0; i < 2; ++i) {
      const Value old = node.input(3 + i);
      const Value latest = node.cast(node.op("reshape_as", {moments[i], old}), node.dtype(old));
      node.set_output(
          1 + i,
          node.op("add", {node.op("multiply", {old, node.scalar_like(momentum, old)}),
                          node.op("multiply", {latest, node.scalar_like(1 - momentum, old)})}));
    }
  }
  const Value y = node.op("batch_norm", {x, moments[0], moments[1], per_channel(1), per_channel(2)},
                          {{"axis", 1}, epsilon_of(node)});
  node.set_output(flattens ? node.op("reshape_as", {y, node.input(0)}) : y);
}

void instance_normalization(Node& node) {
  node.set_output(node.op("instance_norm", node.inputs(), {{"axis", 1}, epsilon_of(node)}));
}

void group_normalization(Node& node) {
  const Value x = node.input(0);
  const int64_t groups = node.int_attr("num_groups");
  // Before opset 21 the scale and the bias are for each group.
  const auto per_channel = [&](Value factors) {
    if (node.opset() >= 21) return factors;
    const Value channels = node.op("size_at", {x}, {{"axis", 1}});
    const Value owners = node.op("divide", {node.op("range", {node.integer(0), channels}),
                                            node.op("divide", {channels, node.integer(groups)})});
    return node.op("gather", {factors, owners});
  };
  const Value y = node.op(
      "group_norm", {stashed_input(node), per_channel(node.input(1)), per_channel(node.input(2))},
      {{"axis", 1}, {"groups", groups}, epsilon_of(node)});
  node.set_output(node.cast(y, node.dtype(x)));
}

void layer_normalization(Node& node) {
  const Value x = node.input(0);
  const int64_t axis = node.int_attr("axis", -1);
  const Attribute epsilon = epsilon_of(node);
  const Value y =
      node.op("layer_norm", {stashed_input(node), node.input(1), node.optional_input(2)},
              {{"axis", axis}, epsilon});
  node.set_output(node.cast(y, node.dtype(x)));
  if (!node.wants_output(1) && !node.wants_output(2)) return;
  const DType stash = node.dtype_attr("stash_type", DType::float32);
  const Values moments =
      node.ops("moments", {node.cast(x, stash), axes_from(node, x, axis)}, {{"keep_dims", true}});
  node.set_output(1, moments[0]);
  node.set_output(
      2,
      node.op("rsqrt",
              {node.op("add", {moments[1], node.scalar(std::get<double>(epsilon.value), stash)})}));
}

void rms_normalization(Node& node) {
  const Value y = node.op("rms_norm", {stashed_input(node), node.input(1)},
                          {{"axis", node.int_attr("axis", -1)}, epsilon_of(node)});
  node.set_output(node.cast(y, node.dtype(node.input(1))));
}

void lp_normalization(Node& node) {
  node.set_output(node.op("lp_normalize", {node.input(0)},
                          {{"axis", node.int_attr("axis", -1)}, {"p", node.int_attr("p", 2)}}));
}

void mean_variance_normalization(Node& node) {
  node.set_output(node.op("standardize", {node.input(0)},
                          {{"axes", node.ints_attr("axes", {0, 2, 3})}, {"epsilon", 1e-9}}));
}

void lrn(Node& node) {
  const int64_t size = node.int_attr("size");
  node.set_output(node.op("lrn", {node.input(0)},
                          {{"axis", 1},
                           {"size", size},
                           {"bias", node.float_attr("bias", 1)},
                           {"alpha", node.float_attr("alpha", 1e-4F) / static_cast<double>(size)},
                           {"beta", node.float_attr("beta", 0.75)}}));
}

const Rules::Registration kNormRules{
    {"BatchNormalization", batch_normalization},
    {"GroupNormalization", group_normalization},
    {"Hardmax", along_axis("hardmax")},
    {"InstanceNormalization", instance_normalization},
    {"LRN", lrn},
    {"LayerNormalization", layer_normalization},
    {"LogSoftmax", along_axis("log_softmax")},
    {"LpNormalization", lp_normalization},
    {"MeanVarianceNormalization", mean_variance_normalization},
    {"RMSNormalization", rms_normalization},
    {"Softmax", along_axis("softmax")},
};

}  // namespace
}  // namespace ndops::onnx
