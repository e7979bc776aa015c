#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// A random view of `shape`: axes in any order in memory, some with gaps or backwards.
Tensor random_view(Random& random, DType dtype, const Shape& shape, double low, double high) {
  Shape order = shape;
  std::iota(order.begin(), order.end(), 0);
  if (random.chance(0.5)) {
    for (int i = 1; i < order.size(); ++i) std::swap(order[i], order[random.integer(0, i)]);
  }
  Shape steps;
  Shape room = shape;
  for (int axis = 0; axis < shape.size(); ++axis) {
    steps.push_back(random.pick<int64_t>({1, 1, 1, 1, 1, -1, 2}));
    room[order[axis]] = shape[axis] * std::abs(steps[axis]);
  }
  Tensor view = random.tensor(dtype, room, low, high).permute(order);
  for (int axis = 0; axis < shape.size(); ++axis) {
    view = view.slice(axis, steps[axis] < 0 ? shape[axis] - 1 : 0, shape[axis], steps[axis]);
  }
  return view;
}

/// Mostly small; sometimes long enough for several tiles and threads.
Shape random_shape(Random& random) {
  if (random.chance(0.15)) {
    return random.pick<Shape>({{70001}, {3, 9001}, {9001, 3}, {131, 259}, {5, 67, 101}});
  }
  Shape shape;
  for (int64_t rank = random.integer(0, 7); rank > 0; --rank) shape.push_back(random.integer(1, 4));
  return shape;
}

Shape shrunk_for_broadcast(Random& random, Shape shape) {
  for (int64_t& size : shape) size = random.chance(0.25) ? 1 : size;
  while (!shape.empty() && random.chance(0.2)) shape.erase(0);
  return shape;
}

TEST(Copy, MovesBetweenAnyTwoViews) {
  Random random(1);
  for (int turn = 0; turn < 250; ++turn) {
    const Shape shape = random_shape(random);
    const DType dtype = random.pick({DType::uint8, DType::float16, DType::int32, DType::float32,
                                     DType::float64, DType::string});
    const Tensor source = random_view(random, dtype, shrunk_for_broadcast(random, shape), 0, 99);
    const Tensor target = random_view(random, dtype, shape, 100, 100);
    target.copy_from(source, {.threads = 1 + turn % 3});
    ASSERT_TRUE(matches(target, source.broadcast_to(shape)));
  }
}

TEST(Copy, TransposesAtOddSizes) {
  Random random(2);
  for (const Shape& shape : {Shape{4, 4}, Shape{5, 7}, Shape{33, 65}, Shape{301, 203}}) {
    const Tensor view = random.tensor(DType::float32, shape).permute({1, 0});
    EXPECT_TRUE(matches(view.clone({.threads = 3}), view));
  }
}

TEST(Elementwise, MatchesDoubleArithmeticOnAnyViewsAndDtypes) {
  struct Reference {
    const char* op;
    double (*function)(double, double);
  };
  const std::initializer_list<Reference> references{
      {"add", [](double x, double y) { return x + y; }},
      {"multiply", [](double x, double y) { return x * y; }},
      {"divide", [](double x, double y) { return x / y; }},
      {"maximum", [](double x, double y) { return std::max(x, y); }},
      {"minimum", [](double x, double y) { return std::min(x, y); }},
      {"less", [](double x, double y) { return x < y ? 1.0 : 0.0; }},
      {"greater_equal", [](double x, double y) { return x >= y ? 1.0 : 0.0; }},
      {"equal", [](double x, double y) { return x == y ? 1.0 : 0.0; }}};
  const std::vector<DType> dtypes = dtypes_in(kNumbers);
  Random random(3);
  const auto random_dtype = [&] { return dtypes[random.integer(0, std::ssize(dtypes) - 1)]; };
  for (int turn = 0; turn < 300; ++turn) {
    const Reference reference = random.pick(references);
    const DType x_dtype = random_dtype();
    DType y_dtype = random.chance(0.5) ? x_dtype : random_dtype();
    if (x_dtype == DType::uint64 || y_dtype == DType::uint64) y_dtype = x_dtype;
    const Shape full = random_shape(random);
    const Tensor x = random_view(random, x_dtype, shrunk_for_broadcast(random, full), 1, 11);
    const Tensor y = random_view(random, y_dtype, shrunk_for_broadcast(random, full), 1, 11);
    SCOPED_TRACE(fmt::format("{} of {} and {}", reference.op, x.spec(), y.spec()));

    const Shape shape = broadcast_shapes(x.shape(), y.shape());
    std::vector<double> values = values_of(x.broadcast_to(shape));
    const std::vector<double> right = values_of(y.broadcast_to(shape));
    std::transform(values.begin(), values.end(), right.begin(), values.begin(), reference.function);
    const bool is_test = find_op(reference.op).outputs[0].dtypes == DTypeSet{DType::boolean};
    const Tensor expected =
        tensor_of(is_test ? DType::boolean : promote(x_dtype, y_dtype), shape, values);
    for_each_configuration([&](const LaunchContext& context) {
      EXPECT_TRUE(matches(call(reference.op, {x, y}, {}, context)[0], expected));
    });
  }
}

