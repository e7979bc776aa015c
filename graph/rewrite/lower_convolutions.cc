#include "core/invocation.h"
#include "graph/inference.h"
#include "graph/rewrite/passes.h"
#include "ops/convolution/front_doors.h"

namespace ndops::graph {
namespace {

std::optional<FrontDoorCall> describe(const Ir& ir, const Node& node) {
  if (node.op->family != "convolution" || !is_static_op(ir, node)) return std::nullopt;
  const std::vector<Tensor> inputs = stand_ins(ir, node.inputs);
  const LaunchContext context;
  detail::Invocation call(*node.op, inputs, node.attributes, context, {});
  return describe_front_door(*node.op, OpArguments(call));
}

}  // namespace

int64_t lower_convolutions(Editor& graph) {
  int64_t lowered = 0;
  for (NodeId id = 0, end = graph.ir().node_count(); id < end; ++id) {
    const std::optional<FrontDoorCall> call = describe(graph.ir(), graph.ir().node(id));
    if (!call) continue;
    const Node node = graph.ir().node(id);
    graph.stand_for(node);
    ValueId weights = node.inputs[1];
    for (const auto& [axes, shape] : call->weight_steps) {
      weights = graph.reshape(graph.permute(weights, axes), shape);
    }
    const int rank = call->spec.input.size();
    const bool is_last = node.attribute<std::string>("data_format") == "channels_last";
    const ValueId x =
        is_last ? node.inputs[0] : graph.permute(node.inputs[0], to_channels_last(rank));
    const ValueId y =
        graph.op("convolution", {x, weights, node.input(2)},
                 {{"window", call->spec.window},
                  {"groups", call->spec.groups},
                  {"activation", node.attribute<std::string>("activation")},
                  {"activation_parameters", node.attribute<FloatList>("activation_parameters")}});
    graph.replace(node.outputs[0], is_last ? y : graph.permute(y, to_channels_first(rank)));
    ++lowered;
  }
  return lowered;
}

}  // namespace ndops::graph
