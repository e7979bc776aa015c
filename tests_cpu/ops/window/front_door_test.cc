// Pooling, dilation2d, im2col and col2im against loops over every tap of random windows.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int64_t kPadding = -1;
constexpr int64_t kOverhang = -2;

/// A random call, with its geometry worked out apart from Window.
struct Geometry {
  Geometry(Random& random, int rank, bool has_format, bool ceil_mode)
      : channels_first(!has_format || random.chance(0.5)),
        batch(random.integer(1, 2)),
        channels(random.pick<int64_t>({0, 1, 1, 2, 3, 17})) {
    const auto mode = random.pick<std::string>({"valid", "valid", "same", "same_lower", "causal"});
    for (int axis = 0; axis < rank; ++axis) {
      const int64_t size = random.integer(1, 16 / rank);
      input.push_back(size);
      kernel.push_back(random.integer(1, 3));
      strides.push_back(random.integer(1, 3));
      dilations.push_back(random.pick<int64_t>({1, 1, 2}));
      const int64_t reach = (kernel.back() - 1) * dilations.back() + 1;
      const int64_t stride = strides.back();
      const int64_t same = std::max<int64_t>((size - 1) / stride * stride + reach - size, 0);
      low.push_back(mode == "valid"    ? random.integer(0, 2)
                    : mode == "causal" ? reach - 1
                                       : (same + (mode == "same" ? 0 : 1)) / 2);
      high.push_back(mode == "valid"    ? random.integer(0, 2)
                     : mode == "causal" ? 0
                                        : same - low.back());
      const int64_t padded = low.back() + size + high.back();
      int64_t count = 0;
      while (count * stride + reach <= padded) ++count;
      const bool partial_step = (count - 1) * stride + reach < padded;
      if (ceil_mode && partial_step && count * stride < low.back() + size) ++count;
      output.push_back(count);
    }
    IntList padding = low;
    padding.insert(padding.end(), high.begin(), high.end());
    attributes = {{"strides", strides}, {"dilations", dilations}, {"padding_mode", mode}};
    if (mode == "valid") attributes.push_back({"padding", padding});
    if (has_format && channels_first) attributes.push_back({"data_format", "channels_first"});
    if (ceil_mode) attributes.push_back({"ceil_mode", true});
  }

  Shape shape(const IntList& spatial) const {
    Shape all(spatial);
    all.insert(channels_first ? 0 : all.size(), channels);
    all.insert(0, batch);
    return all;
  }

  /// For each output in row-major order: its channel, and for each tap the row-major index into the
  /// input, kPadding or kOverhang.
  void for_each_output(FunctionRef<void(int64_t channel, const IntList& taps)> visit) const {
    const Shape input_shape = shape(input);
    const Shape output_shape = shape(output);
    Shape index = Shape::filled(output_shape.size(), 0);
    for (int64_t left = element_count(output_shape); left > 0; --left) {
      IntList taps;
      Shape tap = Shape::filled(std::ssize(kernel), 0);
      do {
        Shape source = index;
        int64_t outside = 0;
        for (int k = 0; k < tap.size(); ++k) {
          int64_t& at = source[k + (channels_first ? 2 : 1)];
          at = at * strides[k] + tap[k] * dilations[k] - low[k];
          if (at < 0 || at >= input[k]) outside = std::min(outside, kPadding);
          if (at >= input[k] + high[k]) outside = kOverhang;
        }
        int64_t flat = 0;
        for (int axis = 0; axis < source.size(); ++axis)
          flat = flat * input_shape[axis] + source[axis];
        taps.push_back(outside < 0 ? outside : flat);
      } while (next_index(tap, Shape(kernel)));
      visit(channels_first ? index[1] : index.back(), taps);
      next_index(index, output_shape);
    }
  }

  void expect(const std::string& op, const std::vector<Tensor>& inputs, Attributes more,
              const std::vector<Tensor>& expected, double tolerance = 0) const {
    more.insert(more.end(), attributes.begin(), attributes.end());
    std::string description = fmt::format("{} of {}", op, inputs[0].spec());
    for (const auto& [name, value] : more) description += " " + name + "=" + to_string(value);
    SCOPED_TRACE(description);
    for_each_configuration([&](const LaunchContext& context) {
      const std::vector<Tensor> results = call(find_op(op), inputs, more, context);
      for (size_t i = 0; i < expected.size(); ++i) {
        EXPECT_TRUE(matches(results[i], expected[i], tolerance));
      }
    });
  }

