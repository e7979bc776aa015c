#include "tests_cuda/cards.h"

namespace ndops::test {

std::filesystem::path build_folder() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

std::filesystem::path emulated_plugin() {
  return build_folder() / "lib/libndops_cuda_emulated.so";
}

bool is_emulated() {
  return describe(tested_device()).starts_with("emulated");
}

std::vector<LaunchContext> every_card() {
  require_available(tested_device());
  std::vector<LaunchContext> contexts(device_count(DeviceType::cuda));
  for (int i = 0; i < std::ssize(contexts); ++i) contexts[i].device = {DeviceType::cuda, i};
  return contexts;
}

testing::AssertionResult agrees_with_cpu(std::string_view op, const std::vector<Tensor>& inputs,
                                         const Attributes& attributes, double tolerance,
                                         FunctionRef<Tensor(const Tensor&)> view) {
  const auto run = [&](const LaunchContext& context) {
    std::vector<Tensor> placed = inputs;
    for (Tensor& input : placed) {
      if (input.defined()) input = view(input.to(context.device));
    }
    return call(find_op(op), placed, attributes, context);
  };
  const std::vector<Tensor> expected = run({});
  for (const LaunchContext& context : every_card()) {
    const std::vector<Tensor> results = run(context);
    for (size_t i = 0; i < expected.size(); ++i) {
      testing::AssertionResult same = matches(results.at(i), expected[i], tolerance);
      if (!same) return same << fmt::format(", in output {} of {} on {}", i, op, context.device);
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace ndops::test
