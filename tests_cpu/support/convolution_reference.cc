#include "tests_cpu/support/convolution_reference.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ndops::test {
namespace {

Shape output_shape(const ConvolutionCase& c) {
  Shape shape = c.window.output_shape(Shape(std::span(c.x.shape()).subspan(1, c.window.rank())));
  shape.insert(0, c.x.dim(0));
  shape.push_back(c.weights.dim(-1));
  return shape;
}

/// The flat index of the input pixel under `tap` at `position` (batch first), or -1.
int64_t pixel_under(const ConvolutionCase& c, const Shape& position, const Shape& tap) {
  int64_t pixel = position[0];
  for (int axis = 0; axis < c.window.rank(); ++axis) {
    const WindowDimension& d = c.window[axis];
    const int64_t k = d.reversed ? d.size - 1 - tap[axis] : tap[axis];
    const int64_t place = position[1 + axis] * d.stride + k * d.window_dilation - d.padding_low;
    const int64_t size = c.x.dim(1 + axis);
    if (place < 0 || place % d.base_dilation != 0 || place / d.base_dilation >= size) return -1;
    pixel = pixel * size + place / d.base_dilation;
  }
  return pixel;
}

double activate(const ConvolutionCase& c, double x) {
  const std::string_view name = c.activation;
  const FloatList& p = c.parameters;
  if (name == "relu") return std::max(x, 0.0);
  if (name == "relu6") return std::clamp(x, 0.0, 6.0);
  if (name == "clip") return std::clamp(x, p[0], p[1]);
  if (name == "leaky_relu") return std::max(x, 0.0) + p[0] * std::min(x, 0.0);
  if (name == "sigmoid") return (1 + std::tanh(x / 2)) / 2;
  if (name == "tanh") return std::tanh(x);
  if (name == "silu") return x * (1 + std::tanh(x / 2)) / 2;
  if (name == "hard_swish") return x * std::clamp(x + 3, 0.0, 6.0) / 6;
  if (name == "hard_sigmoid") return std::clamp(p[0] * x + p[1], 0.0, 1.0);
  if (name == "gelu") return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
  if (name == "gelu_tanh") {
    return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
  }
  return x;
}

}  // namespace

ConvolutionCase ConvolutionCase::make(Random& random, DType dtype, int64_t batch,
                                      const Shape& spatial, const Window& window, int64_t groups,
                                      int64_t inputs, int64_t outputs) {
  Shape x = spatial;
  x.insert(0, batch);
  x.push_back(groups * inputs);
  Shape weights;
  for (const WindowDimension& dimension : window.dimensions()) weights.push_back(dimension.size);
  weights.push_back(inputs);
  weights.push_back(groups * outputs);
  ConvolutionCase made{
      random.tensor(dtype, x), random.tensor(dtype, weights), {}, {}, window, groups};
  if (random.chance(0.6)) made.bias = random.tensor(dtype, {groups * outputs});
  if (random.chance(0.3)) made.residual = random.tensor(dtype, output_shape(made));
  made.activation = random.pick({"none", "none", "relu", "relu6"});
  if (random.chance(0.4)) {
    std::tie(made.activation, made.parameters) =
        random.pick<std::pair<const char*, FloatList>>({{"clip", {-0.5, 0.75}},
                                                        {"leaky_relu", {0.125}},
                                                        {"sigmoid", {}},
                                                        {"tanh", {}},
                                                        {"silu", {}},
                                                        {"hard_swish", {}},
                                                        {"hard_sigmoid", {0.25, 0.375}},
                                                        {"gelu", {}},
                                                        {"gelu_tanh", {}}});
  }
  made.residual_last = random.chance(0.5);
  return made;
}