  bool channels_first;
  int64_t batch;
  int64_t channels;
  IntList input, kernel, strides, dilations, low, high, output;
  Attributes attributes;
};

DType cycle(DTypeSet dtypes, int turn) {
  const std::vector<DType> all = dtypes_in(dtypes);
  return all[turn % all.size()];
}

/// Whole numbers up to 9, so that ties are common and sums exact; sometimes a NaN or a view.
Tensor small_numbers(Random& random, DType dtype, const Shape& shape) {
  const double least = kUnsignedIntegers.contains(dtype) ? 0 : -9;
  std::vector<double> values = values_of(random.tensor(DType::int8, shape, least, 9));
  if (kFloats.contains(dtype) && !values.empty() && random.chance(0.3)) {
    values[random.integer(0, std::ssize(values) - 1)] = std::nan("");
  }
  const Tensor tensor = tensor_of(dtype, shape, values);
  return random.chance(0.2) ? scrambled(tensor) : tensor;
}

/// Two units in the last place of results below `limit`.
double rounding_error(DType dtype, double limit) {
  if (size_of(dtype) == 2) return limit * (dtype == DType::float16 ? 0x1p-10 : 0x1p-7);
  return limit * (dtype == DType::float32 ? 0x1p-23 : 0x1p-52);
}

bool beats(double value, double best) {
  return !std::isnan(best) && (std::isnan(value) || value > best);
}

TEST(Pooling, MaximaAndTheirIndices) {
  Random random(1);
  for (int turn = 0; turn < 180; ++turn) {
    const int rank = random.integer(1, 3);
    const Geometry g(random, rank, true, random.chance(0.5));
    const Tensor x = small_numbers(random, cycle(kNumbers, turn), g.shape(g.input));
    const std::vector<double> values = values_of(x);
    const bool include_batch = random.chance(0.5);
    std::vector<double> maxima;
    IntList indices;
    g.for_each_output([&](int64_t /*channel*/, const IntList& taps) {
      int64_t best = -1;
      for (const int64_t tap : taps) {
        if (tap >= 0 && (best < 0 || beats(values[tap], values[best]))) best = tap;
      }
      maxima.push_back(best < 0 ? -kInfinity : values[best]);
      indices.push_back(include_batch || best < 0 ? best : best % (x.size() / g.batch));
    });
    const Tensor expected = tensor_of(x.dtype(), g.shape(g.output), maxima);
    g.expect(fmt::format("maxpool{}d", rank), {x}, {{"kernel", g.kernel}}, {expected});
    g.expect("max_pool_with_argmax", {x}, {{"kernel", g.kernel}, {"include_batch", include_batch}},
             {expected, Tensor::of(indices, expected.shape())});
  }
}

TEST(Pooling, MeansAndNorms) {
  Random random(2);
  for (int turn = 0; turn < 240; ++turn) {
    const int rank = random.integer(1, 3);
    const Geometry g(random, rank, true, random.chance(0.5));
    const Tensor x = small_numbers(random, cycle(kFloats, turn), g.shape(g.input));
    const std::vector<double> values = values_of(x);
    const bool count_padding = random.chance(0.5);
    const auto p = random.pick<int64_t>({1, 2, 3, 60});
    std::vector<double> means;
    std::vector<double> norms;
    g.for_each_output([&](int64_t /*channel*/, const IntList& taps) {
      double sum = 0;
      double powers = 0;
      double count = 0;
      for (const int64_t tap : taps) {
        if (tap >= 0 || (count_padding && tap == kPadding)) ++count;
        if (tap < 0) continue;
        sum += values[tap];
        powers += std::pow(std::abs(values[tap]), p);
      }
      means.push_back(sum / count);
      norms.push_back(std::pow(powers, 1.0 / p));
    });
    const Shape shape = g.shape(g.output);
    g.expect(fmt::format("avgpool{}d", rank), {x},
             {{"kernel", g.kernel}, {"count_padding", count_padding}},
             {tensor_of(x.dtype(), shape, means)}, rounding_error(x.dtype(), 16));
    g.expect(fmt::format("pnormpool{}d", rank), {x}, {{"kernel", g.kernel}, {"p", p}},
             {tensor_of(x.dtype(), shape, norms)}, rounding_error(x.dtype(), p == 1 ? 0 : 64));
  }
}

TEST(Pooling, IndicesOfALargeInputOnSeveralThreads) {
  std::vector<int32_t> rising(3 * 200 * 150);
  std::iota(rising.begin(), rising.end(), 0);
  const auto results =
      call("max_pool_with_argmax", {Tensor::of(rising, {3, 200, 150, 1})},
           {{"kernel", 3}, {"strides", 1}, {"include_batch", true}}, {.threads = 3});
  EXPECT_EQ(values_of(results[1]), values_of(results[0]));
}

