// Matrix products, convolutions and pooling.

#include "formats/tensorflow/node.h"

namespace ndops::tensorflow {
namespace {

void multiply_matrices(Node& node, bool transpose_a, bool transpose_b) {
  // BatchMatMulV3 may widen, and matmul takes no narrow integers, which wrap the same in int64.
  const DType dtype = node.attr<DType>("Tout", node.dtype(node.input(0)));
  const DType computed = (kFloats | kIndices).contains(dtype) ? dtype : DType::int64;
  const Value product =
      node.op("matmul", {node.cast(node.input(0), computed), node.cast(node.input(1), computed)},
              {{"transpose_a", transpose_a}, {"transpose_b", transpose_b}});
  node.set_output(node.cast(product, dtype));
}

void mat_mul(Node& node) {
  multiply_matrices(node, node.attr<bool>("transpose_a", false),
                    node.attr<bool>("transpose_b", false));
}

void batch_mat_mul(Node& node) {
  multiply_matrices(node, node.attr<bool>("adj_x", false), node.attr<bool>("adj_y", false));
}

/// TensorFlow gives a window's numbers for all axes, the batch and the channels too.
class Geometry {
 public:
  Geometry(const Node& node, int spatial_rank)
      : node_(node), rank_(spatial_rank), first_(node.is_channels_first() ? 2 : 1) {}

  bool is_spatial_only(const IntList& all, int64_t neutral = 1) const {
    return all[0] == neutral && all[first_ == 2 ? 1 : rank_ + 1] == neutral;
  }

  IntList checked(IntList all, std::string_view what) const {
    REQUIRE_TRUE(std::ssize(all) == rank_ + 2, "{} must have {} entries, got {}", what, rank_ + 2,
                 all.size());
    return all;
  }

  IntList spatial(const IntList& all) const {
    return {all.begin() + first_, all.begin() + first_ + rank_};
  }

  IntList spatial_only(const IntList& all, std::string_view what, int64_t neutral = 1) const {
    if (!is_spatial_only(checked(all, what), neutral)) {
      unsupported("{} along the batch or the channels is not supported", what);
    }
    return spatial(all);
  }

  /// The attributes that all our window ops share.
  Attributes attributes(const IntList& strides, std::string_view dilations = "dilations") const {
    Attributes all{{"data_format", first_ == 2 ? "channels_first" : "channels_last"},
                   {"strides", spatial_only(strides, "strides")},
                   {"dilations", spatial_only(node_.attr<IntList>(dilations, IntList(rank_ + 2, 1)),
                                              dilations)}};
    const auto padding = node_.attr<std::string>("padding");
    if (padding == "SAME") {
      all.push_back({"padding_mode", "same"});
    } else if (padding == "EXPLICIT") {
      all.push_back({"padding", explicit_padding()});
    } else {
      REQUIRE_TRUE(padding == "VALID", "the padding '{}' is unknown", padding);
    }
    return all;
  }
  Attributes attributes() const { return attributes(node_.attr<IntList>("strides")); }

 private:
  /// From a pair an axis to all those before and then all those after.
  IntList explicit_padding() const {
    IntList sides[2];
    const auto pairs = node_.attr<IntList>("explicit_paddings");
    for (size_t k = 0; k < pairs.size(); ++k) sides[k % 2].push_back(pairs[k]);
    IntList amounts = spatial_only(sides[0], "padding", 0);
    for (const int64_t amount : spatial_only(sides[1], "padding", 0)) amounts.push_back(amount);
    return amounts;
  }

