#include <cmath>
#include <numeric>

#include "tests_cpu/support/reduction_reference.h"

namespace ndops::test {
namespace {

DType some_float(Random& random) {
  return random.pick({DType::float32, DType::float32, DType::float64});
}

Line standardized(Line line, bool centres) {
  const auto count = static_cast<double>(line.size());
  const double mean = centres ? std::reduce(line.begin(), line.end()) / count : 0;
  double variance = 0;
  for (const double value : line) variance += (value - mean) * (value - mean) / count;
  for (double& value : line) value = (value - mean) / std::sqrt(variance + 0.5);
  return line;
}

/// values * scale + bias, where the two change every `run` values.
Line rescaled(Line values, const Tensor& scale, const Tensor& bias, int64_t run) {
  const Line scales = values_of(scale);
  const Line biases = bias.defined() ? values_of(bias) : Line(scales.size());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = values[i] * scales[i / run % scales.size()] + biases[i / run % scales.size()];
  }
  return values;
}

TEST(Norm, SoftmaxAgreesWithPlainLoops) {
  Random random(1);
  for (int turn = 0; turn < 60; ++turn) {
    const Tensor x = random.tensor(some_float(random), awkward_shape(random, 20000), 95, 105);
    const int64_t axis = random.integer(0, x.rank() - 1);
    const bool logarithm = turn % 2 == 0;
    const Line expected = map_groups(x, {axis}, true, [&](Line line) {
      double total = 0;
      for (const double value : line) total += std::exp(value);
      for (double& value : line)
        value = logarithm ? value - std::log(total) : std::exp(value) / total;
      return line;
    });
    expect_everywhere(logarithm ? "log_softmax" : "softmax", {x}, {{"axis", axis}},
                      {tensor_of(x.dtype(), x.shape(), expected)},
                      x.dtype() == DType::float64 ? 1e-12 : (logarithm ? 4e-6 : 1e-6));
  }
}

TEST(Norm, LayerNormsAgreeWithPlainLoops) {
  Random random(2);
  for (int turn = 0; turn < 40; ++turn) {
    // So far from zero that a variance from the sum of squares would be wrong.
    const Tensor x = random.tensor(some_float(random), awkward_shape(random, 20000), 99, 101);
    IntList axes(random.integer(1, x.rank()));
    std::iota(axes.begin(), axes.end(), x.rank() - std::ssize(axes));
    const Shape row(std::span(x.shape().begin() + axes[0], axes.size()));
    const bool centres = turn % 3 != 0;
    std::vector<Tensor> inputs{x, random.tensor(x.dtype(), row)};
    if (centres) inputs.push_back(random.tensor(x.dtype(), row));
    const Line expected = rescaled(
        map_groups(x, axes, true, [&](const Line& line) { return standardized(line, centres); }),
        inputs[1], centres ? inputs[2] : Tensor(), 1);
    expect_everywhere(centres ? "layer_norm" : "rms_norm", inputs,
                      {{"axis", axes[0]}, {"epsilon", 0.5}},
                      {tensor_of(x.dtype(), x.shape(), expected)}, 1e-4);
  }
}

TEST(Norm, ChannelNormsAgreeWithPlainLoops) {
  Random random(3);
  for (int turn = 0; turn < 40; ++turn) {
    const int64_t batch = random.integer(1, 3);
    const int64_t outer = random.pick({1, 5, 90});
    const int64_t groups = random.pick({1, 3, 8});
    const int64_t channels = groups * random.pick({1, 2, 7});
    const int64_t inner = outer == 90 ? 1 : random.pick({1, 4, 75});
    const Tensor x = random.tensor(some_float(random), {batch, outer, channels, inner});
    const Tensor scale = random.tensor(x.dtype(), {channels});
    const Tensor offset = random.tensor(x.dtype(), {channels});
    const auto expected = [&](const Line& plain) {
      return std::vector{tensor_of(x.dtype(), x.shape(), rescaled(plain, scale, offset, inner))};
    };
    expect_everywhere(
        "group_norm", {x, scale, offset}, {{"axis", 2}, {"groups", groups}, {"epsilon", 0.5}},
        expected(map_groups(x.reshape({batch, outer, groups, channels / groups * inner}), {1, 3},
                            true, [](const Line& line) { return standardized(line, true); })),
        4e-6);

    const Tensor mean = random.tensor(x.dtype(), {channels});
    const Tensor variance = random.tensor(x.dtype(), {channels}, 0, 2);
    const Line means = values_of(mean);
    const Line variances = values_of(variance);
    Line plain = values_of(x);
    for (size_t i = 0; i < plain.size(); ++i) {
      const size_t channel = i / inner % channels;
      plain[i] = (plain[i] - means[channel]) / std::sqrt(variances[channel] + 0.5);
    }
    expect_everywhere("batch_norm", {x, mean, variance, scale, offset},
                      {{"axis", 2}, {"epsilon", 0.5}}, expected(plain), 2e-6);
  }
}

}  // namespace
}  // namespace ndops::test
