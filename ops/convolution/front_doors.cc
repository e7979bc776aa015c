// libnd4j's convolutions. Each only describes itself as a ConvolutionSpec, and views its tensors
// channels last.

#include "ops/convolution/front_doors.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "ops/convolution/layer.h"
#include "ops/convolution/weight_format.h"
#include "ops/window/front_door.h"

namespace ndops {
namespace {

/// A call's input and weights, whatever the orders of their axes.
struct Operands {
  Operands(const OpArguments& op, int rank, std::string_view weights_name = "weights")
      : order(op, rank),
        spatial(order.spatial(op.input("x"))),
        channels(op.input("x").shape[order.channel_axis()]),
        weights(op, weights_name, rank),
        dtype_(op.input("x").dtype),
        input_(spatial) {
    input_.insert(0, op.input("x").shape[0]);
    input_.push_back(channels);
  }

  ConvolutionSpec spec(const Shape& weight_channels, const Window& window, int64_t groups) const {
    return convolution_spec(dtype_, input_, weights.shape_with(weight_channels), window, groups);
  }

  AxisOrder order;
  Shape spatial;
  int64_t channels;
  HwioWeights weights;

 private:
  DType dtype_;
  Shape input_;
};

using Rearrangements = std::vector<Rearrangement>;

Tensor rearranged(const PrepareContext& op, std::string_view input, const Rearrangements& steps) {
  Tensor weights = op.constant(input);
  for (const auto& [axes, shape] : steps)
    weights = weights.permute(axes).reshape(shape, op.launch());
  return weights;
}

// A kind of convolution gives its spec, and the steps that turn its weights into the spec's.

struct Plain {
  static ConvolutionSpec spec(const OpArguments& op, const Operands& operands) {
    const HwioWeights& weights = operands.weights;
    auto groups = op.attr<int64_t>("groups");
    if (groups == 0) {
      groups = std::max<int64_t>(operands.channels / std::max<int64_t>(weights.inputs(), 1), 1);
    }
    return operands.spec({weights.inputs(), weights.outputs()},
                         spatial_window(op, weights.kernel(), operands.spatial), groups);
  }
  static Rearrangements weight_steps(const OpArguments& /*op*/, const HwioWeights& weights) {
    return {{weights.axes(), weights.shape()}};
  }
};

struct Depthwise {
  static ConvolutionSpec spec(const OpArguments& op, const Operands& operands) {
    const HwioWeights& weights = operands.weights;
    REQUIRE_TRUE(weights.inputs() == operands.channels && operands.channels > 0,
                 "the weights are for {} channels, and x has {}; both need the same, at least one",
                 weights.inputs(), operands.channels);
    return operands.spec({1, weights.inputs() * weights.outputs()},
                         spatial_window(op, weights.kernel(), operands.spatial), operands.channels);
  }
  static Rearrangements weight_steps(const OpArguments& /*op*/, const HwioWeights& weights) {
    return {{weights.axes(), weights.shape_with({1, weights.inputs() * weights.outputs()})}};
  }
};

/// The transpose of a forward convolution from y to x, whose weights and attributes it takes.
struct Transposed {
  static ConvolutionSpec spec(const OpArguments& op, const Operands& operands) {
    const HwioWeights& weights = operands.weights;
    const auto groups = op.attr<int64_t>("groups");
    REQUIRE_TRUE(groups >= 1 && operands.channels % groups == 0,
                 "{} groups do not divide the {} channels of x", groups, operands.channels);
    REQUIRE_TRUE(weights.outputs() == operands.channels,
                 "the weights' o axis must match the {} channels of x, got {}", operands.channels,
                 weights.outputs());
    return operands.spec({operands.channels / groups, checked_multiply(weights.inputs(), groups)},
                         window(op, weights.kernel(), operands.spatial), groups);
  }

  /// Swaps inputs and outputs within each group.
  static Rearrangements weight_steps(const OpArguments& op, const HwioWeights& weights) {
    const auto groups = op.attr<int64_t>("groups");
    const int64_t inputs = weights.outputs() / groups;
    const int64_t outputs = weights.inputs();
    Shape axes = Shape::filled(weights.shape().size() + 1, 0);
    std::iota(axes.begin(), axes.end(), 0);
    std::reverse(axes.end() - 3, axes.end());
    return {{weights.axes(), weights.shape_with({outputs, groups, inputs})},
            {axes, weights.shape_with({inputs, groups * outputs})}};
  }

