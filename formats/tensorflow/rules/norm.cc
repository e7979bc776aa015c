// Softmax, the normalisations and the losses.

#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

/// The running mean and variance after a batch with these `moments`. The variance is corrected.
Values running_moments(const Node& node, const Values& moments) {
  const Value channels = node.op("size", {moments[0]});
  const Value count = node.cast(node.op("divide", {node.op("size", {node.input(0)}), channels}),
                                node.dtype(moments[0]));
  const Value one = node.scalar_like(1, count);
  const Value correction =
      node.op("divide", {count, node.op("maximum", {node.op("subtract", {count, one}), one})});
  Values running{moments[0], node.op("multiply", {moments[1], correction})};
  const double share = node.attr<double>("exponential_avg_factor", 1);
  for (int i = 0; i < 2 && share != 1; ++i) {
    running[i] = node.op(
        "add", {node.op("multiply", {running[i], node.scalar_like(share, one)}),
                node.op("multiply", {node.input(3 + i), node.scalar_like(1 - share, one)})});
  }
  return running;
}

void fused_batch_norm(Node& node) {
  const Value x = node.input(0);
  const int64_t axis = node.is_channels_first() ? 1 : -1;
  Values moments = node.inputs(3, 2);
  Values running = moments;
  if (node.attr<bool>("is_training", true)) {
    IntList axes{0};
    const auto rank = std::ssize(node.attr<std::string>("data_format", "NHWC"));
    for (int64_t spatial = 1; spatial < rank - 1; ++spatial)
      axes.push_back(axis == 1 ? spatial + 1 : spatial);
    moments = node.ops("moments", {node.cast(x, node.dtype(node.input(1)))}, {{"axes", axes}});
    running = running_moments(node, moments);
  }
  const Value y = node.op("batch_norm", {x, moments[0], moments[1], node.input(1), node.input(2)},
                          {{"axis", axis}, {"epsilon", node.attr<double>("epsilon", 1e-4F)}});
  node.set_outputs({y, running[0], running[1], moments[0], moments[1]});
}

void lrn(Node& node) {
  node.emit("lrn", node.inputs(),
            {{"size", checked_add(checked_multiply(node.attr<int64_t>("depth_radius", 5), 2), 1)},
             {"bias", node.attr<double>("bias", 1)},
             {"alpha", node.attr<double>("alpha", 1)},
             {"beta", node.attr<double>("beta", 0.5)}});
}

// The second output of a cross-entropy is its gradient.

void cross_entropy(Node& node) {
  const Value labels = node.input(1);
  const Value shape = node.op("broadcast_dynamic_shape", {node.op("shape_of", {node.input(0)}),
                                                          node.op("shape_of", {labels})});
  const Value logits = node.op("broadcast_to", {node.input(0), shape});
  node.set_outputs({node.op("softmax_cross_entropy", {logits, labels}),
                    node.op("subtract", {node.op("softmax", {logits}), labels})});
}

void sparse_cross_entropy(Node& node) {
  const Value logits = node.input(0);
  const Value truth =
      node.op("onehot", {node.input(1), node.op("size_at", {logits}, {{"axis", -1}})},
              {{"dtype", node.dtype(logits)}});
  node.set_outputs({node.op("sparse_softmax_cross_entropy", {node.input(1), logits}),
                    node.op("subtract", {node.op("softmax", {logits}), truth})});
}

const Rules::Registration kNormRules{
    {"FusedBatchNorm", fused_batch_norm},
    {"FusedBatchNormV2", fused_batch_norm},
    {"FusedBatchNormV3", fused_batch_norm},
    {"L2Loss", direct("l2_loss")},
    {"LRN", lrn},
    {"LogSoftmax", direct("log_softmax")},
    {"Softmax", direct("softmax")},
    {"SoftmaxCrossEntropyWithLogits", cross_entropy},
    {"SparseSoftmaxCrossEntropyWithLogits", sparse_cross_entropy},
};

}  // namespace
}  // namespace ndops::tensorflow
