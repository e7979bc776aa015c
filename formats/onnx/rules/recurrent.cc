#include <algorithm>
#include <cctype>

#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

/// "Sigmoid", "LeakyRelu" becomes "sigmoid,leaky_relu".
std::string our_activations(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    if (!text.empty()) text += ',';
    for (size_t i = 0; i < name.size(); ++i) {
      const auto letter = static_cast<unsigned char>(name[i]);
      const bool starts_word = i > 0 && std::isupper(letter) != 0 &&
                               std::islower(static_cast<unsigned char>(name[i - 1])) != 0;
      if (starts_word) text += '_';
      text += static_cast<char>(std::tolower(letter));
    }
  }
  return text;
}

void add_recurrent_layer(Node& node, std::string_view op, Attributes attributes) {
  const bool batch_first = node.bool_attr("layout", false);
  attributes.push_back({"batch_first", batch_first});
  attributes.push_back({"direction", node.choice_attr("direction", "forward",
                                                      {{"forward", "forward"},
                                                       {"reverse", "backward"},
                                                       {"bidirectional", "both"}})});
  if (node.has_attr("clip")) {
    const double clip = node.float_attr("clip");
    REQUIRE_TRUE(clip > 0, "clip must be positive, got {}", clip);
    attributes.push_back({"clip", clip});
  }
  if (const auto names = node.strings_attr("activations"); !names.empty()) {
    attributes.push_back({"activations", our_activations(names)});
  }
  attributes.push_back({"alphas", node.floats_attr("activation_alpha", {})});
  attributes.push_back({"betas", node.floats_attr("activation_beta", {})});
  node.ignore_attr("hidden_size");      // The weights say it too.
  node.ignore_attr("output_sequence");  // Before opset 7, whether Y may be left out.

  const auto permuted = [&](Value value, const IntList& axes) {
    return node.op("permute", {value}, {{"axes", axes}});
  };
  // With the batch first, ONNX has it before the directions in each state too.
  const auto state = [&](Value value) {
    return batch_first && value.defined() ? permuted(value, {1, 0, 2}) : value;
  };
  const Values biases = node.has_input(3)
                            ? node.ops("split", {node.input(3)}, {{"axis", 1}, {"count", 2}}, 2)
                            : Values(2);
  Values inputs{node.input(0),
                permuted(node.input(1), {0, 2, 1}),
                permuted(node.input(2), {0, 2, 1}),
                biases[0],
                biases[1],
                node.optional_input(4),
                state(node.optional_input(5))};
  if (node.input_count() > 6) {
    inputs.insert(inputs.end(), {state(node.optional_input(6)), node.optional_input(7)});
  }
  Values outputs = node.ops(op, inputs, attributes);
  if (!batch_first) outputs[0] = permuted(outputs[0], {0, 2, 1, 3});
  std::transform(outputs.begin() + 1, outputs.end(), outputs.begin() + 1, state);
  node.set_outputs(outputs);
}

void gru(Node& node) {
  add_recurrent_layer(node, "gru_layer",
                      {{"reset_after", node.bool_attr("linear_before_reset", false)}});
}

void lstm(Node& node) {
  add_recurrent_layer(
      node, "lstm_layer",
      {{"gate_order", std::string("iofg")}, {"coupled", node.bool_attr("input_forget", false)}});
}

const Rules::Registration kRecurrentRules{
    {"GRU", gru},
    {"LSTM", lstm},
    {"RNN", [](Node& node) { add_recurrent_layer(node, "rnn_layer", {}); }},
};

}  // namespace
}  // namespace ndops::onnx
