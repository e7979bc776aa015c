#include <cmath>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

constexpr double kStepRounding = 1e-5;

double sigmoid(double x) {
  return 1 / (1 + std::exp(-x));
}

/// One unit with x = 1, c = 2 and h = 3, whose outputs have this shape, and zeros after the first.
OpCase lstm_block_case(const Shape& shape, const Attributes& attributes) {
  const auto padded = [&](double value) {
    std::vector<double> values(element_count(shape));
    values[0] = value;
    return f32(shape, values);
  };
  const double input = sigmoid(0.4);
  const double candidate = std::tanh(-0.4);
  const double forget = sigmoid(0.3 + 2 * 0.5);
  const double output = sigmoid(0.7 + 1);
  const double c = 2 * forget + input * candidate;
  return {{padded(1), f32({1, 1}, {2}), f32({1, 1}, {3}),
           f32({2, 4}, {0.1, 0.2, 0.3, 0.4, 0.1, -0.2, 0, 0.1}), Tensor(), f32({1}, {0.5}),
           Tensor(), f32({4}, {0, 0, 0, 1})},
          attributes,
          {padded(input), padded(c), padded(forget), padded(output), padded(candidate),
           padded(std::tanh(c)), padded(output * std::tanh(c))},
          kStepRounding};
}

}  // namespace

OP_CASES(rnn_layer) {
  // h = relu(x + 2 h), forward and backward, over the first two steps of three.
  return {{{f32({3, 1, 1}, {1, 5, 9}), f32({2, 1, 1}, {1, 1}), f32({2, 1, 1}, {2, 2}), Tensor(),
            Tensor(), Tensor::of<int32_t>({2})},
           {{"activations", std::string("relu")}, {"direction", std::string("both")}},
           {f32({3, 1, 2, 1}, {1, 11, 7, 5, 0, 0}), f32({2, 1, 1}, {7, 11})}}};
}

OP_CASES(gru_layer) {
  const std::vector<Tensor> inputs{f32({1, 1, 1}, {1}),
                                   f32({1, 1, 3}, {0.1, 0.2, 0.3}),
                                   f32({1, 1, 3}, {0.2, -0.3, 0.4}),
                                   Tensor(),
                                   f32({1, 3}, {0, 0, 0.5}),
                                   Tensor(),
                                   f32({1, 1, 1}, {2})};
  const double update = sigmoid(0.5);
  const double reset = sigmoid(-0.4);
  const auto states = [&](double sum) {
    const double h = 2 * update + (1 - update) * std::tanh(sum);
    return std::vector{f32({1, 1, 1, 1}, {h}), f32({1, 1, 1}, {h})};
  };
  return {{inputs, {}, states(0.3 + reset * (0.8 + 0.5)), kStepRounding},
          {inputs, {{"reset_after", false}}, states(0.3 + reset * 0.8 + 0.5), kStepRounding}};
}

OP_CASES(lstm_layer) {
  const double c = sigmoid(0.2) * 2 + sigmoid(0.1) * std::tanh(0.3);
  const double h = sigmoid(0.4) * std::tanh(c);
  return {{{f32({1, 1, 1}, {1}), f32({1, 1, 4}, {0.1, 0.2, 0.3, 0.4}), f32({1, 1, 4}, {5, 6, 7, 8}),
            Tensor(), Tensor(), Tensor(), Tensor(), f32({1, 1, 1}, {2})},
           {},
           {f32({1, 1, 1, 1}, {h}), f32({1, 1, 1}, {h}), f32({1, 1, 1}, {c})},
           kStepRounding}};
}

OP_CASES(lstm_block_cell) {
  return {lstm_block_case({1, 1}, {})};
}

OP_CASES(lstm_block) {
  return {lstm_block_case({2, 1, 1}, {{"steps", 1}})};
}

OP_CASES(gru_cell) {
  const auto one = [](double value) { return f32({1, 1}, {value}); };
  const double reset = sigmoid(0.7);
  const double update = sigmoid(2);
  const double candidate = std::tanh(0.5 - 2 * reset + 0.25);
  return {{{one(1), one(2), f32({2, 2}, {0.1, 0.2, 0.3, 0.4}), f32({2, 1}, {0.5, -1}),
            f32({2}, {0, 1}), f32({1}, {0.25})},
           {},
           {one(reset), one(update), one(candidate), one(2 * update + (1 - update) * candidate)},
           kStepRounding}};
}

OP_CASES(fft) {
  const Tensor signal = f32({4, 1}, {1, 2, 3, 4});
  const Tensor spectrum = f32({4, 2}, {10, 0, -2, 2, -2, 0, -2, -2});
  const Tensor half = spectrum.slice(0, 0, 3);
  return {{{signal}, {}, {spectrum}},
          {{signal}, {{"one_sided", true}}, {half}},
          {{half}, {{"one_sided", true}, {"inverse", true}}, {signal}},
          {{f32({1, 1}, {3})},
           {{"length", 11}, {"one_sided", true}},
           {f32({6, 2}, {3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0})},
           kStepRounding}};
}

OP_CASES(stft) {
  return {{{f32({1, 5, 1}, {1, 2, 3, 4, 5}), f32({2}, {1, 10})},
           {{"frame_step", 2}},
           {f32({1, 2, 2, 2}, {21, 0, -19, 0, 43, 0, -37, 0})}}};
}

OP_CASES(hann_window) {
  return {{{Tensor::scalar(4)}, {}, {f32({4}, {0, 0.5, 1, 0.5})}, kStepRounding},
          {{Tensor::scalar(1)}, {{"periodic", false}}, {f32({1}, {1})}}};
}

OP_CASES(hamming_window) {
  return {{{Tensor::scalar(3)}, {{"periodic", false}}, {f32({3}, {0.08, 1, 0.08})}, kStepRounding}};
}

OP_CASES(blackman_window) {
  return {{{Tensor::scalar(4)}, {}, {f32({4}, {0, 0.34, 1, 0.34})}, kStepRounding}};
}

OP_CASES(mel_weight_matrix) {
  // 1 + hertz / 700 doubles in each step, so they start at 0, 700 and 2100: the bins 0, 2 and 6.
  return {{{Tensor::scalar(1)},
           {{"fft_length", 14}, {"sample_rate", 5000}, {"lower_hertz", 0}, {"upper_hertz", 4900}},
           {f32({8, 1}, {0, 0.5, 1, 0.75, 0.5, 0.25, 0, 0})}}};
}

OP_CASES(tf_idf) {
  const auto with = [](Attributes more) {
    more.insert(more.end(),
                {{"starts", IntList{0, 1}}, {"columns", IntList{2, 0, 1}}, {"max_length", 2}});
    return more;
  };
  const std::vector<double> tokens{7, 8, 7, 8, 8, 8, 9, 7};
  const std::vector<double> pool{7, 7, 8, 8, 8};
  const auto inputs = [&](DType dtype) {
    return std::vector{tensor_of(dtype, {2, 4}, tokens), tensor_of(dtype, {5}, pool)};
  };
  return {{inputs(DType::int32), with({}), {f32({2, 3}, {2, 0, 2, 0, 1, 1})}},
          {inputs(DType::int64), with({{"max_skip", 2}}), {f32({2, 3}, {3, 1, 2, 0, 1, 1})}},
          {inputs(DType::string),
           with({{"binary", true}, {"weights", FloatList{3, 0.5, 2}}}),
           {f32({2, 3}, {0.5, 0, 3, 0, 2, 3})}}};
}

}  // namespace ndops::test