  const Node& node_;
  int rank_;
  int first_;
};

/// Our layers take only floats, and float64 holds the sums of TensorFlow's int32 ones.
void emit_layer(Node& node, std::string_view op, Value x, Value weights,
                const Attributes& attributes) {
  const DType dtype = node.dtype(x);
  const DType computed = kFloats.contains(dtype) ? dtype : DType::float64;
  node.set_output(node.cast(
      node.op(op, {node.cast(x, computed), node.cast(weights, computed)}, attributes), dtype));
}

/// Groups are implied: the filter takes fewer channels than there are.
template <int Rank>
void convolution(Node& node) {
  Attributes attributes = Geometry(node, Rank).attributes();
  attributes.push_back({"groups", 0});
  emit_layer(node, fmt::format("conv{}d", Rank), node.input(0), node.input(1), attributes);
}

void depthwise_convolution(Node& node) {
  emit_layer(node, "depthwise_conv2d", node.input(0), node.input(1),
             Geometry(node, 2).attributes());
}

/// The inputs are the result's shape, the forward convolution's filter, and its output.
template <int Rank>
void transposed_convolution(Node& node, Value filter, std::optional<int64_t> groups) {
  const Value shape = node.input(0);
  const std::optional<IntList> sizes = node.known_integers(shape);
  const bool has_all_axes = node.known_size(shape, 0) != Rank;
  const int64_t first = has_all_axes ? (node.is_channels_first() ? 2 : 1) : 0;
  const Geometry geometry(node, Rank);
  const int64_t filter_channels = node.known_size(filter, Rank).value_or(0);
  if (!groups && sizes && has_all_axes && filter_channels > 0) {
    const IntList& all = geometry.checked(*sizes, "input_sizes");
    groups = (first == 2 ? all[1] : all.back()) / filter_channels;
  }
  Attributes attributes = geometry.attributes();
  attributes.push_back({"groups", groups.value_or(1)});
  const Value spatial_sizes =
      node.op("strided_slice", {shape}, {{"begin", first}, {"end", first + Rank}});
  const Value y = node.op(fmt::format("deconv{}d", Rank),
                          {node.input(2), filter, Value(), spatial_sizes}, attributes);
  // A batch or a number of channels that is not the one asked for must not pass.
  node.set_output(has_all_axes && !groups ? node.op("reshape", {y, shape}) : y);
}

template <int Rank>
void convolution_backprop_input(Node& node) {
  transposed_convolution<Rank>(node, node.input(1), std::nullopt);
}

/// A depthwise filter [h, w, c, m] is the filter [h, w, 1, c * m] of c groups.
void depthwise_backprop_input(Node& node) {
  const Value filter = node.input(1);
  const auto size = [&](int axis) {
    const std::optional<int64_t> known = node.known_size(filter, axis);
    if (!known) unsupported("the filter's shape must be known when the model is loaded");
    return *known;
  };
  const IntList grouped{size(0), size(1), 1, -1};
  transposed_convolution<2>(node, node.op("reshape", {filter}, {{"shape", grouped}}), size(2));
}

void dilation(Node& node) {
  node.emit("dilation2d", node.inputs(0, 2),
            Geometry(node, 2).attributes(node.attr<IntList>("strides"), "rates"));
}

/// The V2 ops take the window as inputs.
IntList window_numbers(const Node& node, std::string_view name, int input) {
  return node.input_count() > 1 ? node.required_integers(node.input(input), name)
                                : node.attr<IntList>(name);
}

Attributes pooling_attributes(const Node& node, int spatial_rank) {
  const Geometry geometry(node, spatial_rank);
  Attributes attributes = geometry.attributes(window_numbers(node, "strides", 2));
  attributes.push_back(
      {"kernel", geometry.spatial_only(window_numbers(node, "ksize", 1), "ksize")});
  return attributes;
}

Rules::Rule pooling(std::string_view op, int spatial_rank) {
  return
      [=](Node& node) { node.emit(op, {node.input(0)}, pooling_attributes(node, spatial_rank)); };
}

/// Alone among the pools, it may instead take maxima over runs of channels that do not overlap.
void max_pool(Node& node) {
  const Geometry geometry(node, 2);
  const IntList kernel = window_numbers(node, "ksize", 1);
  if (geometry.is_spatial_only(geometry.checked(kernel, "ksize"))) {
    return pooling("maxpool2d", 2)(node);
  }
  if (kernel[0] != 1 || geometry.spatial(kernel) != IntList{1, 1} ||
      kernel != window_numbers(node, "strides", 2)) {
    unsupported("pooling over channels needs strides equal to ksize, and no other axis");
  }
  node.emit("reduce_window", {node.input(0)},
            {{"reducer", "max"}, {"window", Window::of(Shape(kernel), Shape(kernel))}});
}

void max_pool_with_argmax(Node& node) {
  Attributes attributes = pooling_attributes(node, 2);
  attributes.push_back({"include_batch", node.attr<bool>("include_batch_in_index", false)});
  const Values results = node.ops("max_pool_with_argmax", {node.input(0)}, attributes);
  node.set_outputs({results[0], node.cast(results[1], node.attr<DType>("Targmax", DType::int64))});
}

const Rules::Registration kLayersRules{
    {"AvgPool", pooling("avgpool2d", 2)},
    {"AvgPool3D", pooling("avgpool3d", 3)},
    {"BatchMatMul", batch_mat_mul},
    {"BatchMatMulV2", batch_mat_mul},
    {"BatchMatMulV3", batch_mat_mul},
    {"Conv2D", convolution<2>},
    {"Conv2DBackpropInput", convolution_backprop_input<2>},
    {"Conv3D", convolution<3>},
    {"Conv3DBackpropInputV2", convolution_backprop_input<3>},
    {"DepthwiseConv2dNative", depthwise_convolution},
    {"DepthwiseConv2dNativeBackpropInput", depthwise_backprop_input},
    {"Dilation2D", dilation},
    {"MatMul", mat_mul},
    {"MaxPool", max_pool},
    {"MaxPool3D", pooling("maxpool3d", 3)},
    {"MaxPoolV2", max_pool},
    {"MaxPoolWithArgmax", max_pool_with_argmax},
};

}  // namespace
}  // namespace ndops::tensorflow