 private:
  /// The stride becomes holes in the input, the filter is reversed, and the padding is whatever of
  /// the filter's reach the forward padding leaves, with `extra` more at the end.
  static Window transpose(const Window& forward, const Shape& extra) {
    std::vector<WindowDimension> dimensions;
    for (const WindowDimension& d : forward.dimensions()) {
      const int64_t overhang = dilated_bound(d.size, d.window_dilation) - 1;
      dimensions.push_back(
          {.size = d.size,
           .padding_low = overhang - d.padding_low,
           .padding_high = checked_add(overhang - d.padding_high, extra[std::ssize(dimensions)]),
           .base_dilation = d.stride,
           .window_dilation = d.window_dilation,
           .reversed = true});
    }
    return Window(std::move(dimensions));
  }

  static Window window(const OpArguments& op, const Shape& kernel, const Shape& spatial) {
    const int rank = kernel.size();
    Shape extra = per_axis_attr(op, "output_padding", rank);
    REQUIRE_TRUE(*std::min_element(extra.begin(), extra.end()) >= 0,
                 "output_padding must not be negative, got {}", extra);
    const Window forward = spatial_window(op, kernel, spatial);
    const bool has_size = !op.attr<IntList>("output_size").empty();
    if (!has_size && op.attr<PaddingMode>("padding_mode") == PaddingMode::valid) {
      return transpose(forward, extra);
    }

    const Shape none = Shape::filled(rank, 0);
    REQUIRE_TRUE(extra == none, "output_padding goes with neither output_size nor a padding_mode");
    Shape size = has_size ? per_axis_attr(op, "output_size", rank) : spatial;
    for (int axis = 0; axis < rank && !has_size; ++axis) {
      size[axis] = checked_multiply(size[axis], forward[axis].stride);
    }
    const Window sized = spatial_window(op, kernel, size);
    REQUIRE_TRUE(sized.output_shape(size) == spatial,
                 "the output size {} would convolve to {}, not to the {} of x", size,
                 sized.output_shape(size), spatial);
    const Shape least = transpose(sized, none).output_shape(spatial);
    for (int axis = 0; axis < rank; ++axis) extra[axis] = size[axis] - least[axis];
    return transpose(sized, extra);
  }
};

void set_output(ShapeContext& op, const AxisOrder& order, const ConvolutionSpec& spec) {
  const Shape spatial(std::span(spec.output).subspan(1, order.spatial_rank()));
  op.set_output("y", spec.dtype, order.shape(spec.output[0], spatial, spec.output.back()));
}

template <int Rank>
void run_layer(OpContext& op) {
  const AxisOrder order(op, Rank);
  op.kernel<ConvolutionKernel>().run(op.launch(), order.to_channels_last(op.input("x")), {},
                                     order.to_channels_last(op.output("y")));
}

/// All but the weights' ports, which come between x and bias.
void declare_rest(OpBuilder& builder, std::string_view weights) {
  builder.optional_input("bias", "[outputs].").output("y", "In the order of x.");
  declare_window_attributes(builder);
  declare_data_format(builder);
  HwioWeights::declare_attribute(builder);
  declare_layer(builder, weights);
}

OpBuilder with_input(std::string_view name) {
  OpBuilder builder(name);
  builder.input("x", "A batch with its spatial axes and channels, as data_format orders them.");
  return builder;
}

template <class Kind, int Rank>
FrontDoorCall describe(const OpArguments& op) {
  const Operands operands(op, Rank);
  return {with_bias_and_activation(op, Kind::spec(op, operands)),
          Kind::weight_steps(op, operands.weights)};
}

/// By op name. Filled while the library loads.
std::map<std::string, FrontDoorCall (*)(const OpArguments&)>& describers() {
  static auto* const all = new std::map<std::string, FrontDoorCall (*)(const OpArguments&)>;
  return *all;
}

template <class Kind, int Rank>
OpBuilder front_door(std::string_view name, std::string_view weights_doc) {
  describers().emplace(name, describe<Kind, Rank>);
  OpBuilder builder = with_input(name);
  declare_rest(builder.input("weights", weights_doc), "weights");
  builder
      .shape_function([](ShapeContext& op) {
        const Operands operands(op, Rank);
        set_output(op, operands.order, with_bias_and_activation(op, Kind::spec(op, operands)));
      })
      .prepare_function([](PrepareContext& op) -> std::shared_ptr<const Kernel> {
        const auto [spec, steps] = describe<Kind, Rank>(op);
        return prepare_layer(op, spec, "weights", rearranged(op, "weights", steps),
                             op.constant("bias"));
      })
      .implementation(run_layer<Rank>);
  if constexpr (!std::is_same_v<Kind, Depthwise>) {
    builder.attr(
        "groups", 1,
        fmt::format("Splits the channels and the outputs into separate convolutions.{}",
                    std::is_same_v<Kind, Plain> ? " 0 means as many as the weights imply." : ""));
  }
  return builder;
}

template <int Rank>
OpBuilder conv(std::string_view name) {
  OpBuilder builder = front_door<Plain, Rank>(name, "i is channels / groups, and o the outputs.");
  builder.doc(fmt::format("Applies a {}-D convolution layer.", Rank));
  return builder;
}

template <int Rank>
OpBuilder deconv(std::string_view name) {
  OpBuilder builder = front_door<Transposed, Rank>(
      name, "Those of the forward convolution: i is outputs / groups, and o the channels of x.");
  builder
      .doc(fmt::format(
          "Applies a {}-D transposed convolution layer.\n\n"
          "The attributes describe the forward convolution from y to x. With a padding_mode other "
          "than valid, y is stride times the size of x unless output_size says otherwise.",
          Rank))
      .attr("output_padding", IntList{0}, "Elements added at the end of y's axes, as in PyTorch.")
      .attr("output_size", IntList{},
            "Instead, y's spatial sizes, as in TensorFlow: any that would convolve to those of x.")
      .attribute_input("output_size");
  return builder;
}

constexpr std::string_view kDepthwiseWeights =
    "i is the channels, and o the filters for each. Filter m of channel c gives output c * o + m.";

const OpRegistration kConv1d = conv<1>("conv1d");
const OpRegistration kConv2d = conv<2>("conv2d").alias("pointwise_conv2d");
const OpRegistration kConv3d = conv<3>("conv3d").alias("conv3dnew");
const OpRegistration kDeconv1d = deconv<1>("deconv1d").alias("conv_transpose1d");
const OpRegistration kDeconv2d =
    deconv<2>("deconv2d").alias("conv_transpose2d").alias("deconv2d_tf");
const OpRegistration kDeconv3d = deconv<3>("deconv3d").alias("conv_transpose3d");
const OpRegistration kDepthwiseConv2d =
    front_door<Depthwise, 2>("depthwise_conv2d", kDepthwiseWeights)
        .doc("Convolves each channel of a batch of images with filters of its own.");

/// A depthwise convolution and then a 1x1 one.
class Separable final : public ConvolutionKernel {
 public:
  struct Specs {
    explicit Specs(const OpArguments& op)
        : operands(op, 2, "depthwise_weights"),
          pointwise_weights(op, "pointwise_weights", 2),
          depthwise(Depthwise::spec(op, operands)),
          pointwise(with_bias_and_activation(
              op, convolution_spec(depthwise.dtype, depthwise.output, pointwise_weights.shape(),
                                   Window::of({1, 1}), 1))) {}

