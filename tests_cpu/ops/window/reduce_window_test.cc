#include <cmath>
#include <limits>

#include "ndops/runtime.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();
constexpr std::array kReducers{"max", "min", "sum"};

Tensor reduce(const Tensor& x, const std::string& reducer, const Window& window,
              const LaunchContext& context = {}) {
  return call("reduce_window", {x}, {{"reducer", reducer}, {"window", window}}, context)[0];
}

Tensor reduce(const Tensor& x, const std::string& reducer, std::string_view window) {
  return reduce(x, reducer, Window::parse(window));
}

/// For each output along an axis, the input indices under its window, by the definition.
std::vector<IntList> elements_under(const WindowDimension& d, int64_t size) {
  std::vector<IntList> windows(d.output_size(size));
  for (int64_t output = 0; output < std::ssize(windows); ++output) {
    for (int64_t tap = 0; tap < d.size; ++tap) {
      const int64_t position = output * d.stride + tap * d.window_dilation - d.padding_low;
      if (position >= 0 && position % d.base_dilation == 0 && position / d.base_dilation < size) {
        windows[output].push_back(position / d.base_dilation);
      }
    }
  }
  return windows;
}

/// Visits every element of every window. Exact while the values are small whole numbers.
Tensor plain_reduce(const Tensor& x, const std::string& reducer, const Window& window) {
  const std::vector<double> values = values_of(x);
  const Shape shape = window.output_shape(x.shape());
  std::vector<std::vector<IntList>> under;
  under.reserve(x.rank());
  for (int axis = 0; axis < x.rank(); ++axis) {
    under.push_back(elements_under(window[axis], x.dim(axis)));
  }
  const bool is_sum = reducer == "sum";
  const double sign = reducer == "min" ? -1 : 1;
  Shape index = Shape::filled(x.rank(), 0);
  std::vector<double> results(element_count(shape), is_sum ? 0 : -sign * kUnbounded);
  for (double& result : results) {
    const auto visit = [&](const auto& self, int axis, int64_t offset) -> void {
      if (axis < x.rank()) {
        const int64_t first = offset * x.shape()[axis];
        for (const int64_t i : under[axis][index[axis]]) self(self, axis + 1, first + i);
      } else if (is_sum) {
        result += values[offset];
      } else if (std::isnan(values[offset]) || sign * values[offset] > sign * result) {
        result = values[offset];
      }
    };
    visit(visit, 0, 0);
    next_index(index, shape);
  }
  if (!is_sum || kFloats.contains(x.dtype())) return tensor_of(x.dtype(), shape, results);
  return call("cast", {tensor_of(DType::int64, shape, results)}, {{"dtype", x.dtype()}})[0];
}

/// Whole numbers, so that sums are exact in any order; floats get a few NaNs and infinities.
Tensor random_input(Random& random, DType dtype, const Shape& shape) {
  std::vector<double> values(element_count(shape));
  const bool is_unsigned = kUnsignedIntegers.contains(dtype);
  const int64_t limit = size_of(dtype) > 2 ? 2000 : size_of(dtype) == 2 ? 250 : 127;
  for (double& value : values) value = random.integer(-limit, limit) + (is_unsigned ? limit : 0);
  if (kFloats.contains(dtype) && !values.empty() && random.chance(0.5)) {
    for (const double special : {std::nan(""), kUnbounded, -kUnbounded}) {
      values[random.integer(0, std::ssize(values) - 1)] = special;
    }
  }
  return tensor_of(dtype, shape, values);
}

WindowDimension random_dimension(Random& random, int64_t max_size) {
  const auto rarely = [&](int64_t high) {
    return random.chance(0.3) ? random.integer(2, high) : 1;
  };
  const int64_t size = random.integer(1, max_size);
  return {size,
          rarely(5),
          random.integer(-2, size + 1),
          random.integer(-2, size + 1),
          rarely(4),
          rarely(4),
          random.chance(0.1)};
}

void expect_plain_result(const Tensor& x, const std::string& reducer, const Window& window) {
  SCOPED_TRACE(fmt::format("{} of {} under {}", reducer, x.spec(), window));
  const Tensor expected = plain_reduce(x, reducer, window);
  for_each_configuration([&](const LaunchContext& context) {
    EXPECT_TRUE(matches(reduce(x, reducer, window, context), expected));
  });
}

