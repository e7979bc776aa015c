#include "graph/run/profiler.h"

#include <algorithm>

#include "core/slots/convolution.h"

namespace ndops::graph {
namespace {

/// A multiplication and an addition for each term of each sum, for the ops that are made of such.
int64_t flops_of(const Node& node, std::span<const Tensor> inputs, const Tensor& result) {
  const std::string& op = node.op->name;
  if (result.size() == 0) return 0;
  if (op == "convolution" || op == "dense") {
    int64_t flops = 2 * result.size() * (inputs[1].size() / inputs[1].dim(-1));
    if (op == "dense") return flops;
    for (const WindowDimension& axis : node.attribute<Window>("window").dimensions()) {
      flops /= axis.base_dilation;
    }
    return flops;
  }
  if (op == "matmul") {
    const bool is_transposed = node.attribute<bool>("transpose_a") && inputs[0].rank() > 1;
    return 2 * result.size() * inputs[0].dim(is_transposed ? -2 : -1);
  }
  if (op == "attention") {
    const int64_t scores = result.size() / result.dim(-1) * inputs[1].dim(-2);
    return 2 * scores * (inputs[0].dim(-1) + result.dim(-1));
  }
  return 0;
}

std::string algorithm_of(const Step& step) {
  const auto* layer = dynamic_cast<const ConvolutionKernel*>(step.kernel.get());
  if (layer == nullptr) return {};
  return Choices<ConvolutionAlgorithm>::kValues[static_cast<int>(layer->algorithm())];
}

}  // namespace

void Profiler::stop(const Step& step, std::span<const Tensor> inputs, const Tensor& result,
                    const LaunchContext& context) {
  context.synchronize();
  const auto milliseconds = [](Clock::duration time) {
    return std::chrono::duration<double, std::milli>(time).count();
  };
  const double duration_ms = milliseconds(Clock::now() - step_began_);
  int64_t bytes = result.size_in_bytes();
  for (const Tensor& input : inputs) bytes += input.size_in_bytes();
  entries_.push_back({.label = step.node->label,
                      .op = step.node->op->name,
                      .algorithm = algorithm_of(step),
                      .result = result.spec(),
                      .device = step.device,
                      .start_ms = milliseconds(step_began_ - run_began_),
                      .duration_ms = duration_ms,
                      .flops = flops_of(*step.node, inputs, result),
                      .bytes = bytes});
}

}  // namespace ndops::graph
