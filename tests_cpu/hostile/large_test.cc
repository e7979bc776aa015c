// Tensors of more than 2^31 elements. These take 12 GB, so only ./dev check-large runs them.

#include <gtest/gtest.h>

#include <cstring>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

constexpr int64_t kRows = 33'000;
constexpr int64_t kColumns = 65'537;
constexpr int64_t kElements = kRows * kColumns;
static_assert(kElements > INT32_MAX);

/// All ones, but for a 9 in the first row and a 200 in the last, beyond element 2^31.
Tensor marked() {
  const Tensor x = Tensor::empty(DType::uint8, {kRows, kColumns});
  std::memset(x.mutable_bytes(), 1, kElements);
  x.mutable_data<uint8_t>()[5] = 9;
  x.mutable_data<uint8_t>()[kElements - 3] = 200;
  return x;
}

double at(const Tensor& x, const Shape& index) {
  Tensor element = x;
  for (const int64_t position : index) element = element.select(0, position);
  return values_of(element)[0];
}

int64_t count_of(uint8_t value, const Tensor& x) {
  return std::count(x.data<uint8_t>(), x.data<uint8_t>() + x.size(), value);
}

TEST(DISABLED_Large, Elementwise) {
  const Tensor x = marked();
  for (const Tensor& other : {x, x.select(0, 1), x.slice(1, 0, 1)}) {
    const Tensor y = call("add", {x, other})[0];
    EXPECT_EQ(count_of(2, y), kElements - 2);
    EXPECT_EQ(at(y, {kRows - 1, kColumns - 3}), other.size() == kElements ? 400 % 256 : 201);
  }
  const Tensor halves = call("cast", {x}, {{"dtype", DType::float16}})[0];
  EXPECT_EQ(at(call("neg", {halves}, {}, {}, {halves})[0], {kRows - 1, kColumns - 3}), -200);
}

TEST(DISABLED_Large, Reductions) {
  const Tensor x = marked();
  const Tensor flat = x.reshape({kElements});
  EXPECT_EQ(at(call("reduce_max", {x})[0], {}), 200);
  EXPECT_EQ(at(call("reduce_max", {x}, {{"axes", 0}})[0], {kColumns - 3}), 200);
  EXPECT_EQ(at(call("reduce_max", {x}, {{"axes", 1}})[0], {kRows - 1}), 200);
  EXPECT_EQ(at(call("argmax", {flat})[0], {}), kElements - 3);
  const Tensor floats = call("cast", {x}, {{"dtype", DType::float32}})[0];
  EXPECT_NEAR(at(call("reduce_sum", {floats})[0], {}), kElements + 207, 1e-6 * kElements);
}

TEST(DISABLED_Large, Copies) {
  const Tensor x = marked();
  const auto expect_copy = [](const Tensor& y, const Shape& place_of_200) {
    EXPECT_EQ(count_of(1, y), y.size() - 2);
    EXPECT_EQ(at(y, place_of_200), 200);
  };
  expect_copy(x.clone(), {kRows - 1, kColumns - 3});
  expect_copy(x.permute({1, 0}).clone(), {kColumns - 3, kRows - 1});
  expect_copy(x.reshape({kElements}).slice(0, kElements - 1, kElements, -1).clone(), {2});
  expect_copy(call("concat", {x.slice(0, 1, 1), x}, {{"axis", 0}})[0], {kRows, kColumns - 3});
  const Tensor places = Tensor::of<int64_t>({kElements - 3, 5});
  EXPECT_TRUE(
      matches(call("gather", {x.reshape({kElements}), places})[0], Tensor::of<uint8_t>({200, 9})));
}

TEST(DISABLED_Large, Labelling) {
  const Tensor labels = call("connected_components", {marked()})[0];
  EXPECT_EQ(at(labels, {0, 5}), 2);
  EXPECT_EQ(at(labels, {kRows - 1, kColumns - 3}), 3);
  EXPECT_EQ(std::count(labels.data<int32_t>(), labels.data<int32_t>() + kElements, 1),
            kElements - 2);
}

}  // namespace
}  // namespace ndops::test