/// Random windows with sizes up to `window_sizes`, where 0 is a trivial dimension.
void expect_plain_results(int turns, const Shape& least, const Shape& most,
                          const Shape& window_sizes) {
  Random random(element_count(most));
  const std::vector<DType> dtypes = dtypes_in(kNumbers);
  for (int turn = 0; turn < turns; ++turn) {
    Shape shape;
    std::vector<WindowDimension> dimensions;
    for (int axis = 0; axis < most.size(); ++axis) {
      shape.push_back(random.integer(least[axis], most[axis]));
      const bool trivial = window_sizes[axis] == 0 || (most.size() > 1 && random.chance(0.15));
      dimensions.push_back(trivial ? WindowDimension{}
                                   : random_dimension(random, window_sizes[axis]));
    }
    const Tensor x = random_input(random, dtypes[turn / 3 % dtypes.size()], shape);
    expect_plain_result(random.chance(0.2) ? scrambled(x) : x, kReducers[turn % 3],
                        Window(dimensions));
  }
}

TEST(ReduceWindow, SmallTensorsOfAnyRank) {
  expect_plain_results(36, {}, {}, {});
  expect_plain_results(360, {0}, {80}, {30});
  expect_plain_results(360, {0, 0}, {12, 40}, {5, 9});
  expect_plain_results(108, {1, 1, 1, 1}, {4, 5, 5, 6}, {3, 3, 3, 3});
}

