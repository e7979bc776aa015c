// Ops of the elementwise families that end in a reduction, or start with one.

#include "ndops/op.h"

namespace ndops {

DECLARE_OP(dynamic_quantize_linear)
    .family("quantization")
    .doc(
        "Quantises to uint8 over the tensor's own range, widened to hold 0.\n\n"
        "If all of x is 0, so are all three outputs.")
    .input("x", "The values.")
    .output("result", "The codes, in the shape of x.")
    .output("scale", "A scalar: the range over 255.")
    .output("zero_point", "A scalar: the code of 0.")
    .composed_of({"reduce_min", "reduce_max", "clip", "neg", "add", "divide", "quantize_linear"});

DECLARE_TYPES(dynamic_quantize_linear) {
  types.allow("x", {DType::float32}).same("scale", "x");
  types.allow("result", {DType::uint8}).allow("zero_point", {DType::uint8});
}

DECLARE_SHAPE_FN(dynamic_quantize_linear) {
  op.set_output("result", DType::uint8, op.input("x").shape);
  op.set_output("scale", DType::float32, {});
  op.set_output("zero_point", DType::uint8, {});
}

OP_IMPL(dynamic_quantize_linear) {
  const LaunchContext& launch = op.launch();
  const Tensor& x = op.input("x");
  const Tensor& scale = op.output("scale");
  const Tensor& zero_point = op.output("zero_point");
  const Tensor lowest = call("reduce_min", {x}, {}, launch)[0];
  const Tensor highest = call("reduce_max", {x}, {}, launch)[0];
  const Tensor below =
      call("clip", {call("neg", {lowest}, {}, launch)[0]}, {{"min", 0.0}}, launch)[0];
  const Tensor above = call("clip", {highest}, {{"min", 0.0}}, launch)[0];
  const Tensor range = call("add", {above, below}, {}, launch)[0];
  call("divide", {range, Tensor::scalar(255.0F).to(launch.device, launch)}, {}, launch, {scale});
  call("quantize_linear", {below, scale}, {}, launch, {zero_point});
  call("quantize_linear", {x, scale, zero_point}, {}, launch, {op.output("result")});
}

DECLARE_OP(argmax_n)
    .alias("mergemaxindex")
    .alias("MergeMaxIndex")
    .family("elementwise")
    .doc("Says which of several tensors is the greatest, element by element. The first wins a tie.")
    .variadic_input("x", "Tensors of one dtype and shape.")
    .attr("dtype", DType::int32, "Of the indices.")
    .output("result", "The shape of each input.")
    .composed_of({"stack", "argmax"});

DECLARE_TYPES(argmax_n) {
  types.allow("x", kNumbers).allow("result", kIndices);
}

DECLARE_SHAPE_FN(argmax_n) {
  const TensorSpec& first = op.input("x");
  for (int i = 1; i < op.input_count("x"); ++i) {
    REQUIRE_TRUE(op.input("x", i) == first, "input 0 is {}, but input {} is {}", first, i,
                 op.input("x", i));
  }
  op.set_output("result", op.attr<DType>("dtype"), first.shape);
}

OP_IMPL(argmax_n) {
  std::vector<Tensor> parts(op.input_count("x"));
  for (int i = 0; i < op.input_count("x"); ++i) parts[i] = op.input("x", i);
  call("argmax", {call(find_op("stack"), parts, {}, op.launch())[0]},
       {{"axes", IntList{0}}, {"dtype", op.attr<DType>("dtype")}}, op.launch(),
       {op.output("result")});
}

DECLARE_OP(bits_hamming_distance)
    .family("bitwise")
    .doc("Counts the bits in which two tensors differ.")
    .input("x", "The values.")
    .input("y", "The dtype and shape of x.")
    .output("result", "A scalar.")
    .composed_of({"bitwise_xor", "bit_count", "to_int64", "reduce_sum"});

DECLARE_TYPES(bits_hamming_distance) {
  types.allow("x", kIntegers).same("y", "x").allow("result", {DType::int64});
}

DECLARE_SHAPE_FN(bits_hamming_distance) {
  REQUIRE_TRUE(op.input("y").shape == op.input("x").shape, "y must have shape {}, got {}",
               op.input("x").shape, op.input("y").shape);
  op.set_output("result", DType::int64, {});
}

OP_IMPL(bits_hamming_distance) {
  const Tensor differences =
      call("bitwise_xor", {op.input("x"), op.input("y")}, {}, op.launch())[0];
  const Tensor counts = call("bit_count", {differences}, {}, op.launch())[0];
  call("reduce_sum", {call("to_int64", {counts}, {}, op.launch())[0]}, {}, op.launch(),
       {op.output("result")});
}

DECLARE_OP(compare_and_bitpack)
    .family("bitwise")
    .doc("Tests x > threshold, and packs each eight answers into a byte, highest bit first.")
    .input("x", "The size of its last axis is a multiple of 8.")
    .input("threshold", "A scalar.")
    .output("result", "The shape of x, with an eighth of the last axis.")
    .composed_of({"greater", "select", "reduce_sum"});

DECLARE_TYPES(compare_and_bitpack) {
  types.allow("x", kNumbers).same("threshold", "x").allow("result", {DType::uint8});
}

DECLARE_SHAPE_FN(compare_and_bitpack) {
  Shape shape = op.input("x").shape;
  REQUIRE_TRUE(!shape.empty() && shape.back() % 8 == 0,
               "the last axis of x must be a multiple of 8, got shape {}", shape);
  REQUIRE_TRUE(op.input("threshold").rank() == 0, "threshold must be a scalar, got shape {}",
               op.input("threshold").shape);
  shape.back() /= 8;
  op.set_output("result", DType::uint8, shape);
}

OP_IMPL(compare_and_bitpack) {
  const LaunchContext& launch = op.launch();
  const Tensor& result = op.output("result");
  const Tensor answers = call("greater", {op.input("x"), op.input("threshold")}, {}, launch)[0];
  const Tensor weights =
      Tensor::of<uint8_t>({128, 64, 32, 16, 8, 4, 2, 1}).to(launch.device, launch);
  const Tensor zero = Tensor::scalar(uint8_t{0}).to(launch.device, launch);
  const Tensor bits =
      call("select", {answers.reshape({result.size(), 8}), weights, zero}, {}, launch)[0];
  call("reduce_sum", {bits}, {{"axes", IntList{1}}}, launch, {result.reshape({result.size()})});
}

}  // namespace ndops
