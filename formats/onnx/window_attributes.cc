#include "formats/onnx/window_attributes.h"

#include <algorithm>

namespace ndops::onnx {
namespace {

constexpr int kMaxSpatialRank = 3;

int64_t spatial_rank(Node& node, Value x, Value weights) {
  if (node.has_attr("kernel_shape") || !weights.defined()) {
    return std::ssize(node.ints_attr("kernel_shape"));
  }
  if (const std::optional<int> rank = node.known_rank(weights)) return *rank - 2;
  if (node.has_attr("strides")) return std::ssize(node.ints_attr("strides"));
  if (node.has_attr("pads")) return std::ssize(node.ints_attr("pads")) / 2;
  return node.required_rank(x, "the input or the weights") - 2;
}

IntList known_kernel(const Node& node, Value weights, int rank) {
  IntList kernel;
  for (int axis = 0; axis < rank && weights.defined(); ++axis) {
    const std::optional<int64_t> size = node.known_size(weights, axis - rank);
    if (!size) return {};
    kernel.push_back(*size);
  }
  return kernel;
}

IntList list_of_length(Node& node, std::string_view name, int length, int64_t fallback) {
  IntList list = node.ints_attr(name, {});
  if (list.empty()) list.assign(length, fallback);
  REQUIRE_TRUE(std::ssize(list) == length, "{} must have {} entries, got {}", name, length,
               list.size());
  return list;
}

}  // namespace

WindowAttributes::WindowAttributes(Node& node, Value x, Value weights) {
  const int64_t axes = spatial_rank(node, x, weights);
  if (axes < 1 || axes > kMaxSpatialRank) {
    unsupported("only 1 to {} spatial axes are supported, got {}", kMaxSpatialRank, axes);
  }
  rank = static_cast<int>(axes);
  kernel = node.ints_attr("kernel_shape", known_kernel(node, weights, rank));
  strides = list_of_length(node, "strides", rank, 1);
  dilations = list_of_length(node, "dilations", rank, 1);
  pads = list_of_length(node, "pads", 2 * rank, 0);
  REQUIRE_TRUE(std::ranges::min(pads) >= 0, "pads must not be negative, got {}", Shape(pads));
  padding_mode = node.choice_attr("auto_pad", "NOTSET",
                                  {{"NOTSET", "valid"},
                                   {"", "valid"},
                                   {"VALID", "valid"},
                                   {"SAME_UPPER", "same"},
                                   {"SAME_LOWER", "same_lower"}});
  const std::string auto_pad = node.string_attr("auto_pad", "");
  REQUIRE_TRUE(auto_pad.empty() || auto_pad == "NOTSET" || std::ranges::max(pads) == 0,
               "auto_pad = {} cannot go with the pads {}", auto_pad, Shape(pads));
}

Attributes WindowAttributes::for_op() const {
  return {{"strides", strides},
          {"dilations", dilations},
          {"padding", pads},
          {"padding_mode", padding_mode},
          {"data_format", std::string("channels_first")}};
}

}  // namespace ndops::onnx