TEST(ReduceWindow, AStrideMayLeaveOneOutput) {
  const Tensor x = Tensor::of<int32_t>({1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
  for (const char* window : {"size=1x1x1 stride=1x2x1", "size=1x1x2 stride=1x3x1",
                             "size=1x2x1 stride=1x1x2", "size=1x1x1 stride=2x2x2"}) {
    expect_plain_result(x, "sum", Window::parse(window));
  }
}

TEST(ReduceWindow, TallWindows) {
  expect_plain_results(144, {40, 1}, {150, 20}, {60, 2});
}

TEST(ReduceWindow, LongWindows) {
  expect_plain_results(36, {1, 200}, {3, 700}, {0, 300});
  Random random(1);
  for (const char* reducer : kReducers) {
    for (const char* window :
         {"size=1x1792 stride=1x31", "size=1x2901 stride=1x25 pad=0_0x900_1000",
          "size=1x2049 stride=1x9 rhs_dilate=1x2", "size=1x9000 stride=1x67 pad=0_0x8000_8000"}) {
      expect_plain_result(random_input(random, DType::int32, {1, 5000}), reducer,
                          Window::parse(window));
    }
  }
}

TEST(ReduceWindow, PixelsAndChannels) {
  expect_plain_results(108, {1, 1, 2}, {12, 40, 5}, {4, 12, 0});
  expect_plain_results(72, {1, 1, 1, 6}, {2, 6, 14, 70}, {0, 3, 9, 0});
}

TEST(ReduceWindow, SomeChannelsOfWiderPixels) {
  Random random(3);
  for (int turn = 0; turn < 60; ++turn) {
    const Shape shape{random.integer(1, 2), random.integer(1, 7), random.integer(1, 9), 90};
    const Tensor wide = random_input(random, random.pick({DType::float32, DType::uint8}), shape);
    const Window window({{}, random_dimension(random, 5), random_dimension(random, 5), {}});
    expect_plain_result(wide.slice(3, 5, random.integer(64, 85)), kReducers[turn % 3], window);
  }
}

TEST(ReduceWindow, ManyTiles) {
  expect_plain_results(6, {20, 8500}, {24, 9000}, {2, 3});
  Random random(2);
  expect_plain_result(random_input(random, DType::int64, {90, 1100}), "sum",
                      Window::parse("size=9x2 pad=4_4x1_0 rhs_dilate=2x1"));
  expect_plain_result(random_input(random, DType::float64, {5, 200, 300}), "max",
                      Window::parse("size=2x2x2 stride=1x3x2 pad=1_0x0_1x1_1"));
  expect_plain_result(random_input(random, DType::float16, {900, 700}), "min",
                      Window::parse("size=3x2 stride=5x3 pad=1_1x0_1 lhs_dilate=2x1"));
}

TEST(ReduceWindow, SumsDoNotDependOnTheThreadsOrTheInstructionSet) {
  const Tensor x = Random(3).tensor(DType::float32, {500, 600});
  const Window window = Window::parse("size=21x21 pad=10_10x10_10");
  const Tensor first = reduce(x, "sum", window);
  for_each_configuration([&](const LaunchContext& context) {
    EXPECT_TRUE(matches(reduce(x, "sum", window, context), first));
  });
}

TEST(ReduceWindow, ALargeValueLeavesNoTraceInLaterSums) {
  std::vector<float> values(200, 1);
  values[0] = 1e30F;
  for (const auto& [shape, window] :
       {std::pair{Shape{200, 1}, "size=20x1"}, {Shape{100, 2}, "size=20x2"}}) {
    const std::vector<double> sums = values_of(reduce(Tensor::of(values, shape), "sum", window));
    for (size_t i = 1; i < sums.size(); ++i) EXPECT_EQ(sums[i], 20 * shape[1]);
  }
}

TEST(ReduceWindow, KeepsAll64BitsAndWraps) {
  constexpr uint64_t kTop = std::numeric_limits<uint64_t>::max();
  const Tensor x = Tensor::of<uint64_t>({kTop, kTop - 1, 3});
  EXPECT_TRUE(matches(reduce(x, "max", "size=2"), Tensor::of<uint64_t>({kTop, kTop - 1})));
  EXPECT_TRUE(matches(reduce(x, "sum", "size=2"), Tensor::of<uint64_t>({kTop - 2, 1})));
}

TEST(ReduceWindow, AbsurdWindowsAreQuick) {
  const Tensor x = Tensor::of<int32_t>({1, 2, 4});
  const auto expect_sums = [&](const std::string& window, const std::vector<int32_t>& sums) {
    EXPECT_TRUE(matches(reduce(x, "sum", window), Tensor::of(sums))) << window;
  };
  constexpr int64_t kHuge = int64_t{1} << 61;
  expect_sums(fmt::format("size={} pad={}_0", kHuge, kHuge - 1), {1, 3, 7});
  expect_sums(fmt::format("size=2 stride={0} pad={0}_{0}", kHuge), {0, 3, 0});
  expect_sums(fmt::format("size=2 rhs_dilate={0} pad={0}_0", kHuge), {1, 2, 4});
  expect_sums(fmt::format("size={} stride={} lhs_dilate={}", kHuge + 1, kHuge, kHuge), {3, 6});
  expect_sums(fmt::format("size=3 lhs_dilate={0} rhs_dilate={0}", kHuge), {7});
  expect_sums(fmt::format("size=1 pad=-{0}_{0}", 2 * kHuge), {0, 0, 0});
  expect_sums(fmt::format("size={}", 3 * kHuge), {});
  EXPECT_TRUE(
      refuses([&] { expect_sums(fmt::format("size=1 pad={0}_{0}", 2 * kHuge), {}); }, "overflows"));
  EXPECT_TRUE(refuses([&] { expect_sums(fmt::format("size=1 pad={}_0", kHuge / 64), {}); },
                      "budget", ErrorCode::out_of_memory));
}

TEST(ReduceWindow, HugeNumbersAreRightOrRefused) {
  Random random(4);
  const auto number = [&] {
    const auto scale = random.pick<int64_t>({0, 0, 1 << 20, int64_t{1} << 59, int64_t{1} << 61});
    return scale * random.integer(1, 3) + random.integer(1, 3);
  };
  int served = 0;
  for (int turn = 0; turn < 20'000; ++turn) {
    const auto edge = [&] { return number() * random.integer(-1, 1); };
    const WindowDimension d{number(), number(), edge(), edge(), number(), number()};
    const Tensor x = Tensor::of<int32_t>({1, 2, 4, 8}).slice(0, 0, random.integer(0, 4));
    std::vector<int32_t> sums;
    try {
      if (Window({d}).output_shape(x.shape())[0] > 50) continue;
      sums.resize(d.output_size(x.size()));
    } catch (const Error& error) {
      EXPECT_TRUE(std::string_view(error.what()).ends_with("overflows 64 bits")) << error.what();
      continue;
    }
    for (__int128 output = 0; output < std::ssize(sums); ++output) {
      for (__int128 i = 0; i < x.size(); ++i) {
        const __int128 at = i * d.base_dilation + d.padding_low - output * d.stride;
        if (at >= 0 && at % d.window_dilation == 0 && at / d.window_dilation < d.size) {
          sums[output] += 1 << i;
        }
      }
    }
    served += sums.empty() ? 0 : 1;
    ASSERT_TRUE(matches(reduce(x, "sum", Window({d})), Tensor::of(sums))) << to_string(d);
  }
  EXPECT_GT(served, 1000);
}

TEST(ReduceWindow, ShrinksBeforeItGrows) {
  // In the other order, this would be 10^12 elements of work.
  const Tensor x = Tensor::scalar(1).broadcast_to({1, 1'000'000}).clone();
  const Tensor sums = reduce(x, "sum", "size=1x1000000 pad=999999_0x0_0");
  EXPECT_EQ(values_of(sums.slice(0, 999'998, 2)), (std::vector<double>{0, 1e6}));
}

TEST(ReduceWindow, ScratchDoesNotGrowWithTheImage) {
  const int64_t budget = memory_stats().budget_bytes;
  for (const DType dtype : {DType::uint16, DType::float16}) {
    const Tensor x = tensor_of(dtype, {}, {1}).broadcast_to({3000, 3000}).clone();
    set_memory_budget(memory_stats().live_bytes + x.size_in_bytes() + (8 << 20));
    EXPECT_NO_THROW(reduce(x, "max", Window::parse("size=31x31"), {.threads = 2}));
    set_memory_budget(budget);
  }
}

}  // namespace
}  // namespace ndops::test
