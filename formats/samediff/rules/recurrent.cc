// Recurrent layers and cells.

#include <algorithm>
#include <array>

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

/// Integer arguments 2 to 4 name the activations, and the floats after the first are the
/// parameters of those that have any.
Attributes lstm_activations(const Node& node) {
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
  for (const int64_t number : node.int_args(2, 3)) {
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
  Attributes attributes = lstm_activations(node);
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

/// The inputs are x, the first h, the two sets of weights and the bias. Unlike gruCell, it resets
/// after the product with h.
void gru(Node& node) {
  const auto directed = [&](int k) { return with_direction(node, node.input(k)); };
  const Value y =
      node.op("gru_layer",
              {node.input(0), directed(2), directed(3), directed(4), Value(), Value(), directed(1)},
              {{"gate_order", "rzn"}});
  node.emit("squeeze", {y}, {{"axes", 2}});
}

const Rules::Registration kRules{
    {"gru", gru},
    {"gruCell", direct("gru_cell")},
    {"lstmBlock", lstm_block},
    {"lstmBlockCell", lstm_block_cell},
    {"lstmLayer", lstm_layer},
};

}  // namespace
}  // namespace ndops::samediff
