// Convolutions, pooling and the like.

#include <array>

#include "formats/samediff/node.h"

namespace ndops::samediff {
namespace {

/// The integer arguments begin with the kernel, the strides, the padding and the dilations, one of
/// each for each spatial axis, and then the padding's mode.
struct WindowArguments {
  const Node& node;
  int rank;

  IntList kernel() const { return node.int_args(0, rank); }
  /// Those that follow the mode.
  int64_t later(int index) const { return node.int_arg(4 * rank + 1 + index, 0); }

  Attributes attributes() const {
    constexpr std::array kModes{"valid", "same", "causal"};
    const int64_t mode = node.int_arg(4 * rank);
    if (mode < 0 || mode >= std::ssize(kModes)) unsupported("the padding mode {} is unknown", mode);
    return {{"strides", node.int_args(rank, rank)},
            {"padding", mode == 0 ? node.int_args(2 * rank, rank) : IntList{0}},
            {"dilations", node.int_args(3 * rank, rank)},
            {"padding_mode", kModes[mode]}};
  }
};

Attribute data_format(int64_t is_channels_last) {
  return {"data_format", is_channels_last != 0 ? "channels_last" : "channels_first"};
}

Attribute weight_format(int64_t number) {
  constexpr std::array kFormats{"hwio", "oihw", "ohwi"};
  if (number < 0 || number >= std::ssize(kFormats)) {
    unsupported("the weight format {} is unknown", number);
  }
  return {"weight_format", kFormats[number]};
}

Attributes layer_attributes(const Node& node, int rank) {
  const WindowArguments window{node, rank};
  Attributes attributes = window.attributes();
  attributes.push_back(data_format(window.later(0)));
  attributes.push_back(weight_format(window.later(1)));
  return attributes;
}

/// x, `weights` sets of weights, and perhaps a bias, which may come as one row.
Values layer_inputs(const Node& node, int weights = 1) {
  Values inputs;
  for (int k = 0; k <= weights; ++k) inputs.push_back(node.input(k));
  if (node.input_count() > weights + 1) {
    inputs.push_back(node.op("reshape", {node.input(weights + 1)}, {{"shape", -1}}));
  }
  return inputs;
}

Rules::Rule layer(std::string_view op, int rank) {
  return [=](Node& node) { node.emit(op, layer_inputs(node), layer_attributes(node, rank)); };
}

void pointwise(Node& node) {
  node.emit("conv2d", layer_inputs(node),
            {data_format(node.int_arg(0, 0)), weight_format(node.int_arg(1, 0))});
}

/// A third input is the pointwise weights or the bias.
void separable(Node& node) {
  const bool has_pointwise =
      node.input_count() > 2 && node.required_rank(node.input(2), "the third input") == 4;
  node.emit(has_pointwise ? "separable_conv2d" : "depthwise_conv2d",
            layer_inputs(node, has_pointwise ? 2 : 1), layer_attributes(node, 2));
}

/// The inputs are the result's shape, the weights and x.
void transposed_to_shape(Node& node) {
  const int64_t first = WindowArguments{node, 2}.later(0) != 0 ? 1 : 2;
  const Value size =
      node.op("strided_slice", {node.input(0)}, {{"begin", first}, {"end", first + 2}});
  node.emit("deconv2d", {node.input(2), node.input(1), Value(), size}, layer_attributes(node, 2));
}

/// After the mode come one argument whose meaning depends on the kind, and the order of the axes.
Rules::Rule pooling(std::string_view kind, int rank) {
  return [=](Node& node) {
    const WindowArguments window{node, rank};
    Attributes attributes = window.attributes();
    attributes.push_back({"kernel", window.kernel()});
    attributes.push_back(data_format(window.later(1)));
    if (kind == "avg") attributes.push_back({"count_padding", window.later(0) == 1});
    if (kind == "pnorm") attributes.push_back({"p", window.later(0)});
    node.emit(fmt::format("{}pool{}d", kind, rank), {node.input(0)}, attributes);
  };
}

void im2col(Node& node) {
  const WindowArguments window{node, 2};
  Attributes attributes = window.attributes();
  attributes.push_back({"kernel", window.kernel()});
  attributes.push_back({"padding_value", node.float_arg(0, 0)});
  node.emit("im2col", {node.input(0)}, attributes);
}

void col2im(Node& node) {
  node.emit("col2im", {node.input(0)},
            {{"strides", node.int_args(0, 2)},
             {"padding", node.int_args(2, 2)},
             {"size", node.int_args(4, 2)},
             {"dilations", node.int_args(6, 2)}});
}

Attribute same_or_valid(int64_t is_same) {
  return {"padding_mode", is_same != 0 ? "same" : "valid"};
}

/// The rates and the strides have all four axes, as inputs or as arguments.
void dilation(Node& node) {
  const auto spatial = [&](int k) {
    const IntList all = node.input_count() > 2 ? node.required_integers(node.input(2 + k), "a step")
                                               : node.int_args(1 + 4 * k, 4);
    REQUIRE_TRUE(all.size() == 4, "its rates and strides must have 4 entries");
    return IntList{all[1], all[2]};
  };
  node.emit("dilation2d", {node.input(0), node.input(1)},
            {{"dilations", spatial(0)}, {"strides", spatial(1)}, same_or_valid(node.int_arg(0))});
}

/// For "same", libnd4j starts one element early, or none with a short window, whatever the stride.
void image_patches(Node& node) {
  const IntList kernel = node.int_args(0, 2);
  const IntList dilations = node.int_args(4, 2);
  IntList padding(4);
  for (int axis = 0; axis < 2 && node.int_arg(6) != 0; ++axis) {
    const int64_t reach = checked_multiply(kernel[axis], dilations[axis]);
    padding[axis] = reach < 3 ? 0 : 1;
    padding[axis + 2] = checked_add(reach, checked_multiply(dilations[axis], -1)) - padding[axis];
  }
  node.emit("extract_image_patches", {node.input(0)},
            {{"kernel", kernel},
             {"strides", node.int_args(2, 2)},
             {"dilations", dilations},
             {"padding", padding}});
}

Rules::Rule upsampling(int rank) {
  return [rank](Node& node) {
    node.emit(
        fmt::format("upsampling{}d", rank), {node.input(0)},
        {{"factors", node.int_args(0, rank)}, data_format(node.int_arg(rank, 0) == 0 ? 1 : 0)});
  };
}

const Rules::Registration kWindowsRules{
    {"avgpool2d", pooling("avg", 2)},
    {"avgpool3dnew", pooling("avg", 3)},
    {"col2im", col2im},
    {"conv1d", layer("conv1d", 1)},
    {"conv2d", layer("conv2d", 2)},
    {"conv3dnew", layer("conv3d", 3)},
    {"deconv2d", layer("deconv2d", 2)},
    {"deconv2d_tf", transposed_to_shape},
    {"deconv3d", layer("deconv3d", 3)},
    {"depthwise_conv2d", layer("depthwise_conv2d", 2)},
    {"dilation2d", dilation},
    {"extract_image_patches", image_patches},
    {"im2col", im2col},
    {"maxpool2d", pooling("max", 2)},
    {"maxpool3dnew", pooling("max", 3)},
    {"pnormpool2d", pooling("pnorm", 2)},
    {"pointwise_conv2d", pointwise},
    {"sconv2d", separable},
    {"upsampling2d", upsampling(2)},
    {"upsampling3d", upsampling(3)},
};

}  // namespace
}  // namespace ndops::samediff
