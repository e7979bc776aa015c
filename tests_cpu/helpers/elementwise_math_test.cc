#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// Edges, then numbers of every magnitude, most of them moderate. The count fills no vector.
std::vector<double> arguments(Random& random) {
  std::vector<double> values;
  for (const double edge : {0.0, 1.0, 0.5, 2.0, 3.0, 88.5, 1e-40, 1e38, std::numbers::pi,
                            std::numbers::pi / 2, double{INFINITY}, double{NAN}}) {
    values.insert(values.end(), {edge, -edge});
  }
  while (values.size() < 3001) {
    const double reach = random.pick({1.0, 1.0, 6.0, 120.0, std::exp2(random.real(-100, 100))});
    values.push_back(random.real(-reach, reach));
  }
  return values;
}

/// Within `ulps` of the dtype, or within `absolute`.
testing::AssertionResult is_close(const Tensor& got, const std::vector<double>& exact, double ulps,
                                  double absolute) {
  const double relative = ulps * (got.dtype() == DType::float32 ? FLT_EPSILON : 64 * DBL_EPSILON);
  const std::vector<double> values = values_of(got);
  const std::vector<double> rounded = values_of(tensor_of(got.dtype(), got.shape(), exact));
  for (size_t i = 0; i < exact.size(); ++i) {
    const bool agrees =
        std::isfinite(rounded[i])
            ? std::abs(values[i] - exact[i]) <= std::max(relative * std::abs(exact[i]), absolute)
            : values[i] == rounded[i] || (std::isnan(values[i]) && std::isnan(rounded[i]));
    if (!agrees) {
      return testing::AssertionFailure()
             << fmt::format("element {} is {}, expected {}", i, values[i], exact[i]);
    }
  }
  return testing::AssertionSuccess();
}

/// Results that would be denormal may flush to 0, even when x scales them.
constexpr double kFlushed = 128 * FLT_MIN;

double logistic(double x) {
  return 1 / (1 + std::exp(-x));
}

double softplus(double x) {
  return x > 40 ? x : std::log1p(std::exp(x));
}

double gated(double x, double gate) {
  return gate == 0 ? 0 : x * gate;
}

struct Unary {
  const char* op;
  double (*exact)(double);
  double absolute = kFlushed;
};

// clang-format off
const std::initializer_list<Unary> kUnary{
    {"exp", std::exp}, {"expm1", std::expm1}, {"log", std::log}, {"log1p", std::log1p},
    {"sin", std::sin}, {"cos", std::cos}, {"tan", std::tan},
    {"asin", std::asin}, {"acos", std::acos}, {"atan", std::atan},
    {"sinh", std::sinh}, {"cosh", std::cosh}, {"tanh", std::tanh},
    {"asinh", std::asinh}, {"acosh", std::acosh}, {"atanh", std::atanh},
    {"erf", std::erf}, {"erfc", std::erfc}, {"sqrt", std::sqrt},
    {"floor", std::floor}, {"ceil", std::ceil}, {"trunc", std::trunc}, {"round", std::nearbyint},
    {"sigmoid", logistic}, {"softplus", softplus},
    {"log_sigmoid", [](double x) { return -softplus(-x); }},
    {"silu", [](double x) { return gated(x, logistic(x)); }},
    {"mish", [](double x) { return gated(x, std::tanh(softplus(x))); }},
    {"gelu", [](double x) { return gated(x, std::erfc(-x / std::numbers::sqrt2) / 2); }, 4e-7},
    {"relu", [](double x) { return std::max(x, 0.0); }},
    {"elu", [](double x) { return x > 0 ? x : std::expm1(x); }},
    {"celu", [](double x) { return x > 0 ? x : std::expm1(x); }},
    {"hard_swish", [](double x) { return gated(x, std::clamp(x / 6 + 0.5, 0.0, 1.0)); }, 4e-7},
    {"rectified_tanh", [](double x) { return std::max(std::tanh(x), 0.0); }}};
// clang-format on

TEST(ElementwiseMath, FunctionsAreWithinTenUlpsOfTheCLibrary) {
  Random random(1);
  const std::vector<double> values = arguments(random);
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensor x = tensor_of(dtype, {std::ssize(values)}, values);
    for (const Unary& function : kUnary) {
      std::vector<double> exact = values_of(x);
      std::ranges::transform(exact, exact.begin(), function.exact);
      for_each_configuration([&](const LaunchContext& context) {
        EXPECT_TRUE(is_close(call(function.op, {x}, {}, context)[0], exact, 10, function.absolute))
            << function.op << " of " << to_string(dtype);
      });
    }
  }
}

TEST(ElementwiseMath, AResultDoesNotDependOnItsPlace) {
  const Tensor x = Random(2).tensor(DType::float32, {40003}, -150, 150);
  for_each_configuration([&](const LaunchContext& context) {
    for (const char* op : {"gelu", "sin"}) {
      const Tensor whole = call(op, {x}, {}, context)[0];
      for (const int64_t count : {1, 17, 5000}) {
        EXPECT_TRUE(
            matches(call(op, {x.slice(0, 3, count)}, {}, context)[0], whole.slice(0, 3, count)));
      }
    }
  });
}