TEST(Elementwise, RepeatsANumberAlongRunsOfAnyLength) {
  Random random(5);
  for (const Shape& shape : {Shape{2, 3, 5, 33}, Shape{3, 5, 7, 1031}, Shape{7, 1, 131, 67}}) {
    const Tensor x = random.tensor(DType::float32, shape, 1, 11);
    for (int kept_axes = 0; kept_axes < 16; ++kept_axes) {
      Shape fewer = shape;
      for (int axis = 0; axis < 4; ++axis)
        fewer[axis] = (kept_axes >> axis) % 2 == 1 ? shape[axis] : 1;
      if (fewer[0] == 1) fewer.erase(0);
      const Tensor y = random.tensor(DType::float32, fewer, 1, 11);
      const Tensor spread = y.broadcast_to(shape).clone();
      for (const char* op : {"add", "subtract", "multiply", "divide", "maximum", "minimum"}) {
        SCOPED_TRACE(fmt::format("{} of {} and {}", op, x.spec(), y.spec()));
        const Tensor expected = call(op, {x, spread})[0];
        for_each_configuration([&](const LaunchContext& context) {
          EXPECT_TRUE(matches(call(op, {x, y}, {}, context)[0], expected));
        });
      }
    }
  }
}

TEST(Elementwise, IntegersWrapAndNeverTrap) {
  constexpr int32_t kLowest = std::numeric_limits<int32_t>::min();
  const auto result = [](const char* op, auto x, auto y) {
    return values_of(call(op, {Tensor::scalar(x), Tensor::scalar(y)})[0])[0];
  };
  EXPECT_EQ(result("subtract", uint8_t{1}, uint8_t{2}), 255);
  EXPECT_EQ(result("add", int16_t{32767}, int16_t{1}), -32768);
  EXPECT_EQ(result("multiply", 0xffffffffU, 0xffffffffU), 1);
  EXPECT_EQ(result("divide", -7, 2), -3);
  EXPECT_EQ(result("divide", kLowest, -1), kLowest);
  EXPECT_EQ(result("divide", 1.0F, 0.0F), INFINITY);
  EXPECT_EQ(values_of(call("abs", {Tensor::of<int32_t>({kLowest, -2})})[0]),
            (std::vector<double>{kLowest, 2}));
  EXPECT_TRUE(refuses([&] { result("divide", 1, 0); }, "divide: integer division by zero"));
}

TEST(Elementwise, ExtremesPropagateNanFromEitherSide) {
  const Tensor nans = tensor_of(DType::float32, {67}, std::vector<double>(67, NAN));
  const Tensor numbers = Random(4).tensor(DType::float32, {67});
  for_each_configuration([&](const LaunchContext& context) {
    for (const char* op : {"maximum", "minimum"}) {
      EXPECT_TRUE(matches(call(op, {nans, numbers}, {}, context)[0], nans));
      EXPECT_TRUE(matches(call(op, {numbers, nans}, {}, context)[0], nans));
    }
  });
}

