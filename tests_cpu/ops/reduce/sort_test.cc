#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "tests_cpu/support/reduction_reference.h"

namespace ndops::test {
namespace {

TEST(Sort, TopKAgreesWithAStableSort) {
  Random random(1);
  for (int turn = 0; turn < 80; ++turn) {
    const int64_t length = random.pick({1, 9, 130, 300, 3000});
    const Shape shape{random.pick({1, 4}), length};
    const double reach = random.pick({3.0, 1e6});
    const Tensor x = random.tensor(random.pick({DType::float32, DType::float64, DType::int32}),
                                   shape, -reach, reach);
    const int64_t k = std::min(length, random.pick<int64_t>({1, 5, 100, length}));
    const bool largest = random.chance(0.5);
    const Line indices = map_groups(x, {1}, false, [&](const Line& line) {
      std::vector<size_t> order(line.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](size_t i) { return largest ? -line[i] : line[i]; });
      return Line(order.begin(), order.begin() + k);
    });
    const Line values = map_groups(x, {1}, false, [&](Line line) {
      std::ranges::sort(line, {}, [&](double value) { return largest ? -value : value; });
      line.resize(k);
      return line;
    });
    expect_everywhere("top_k", {x}, {{"k", k}, {"largest", largest}},
                      {tensor_of(x.dtype(), {shape[0], k}, values),
                       tensor_of(DType::int64, {shape[0], k}, indices)},
                      0);
  }
}

TEST(Sort, KeepsEveryBitOfEqualFloatsInOrder) {
  Random random(3);
  const float odd_nan = std::bit_cast<float>(0xffc00123U);
  for (const int64_t length : {1, 7, 16, 17, 50, 64, 333, 4096, 4097, 21000}) {
    for (const bool descending : {false, true}) {
      std::vector<float> values = random.tensor(DType::float32, {length}).to_vector<float>();
      for (float& value : values) {
        if (random.chance(0.1)) value = random.pick({0.0F, -0.0F, NAN, odd_nan, INFINITY, 0.5F});
      }
      const auto bits_of = [](const Tensor& x) {
        return call("bitcast", {x}, {{"dtype", DType::uint32}})[0];
      };
      const Tensor x = Tensor::of(values);
      std::ranges::stable_sort(values, [&](float a, float b) {
        if (descending) std::swap(a, b);
        return !std::isnan(a) && (std::isnan(b) || a < b);
      });
      const Tensor expected = bits_of(Tensor::of(values));
      const int64_t k = std::min<int64_t>(length, 128);
      for_each_configuration([&](const LaunchContext& context) {
        const Tensor sorted = call("sort", {x}, {{"descending", descending}}, context)[0];
        EXPECT_TRUE(matches(bits_of(sorted), expected)) << length;
        const Tensor first = call("top_k", {x}, {{"k", k}, {"largest", descending}}, context)[0];
        EXPECT_TRUE(matches(bits_of(first), expected.slice(0, 0, k))) << length;
      });
    }
  }
}

TEST(Segments, AgreeWithPlainLoops) {
  Random random(2);
  for (const int64_t width : {1, 64, 200}) {
    const Tensor x = random.tensor(DType::int32, {300, width}, -9, 9);
    const Tensor ids = random.tensor(DType::int32, {300}, -1, 18);
    const Line values = values_of(x);
    const Line owners = values_of(ids);
    Line sums(20 * width);
    for (int64_t i = 0; i < x.size(); ++i) {
      const auto owner = static_cast<int64_t>(owners[i / width]);
      if (owner >= 0) sums[owner * width + i % width] += values[i];
    }
    expect_everywhere("unsorted_segment_sum", {x, ids}, {{"segments", 20}},
                      {tensor_of(x.dtype(), {20, width}, sums)}, 0);
  }
}

TEST(Segments, RefuseIdsAndLabelsOutOfRange) {
  const Tensor x = Tensor::of<float>({1, 2, 3, 4}, {2, 2});
  const Tensor ids = Tensor::of<int32_t>({-1, 1});
  EXPECT_TRUE(refuses([&] { call("segment_sum", {x, ids}); }, "negative"));
  EXPECT_TRUE(
      refuses([&] { call("unsorted_segment_sum", {x, ids}, {{"segments", 1}}); }, "the id 1"));
  EXPECT_TRUE(refuses([&] { call("bincount", {ids}); }, "negative"));
  EXPECT_TRUE(refuses([&] { call("nll_loss", {x, ids}); }, "the label -1"));
}

}  // namespace
}  // namespace ndops::test
