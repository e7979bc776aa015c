#include <algorithm>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

constexpr int64_t kConstant = -1;

/// The index into an axis of `size` from which index `at` of the result comes, or kConstant.
int64_t source_of(int64_t at, int64_t size, const PaddingDimension& d, const std::string& mode) {
  at -= d.low;
  if (mode == "constant") {
    const int64_t step = d.interior + 1;
    return at >= 0 && at % step == 0 && at / step < size ? at / step : kConstant;
  }
  const int64_t first = std::max<int64_t>(-d.low, 0);
  const int64_t last = size - 1 + std::min<int64_t>(d.high, 0);
  if (mode == "edge" || first == last) return std::clamp(at, first, last);
  const int64_t repeated = mode == "symmetric" ? 1 : 0;
  while (at < first || at > last) {
    if (mode == "wrap") {
      at += (at < first ? 1 : -1) * (last - first + 1);
    } else {
      at = at < first ? 2 * first - at - repeated : 2 * last - at + repeated;
    }
  }
  return at;
}

TEST(Pad, MatchesAPlainLoop) {
  Random random(1);
  const std::vector<DType> dtypes = dtypes_in(kAllDTypes);
  for (int turn = 0; turn < 700; ++turn) {
    const DType dtype = dtypes[turn % dtypes.size()];
    const auto mode =
        random.pick<std::string>({"constant", "reflect", "symmetric", "edge", "wrap"});
    Shape shape;
    std::vector<PaddingDimension> dimensions(random.integer(0, 3));
    for (PaddingDimension& d : dimensions) {
      const int64_t least = mode == "constant" ? 0 : 1;
      shape.push_back(random.integer(least, 5));
      d.interior = mode == "constant" ? random.pick<int64_t>({0, 0, 1, 3}) : 0;
      d.low = random.integer(mode == "constant" ? -7 : 1 - shape.back(), 11);
      const int64_t left = mode == "constant" ? dilated_bound(shape.back(), d.interior + 1) + d.low
                                              : shape.back() + std::min<int64_t>(d.low, 0);
      d.high = random.integer(std::max<int64_t>(least - left, -4), 11);
    }
    const Padding padding(dimensions);
    const std::vector<double> values = values_of(random.tensor(DType::int8, shape, 0, 100));
    const Shape padded = padding.output_shape(shape);
    std::vector<double> expected(element_count(padded));
    Shape index = Shape::filled(shape.size(), 0);
    for (double& value : expected) {
      int64_t flat = 0;
      for (int axis = 0; axis < shape.size() && flat != kConstant; ++axis) {
        const int64_t source = source_of(index[axis], shape[axis], padding[axis], mode);
        flat = source == kConstant ? kConstant : flat * shape[axis] + source;
      }
      value = flat == kConstant ? 111 : values[flat];
      next_index(index, padded);
    }
    const Tensor x = tensor_of(dtype, shape, values);
    const Tensor got = call("pad", {turn % 3 == 0 ? scrambled(x) : x, tensor_of(dtype, {}, {111})},
                            {{"padding", padding}, {"mode", mode}})[0];
    EXPECT_TRUE(matches(got, tensor_of(dtype, padded, expected)))
        << fmt::format("{} by {} of {}", mode, padding, x.spec());
  }
}

TEST(Pad, RefusesWhatHasNoMeaning) {
  const Tensor x = Tensor::of<uint8_t>({1, 2});
  const auto refused = [&](const Attributes& attributes, const char* cause, const Tensor& fill) {
    return refuses([&] { call("pad", {x, fill}, attributes); }, cause);
  };
  EXPECT_TRUE(refused({{"padding", "0_0_1"}, {"mode", "edge"}}, "interior", {}));
  EXPECT_TRUE(refused({{"padding", "-2_1"}, {"mode", "wrap"}}, "leaves none", {}));
  for (const double value : {-1.0, 256.0, 0.5}) {
    EXPECT_TRUE(refused({{"padding", "1_1"}, {"value", value}}, "cannot hold", {}));
  }
  EXPECT_TRUE(refused({{"padding", "1_1"}}, "one element", x));
  EXPECT_TRUE(refused({{"padding", "1_1"}, {"value", 1}}, "not both", x.select(0, 0)));
}

}  // namespace
}  // namespace ndops::test
