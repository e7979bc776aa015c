// Normalisations with a scale and an offset for each channel.

#include "core/slots/norm.h"
#include "ops/norm/norm_op.h"
#include "ops/staging.h"

namespace ndops {
namespace {

constexpr std::string_view kChannelAxisDoc =
    "The channels' axis: 1 for channels first, -1 for last.";

OpBuilder& add_rescaling(OpBuilder& builder) {
  return builder.optional_input("scale", "[channels]; 1 if left out.")
      .optional_input("offset", "[channels]; 0 if left out.")
      .attr("axis", -1, kChannelAxisDoc)
      .attr("epsilon", 1e-5, "Added to the variance.")
      .allow("scale", kFloats)
      .allow("offset", kFloats)
      .helper(helpers::normalize_channels);
}

/// Returns the number of channels.
int64_t check_channels(const ShapeContext& op, std::initializer_list<std::string_view> inputs) {
  const int64_t channels = op.input("x").dim(norm_axis(op));
  for (const std::string_view name : inputs) {
    REQUIRE_TRUE(!op.has_input(name) || op.input(name).shape == Shape{channels},
                 "{} must have the shape [{}], for axis {} of the shape {}, got {}", name, channels,
                 norm_axis(op), op.input("x").shape, op.input(name).shape);
  }
  return channels;
}

int64_t check_batch_of_channels(const ShapeContext& op) {
  REQUIRE_TRUE(norm_axis(op) > 0, "the channels must follow the batch axis, in the shape {}",
               op.input("x").shape);
  return check_channels(op, {"scale", "offset"});
}

helpers::Rescaling rescaling_of(const OpContext& op, DType dtype) {
  return {op.attr<double>("epsilon"), as_dense(op.launch(), op.input("scale"), dtype),
          as_dense(op.launch(), op.input("offset"), dtype)};
}

void normalize_groups(OpContext& op, int64_t groups) {
  run_widened(op, [&](const Tensor& x, const Tensor& result) {
    const Shape lines = lines_along(x.shape(), norm_axis(op));
    const int64_t batch = x.dim(0);
    const int64_t outer = lines[0] / batch;
    const Moments moments =
        moments_of(op.launch(), x.reshape({batch, outer, groups, lines[1] / groups * lines[2]}),
                   AxisSet().set(1).set(3));
    helpers::normalize_channels(op.launch(), x.reshape({batch, outer, lines[1], lines[2]}),
                                moments.mean.reshape({batch, groups}),
                                moments.variance.reshape({batch, groups}),
                                rescaling_of(op, x.dtype()), result);
  });
}

}  // namespace

static OpBuilder ndops_op_batch_norm = add_rescaling(
    norm_op("batch_norm")
        .alias("batchnorm")
        .doc("Computes (x - mean) / sqrt(variance + epsilon) * scale + offset, with given moments "
             "for each channel.")
        .input("mean", "[channels].")
        .input("variance", "[channels].")
        .allow("mean", kFloats)
        .allow("variance", kFloats));

DECLARE_SHAPE_FN(batch_norm) {
  check_channels(op, {"mean", "variance", "scale", "offset"});
  set_result_like_x(op);
}

OP_IMPL(batch_norm) {
  run_widened(op, [&](const Tensor& x, const Tensor& result) {
    Shape shape = lines_along(x.shape(), norm_axis(op));
    shape.insert(0, 1);
    const auto moment = [&](std::string_view name) {
      return as_dense(op.launch(), op.input(name), x.dtype()).reshape({1, shape[2]});
    };
    helpers::normalize_channels(op.launch(), x.reshape(shape), moment("mean"), moment("variance"),
                                rescaling_of(op, x.dtype()), result);
  });
}

static OpBuilder ndops_op_instance_norm = add_rescaling(
    norm_op("instance_norm", "[batch, ...], with an axis of channels.")
        .doc("Normalises as batch_norm does, with the moments of each channel of each item."));

DECLARE_SHAPE_FN(instance_norm) {
  check_batch_of_channels(op);
  set_result_like_x(op);
}

OP_IMPL(instance_norm) {
  normalize_groups(op, op.input("x").dim(norm_axis(op)));
}

static OpBuilder ndops_op_group_norm = add_rescaling(
    norm_op("group_norm", "[batch, ...], with an axis of channels.")
        .doc("Normalises as batch_norm does, with the moments of each group of channels of each "
             "item.")
        .required_attr<int64_t>("groups", "The number of equal runs of channels."));

DECLARE_SHAPE_FN(group_norm) {
  const int64_t channels = check_batch_of_channels(op);
  const int64_t groups = op.attr<int64_t>("groups");
  REQUIRE_TRUE(groups > 0 && channels % groups == 0, "{} channels do not make {} equal groups",
               channels, groups);
  set_result_like_x(op);
}

OP_IMPL(group_norm) {
  normalize_groups(op, op.attr<int64_t>("groups"));
}

}  // namespace ndops
