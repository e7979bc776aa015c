#include <array>
#include <numeric>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

using Ints = std::vector<int32_t>;

Tensor counting(const Shape& shape) {
  Ints values(element_count(shape));
  std::iota(values.begin(), values.end(), 0);
  return Tensor::of(values, shape);
}

TEST(DType, NamesRoundTrip) {
  for (const DType dtype : dtypes_in(kAllDTypes)) EXPECT_EQ(parse_dtype(to_string(dtype)), dtype);
  EXPECT_TRUE(refuses([] { parse_dtype("float"); }, "float32"));
  EXPECT_TRUE(refuses([] { size_of(static_cast<DType>(99)); }, "99"));
}

TEST(DType, PromotesToWhatHoldsBoth) {
  const std::array<std::array<DType, 3>, 7> rules{
      {{DType::boolean, DType::int8, DType::int8},
       {DType::uint8, DType::int8, DType::int16},
       {DType::uint8, DType::int32, DType::int32},
       {DType::uint32, DType::int8, DType::int64},
       {DType::uint16, DType::uint64, DType::uint64},
       {DType::int64, DType::float16, DType::float16},
       {DType::float16, DType::bfloat16, DType::float32}}};
  for (const auto& [a, b, common] : rules) {
    EXPECT_EQ(promote(a, b), common);
    EXPECT_EQ(promote(b, a), common);
  }
  EXPECT_TRUE(refuses([] { promote(DType::uint64, DType::int8); }, "no common dtype"));
}

TEST(Shape, GrowsPastItsInlineRoom) {
  Shape shape;
  for (int i = 0; i < 20; ++i) shape.insert(0, i);
  const Shape copy = shape;
  shape.erase(0);
  EXPECT_EQ(copy.size(), 20);
  EXPECT_EQ(copy[0], 19);
  EXPECT_EQ(Shape(std::move(shape))[0], 18);
}

TEST(Shape, BroadcastsAsNumPyDoes) {
  EXPECT_EQ(broadcast_shapes({5, 1, 0}, {4, 1}), (Shape{5, 4, 0}));
  EXPECT_TRUE(refuses([] { broadcast_shapes({2, 3}, {2}); }, "[2, 3] and [2]"));
}

TEST(Tensor, RefusesImpossibleShapes) {
  constexpr int64_t kHuge = int64_t{1} << 62;
  EXPECT_TRUE(refuses([] { Tensor::empty(DType::int8, {-1}); }, "negative"));
  EXPECT_TRUE(refuses([] { Tensor::empty(DType::int8, {0, kHuge, kHuge}); }, "overflows"));
  EXPECT_TRUE(refuses([] { Tensor::empty(DType::int64, {kHuge}); }, "overflows"));
  EXPECT_TRUE(refuses([] { Tensor::empty(DType::int8, Shape::filled(33, 1)); }, "the rank is 33",
                      ErrorCode::limit_exceeded));
  EXPECT_TRUE(
      refuses([] { Tensor::empty(DType::int8, {kHuge}); }, "budget", ErrorCode::out_of_memory));
}

TEST(Tensor, ViewsShareElements) {
  const Tensor matrix = counting({3, 4});
  EXPECT_EQ(matrix.permute({1, 0}).select(0, 2).to_vector<int32_t>(), (Ints{2, 6, 10}));
  EXPECT_EQ(matrix.select(0, 1).slice(0, 3, 2, -2).to_vector<int32_t>(), (Ints{7, 5}));
  matrix.slice(-1, 1, 2).copy_from(Tensor::scalar(-1));
  EXPECT_EQ(matrix.to_vector<int32_t>(), (Ints{0, -1, -1, 3, 4, -1, -1, 7, 8, -1, -1, 11}));
  EXPECT_TRUE(matrix.slice(0, 1, 2).is_contiguous());
  EXPECT_FALSE(matrix.slice(1, 1, 2).is_contiguous());
}

TEST(Tensor, RefusesViewsOutsideItself) {
  const Tensor vector = counting({4});
  EXPECT_TRUE(refuses([&] { vector.slice(0, 2, 3); }, "do not fit"));
  EXPECT_TRUE(refuses([&] { vector.slice(0, 1, 3, -1); }, "do not fit"));
  EXPECT_TRUE(refuses([&] { vector.select(0, 4); }, "index 4"));
  EXPECT_TRUE(refuses([&] { vector.select(1, 0); }, "axis 1"));
  EXPECT_TRUE(refuses([&] { vector.reshape({5}); }, "do not fill"));
  EXPECT_TRUE(refuses([&] { vector.broadcast_to({1}); }, "does not broadcast"));
  EXPECT_TRUE(refuses([] { counting({2, 2}).permute({0, -2}); }, "twice"));
  EXPECT_TRUE(refuses([&] { vector.data<float>(); }, "holds int32"));
}

TEST(Tensor, ReshapesWithoutCopyingWhereStridesAllow) {
  const Tensor gapped = counting({4, 10}).slice(1, 0, 6);
  for (const auto& [shape, is_view] : {std::pair(Shape{2, 2, 2, 3}, true),
                                       {Shape{1, 4, 1, 6, 1}, true},
                                       {Shape{8, 3}, false},
                                       {Shape{24}, false}}) {
    const Tensor reshaped = gapped.reshape(shape);
    EXPECT_EQ(values_of(reshaped), values_of(gapped));
    EXPECT_EQ(reshaped.overlaps(gapped), is_view) << to_string(shape);
  }
}

TEST(Tensor, CopiesBetweenOverlappingViews) {
  const Tensor vector = counting({5});
  vector.copy_from(vector.slice(0, 4, 5, -1));
  EXPECT_EQ(vector.to_vector<int32_t>(), (Ints{4, 3, 2, 1, 0}));
}

TEST(Tensor, ReleasesWrappedMemoryAfterItsLastView) {
  std::array<int32_t, 2> memory{1, 2};
  int releases = 0;
  Tensor view = Tensor::wrap(memory.data(), DType::int32, {2}, Access::read_write, [&] {
                  ++releases;
                }).select(0, 1);
  view.copy_from(Tensor::scalar(7));
  EXPECT_EQ(memory[1], 7);
  EXPECT_EQ(releases, 0);
  view = {};
  EXPECT_EQ(releases, 1);
}

TEST(Tensor, RefusesWritesThatCannotBeRight) {
  std::array<int32_t, 2> memory{};
  const Tensor frozen = Tensor::wrap(memory.data(), DType::int32, {2}, Access::read_only);
  EXPECT_TRUE(refuses([&] { frozen.select(0, 0).mutable_bytes(); }, "read-only"));
  EXPECT_TRUE(refuses([] { counting({1}).broadcast_to({3}).mutable_bytes(); }, "broadcast"));
  auto* odd = reinterpret_cast<std::byte*>(memory.data()) + 1;
  EXPECT_TRUE(refuses([&] { Tensor::wrap(odd, DType::int32, {1}); }, "aligned"));
}

TEST(Device, ParsesAndPrints) {
  EXPECT_EQ(to_string(parse_device("cuda:2")), "cuda:2");
  EXPECT_TRUE(parse_device("cpu").is_cpu());
  EXPECT_TRUE(refuses([] { parse_device("gpu"); }, "cuda:N"));
}

}  // namespace
}  // namespace ndops::test
