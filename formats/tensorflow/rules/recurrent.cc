#include <algorithm>

#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

/// The inputs from `first` on are x, c, h, the weights, three peepholes and the bias.
void add_lstm(Node& node, std::string_view op, int first) {
  const bool is_v2 = node.op_type() == "BlockLSTMV2";
  Values inputs = node.inputs(first, 8);
  if (!node.attr<bool>("use_peephole", false)) std::fill_n(inputs.begin() + 4, 3, Value());
  if (first > 0) inputs.push_back(node.input(0));
  node.emit(op, inputs,
            {{"gate_order", std::string(is_v2 ? "ifgo" : "igfo")},
             {"forget_bias", is_v2 ? 0 : node.attr<double>("forget_bias", 1)},
             {"cell_clip", std::max(node.attr<double>("cell_clip", is_v2 ? 0 : 3), 0.0)}});
}

void block_lstm(Node& node) {
  add_lstm(node, "lstm_block", 1);
}

const Rules::Registration kRecurrentRules{
    {"BlockLSTM", block_lstm},
    {"BlockLSTMV2", block_lstm},
    {"GRUBlockCell", direct("gru_cell")},
    {"LSTMBlockCell", [](Node& node) { add_lstm(node, "lstm_block_cell", 0); }},
};

}  // namespace
}  // namespace ndops::tensorflow