    Operands operands;
    HwioWeights pointwise_weights;
    ConvolutionSpec depthwise;
    ConvolutionSpec pointwise;
  };

  Separable(const PrepareContext& op, const Specs& specs)
      : middle_(specs.depthwise.output),
        pointwise_(prepare_layer(op, specs.pointwise, "pointwise_weights",
                                 specs.pointwise_weights.view(op.constant("pointwise_weights")),
                                 op.constant("bias"))) {
    if (element_count(middle_) == 0) return;
    const Rearrangements steps = Depthwise::weight_steps(op, specs.operands.weights);
    depthwise_ = prepare_layer(op, specs.depthwise, "depthwise_weights",
                               rearranged(op, "depthwise_weights", steps), {});
  }

  void run(const LaunchContext& context, const Tensor& x, const Tensor& residual,
           const Tensor& y) const override {
    const Tensor middle = Tensor::empty(x.dtype(), middle_, x.device());
    if (depthwise_) depthwise_->run(context, x, {}, middle);
    pointwise_->run(context, middle, residual, y);
  }

 private:
  Shape middle_;
  std::shared_ptr<const ConvolutionKernel> pointwise_;
  std::shared_ptr<const ConvolutionKernel> depthwise_;
};

OpBuilder separable(std::string_view name) {
  OpBuilder builder = with_input(name);
  builder.input("depthwise_weights", kDepthwiseWeights)
      .input("pointwise_weights", "1x1: i is the depthwise outputs, and o the final ones.");
  declare_rest(builder, "depthwise_weights");
  builder.prepared("pointwise_weights")
      .same("pointwise_weights", "x")
      .shape_function([](ShapeContext& op) {
        const Separable::Specs specs(op);
        set_output(op, specs.operands.order, specs.pointwise);
      })
      .prepare_function([](PrepareContext& op) -> std::shared_ptr<const Kernel> {
        return std::make_shared<Separable>(op, Separable::Specs(op));
      })
      .implementation(run_layer<2>);
  return builder;
}

const OpRegistration kSeparableConv2d =
    separable("separable_conv2d")
        .alias("sconv2d")
        .doc("Applies a depthwise convolution and then a 1x1 one, which takes the bias.");

}  // namespace

std::optional<FrontDoorCall> describe_front_door(const OpDef& op, const OpArguments& arguments) {
  const auto found = describers().find(op.name);
  if (found == describers().end()) return std::nullopt;
  return found->second(arguments);
}

}  // namespace ndops