TEST(ElementwiseMath, PowersAndAnglesFollowTheCLibrary) {
  Random random(3);
  std::vector<double> values = arguments(random);
  values.resize(75);
  const Tensor x = tensor_of(DType::float32, {75}, values);
  using Function = double (*)(double, double);
  for (const auto& [op, function] : {std::pair<const char*, Function>("pow", std::pow),
                                     {"atan2", std::atan2},
                                     {"truncate_mod", std::fmod}}) {
    for (const double y : values_of(x)) {
      std::vector<double> exact = values_of(x);
      for (double& value : exact) value = function(value, y);
      const Tensor one = Tensor::scalar(static_cast<float>(y));
      for_each_configuration([&, op = op](const LaunchContext& context) {
        for (const Tensor& right : {one, one.broadcast_to(x.shape())}) {
          EXPECT_TRUE(is_close(call(op, {x, right}, {}, context)[0], exact, 4, kFlushed))
              << op << " with " << y;
        }
      });
    }
  }
}

double special(const char* op, std::initializer_list<double> values) {
  std::vector<Tensor> inputs;
  for (const double value : values) inputs.push_back(Tensor::scalar(value));
  return values_of(call(find_op(op), inputs)[0])[0];
}

TEST(ElementwiseMath, SpecialFunctionsKeepTheirRecurrences) {
  Random random(4);
  for (int turn = 0; turn < 300; ++turn) {
    const double a = std::exp(random.real(-3, 7));
    const double b = std::exp(random.real(-3, 7));
    const double x = a * random.real(0.5, 1.5);
    const double t = random.real(0, 1);
    const double q = random.real(-30, 30);
    SCOPED_TRACE(fmt::format("a {}, b {}, x {}, t {}, q {}", a, b, x, t, q));
    EXPECT_NEAR(special("digamma", {q + 1}) - special("digamma", {q}), 1 / q, 1e-9);
    EXPECT_NEAR(special("zeta", {3, q}) - special("zeta", {3, q + 1}), std::pow(q, -3),
                1e-11 * (1 + std::abs(std::pow(q - std::rint(q), -3))));
    EXPECT_NEAR(special("igamma", {a, x}) + special("igammac", {a + 1, x}),
                1 + std::exp(a * std::log(x) - x - std::lgamma(a + 1)), 1e-10);
    EXPECT_NEAR(special("betainc", {a, b, t}) * (a + b),
                a * special("betainc", {a + 1, b, t}) + b * special("betainc", {a, b + 1, t}),
                1e-10 * (a + b));
  }
  // Across the change of method.
  EXPECT_NEAR(special("igamma", {1e6, 1.001e6}), special("igamma", {1e6 + 1e-6, 1.001e6}), 1e-8);
}

TEST(ElementwiseMath, SpecialFunctionsEndOnAnyArguments) {
  const Tensor x = Tensor::of<double>(
      {0, 1e-300, 0.5, 1e15, 1e300, -1e15 - 0.5, -1e300, INFINITY, -INFINITY, NAN});
  const Tensor column = x.reshape({x.size(), 1});
  const auto expect_shares = [](const Tensor& shares) {
    for (const double share : values_of(shares)) EXPECT_FALSE(share < 0 || share > 1) << share;
  };
  expect_shares(call("igamma", {column, x})[0]);
  expect_shares(call("igammac", {column, x})[0]);
  expect_shares(call("betainc", {column, x, Tensor::scalar(0.5)})[0]);
  for (const char* op : {"zeta", "polygamma"}) {
    EXPECT_TRUE(std::isnan(values_of(call(op, {column, x})[0]).back()));
  }
}

__extension__ using Wide = __int128;

