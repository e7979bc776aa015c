#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

using Vector = std::vector<double>;

struct PlainActivation {
  const char* name;
  double (*apply)(double);
};

/// The first two serve as gates too.
constexpr std::array<PlainActivation, 11> kActivations{{
    {"sigmoid", [](double x) { return 1 / (1 + std::exp(-x)); }},
    {"hard_sigmoid", [](double x) { return std::clamp(0.2 * x + 0.5, 0.0, 1.0); }},
    {"tanh", [](double x) { return std::tanh(x); }},
    {"relu", [](double x) { return std::max(x, 0.0); }},
    {"softsign", [](double x) { return x / (1 + std::abs(x)); }},
    {"softplus", [](double x) { return std::log(1 + std::exp(x)); }},
    {"elu", [](double x) { return x < 0 ? std::exp(x) - 1 : x; }},
    {"leaky_relu", [](double x) { return std::max(x, x / 100); }},
    {"thresholded_relu", [](double x) { return x >= 1 ? x : 0; }},
    {"affine", [](double x) { return x; }},
    {"scaled_tanh", [](double x) { return std::tanh(x); }},
}};

/// row times `weights`, plus `bias`.
Vector project(const Vector& row, const Vector& weights, Vector bias) {
  for (size_t i = 0; i < weights.size(); ++i) {
    bias[i % bias.size()] += row[i / bias.size()] * weights[i];
  }
  return bias;
}

/// A random layer in both directions, and its results by the formulas.
class RandomLayer {
 public:
  RandomLayer(Random& random, int gates, DType dtype)
      : gates_(gates),
        hidden_(random.pick({1, 5, 16, 37})),
        variant_(random.chance(0.5)),
        clip_(random.pick({0.75, 100.0})) {
    const int64_t steps = random.integer(1, 5);
    const int64_t batch = random.pick({1, 3, 8});
    const int64_t columns = gates * hidden_;
    const auto some = [&](const Shape& shape, double bound) {
      return random.tensor(dtype, shape, -bound, bound);
    };
    inputs = {some({steps, batch, 6}, 1),
              some({2, 6, columns}, 0.5),
              some({2, hidden_, columns}, 1.0 / hidden_),
              some({2, columns}, 0.5),
              some({2, columns}, 0.5),
              random.tensor(DType::int32, {batch}, 0, steps),
              some({2, batch, hidden_}, 1)};
    std::string names;
    for (auto& functions : activations_) {
      for (int i = 0; i < std::max(gates - 1, 1); ++i) {
        functions[i] = kActivations[random.integer(0, i == 0 && gates > 1 ? 1 : 10)];
        names += fmt::format("{}{}", names.empty() ? "" : ",", functions[i].name);
      }
    }
    attributes = {{"direction", std::string("both")}, {"activations", names}, {"clip", clip_}};
    if (gates == 3) attributes.push_back({"reset_after", variant_});
    if (gates != 4) return;
    attributes.insert(attributes.end(), {{"coupled", variant_}, {"cell_clip", 0.9}});
    inputs.insert(inputs.end(), {some({2, batch, hidden_}, 1), some({2, 3 * hidden_}, 1)});
  }

  std::vector<Tensor> expected() const {
    const Tensor& x = inputs[0];
    const int64_t steps = x.dim(0);
    const int64_t batch = x.dim(1);
    Vector y(steps * batch * 2 * hidden_);
    Vector last_h;
    Vector last_c;
    for (int direction = 0; direction < 2; ++direction) {
      for (int64_t row = 0; row < batch; ++row) {
        const auto length = static_cast<int64_t>(values_of(inputs[5])[row]);
        Vector h = values_of(inputs[6].select(0, direction).select(0, row));
        Vector c = gates_ == 4 ? values_of(inputs[7].select(0, direction).select(0, row)) : h;
        for (int64_t turn = 0; turn < length; ++turn) {
          const int64_t time = direction == 0 ? turn : length - 1 - turn;
          step(direction, values_of(x.select(0, time).select(0, row)), h, c);
          std::ranges::copy(h, &y[((time * batch + row) * 2 + direction) * hidden_]);
        }
        last_h.insert(last_h.end(), h.begin(), h.end());
        last_c.insert(last_c.end(), c.begin(), c.end());
      }
    }
    return {tensor_of(x.dtype(), {steps, batch, 2, hidden_}, y),
            tensor_of(x.dtype(), inputs[6].shape(), last_h),
            tensor_of(x.dtype(), inputs[6].shape(), last_c)};
  }