TEST(Cast, ConvertsBetweenEveryPairOfDtypes) {
  const Tensor numbers = Random(5).tensor(DType::uint8, {203}, 0, 100);
  for (const DType from : dtypes_in(kNumbersAndBool)) {
    const Tensor source = tensor_of(from, numbers.shape(), values_of(numbers));
    for (const DType to : dtypes_in(kNumbersAndBool)) {
      const Tensor expected = tensor_of(to, source.shape(), values_of(source));
      for_each_configuration([&](const LaunchContext& context) {
        EXPECT_TRUE(matches(call("cast", {source}, {{"dtype", to}}, context)[0], expected));
      });
    }
  }
}

template <class Integer>
void expect_saturation() {
  using Limits = std::numeric_limits<Integer>;
  // Repeated, so that vector and scalar code both see each value.
  const auto repeated = [](const Tensor& row) {
    return row.broadcast_to({23, row.size()}).clone();
  };
  const Tensor expected =
      repeated(Tensor::of<Integer>({0, Limits::max(), Limits::min(), Limits::max(), 0, 99,
                                    Limits::is_signed ? Integer(-5) : Integer(0)}));
  for (const DType from : {DType::float32, DType::float64}) {
    const Tensor source = repeated(tensor_of(
        from, {7}, {NAN, INFINITY, -1e30, std::ldexp(1, Limits::digits), -0.9, 99.9, -5.5}));
    for_each_configuration([&](const LaunchContext& context) {
      EXPECT_TRUE(
          matches(call("cast", {source}, {{"dtype", kDTypeOf<Integer>}}, context)[0], expected));
    });
  }
}

TEST(Cast, SaturatesFloatsAndTruncatesTowardsZero) {
  for (const DType to : dtypes_in(kIntegers)) {
    dispatch<kIntegers>(to, []<class T>() { expect_saturation<T>(); });
  }
}

/// The value of a 16-bit float's bits, by the definition.
double decode(unsigned bits, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const auto exponent = static_cast<int>(bits >> fraction_bits);
  const unsigned fraction = bits & ((1U << fraction_bits) - 1);
  return std::ldexp(fraction + (exponent > 0 ? 1U << fraction_bits : 0),
                    std::max(exponent, 1) - bias - fraction_bits);
}

TEST(Cast, RoundsToHalvesOnceAndToEven) {
  for (const auto& [half, fraction_bits] : {std::pair(DType::float16, 10), {DType::bfloat16, 7}}) {
    const unsigned infinity = 0x7fffU >> fraction_bits << fraction_bits;
    for (const auto& [from, nudge] :
         {std::pair(DType::float32, 0x1p-12), {DType::float64, 0x1p-40}}) {
      // Each finite value, and around the tie with its successor.
      std::vector<double> values{NAN, -INFINITY};
      std::vector<double> rounded = values;
      for (unsigned bits = 0; bits < infinity; ++bits) {
        const double low = decode(bits, fraction_bits);
        const double gap = decode(bits + 1, fraction_bits) - low;
        const double high = bits + 1 == infinity ? INFINITY : low + gap;
        const double tie = low + gap / 2;
        values.insert(values.end(), {-low, tie - gap * nudge, tie, tie + gap * nudge});
        rounded.insert(rounded.end(), {-low, low, bits % 2 == 0 ? low : high, high});
      }
      const Tensor source = tensor_of(from, {std::ssize(values)}, values);
      const Tensor expected = tensor_of(from, source.shape(), rounded);
      for_each_configuration([&, half = half, from = from](const LaunchContext& context) {
        const Tensor narrow = call("cast", {source}, {{"dtype", half}}, context)[0];
        EXPECT_TRUE(matches(call("cast", {narrow}, {{"dtype", from}}, context)[0], expected));
      });
    }
  }
}

}  // namespace
}  // namespace ndops::test
