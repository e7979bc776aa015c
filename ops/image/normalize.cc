#include "core/slots/normalize_image.h"
#include "ops/image/pictures.h"
#include "ops/staging.h"
#include "ops/window/front_door.h"

namespace ndops {

DECLARE_OP(normalize_image)
    .family("image")
    .doc(
        "Turns pictures into a model's input in one pass: (image * scale - mean) / std, as a batch "
        "of floats.\n\n"
        "It computes in float32. Where a model in the same graph starts with a convolution, the "
        "change of layout is left out.")
    .input("image",
           "[height, width], [height, width, channels] or [batch, height, width, channels], with 1 "
           "to 4 channels.")
    .attr("scale", 1.0 / 255, "What the samples are multiplied by first.")
    .attr("mean", FloatList{0}, "One number, or one for each channel of the result.")
    .attr("std", FloatList{1}, "One number, or one for each channel of the result.")
    .attr("reverse_channels", false, "True turns RGB into BGR.")
    .attr("data_format", DataFormat::channels_first, "The result's layout.")
    .attr("dtype", DType::float32, "The result's dtype.")
    .one_of({DType::float16, DType::bfloat16, DType::float32, DType::float64})
    .output("result", "[batch, channels, height, width], or [batch, height, width, channels].")
    .helper(helpers::normalize_image)
    .helper(helpers::convert);

DECLARE_TYPES(normalize_image) {
  types.allow("image", kNumbersAndBool).allow("result", kFloats);
}

DECLARE_SHAPE_FN(normalize_image) {
  const Shape shape = batch_shape(op.input("image"));
  REQUIRE_TRUE(shape[3] >= 1 && shape[3] <= ChannelScaling::kMaxChannels,
               "image must have 1 to 4 channels in its last dimension, got shape {}",
               op.input("image").shape);
  require_per_channel(op, "mean", shape[3]);
  require_per_channel(op, "std", shape[3]);
  for (const double deviation : op.attr<FloatList>("std")) {
    REQUIRE_TRUE(deviation != 0, "std must not be 0");
  }
  const bool planar = op.attr<DataFormat>("data_format") == DataFormat::channels_first;
  op.set_output("result", op.attr<DType>("dtype"),
                planar ? Shape{shape[0], shape[3], shape[1], shape[2]} : shape);
}

OP_IMPL(normalize_image) {
  const bool is_bytes = op.input("image").dtype() == DType::uint8;
  const Tensor images =
      as_batch(op.launch(), dense_input_as(op, "image", is_bytes ? DType::uint8 : DType::float32));
  ChannelScaling scaling{{}, {}, op.attr<bool>("reverse_channels")};
  for (int64_t c = 0; c < images.dim(3); ++c) {
    const double deviation = of_channel(op.attr<FloatList>("std"), c);
    scaling.factors[c] = static_cast<float>(op.attr<double>("scale") / deviation);
    scaling.offsets[c] = static_cast<float>(-of_channel(op.attr<FloatList>("mean"), c) / deviation);
  }
  const bool planar = op.attr<DataFormat>("data_format") == DataFormat::channels_first;
  compute_result_as(op, DType::float32, [&](const Tensor& result) {
    helpers::normalize_image(op.launch(), images, scaling, planar, result);
  });
}

}  // namespace ndops
