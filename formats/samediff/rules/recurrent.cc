// Recurrent layers and cells.

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

Value permuted(const Node& node, Value x, const IntList& axes) {
  return node.op("permute", {x}, {{"axes", axes}});
}

/// Our layers have an axis for the directions even when there is one.
Value with_direction(const Node& node, Value x) {
  return x.defined() ? node.op("expand_dims", {x}, {{"axes", 0}}) : x;
}

/// Three integer arguments from `first` on name the activations, and the floats after the first are
/// the parameters of those that have any.
Attributes lstm_activations(const Node& node, int first) {
  struct Activation {
    std::string_view name;
    int parameters;
  };
  static constexpr auto kActivations = std::to_array<Activation>({{"tanh", 0},
                                                                  {"relu", 0},
                                                                  {"sigmoid", 0},
                                                                  {"affine", 2},
                                                                  {"leaky_relu", 1},
                                                                  {"thresholded_relu", 1},
                                                                  {"scaled_tanh", 2},
                                                                  {"hard_sigmoid", 0},
                                                                  {"elu", 1},
                                                                  {"softsign", 0},
                                                                  {"softplus", 0}});
  std::string names;
  FloatList alphas;
  FloatList betas;
  int next = 1;
  for (const int64_t number : node.int_args(first, 3)) {
    if (number < 0 || number >= std::ssize(kActivations)) {
      unsupported("the activation {} is unknown", number);
    }
    const auto [name, parameters] = kActivations[number];
    names += fmt::format("{}{}", names.empty() ? "" : ",", name);
    if (parameters >= 1) alphas.push_back(node.float_arg(next++));
    if (parameters == 2) betas.push_back(node.float_arg(next++));
    if (name == "hard_sigmoid") {  // Fixed in libnd4j, but ours takes its turn at the parameters.
      alphas.push_back(0.2);
      betas.push_back(0.5);
    }
  }
  return {{"activations", names}, {"alphas", alphas}, {"betas", betas}};
}

void lstm_layer(Node& node) {
  enum Format : int64_t { kTimeFirst, kBatchFirst, kTimeLast, kOnnx };
  enum Direction : int64_t { kForward, kBackward, kSummed, kJoined, kApart };
  const int64_t format = node.int_arg(0);
  const int64_t direction = node.int_arg(1);
  if (format < kTimeFirst || format > kOnnx || direction < kForward || direction > kApart ||
      (format == kOnnx) != (direction == kApart)) {
    unsupported("the data format {} with the direction mode {} is not supported", format,
                direction);
  }
  const bool is_single = direction <= kBackward;
  const auto directed = [&](Value x) { return is_single ? with_direction(node, x) : x; };

  // The first bools say which of the optional inputs there are.
  int next = 3;
  std::array<Value, 5> optional;
  for (int k = 0; k < std::ssize(optional); ++k) {
    if (node.bool_arg(k)) optional[k] = node.input(next++);
  }
  const auto [bias, lengths, initial_h, initial_c, peepholes] = optional;
  const Value x = format == kTimeLast ? permuted(node, node.input(0), {0, 2, 1}) : node.input(0);
  Attributes attributes = lstm_activations(node, 2);
  attributes.push_back({"cell_clip", node.float_arg(0, 0)});
  attributes.push_back({"batch_first", format == kBatchFirst || format == kTimeLast});
  attributes.push_back(
      {"direction", is_single ? (direction == kForward ? "forward" : "backward") : "both"});
  Values results =
      node.ops("lstm_layer",
               {x, directed(node.input(1)), directed(node.input(2)), directed(bias), Value(),
                lengths.defined() ? node.cast(lengths, DType::int64) : lengths, directed(initial_h),
                directed(initial_c), directed(peepholes)},
               attributes);

  Value& y = results[0];
  if (is_single) {
    for (int k = 0; k < 3; ++k)
      results[k] = node.op("squeeze", {results[k]}, {{"axes", k == 0 ? 2 : 0}});
  } else if (direction == kApart) {
    y = permuted(node, y, {0, 2, 1, 3});
  } else {
    const Values both = node.ops("unstack", {y}, {{"axis", 2}}, 2);
    y = direction == kSummed ? node.op("add", both) : node.op("concat", both, {{"axis", 2}});
  }
  if (format == kTimeLast) y = permuted(node, y, {0, 2, 1});

  // And the last ones which of the outputs.
  Values outputs;
  for (int k = 0; k < 3; ++k) {
    if (node.bool_arg(std::ssize(optional) + k)) outputs.push_back(results[k]);
  }
  node.set_outputs(outputs);
}

