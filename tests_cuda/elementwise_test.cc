#include <cmath>
#include <limits>

#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

/// Sizes that are and are not whole packs, warps and tiles.
Shape random_shape(Random& random, int most_axes) {
  Shape shape;
  for (int64_t axes = random.integer(0, most_axes); axes > 0; --axes) {
    const bool is_small = element_count(shape) > 150;
    shape.push_back(is_small ? random.integer(1, 3) : random.pick({1, 2, 3, 4, 7, 16, 32, 67}));
  }
  return shape;
}

/// The same view for the same seed and shape: axes reordered, and some reversed or cut.
Tensor random_view(Tensor tensor, uint64_t seed, bool cuts) {
  Random random(seed);
  Shape axes;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const int64_t size = tensor.dim(axis);
    if (random.chance(0.15)) tensor = tensor.slice(axis, size - 1, size, -1);
    if (cuts && size > 3 && random.chance(0.4)) {
      const int64_t start = random.pick({0, 1, 2});
      const int64_t step = random.pick({1, 1, 2});
      tensor = tensor.slice(axis, start, (size - 2) / step, step);
    }
    axes.insert(random.chance(0.4) ? static_cast<int>(random.integer(0, axis)) : axis, axis);
  }
  return tensor.permute(axes);
}

DType random_dtype(Random& random, DTypeSet among) {
  const std::vector<DType> dtypes = dtypes_in(among);
  return dtypes[random.integer(0, std::ssize(dtypes) - 1)];
}

TEST(Copy, ReadsAndWritesAnyView) {
  Random random(1);
  for (int turn = 0; turn < 300; ++turn) {
    const Tensor whole =
        random.tensor(random_dtype(random, kNumbers), random_shape(random, 5), 0, 120);
    const uint64_t seed = random.bits();
    const auto view = [&](const Tensor& tensor) { return random_view(tensor, seed, true); };
    SCOPED_TRACE(fmt::format("turn {}: {}", turn, whole.spec()));
    EXPECT_TRUE(agrees_with_cpu("identity", {whole}, {}, 0, view));

    const Tensor values = random.tensor(whole.dtype(), view(whole).shape(), 0, 120);
    const Tensor expected = whole.clone();
    view(expected).copy_from(values);
    for (const LaunchContext& card : every_card()) {
      const Tensor target = whole.to(card.device);
      view(target).copy_from(values.to(card.device));
      EXPECT_TRUE(matches(target, expected));
    }
  }
}

TEST(Copy, TransposesAcrossSeveralTiles) {
  for (const DType dtype : {DType::uint8, DType::int16, DType::float32, DType::int64}) {
    EXPECT_TRUE(agrees_with_cpu("identity", {Random(2).tensor(dtype, {2, 131, 70}, 0, 250)}, {}, 0,
                                [](const Tensor& x) { return x.permute({0, 2, 1}); }));
  }
}

TEST(Copy, TakesMoreLoopsThanAKernelHolds) {
  const Tensor x = Random(3).tensor(DType::int32, {2, 3, 2, 2, 3, 2, 2, 2, 3, 2, 2}, 0, 1e6);
  EXPECT_TRUE(
      agrees_with_cpu("identity", {x}, {}, 0, [](const Tensor& y) { return scrambled(y); }));
}

TEST(Cast, ConvertsEveryPairOfDtypesAsTheCpuDoes) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<double> values{0,    0.5,   -0.5, 2049.0001, 65520,
                             1e-7, 1e300, NAN,  kInfinity, -kInfinity};
  for (const int bits : {1, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64}) {
    const double power = std::ldexp(1, bits);
    values.insert(values.end(), {power - 1, power, power + 1, -power, -power - 1});
  }
  for (const DType from : dtypes_in(kNumbersAndBool)) {
    const Tensor x = tensor_of(from, {std::ssize(values)}, values);
    for (const DType to : dtypes_in(kNumbersAndBool)) {
      EXPECT_TRUE(agrees_with_cpu("cast", {x}, {{"dtype", to}})) << to_string(from);
    }
  }
}