template <class T>
void expect_integer_ops() {
  constexpr int kWidth = 8 * sizeof(T);
  static constexpr auto kBit = [](Wide x, Wide place) {
    return (x >> ((place % kWidth + kWidth) % kWidth)) & 1;
  };
  static constexpr auto kRotate = [](Wide x, Wide count) {
    Wide result = 0;
    for (int place = 0; place < kWidth; ++place) result |= kBit(x, place - count) << place;
    return result;
  };
  static constexpr auto kFloorMod = [](Wide x, Wide y) { return (x % y + y) % y; };
  const std::initializer_list<std::pair<const char*, Wide (*)(Wide, Wide)>> references{
      {"floor_mod", kFloorMod},
      {"floor_divide", [](Wide x, Wide y) { return (x - kFloorMod(x, y)) / y; }},
      {"truncate_mod", [](Wide x, Wide y) { return x % y; }},
      {"bitwise_xor", [](Wide x, Wide y) { return x ^ y; }},
      {"shift_left", [](Wide x, Wide y) { return y < 0 || y >= kWidth ? 0 : x << y; }},
      {"shift_right", [](Wide x, Wide y) { return x >> (y < 0 || y >= kWidth ? kWidth : y); }},
      {"rotate_left", kRotate},
      {"rotate_right", [](Wide x, Wide y) { return kRotate(x, -y); }}};
  Random random(5);
  std::vector<T> xs{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
  std::vector<T> ys{static_cast<T>(-1), static_cast<T>(kWidth)};
  while (xs.size() < 301) {
    xs.push_back(static_cast<T>(random.bits()));
    const auto y = static_cast<T>(random.chance(0.3) ? random.bits() : random.integer(-9, 70));
    ys.push_back(y == 0 ? 1 : y);
  }
  for (const auto& [op, reference] : references) {
    std::vector<T> expected(xs.size());
    for (size_t i = 0; i < xs.size(); ++i) expected[i] = static_cast<T>(reference(xs[i], ys[i]));
    EXPECT_TRUE(matches(call(op, {Tensor::of(xs), Tensor::of(ys)})[0], Tensor::of(expected))) << op;
  }
}

TEST(ElementwiseMath, IntegersOfEveryWidthDivideShiftAndRotate) {
  for (const DType dtype : dtypes_in(kIntegers)) {
    dispatch<kIntegers>(dtype, []<class T>() { expect_integer_ops<T>(); });
  }
  for (const char* op : {"floor_mod", "floor_divide", "truncate_mod", "truncate_divide"}) {
    EXPECT_TRUE(refuses([&] { call(op, {Tensor::scalar(1), Tensor::scalar(0)}); }, "by zero"));
  }
}

TEST(ElementwiseMath, IntegerPowersAreExactAndWrap) {
  EXPECT_TRUE(matches(call("pow", {Tensor::of<int64_t>({3, -2, 0, 2, -1, -1, 5, 0}),
                                   Tensor::of<int64_t>({39, 3, 0, 64, -3, -2, -1, -1})})[0],
                      Tensor::of<int64_t>({4052555153018976267, -8, 1, 0, -1, 1, 0, 0})));
}

TEST(ElementwiseMath, WritesIntoPartOfALargerTensor) {
  Random random(6);
  for (const int64_t columns : {1, 5, 64, 1500}) {
    for (const DType dtype : {DType::float32, DType::float16}) {
      const Tensor x = random.tensor(dtype, {37, columns});
      const Tensor before = random.tensor(dtype, {37, columns + 9});
      const Tensor expected = before.clone();
      expected.slice(1, 4, columns).copy_from(call("relu", {x})[0]);
      for_each_configuration([&](const LaunchContext& context) {
        const Tensor whole = before.clone();
        call("relu", {x}, {}, context, {whole.slice(1, 4, columns)});
        EXPECT_TRUE(matches(whole, expected));
      });
    }
  }
}

TEST(ElementwiseMath, QuantizesInBlocksAlongAnyAxis) {
  Random random(7);
  for (int turn = 0; turn < 40; ++turn) {
    const Shape shape{random.integer(1, 5), random.integer(1, 40), random.integer(1, 9)};
    const int64_t axis = random.integer(0, 2);
    const int64_t block = random.integer(1, 11);
    Shape blocks = shape;
    blocks[axis] = (shape[axis] + block - 1) / block;
    const Tensor x = random.tensor(DType::float32, shape, -200, 200);
    const Tensor scale = random.tensor(DType::float32, blocks, 0.5, 2);
    const Tensor zero = random.tensor(DType::uint8, blocks, 100, 150);
    const std::vector<double> scales = values_of(scale);
    const std::vector<double> zeros = values_of(zero);
    std::vector<double> expected = values_of(x);
    Shape index{0, 0, 0};
    for (double& value : expected) {
      Shape at = index;
      at[axis] /= block;
      const int64_t k = (at[0] * blocks[1] + at[1]) * blocks[2] + at[2];
      const auto quotient = static_cast<float>(value / scales[k]);
      value = std::clamp(std::rint(quotient) + zeros[k], 0.0, 255.0);
      next_index(index, shape);
    }
    for_each_configuration([&](const LaunchContext& context) {
      EXPECT_TRUE(matches(call("quantize_linear", {scrambled(x), scale, zero},
                               {{"axis", axis}, {"block_size", block}}, context)[0],
                          tensor_of(DType::uint8, shape, expected)));
    });
  }
}

TEST(ElementwiseMath, RefusesBadData) {
  const Tensor x = Random(8).tensor(DType::float32, {5000});
  x.mutable_data<float>()[4321] = INFINITY;
  for_each_configuration([&](const LaunchContext& context) {
    EXPECT_TRUE(refuses([&] { call("check_numerics", {x}, {{"message", "loss"}}, context); },
                        "loss: x holds a NaN or an infinity"));
    EXPECT_TRUE(refuses([&] { call("fake_quant", {x, x, Tensor::scalar(2.0F)}, {}, context); },
                        "min is greater than max"));
  });
  EXPECT_TRUE(refuses([&] { call("bitcast", {x}, {{"dtype", "int64"}}); }, "last axis of size 2"));
}

}  // namespace
}  // namespace ndops::test
