#include <chrono>
#include <condition_variable>
#include <limits>
#include <mutex>

#include "ndops/op.h"

// Ops with every kind of declaration that the generator must handle, and one that a test can hold
// in the middle of its call. They are never shipped.

namespace ndops {

enum class SampleMode : uint8_t { plain, two_by_two, keyword };

template <>
struct Choices<SampleMode> {
  static constexpr std::string_view kName = "SampleMode";
  static constexpr std::array kValues{"plain", "2x2", "class"};
};

DECLARE_OP(sample_echo)
    .family("sample")
    .doc("Returns its attributes as text. Awkward in comments: */ /* <b> @see \\user 100%.")
    .attr("flag", true, "A bool.")
    .attr("count", std::numeric_limits<int64_t>::min(), "An int.")
    .attr("limit", -std::numeric_limits<double>::infinity(), "A float.")
    .attr("label", std::string("\"$a\\"), "A string.")
    .attr("sizes", IntList{1, -2}, "An int list.")
    .attr("weights", FloatList{0.5, 1e30}, "A float list.")
    .attr("dtype", DType::bfloat16, "A dtype.")
    .attr("window", Window::of({2}), "A window.")
    .attr("padding", Padding::symmetric({1}), "A padding.")
    .attr("mode", SampleMode::two_by_two, "A choice.")
    .output("text", "A string for each attribute.");

DECLARE_TYPES(sample_echo) {
  types.allow("text", {DType::string});
}

DECLARE_SHAPE_FN(sample_echo) {
  op.set_output("text", DType::string, {10});
}

OP_IMPL(sample_echo) {
  const std::vector<AttrValue> values{op.attr<bool>("flag"),       op.attr<int64_t>("count"),
                                      op.attr<double>("limit"),    op.attr<std::string>("label"),
                                      op.attr<IntList>("sizes"),   op.attr<FloatList>("weights"),
                                      op.attr<DType>("dtype"),     op.attr<Window>("window"),
                                      op.attr<Padding>("padding"), op.attr<std::string>("mode")};
  auto* text = op.output("text").mutable_data<std::string>();
  for (const AttrValue& value : values) *text++ = to_string(value);
}

DECLARE_OP(when)
    .family("sample")
    .doc("Has a keyword for every name.")
    .input("in", "Anything.")
    .required_attr<SampleMode>("class", "Shares its enum with sample_echo.")
    .attr("default", 1, "How many views follow the first output.")
    .output("object", "The choice as a string.")
    .variadic_output("val", "Views of the input.")
    .view_of("in");

DECLARE_TYPES(when) {
  types.allow("in", kAllDTypes).allow("object", {DType::string}).same("val", "in");
}

DECLARE_SHAPE_FN(when) {
  op.set_output("object", DType::string, {});
  for (int64_t i = 0; i < op.attr<int64_t>("default"); ++i) {
    op.set_output("val", op.input("in").dtype, op.input("in").shape);
  }
}

OP_IMPL(when) {
  *op.output("object").mutable_data<std::string>() = op.attr<std::string>("class");
  for (int i = 0; i < op.attr<int64_t>("default"); ++i) op.set_output("val", op.input("in"), i);
}

namespace {

struct LayerKernel : Kernel {
  float weight = 0;
  float bias = 0;
};

float scalar_or_zero(const Tensor& tensor) {
  return tensor.defined() ? *tensor.data<float>() : 0;
}

}  // namespace

DECLARE_OP(sample_layer)
    .family("sample")
    .doc("Computes (x * weight + bias + residual) * gain on scalars.")
    .input("x", "Open.")
    .input("weight", "A constant.")
    .optional_input("bias", "An optional constant.")
    .optional_input("residual", "Optional and open.")
    .attr("gain", 1.0, "Applied last.")
    .output("y", "A scalar.")
    .prepared("weight")
    .prepared("bias");

DECLARE_TYPES(sample_layer) {
  for (const char* port : {"x", "weight", "bias", "residual", "y"}) {
    types.allow(port, {DType::float32});
  }
}

DECLARE_SHAPE_FN(sample_layer) {
  for (const char* port : {"x", "weight", "bias", "residual"}) {
    REQUIRE_TRUE(!op.has_input(port) || op.input(port).rank() == 0, "{} must be a scalar", port);
  }
  op.set_output("y", DType::float32, {});
}

OP_PREPARE(sample_layer) {
  auto kernel = std::make_shared<LayerKernel>();
  kernel->weight = scalar_or_zero(op.constant("weight"));
  kernel->bias = scalar_or_zero(op.constant("bias"));
  return kernel;
}

OP_IMPL(sample_layer) {
  const auto& kernel = op.kernel<LayerKernel>();
  const float sum = scalar_or_zero(op.input("x")) * kernel.weight + kernel.bias +
                    scalar_or_zero(op.input("residual"));
  *op.output("y").mutable_data<float>() = sum * static_cast<float>(op.attr<double>("gain"));
}

DECLARE_OP(sample_meet)
    .family("sample")
    .doc("Waits until a second call of this op has arrived, as many times as asked; then reads x.")
    .input("x", "An int32 scalar.")
    .attr("times", 1, "Between two meetings, the other side knows that this call is running.")
    .output("result", "x, and the call's thread limit.");

DECLARE_TYPES(sample_meet) {
  types.allow("x", {DType::int32}).same("result", "x");
}

DECLARE_SHAPE_FN(sample_meet) {
  REQUIRE_TRUE(op.input("x").rank() == 0, "x must be a scalar");
  op.set_output("result", DType::int32, {2});
}

OP_IMPL(sample_meet) {
  static std::mutex mutex;
  static std::condition_variable arrived;
  static int64_t arrivals = 0;
  for (int64_t i = 0; i < op.attr<int64_t>("times"); ++i) {
    std::unique_lock lock(mutex);
    const int64_t pair_complete = (arrivals++ | 1) + 1;
    arrived.notify_all();
    const auto met = [&] { return arrivals >= pair_complete; };
    REQUIRE_TRUE(arrived.wait_for(lock, std::chrono::minutes(1), met), "no second call came");
  }
  auto* result = op.output("result").mutable_data<int32_t>();
  result[0] = *op.input("x").data<int32_t>();
  result[1] = op.launch().threads;
}

}  // namespace ndops