ConvolutionCase ConvolutionCase::pick(Random& random, bool for_winograd) {
  const int64_t rank = for_winograd ? 2 : random.integer(1, 3);
  const auto mostly_one = [&] { return for_winograd ? 1 : random.pick<int64_t>({1, 1, 1, 2, 3}); };
  Shape spatial;
  std::vector<WindowDimension> dimensions;
  for (int axis = 0; axis < rank; ++axis) {
    spatial.push_back(random.integer(random.chance(0.05) ? 0 : 2, rank == 3 ? 5 : 30 / rank));
    dimensions.push_back({.size = for_winograd ? 3 : random.integer(1, rank == 3 ? 2 : 4),
                          .stride = mostly_one(),
                          .padding_low = random.integer(-1, 4),
                          .padding_high = random.integer(-1, 3),
                          .base_dilation = mostly_one(),
                          .window_dilation = mostly_one(),
                          .reversed = random.chance(0.2)});
  }
  const int64_t groups = random.pick<int64_t>({1, 1, 1, 2, 3, 19, 70});
  const auto channels = [&] {
    return groups > 3 ? random.pick<int64_t>({1, 1, 1, 2})
                      : random.pick<int64_t>({1, 3, 8, 17, 32, 67 / groups});
  };
  const DType dtype = random.pick({DType::float32, DType::float32, DType::float32, DType::float64,
                                   DType::float16, DType::bfloat16});
  const int64_t batch = random.integer(1, 2);
  const int64_t inputs = channels();
  return make(random, dtype, batch, spatial, Window(dimensions), groups, inputs, channels());
}

Attributes ConvolutionCase::attributes(const char* algorithm) const {
  return {{"window", window},
          {"groups", groups},
          {"algorithm", algorithm},
          {"activation", activation},
          {"activation_parameters", parameters},
          {"residual_last", residual_last}};
}

std::string ConvolutionCase::description() const {
  return fmt::format("{} by {}, {}, {} groups, {}", x.spec(), weights.shape(), window, groups,
                     activation);
}

Tensor ConvolutionCase::reference() const {
  const Shape shape = output_shape(*this);
  const std::vector<double> pixels = values_of(x);
  const std::vector<double> filters = values_of(weights);
  const int64_t channels = x.dim(-1);
  const int64_t inputs = weights.dim(-2);
  const int64_t outputs = weights.dim(-1);
  const std::vector<double> biases =
      bias.defined() ? values_of(bias) : std::vector<double>(outputs);
  std::vector<double> y(element_count(shape));
  const std::vector<double> residuals =
      residual.defined() ? values_of(residual) : std::vector<double>(element_count(shape));

  Shape positions = shape;
  positions.erase(shape.size() - 1);
  const Shape taps(std::span(weights.shape()).first(window.rank()));
  Shape position = Shape::filled(positions.size(), 0);
  for (double* sums = y.data(); sums != y.data() + y.size(); sums += outputs) {
    Shape tap = Shape::filled(taps.size(), 0);
    const double* filter = filters.data();
    do {
      const int64_t pixel = pixel_under(*this, position, tap);
      for (int64_t o = 0; o < outputs && pixel >= 0; ++o) {
        const double* group = pixels.data() + pixel * channels + o / (outputs / groups) * inputs;
        for (int64_t i = 0; i < inputs; ++i) sums[o] += group[i] * filter[i * outputs + o];
      }
      filter += inputs * outputs;
    } while (next_index(tap, taps));
    for (int64_t o = 0; o < outputs; ++o) {
      const double extra = residuals[sums - y.data() + o];
      sums[o] = residual_last ? activate(*this, sums[o] + biases[o]) + extra
                              : activate(*this, sums[o] + biases[o] + extra);
    }
    next_index(position, positions);
  }
  return tensor_of(x.dtype(), shape, y);
}

double ConvolutionCase::error_bound(std::string_view algorithm) const {
  const double terms =
      static_cast<double>(weights.size()) / static_cast<double>(weights.dim(-1)) + 2;
  const double growth = algorithm == "direct" || algorithm == "gemm" ? 4
                        : algorithm == "winograd_2x2"                ? 8
                                                                     : 64;
  const double unit = x.dtype() == DType::float64 ? 0x1p-53 : 0x1p-24;
  // The result and the reference may round to neighbouring 16-bit floats, and stay within a few
  // deviations, a third of the root of the terms each, of zero.
  const double last_place = x.dtype() == DType::float16    ? 0x1p-10
                            : x.dtype() == DType::bfloat16 ? 0x1p-7
                                                           : 0;
  return growth * unit * terms + last_place * (2 + 2 * std::sqrt(terms));
}

}  // namespace ndops::test
