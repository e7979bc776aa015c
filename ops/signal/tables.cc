#include <cmath>

#include "core/slots/elementwise.h"
#include "core/slots/signal.h"
#include "ops/staging.h"

namespace ndops {
namespace {

void declare_table(OpBuilder& builder, std::string_view shape) {
  builder.family("signal")
      .attr("dtype", DType::float32, "The result's dtype.")
      .output("result", shape)
      .allow("result", kNumbers)
      .helper(helpers::copy);
}

/// Sets the result to what `compute` leaves in a float64 tensor on the CPU.
void make_table(OpContext& op, FunctionRef<void(const Tensor&)> compute) {
  const Tensor& result = op.output("result");
  const Tensor table = Tensor::empty(DType::float64, result.shape());
  compute(table);
  result.copy_from(as_dtype({.threads = 1}, table, result.dtype()), op.launch());
}

void declare_window(OpBuilder& builder) {
  builder.required_attr<int64_t>("size", "The number of samples.")
      .attribute_input("size")
      .attr("periodic", true,
            "Whether N is the size, as for spectra. Otherwise it is one less, and the window is "
            "symmetric.");
  declare_table(builder, "[size].");
}

void infer_window(ShapeContext& op) {
  const int64_t size = op.attr<int64_t>("size");
  REQUIRE_TRUE(size >= 0, "size must not be negative, got {}", size);
  op.set_output("result", op.attr<DType>("dtype"), {size});
}

void make_window(OpContext& op, std::initializer_list<double> terms) {
  make_table(op, [&](const Tensor& table) {
    helpers::cosine_window({}, terms, table.size() - (op.attr<bool>("periodic") ? 0 : 1), table);
  });
}

helpers::MelBands mel_bands_of(const OpArguments& op) {
  return {op.attr<int64_t>("fft_length"), op.attr<double>("sample_rate"),
          op.attr<double>("lower_hertz"), op.attr<double>("upper_hertz")};
}

}  // namespace

DECLARE_OP(hann_window).doc("Makes the window 0.5 - 0.5 cos(2 pi n / N).");

DECLARE_TYPES(hann_window) {
  declare_window(types);
}

DECLARE_SHAPE_FN(hann_window) {
  infer_window(op);
}

OP_IMPL(hann_window) {
  make_window(op, {0.5, -0.5});
}

DECLARE_OP(hamming_window).doc("Makes the window alpha - (1 - alpha) cos(2 pi n / N).");

DECLARE_TYPES(hamming_window) {
  declare_window(types);
  types.attr("alpha", 0.54, "The window's mean.");
}

DECLARE_SHAPE_FN(hamming_window) {
  infer_window(op);
}

OP_IMPL(hamming_window) {
  const double alpha = op.attr<double>("alpha");
  make_window(op, {alpha, alpha - 1});
}

DECLARE_OP(blackman_window)
    .doc("Makes the window 0.42 - 0.5 cos(2 pi n / N) + 0.08 cos(4 pi n / N).");

DECLARE_TYPES(blackman_window) {
  declare_window(types);
}

DECLARE_SHAPE_FN(blackman_window) {
  infer_window(op);
}

OP_IMPL(blackman_window) {
  make_window(op, {0.42, -0.5, 0.08});
}

DECLARE_OP(mel_weight_matrix)
    .doc(
        "Makes the matrix that takes a one-sided spectrum to triangular mel bands, as ONNX "
        "does.\n\n"
        "The range is cut into bands + 2 equal steps of log(1 + hertz / 700), and each step starts "
        "at bin floor((fft_length + 1) hertz / sample_rate). Band k rises from the start of step k "
        "to 1 at the next, and falls until the one after. librosa's and TensorFlow's bands differ.")
    .required_attr<int64_t>("bands", "How many there are.")
    .required_attr<int64_t>("fft_length", "The length of the transform that gives the spectrum.")
    .required_attr<double>("sample_rate", "Samples a second.")
    .required_attr<double>("lower_hertz", "Where the range starts.")
    .required_attr<double>("upper_hertz", "Where it ends.")
    .attribute_input("bands")
    .attribute_input("fft_length")
    .attribute_input("sample_rate")
    .attribute_input("lower_hertz")
    .attribute_input("upper_hertz");

DECLARE_TYPES(mel_weight_matrix) {
  declare_table(types, "[fft_length / 2 + 1, bands].");
}

DECLARE_SHAPE_FN(mel_weight_matrix) {
  const auto [length, rate, lower, upper] = mel_bands_of(op);
  const int64_t bands = op.attr<int64_t>("bands");
  REQUIRE_TRUE(bands >= 0 && length >= 0,
               "bands and fft_length must not be negative, got {} and {}", bands, length);
  REQUIRE_TRUE(rate > 0, "sample_rate must be positive, got {}", rate);
  REQUIRE_TRUE(lower >= 0 && lower <= upper && std::isfinite(upper),
               "the range must be finite and rise from 0 or above, got {} to {} hertz", lower,
               upper);
  op.set_output("result", op.attr<DType>("dtype"), {length / 2 + 1, bands});
}

OP_IMPL(mel_weight_matrix) {
  make_table(op, [&](const Tensor& table) { helpers::mel_weights({}, mel_bands_of(op), table); });
}

}  // namespace ndops