TEST(Elementwise, AgreesWithTheCpuOnAnyBroadcastAndDtypes) {
  Random random(4);
  for (int turn = 0; turn < 600; ++turn) {
    const char* op = random.pick({"add", "subtract", "multiply", "divide", "maximum", "minimum",
                                  "equal", "less", "greater_equal", "select", "neg", "abs"});
    const Shape shape = random_shape(random, 5);
    const DType usual = random_dtype(random, kNumbers);
    std::vector<Tensor> inputs;
    for (const PortDef& port : find_op(op).inputs) {
      Shape own = shape;
      const double shrinking = random.pick({0.0, 0.4, 1.0});
      for (int64_t& size : own) size = random.chance(shrinking) ? 1 : size;
      DType dtype = port.dtypes.contains(usual) ? usual : DType::boolean;
      if (dtype == usual && usual != DType::uint64 && random.chance(0.2)) {
        dtype = random_dtype(random, kFloats | kSignedIntegers);
      }
      const bool is_divisor = std::string_view(op) == "divide" && port.name == "y";
      inputs.push_back(
          random.tensor(dtype, own, is_divisor ? 1 : -100, dtype == DType::boolean ? 1 : 3000));
    }
    const uint64_t seed = random.chance(0.5) ? 0 : random.bits();
    const auto view = [&](const Tensor& x) { return seed == 0 ? x : random_view(x, seed, false); };
    EXPECT_TRUE(agrees_with_cpu(op, inputs, {}, 0, view)) << "turn " << turn;
  }
}

TEST(Elementwise, ReadsRowsThatAreNotAligned) {
  const Tensor x = Random(5).tensor(DType::float32, {6, 40});
  for (const int64_t start : {0, 1, 4}) {
    const auto columns = [&](const Tensor& whole) { return whole.slice(1, start, 32); };
    const auto flat = [&](const Tensor& whole) {
      return whole.reshape({240}).slice(0, start, 201);
    };
    EXPECT_TRUE(agrees_with_cpu("add", {x, x}, {}, 0, columns));
    EXPECT_TRUE(agrees_with_cpu("add", {x, x}, {}, 0, flat));
  }
}

TEST(Elementwise, TakesAnyByteButZeroAsTrue) {
  std::array<uint8_t, 4> bytes{0, 1, 2, 255};
  const Tensor flags = Tensor::wrap(bytes.data(), DType::boolean, {4});
  EXPECT_TRUE(agrees_with_cpu("boolean_xor", {flags, Tensor::scalar(true)}));
  EXPECT_TRUE(agrees_with_cpu("cast", {flags}, {{"dtype", DType::int32}}));
}

TEST(Elementwise, RefusesIntegerDivisionByZeroAndCarriesOn) {
  for (const LaunchContext& card : every_card()) {
    std::vector<int16_t> divisors(5001, 1);
    const Tensor ones = Tensor::of(divisors).to(card.device);
    divisors.back() = 0;
    const Tensor one_zero = Tensor::of(divisors).to(card.device);
    EXPECT_TRUE(refuses([&] { call("divide", {ones, one_zero}, {}, card); },
                        "divide: integer division by zero"));
    EXPECT_TRUE(matches(call("divide", {one_zero, ones}, {}, card)[0], one_zero));
  }
}

TEST(Elementwise, MathAgreesInPacksAndOneByOne) {
  Random random(9);
  for (const auto& [dtype, tolerance] :
       {std::pair(DType::float16, 4e-3), {DType::float32, 4e-6}, {DType::float64, 1e-13}}) {
    const Tensor x = random.tensor(dtype, {9, 67}, -3, 3);
    const Tensor row = random.tensor(dtype, {67}, 0.5, 2);
    for (const char* op : {"gelu", "hard_sigmoid", "clip", "crelu", "sin", "elu", "is_nan"}) {
      EXPECT_TRUE(agrees_with_cpu(op, {x}, {}, tolerance)) << op;
    }
    for (const char* op : {"prelu", "floor_mod", "atan2", "igamma"}) {
      EXPECT_TRUE(agrees_with_cpu(op, {row, x}, {}, tolerance)) << op;
    }
    EXPECT_TRUE(agrees_with_cpu("quantize_linear", {x, row}, {{"dtype", DType::int8}}));
  }
}

}  // namespace
}  // namespace ndops::test
