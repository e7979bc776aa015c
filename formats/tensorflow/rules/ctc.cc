#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

/// Takes steps first, and gives the tokens as a sparse tensor and the scores negated.
void greedy_decoder(Node& node) {
  const Values decoded =
      node.ops("ctc_greedy_decode",
               {node.op("permute", {node.input(0)}, {{"axes", IntList{1, 0, 2}}}), node.input(1)},
               {{"blank", node.attr<int64_t>("blank_index", -1)},
                {"merge_repeated", node.attr<bool>("merge_repeated", false)}});
  const Value tokens = node.cast(decoded[0], DType::int64);
  const Value zero = node.scalar(0, DType::int64);
  const Value indices = node.op("nonzero", {node.op("greater_equal", {tokens, zero})});
  const Value counts = node.cast(decoded[1], DType::int64);
  const Value batch = node.cast(node.op("size", {counts}), DType::int64);
  const Value longest = node.op("maximum", {node.op("reduce_max", {counts}), zero});
  const Value sums = node.op("expand_dims", {decoded[3]}, {{"axes", 1}});
  node.set_outputs({indices, node.op("gather_nd", {tokens, indices}),
                    node.op("stack", {batch, longest}),
                    node.op("cast_like", {node.op("neg", {sums}), node.input(0)})});
}

const Rules::Registration kCtcRules{{"CTCGreedyDecoder", greedy_decoder}};

}  // namespace
}  // namespace ndops::tensorflow