/// The inputs from `first` on are x, c, h, the weights, three peepholes and the bias.
Values block_inputs(const Node& node, int first) {
  Values inputs;
  for (int k = 0; k < 8; ++k) inputs.push_back(node.input(first + k));
  if (node.int_arg(0) == 0) std::fill_n(inputs.begin() + 4, 3, Value());
  return inputs;
}

Attributes block_attributes(const Node& node) {
  return {{"gate_order", "igfo"},
          {"forget_bias", node.float_arg(0)},
          {"cell_clip", std::max(node.float_arg(1), 0.0)}};
}

void lstm_block_cell(Node& node) {
  node.emit("lstm_block_cell", block_inputs(node, 0), block_attributes(node));
}

/// Its first input is the number of steps that count.
void lstm_block(Node& node) {
  if (node.int_arg(1) != 0) unsupported("only the data format with the time first is supported");
  Values inputs = block_inputs(node, 1);
  inputs.push_back(node.input(0));
  node.emit("lstm_block", inputs, block_attributes(node));
}

/// The bools say whether there are a bias, before the states, and peepholes, after them.
void lstm_layer_cell(Node& node) {
  Values inputs = node.inputs();
  REQUIRE_TRUE(inputs.size() >= 5, "its {} inputs are too few", inputs.size());
  if (!node.bool_arg(0)) inputs.insert(inputs.begin() + 3, Value());
  inputs.resize(node.bool_arg(1) ? 7 : 6);
  Attributes attributes = lstm_activations(node, 0);
  attributes.push_back({"cell_clip", node.float_arg(0, 0)});
  node.emit("lstm_layer_cell", inputs, attributes);
}

/// The peepholes and the projection are always given, but count only if the integers say so.
Rules::Rule projected_lstm(std::string_view op) {
  return [op](Node& node) {
    Values inputs;
    for (int k = 0; k < 8; ++k) inputs.push_back(node.input(k));
    for (int k = 0; k < 2; ++k) {
      if (node.int_arg(k) == 0) inputs[5 + k] = Value();
    }
    node.emit(op, inputs,
              {{"cell_clip", std::abs(node.float_arg(0))},
               {"projection_clip", std::abs(node.float_arg(1))},
               {"forget_bias", node.float_arg(2)}});
  };
}

/// After the weights may come a first state for each direction, the lengths, or both.
Rules::Rule simple_rnn(std::string_view op, int directions) {
  return [=](Node& node) {
    const int fixed = 1 + 3 * directions;
    const int more = node.input_count() - fixed;
    const bool has_lengths =
        more == directions + 1 ||
        (more == 1 && (directions == 2 || node.required_rank(node.input(fixed), "an input") != 2));
    Values inputs = node.inputs();
    if (has_lengths) {
      inputs.pop_back();
      inputs.resize(fixed + directions);
      inputs.push_back(node.cast(node.inputs().back(), DType::int64));
    }
    node.emit(op, inputs, {{"batch_first", op.starts_with("dynamic") && node.int_arg(0, 0) == 0}});
  };
}

/// As the op gru, but a graph can pack the weights of a gru_layer once.
void gru(Node& node) {
  const auto directed = [&](int k) { return with_direction(node, node.input(k)); };
  const Value y =
      node.op("gru_layer",
              {node.input(0), directed(2), directed(3), directed(4), Value(), Value(), directed(1)},
              {{"gate_order", "rzn"}});
  node.emit("squeeze", {y}, {{"axes", 2}});
}

const Rules::Registration kRecurrentRules{
    {"dynamic_bidirectional_rnn", simple_rnn("dynamic_bidirectional_rnn", 2)},
    {"dynamic_rnn", simple_rnn("dynamic_rnn", 1)},
    {"gru", gru},
    {"gruCell", direct("gru_cell")},
    {"lstm", projected_lstm("lstm")},
    {"lstmBlock", lstm_block},
    {"lstmBlockCell", lstm_block_cell},
    {"lstmCell", projected_lstm("lstm_cell")},
    {"lstmLayer", lstm_layer},
    {"lstmLayerCell", lstm_layer_cell},
    {"sru", direct("sru")},
    {"sruCell", direct("sru_cell")},
    {"sru_bi", direct("sru_bi")},
    {"static_bidirectional_rnn", simple_rnn("static_bidirectional_rnn", 2)},
    {"static_rnn", simple_rnn("static_rnn", 1)},
};

}  // namespace
}  // namespace ndops::samediff
