#include <algorithm>
#include <numeric>

#include "formats/onnx/window_attributes.h"

namespace ndops::onnx {
namespace {

/// Our convolutions take 0 to mean as many as the weights imply, and ONNX's do not.
int64_t groups_of(Node& node) {
  const int64_t groups = node.int_attr("group", 1);
  REQUIRE_TRUE(groups >= 1, "group must be at least 1, got {}", groups);
  return groups;
}

/// `before`, then `count` axes from `first` on, then `after`.
Value permuted(const Node& node, Value value, IntList before, int first, int count,
               const IntList& after) {
  for (int axis = first; axis < first + count; ++axis) before.push_back(axis);
  before.insert(before.end(), after.begin(), after.end());
  return node.op("permute", {value}, {{"axes", before}});
}

/// Nothing if it depends on what only a run tells.
std::optional<Window> fixed_window(const WindowAttributes& given) {
  if (given.kernel.empty()) return std::nullopt;
  const Window window = Window::of(Shape(given.kernel), Shape(given.strides))
                            .with_window_dilation(Shape(given.dilations));
  if (given.padding_mode == "valid") {
    const std::span pads(given.pads);
    return window.with_padding(Shape(pads.first(given.rank)), Shape(pads.last(given.rank)));
  }
  if (window.has_stride()) return std::nullopt;
  // Without strides, every input size needs the same padding.
  return window.with_same_padding(Shape::filled(given.rank, 1), given.padding_mode == "same"
                                                                    ? SamePadding::upper
                                                                    : SamePadding::lower);
}

/// conv2d, deconv2d or their like, on ONNX's own order of axes.
Value add_layer(Node& node, std::string_view kind, const Values& inputs,
                const WindowAttributes& window, const Attributes& more = {}) {
  Attributes attributes = window.for_op();
  attributes.push_back({"weight_format", std::string("oihw")});
  attributes.push_back({"groups", groups_of(node)});
  attributes.insert(attributes.end(), more.begin(), more.end());
  return node.op(fmt::format("{}{}d", kind, window.rank), inputs, attributes);
}

/// A ConvTranspose, whose padding is cut from its full result.
class Transposed {
 public:
  explicit Transposed(Node& node)
      : node_(node),
        window_(node, node.input(0), node.input(1)),
        extra_(node.ints_attr("output_padding", IntList(window_.rank, 0))),
        odd_at_end_(window_.padding_mode == "same") {
    REQUIRE_TRUE(std::ssize(extra_) == window_.rank, "output_padding must have {} entries, got {}",
                 window_.rank, extra_.size());
  }

  Value add() {
    IntList sizes = node_.ints_attr("output_shape", {});
    // Some exporters include the batch and the channels.
    if (std::ssize(sizes) == window_.rank + 2) sizes.erase(sizes.begin(), sizes.begin() + 2);
    if (!sizes.empty()) return add_with_output_sizes(sizes);
    if (window_.padding_mode != "valid" && !window_.kernel.empty()) {
      // One input element gives `stride` outputs, and the padding is the same for any more.
      pad_to_fit(IntList(window_.rank, 1), window_.strides);
    }
    return add_layer();
  }

 private:
  Value add_layer() const {
    return onnx::add_layer(node_, "deconv",
                           {node_.input(0), node_.input(1), node_.optional_input(2)}, window_,
                           {{"output_padding", extra_}});
  }

  void pad_to_fit(const IntList& input, const IntList& output) {
    for (int axis = 0; axis < window_.rank; ++axis) {
      const int64_t reach = dilated_bound(window_.kernel[axis], window_.dilations[axis]);
      const int64_t full = checked_add(checked_multiply(input[axis] - 1, window_.strides[axis]),
                                       checked_add(reach, extra_[axis]));
      REQUIRE_TRUE(output[axis] > 0, "the output's sizes must be positive, got {}", Shape(output));
      const int64_t excess = checked_add(full, -output[axis]);
      const int64_t cut = std::max<int64_t>(excess, 0);
      window_.pads[axis] = odd_at_end_ ? cut / 2 : cut - cut / 2;
      window_.pads[window_.rank + axis] = cut - window_.pads[axis];
      extra_[axis] = checked_add(extra_[axis], cut - excess);
    }
    window_.padding_mode = "valid";
  }

  Value add_with_output_sizes(const IntList& sizes) {
    REQUIRE_TRUE(std::ssize(sizes) == window_.rank, "output_shape must have {} entries, got {}",
                 window_.rank, sizes.size());
    IntList input;
    for (int axis = 0; axis < window_.rank; ++axis) {
      input.push_back(node_.known_size(node_.input(0), axis - window_.rank).value_or(kUnknownSize));
    }
    if (window_.kernel.empty() || std::ranges::min(input) == kUnknownSize)
      return add_and_crop(sizes);
    pad_to_fit(input, sizes);
    return add_layer();
  }

  /// For sizes that only a run tells: the full result and a stride more, cropped to `sizes`.
  Value add_and_crop(const IntList& sizes) {
    window_.padding_mode = "valid";
    std::ranges::fill(window_.pads, 0);
    for (int axis = 0; axis < window_.rank; ++axis) {
      extra_[axis] = checked_add(extra_[axis], window_.strides[axis]);
    }
    const Value full = add_layer();
    const auto sizes_between = [&](int64_t begin, int64_t end) {
      return node_.op("strided_slice", {node_.op("shape_of", {full})},
                      {{"begin", IntList{begin}}, {"end", IntList{end}}});
    };
    const Value wanted = node_.integers(sizes);
    const Value excess =
        node_.op("subtract", {sizes_between(2, window_.rank + 2),
                              node_.op("add", {wanted, node_.integers(window_.strides)})});
    const Value cut = node_.op("maximum", {excess, node_.integer(0)});
    const Value half = node_.op("divide", {cut, node_.integer(2)});
    const Value begin = odd_at_end_ ? half : node_.op("subtract", {cut, half});
    IntList axes(window_.rank);
    std::iota(axes.begin(), axes.end(), 2);
    const Value cropped = node_.op("strided_slice", {full, begin, node_.op("add", {begin, wanted})},
                                   {{"axes", axes}});
    // Refuses an output_shape beyond the input's reach, where the slice would just stop short.
    return node_.op("reshape", {cropped, node_.op("concat", {sizes_between(0, 2), wanted})});
  }

  Node& node_;
  WindowAttributes window_;
  IntList extra_;
  bool odd_at_end_;
};

void conv(Node& node) {
  node.set_output(add_convolution(node, node.input(0), node.input(1), node.optional_input(2)));
}

const Rules::Registration kConvolutionRules{
    {"Conv", conv},
    {"ConvTranspose", [](Node& node) { node.set_output(Transposed(node).add()); }},
};

}  // namespace

Value add_convolution(Node& node, Value x, Value weights, Value bias) {
  const WindowAttributes given(node, x, weights);
  const std::optional<Window> window = fixed_window(given);
  if (!window) return add_layer(node, "conv", {x, weights, bias}, given);
  // Channels last is what the rewrites fuse, and neighbouring permutations cancel.
  const int rank = given.rank;
  const Value y = node.op(
      "convolution",
      {permuted(node, x, {0}, 2, rank, {1}), permuted(node, weights, {}, 2, rank, {1, 0}), bias},
      {{"window", *window}, {"groups", groups_of(node)}});
  return permuted(node, y, {0, rank + 1}, 1, rank, {});
}

}  // namespace ndops::onnx