TEST(Pooling, RefusesMalformedAttributes) {
  const Tensor x = Random(3).tensor(DType::float32, {1, 4, 4, 1});
  const auto refused = [&](const char* op, const Attributes& attributes, const char* cause) {
    return refuses([&] { call(op, {x}, attributes); }, cause);
  };
  EXPECT_TRUE(refused("maxpool3d", {{"kernel", 2}}, "rank 5"));
  EXPECT_TRUE(refused("maxpool2d", {{"kernel", "2,2,2"}}, "kernel"));
  EXPECT_TRUE(refused("maxpool2d", {{"kernel", 0}}, "size"));
  EXPECT_TRUE(refused("maxpool2d", {{"kernel", 2}, {"strides", 0}}, "stride"));
  EXPECT_TRUE(refused("maxpool2d", {{"kernel", 2}, {"dilations", 0}}, "dilation"));
  EXPECT_TRUE(refused("maxpool2d", {{"kernel", 2}, {"padding", "1,1,1"}}, "padding"));
  EXPECT_TRUE(refused("maxpool2d", {{"kernel", 2}, {"padding", -1}}, "negative"));
  EXPECT_TRUE(refused("avgpool2d", {{"kernel", 2}, {"padding", 1}, {"padding_mode", "same"}},
                      "chooses the padding"));
  EXPECT_TRUE(refused("pnormpool2d", {{"kernel", 2}, {"p", 0}}, "p must"));
  EXPECT_TRUE(refused("col2im", {{"size", 9}}, "gives patches"));
  EXPECT_TRUE(refuses([&] { call("dilation2d", {x, x.reshape({2, 2, 4})}); }, "channels"));
}

TEST(Dilation2d, MatchesAPlainLoop) {
  Random random(4);
  for (int turn = 0; turn < 72; ++turn) {
    const Geometry g(random, 2, true, false);
    const Tensor x = small_numbers(random, cycle(kNumbers, turn), g.shape(g.input));
    const Tensor weights = small_numbers(random, x.dtype(), {g.kernel[0], g.kernel[1], g.channels});
    const std::vector<double> values = values_of(x);
    const std::vector<double> heights = values_of(weights);
    std::vector<double> expected;
    g.for_each_output([&](int64_t channel, const IntList& taps) {
      double best = -kInfinity;
      for (size_t k = 0; k < taps.size(); ++k) {
        if (taps[k] < 0) continue;
        const double value = values[taps[k]] + heights[k * g.channels + channel];
        if (beats(value, best)) best = value;
      }
      expected.push_back(best);
    });
    g.expect("dilation2d", {x, weights}, {}, {tensor_of(x.dtype(), g.shape(g.output), expected)});
  }
}

TEST(Patches, Im2colGathersAndCol2imAddsBack) {
  Random random(5);
  for (int turn = 0; turn < 96; ++turn) {
    const Geometry g(random, random.integer(1, 3), false, false);
    const Tensor x = small_numbers(random, cycle(kNumbers, turn), g.shape(g.input));
    const std::vector<double> values = values_of(x);
    IntList inner = g.kernel;
    inner.insert(inner.end(), g.output.begin(), g.output.end());
    const int64_t positions = element_count(Shape(g.output));
    std::vector<double> columns(element_count(g.shape(inner)));
    std::vector<double> sums(x.size());
    int64_t output = 0;
    g.for_each_output([&](int64_t /*channel*/, const IntList& taps) {
      for (size_t k = 0; k < taps.size(); ++k) {
        const size_t place =
            (output / positions * taps.size() + k) * positions + output % positions;
        columns[place] = taps[k] < 0 ? 7 : values[taps[k]];
        if (taps[k] >= 0) sums[taps[k]] += values[taps[k]];
      }
      ++output;
    });
    const Tensor patches = tensor_of(x.dtype(), g.shape(inner), columns);
    g.expect("im2col", {x}, {{"kernel", g.kernel}, {"padding_value", 7}}, {patches});
    const Tensor wide = tensor_of(DType::float64, x.shape(), sums);
    const Tensor exact =
        kFloats.contains(x.dtype()) ? wide : tensor_of(DType::int64, x.shape(), sums);
    g.expect("col2im", {patches}, {{"size", g.input}},
             call("cast", {exact}, {{"dtype", x.dtype()}}));
  }
}

}  // namespace
}  // namespace ndops::test
