#include <limits>

#include "core/slots/elementwise.h"
#include "ops/staging.h"
#include "ops/window/front_door.h"
#include "ops/window/regions.h"

namespace ndops {
namespace {

Window dilation_window(const OpArguments& op, const Shape& spatial) {
  const TensorSpec& weights = op.input("weights");
  return spatial_window(op, {weights.dim(0), weights.dim(1)}, spatial);
}

}  // namespace

DECLARE_OP(dilation2d)
    .family("window")
    .doc(
        "Does grey-scale dilation: the maximum of x plus the weights under a sliding window.\n\n"
        "Each channel has its own weights, which are not mirrored. Padding takes no part, NaN "
        "propagates, and integer sums wrap around. For flat weights, maxpool2d is much faster.")
    .input("x", "Images in the order of data_format.", Layout::nhwc)
    .input("weights", "The structuring function: [height, width, channels].")
    .output("result", "One element for each channel and position of the window.", Layout::nhwc)
    .helper(helpers::copy)
    .composed_of({"add", "maximum"});

DECLARE_TYPES(dilation2d) {
  types.allow("x", kNumbers).same("weights", "x").same("result", "x");
  declare_data_format(declare_window_attributes(types));
}

DECLARE_SHAPE_FN(dilation2d) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& weights = op.input("weights");
  const AxisOrder order(op, 2);
  const Shape spatial = order.spatial(x);
  const int64_t channels = x.dim(order.channel_axis());
  REQUIRE_TRUE(weights.rank() == 3 && weights.dim(2) == channels,
               "weights must be [height, width, {}] for the channels of x, got the shape {}",
               channels, weights.shape);
  op.set_output(
      "result", x.dtype,
      order.shape(x.dim(0), dilation_window(op, spatial).output_shape(spatial), channels));
}

OP_IMPL(dilation2d) {
  const Tensor& x = op.input("x");
  const Tensor& result = op.output("result");
  const AxisOrder order(op, 2);
  const Shape spatial = order.spatial(x.spec());
  const Shape per_channel = order.shape(1, {1, 1}, x.dim(order.channel_axis()));
  result.copy_from(scalar_of(x.dtype(), -std::numeric_limits<double>::infinity()), op.launch());
  for_each_tap(dilation_window(op, spatial), spatial, order.first_spatial_axis(),
               [&](const Shape& tap, const Region& outputs, const Region& inputs) {
                 const Tensor weight = select_all(op.input("weights"), 0, tap).reshape(per_channel);
                 const Tensor raised = call("add", {inputs.of(x), weight}, {}, op.launch())[0];
                 const Tensor best = outputs.of(result);
                 call("maximum", {best, raised}, {}, op.launch(), {best});
               });
}

}  // namespace ndops
