#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>

#include "core/random/samplers.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

constexpr int64_t kDraws = 40000;

// The known answers of Random123, the library of Philox's authors.
TEST(Philox, GivesThePublishedBlocks) {
  const auto words = [](const Philox& generator) {
    const RandomBlock block = generator.block();
    return std::vector(std::begin(block.words), std::end(block.words));
  };
  using Words = std::vector<uint32_t>;
  EXPECT_EQ(words({}), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(words({~0ULL, ~0ULL, ~0ULL}), (Words{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(words({0x299f31d0a4093822, 0x85a308d3243f6a88, 0x0370734413198a2e}),
            (Words{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
  EXPECT_EQ(words(Philox{0, ~0ULL, 4}.advanced(2)), words({0, 1, 5}));
}

TEST(PortableMath, AgreesWithTheCLibrary) {
  Random random(1);
  for (int turn = 0; turn < 2000; ++turn) {
    const double power = random.real(-700, 0);
    EXPECT_NEAR(portable::exp(power) / std::exp(power), 1, 1e-13);
    const double x = std::exp(random.real(-40, 40));
    EXPECT_NEAR(portable::log(x), std::log(x), 2e-14);
    const double turns = random.real(0, 1);
    EXPECT_NEAR(portable::direction(turns).sine, std::sin(2 * std::numbers::pi * turns), 2e-15);
    EXPECT_NEAR(portable::direction(turns).cosine, std::cos(2 * std::numbers::pi * turns), 2e-15);
    EXPECT_NEAR(portable::log_factorial(turn), std::lgamma(turn + 1), 1e-9);
  }
}

/// kDraws numbers, which must not depend on the number of threads.
std::vector<double> sample(std::string_view op, std::initializer_list<Tensor> inputs,
                           Attributes attributes = {}, std::string_view count = "shape") {
  attributes.insert(attributes.end(), {{"seed", 3}, {std::string(count), kDraws}});
  const Tensor numbers = call(op, inputs, attributes, {.threads = 1})[0];
  EXPECT_TRUE(matches(call(op, inputs, attributes, {.threads = 3})[0], numbers));
  return values_of(numbers);
}

/// Kolmogorov and Smirnov's test, which a true sample fails once in a thousand.
void expect_law(std::vector<double> numbers, const std::function<double(double)>& at_most) {
  std::ranges::sort(numbers);
  const auto count = static_cast<double>(numbers.size());
  double widest = 0;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i + 1 < numbers.size() && numbers[i + 1] == numbers[i]) continue;
    ASSERT_FALSE(std::isnan(numbers[i]));
    widest = std::max(widest, std::abs(at_most(numbers[i]) - (i + 1) / count));
  }
  EXPECT_LT(widest, 1.95 / std::sqrt(count));
}

double normal_law(double x) {
  return std::erfc(-x / std::numbers::sqrt2) / 2;
}

TEST(RandomOps, FollowTheirContinuousLaws) {
  for (const DType dtype : {DType::float32, DType::float64}) {
    expect_law(sample("random_uniform", {}, {{"min", -1}, {"max", 3}, {"dtype", dtype}}),
               [](double x) { return (x + 1) / 4; });
    expect_law(sample("random_normal", {}, {{"mean", 1}, {"stddev", 2}, {"dtype", dtype}}),
               [](double x) { return normal_law((x - 1) / 2); });
  }
  expect_law(sample("random_truncated_normal", {}),
             [](double x) { return (normal_law(x) - normal_law(-2)) / (1 - 2 * normal_law(-2)); });
  expect_law(sample("random_exponential", {}, {{"rate", 3}}),
             [](double x) { return -std::expm1(-3 * x); });
  expect_law(sample("random_gamma", {Tensor::scalar(0.5)}),
             [](double x) { return std::erf(std::sqrt(x)); });
  expect_law(sample("random_gamma", {Tensor::scalar(2), Tensor::scalar(4)}),
             [](double x) { return 1 - (1 + 4 * x) * std::exp(-4 * x); });
}

TEST(RandomOps, FollowTheirDiscreteLaws) {
  expect_law(sample("random_uniform", {}, {{"min", -2}, {"max", 5}, {"dtype", DType::int8}}),
             [](double x) { return (x + 3) / 7; });
  expect_law(sample("random_uniform", {}, {{"max", 1e15}, {"dtype", DType::int64}}),
             [](double x) { return x / 1e15; });
  expect_law(sample("random_bernoulli", {}, {{"probability", 0.3}}),
             [](double x) { return x == 0 ? 0.7 : 1; });
  const Tensor logits = Tensor::of<double>({0, -INFINITY, std::log(3), std::log(4)});
  expect_law(sample("random_multinomial", {logits}, {}, "samples"),
             [](double x) { return std::array{0.125, -1.0, 0.5, 1.0}.at(x); });
  for (const double rate : {0.3, 9.9, 10.0, 400.0}) {
    SCOPED_TRACE(rate);
    expect_law(sample("random_poisson", {Tensor::scalar(rate)}), [&](double x) {
      double sum = 0;
      for (int k = 0; k <= x; ++k) sum += std::exp(k * std::log(rate) - rate - std::lgamma(k + 1));
      return sum;
    });
  }
  for (const double rate : {1e10, 1e14}) {
    expect_law(sample("random_poisson", {Tensor::scalar(rate)}, {{"dtype", DType::int64}}),
               [&](double x) { return normal_law((x - rate) / std::sqrt(rate)); });
  }
}

TEST(RandomOps, UniformNeverReachesMax) {
  for (const DType dtype : dtypes_in(kFloats)) {
    const double min = dtype == DType::float32 ? 1e7 : dtype == DType::float64 ? 4e15 : 100;
    EXPECT_LT(std::ranges::max(
                  sample("random_uniform", {}, {{"min", min}, {"max", min + 1}, {"dtype", dtype}})),
              min + 1);
  }
  EXPECT_TRUE(refuses([] { sample("random_uniform", {}, {{"max", 257}, {"dtype", DType::uint8}}); },
                      "that uint8 holds"));
}

TEST(RandomOps, MultinomialDrawsTheSameInStretches) {
  const Tensor logits = Random(1).tensor(DType::float32, {3, 100000});
  const auto draw = [&](int64_t samples, int64_t skipped) {
    return call(
        "random_multinomial", {logits},
        {{"seed", 1}, {"samples", samples}, {"counter", IntList{skipped * logits.size(), 0}}})[0];
  };
  EXPECT_TRUE(matches(draw(6, 0).slice(1, 3, 3), draw(3, 3)));
}

TEST(RandomOps, EveryOrderAndEveryCropIsAsLikely) {
  const Tensor x = Tensor::of<int32_t>({0, 1, 2});
  const Tensor grid = Tensor::of<int32_t>({0, 1, 2, 3, 4, 5}, {2, 3});
  std::map<std::vector<double>, int> counts;
  for (int seed = 0; seed < 3000; ++seed) {
    ++counts[values_of(call("random_shuffle", {x}, {{"seed", seed}})[0])];
    ++counts[values_of(call("random_crop", {grid}, {{"seed", seed}, {"size", IntList{1, 1}}})[0])];
  }
  EXPECT_EQ(counts.size(), 6 + 6);
  // Four standard deviations.
  for (const auto& [outcome, count] : counts) EXPECT_NEAR(count, 500, 82);
}

}  // namespace
}  // namespace ndops::test