  std::vector<Tensor> inputs;
  Attributes attributes;

 private:
  void step(int direction, const Vector& x, Vector& h, Vector& c) const {
    const auto part = [&](int input) { return values_of(inputs[input].select(0, direction)); };
    const auto activated = [&](int role, double sum) {
      return activations_[direction][role].apply(role == 2 ? sum : std::clamp(sum, -clip_, clip_));
    };
    const int64_t n = hidden_;
    const Vector p = project(x, part(1), part(3));
    const Vector q = project(h, part(2), part(4));
    const auto sum = [&](int gate, int64_t i) { return p[gate * n + i] + q[gate * n + i]; };
    Vector reset_h = h;
    for (int64_t i = 0; i < n && gates_ == 3; ++i) reset_h[i] *= activated(0, sum(1, i));
    const Vector reset_q = project(reset_h, part(2), part(4));
    const Vector peepholes = gates_ == 4 ? part(8) : Vector();
    for (int64_t i = 0; i < n; ++i) {
      if (gates_ == 1) {
        h[i] = activated(0, sum(0, i));
      } else if (gates_ == 3) {
        const double z = activated(0, sum(0, i));
        const double memory =
            variant_ ? activated(0, sum(1, i)) * q[2 * n + i] : reset_q[2 * n + i];
        h[i] = z * h[i] + (1 - z) * activated(1, p[2 * n + i] + memory);
      } else {
        const double input = activated(0, sum(0, i) + peepholes[i] * c[i]);
        const double forget =
            variant_ ? 1 - input : activated(0, sum(1, i) + peepholes[n + i] * c[i]);
        c[i] = std::clamp(forget * c[i] + input * activated(1, sum(2, i)), -0.9, 0.9);
        h[i] = activated(0, sum(3, i) + peepholes[2 * n + i] * c[i]) * activated(2, c[i]);
      }
    }
  }

  int gates_;
  int64_t hidden_;
  /// reset_after for a GRU, and coupled for an LSTM.
  bool variant_;
  double clip_;
  std::array<std::array<PlainActivation, 3>, 2> activations_{};
};

TEST(RecurrentLayers, AgreeWithTheFormulas) {
  Random random(1);
  for (int turn = 0; turn < 60; ++turn) {
    const int gates = std::array{1, 3, 4}[turn % 3];
    const OpDef& op = find_op(gates == 1 ? "rnn_layer" : gates == 3 ? "gru_layer" : "lstm_layer");
    const bool is_single = random.chance(0.7);
    RandomLayer layer(random, gates, is_single ? DType::float32 : DType::float64);
    std::vector<Tensor> expected = layer.expected();
    if (random.chance(0.5)) {
      layer.attributes.push_back({"batch_first", true});
      layer.inputs[0] = layer.inputs[0].permute({1, 0, 2});
      expected[0] = expected[0].permute({1, 0, 2, 3});
    }
    for_each_configuration([&](const LaunchContext& context) {
      const auto results = call(op, layer.inputs, layer.attributes, context);
      for (size_t i = 0; i < results.size(); ++i) {
        EXPECT_TRUE(matches(results[i], expected[i], is_single ? 1e-5 : 1e-13)) << "turn " << turn;
      }
    });
  }
}

TEST(RecurrentLayers, ActivationsTakeTheirParametersInTurn) {
  const Tensor one = Tensor::of<float>({1, 1}, {2, 1, 1});
  const Tensor x = Tensor::of<float>({-4}, {1, 1, 1});
  const auto run = [&](const std::string& names) {
    return call("rnn_layer", {x, one, one},
                {{"direction", std::string("both")},
                 {"activations", names},
                 {"alphas", FloatList{0.5, 3}},
                 {"betas", FloatList{7}}})[1];
  };
  EXPECT_TRUE(matches(run("leaky_relu,affine"), Tensor::of<float>({-2, -5}, {2, 1, 1})));
  EXPECT_TRUE(matches(run("relu,affine"), Tensor::of<float>({0, 5}, {2, 1, 1})));
  EXPECT_TRUE(refuses([&] { run("gelu"); }, "'gelu' is not one of"));
  EXPECT_TRUE(refuses([&] { run("relu,relu,relu"); }, "1 or 2 names"));
}

}  // namespace
}  // namespace ndops::test
