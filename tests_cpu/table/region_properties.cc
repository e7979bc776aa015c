// Ops on components against flood fills and exhaustive searches, on whichever device is tested.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests_cpu/table/on_tested_device.h"

namespace ndops::test {
namespace {

using Values = std::vector<double>;

/// Runs of values from 0 to `highest` that often repeat the row above.
Values blotches(Random& random, const Shape& shape, int64_t highest) {
  const int64_t width = shape[shape.size() - 1];
  const double change = random.pick({0.02, 0.2, 0.9});
  Values values(element_count(shape));
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = i < width || random.chance(change) ? static_cast<double>(random.integer(0, highest))
                                                   : values[i - (random.chance(0.5) ? 1 : width)];
  }
  return values;
}

/// The pixels of each region of equal values, zeros too, in raster order of their first pixels. A
/// step may change up to `axes` coordinates, of the last `moving` of the three.
std::vector<IntList> flood(const Values& values, const Shape& shape, int axes, int moving) {
  std::vector<IntList> regions;
  std::vector<bool> seen(values.size());
  for (int64_t first = 0; first < std::ssize(values); ++first) {
    if (seen[first]) continue;
    seen[first] = true;
    IntList& region = regions.emplace_back(1, first);
    for (size_t next = 0; next < region.size(); ++next) {
      const int64_t at = region[next];
      for (int step = 0; step < 27; ++step) {
        const int dz = step / 9 - 1;
        const int dy = step / 3 % 3 - 1;
        const int dx = step % 3 - 1;
        if (dz * dz + dy * dy + dx * dx > axes || (moving == 2 && dz != 0)) continue;
        const int64_t z = at / shape[2] / shape[1] + dz;
        const int64_t y = at / shape[2] % shape[1] + dy;
        const int64_t x = at % shape[2] + dx;
        if (std::min({z, y, x}) < 0 || z >= shape[0] || y >= shape[1] || x >= shape[2]) continue;
        const int64_t other = (z * shape[1] + y) * shape[2] + x;
        if (seen[other] || values[other] != values[first]) continue;
        seen[other] = true;
        region.push_back(other);
      }
    }
  }
  return regions;
}

Shape random_batch(Random& random, int turn) {
  if (turn == 0 && tested_device().is_cpu()) return {2, 260, 301};  // Enough for several threads.
  if (turn == 1) return {1, 3, 4200};                               // Rows that are read in parts.
  return {random.integer(1, 3), random.pick({1, 3, 30}), random.pick({1, 17, 70})};
}

TEST(Regions, AreCleanedAsByFloodFills) {
  Random random(1);
  for (int turn = 0; turn < 16; ++turn) {
    SCOPED_TRACE(turn);
    const Shape shape = random_batch(random, turn);
    const int64_t area = shape[1] * shape[2];
    const int axes = random.pick({1, 2});
    const Values given = blotches(random, shape, random.pick({1, 2}));
    Values filtered = given;
    Values filled = given;
    Values largest(given.size());
    std::vector<IntList> best(shape[0]);
    const auto is_on_border = [&](int64_t i) {
      return i % area < shape[2] || i % area >= area - shape[2] || (i + 1) % shape[2] <= 1;
    };
    for (const IntList& region : flood(given, shape, axes, 2)) {
      const bool is_zero = given[region[0]] == 0;
      const bool is_hole =
          is_zero && region.size() <= 9 && std::ranges::none_of(region, is_on_border);
      for (const int64_t i : region) {
        if (region.size() < 3 || region.size() > 40) filtered[i] = 0;
        if (is_hole) filled[i] = given[region[0] - shape[2]];
      }
      if (!is_zero && region.size() > best[region[0] / area].size())
        best[region[0] / area] = region;
    }
    for (const IntList& region : best) {
      for (const int64_t i : region) largest[i] = given[i];
    }
    const DType dtype = random.pick({DType::uint8, DType::float16, DType::float32, DType::int64});
    const auto expect = [&](const char* op, Attributes attributes, const Values& wanted) {
      attributes.push_back({"connectivity", 4 * axes});
      expect_everywhere(
          op, {{tensor_of(dtype, shape, given)}, attributes, {tensor_of(dtype, shape, wanted)}});
    };
    expect("filter_components", {{"min_area", 3}, {"max_area", 40}}, filtered);
    expect("keep_largest_component", {}, largest);
    expect("fill_holes", {{"max_area", 9}}, filled);
  }
}

TEST(Regions, InVolumesAreThoseOfFloodFills) {
  Random random(4);
  for (int turn = 0; turn < 24; ++turn) {
    SCOPED_TRACE(turn);
    const Shape shape =
        turn < 3 && tested_device().is_cpu()
            ? Shape{40, 70, 75}
            : Shape{random.pick({1, 2, 9}), random.pick({1, 11}), random.pick({1, 40})};
    const int axes = turn % 3 + 1;
    Values given = blotches(random, shape, random.pick({1, 3, 9}));
    for (double& value : given) value = value > 2 ? 0 : value;
    Values labels(given.size());
    double count = 0;
    for (const IntList& region : flood(given, shape, axes, 3)) {
      if (given[region[0]] == 0) continue;
      ++count;
      for (const int64_t i : region) labels[i] = count;
    }
    const DType dtype = random.pick({DType::uint8, DType::float16, DType::int32, DType::float64});
    expect_everywhere("connected_components_3d", {{tensor_of(dtype, shape, given)},
                                                  {{"connectivity", axes == 1 ? 6 : 2 + 8 * axes}},
                                                  {i32(shape, labels)}});
  }
}

TEST(Regions, HaveContoursThroughJustTheirBorderPixels) {
  if (!tested_device().is_cpu()) GTEST_SKIP();
  Random random(5);
  for (int turn = 0; turn < 30; ++turn) {
    const int64_t height = random.pick({3, 9, 40});
    const int64_t width = random.pick({3, 16, 70});
    const Shape shape{1, height, width};
    Values given = blotches(random, shape, 1);
    for (int64_t i = 0; i < std::ssize(given); ++i) {
      if (i < width || i >= (height - 1) * width || (i + 1) % width <= 1) given[i] = 0;
    }
    const auto count_of = [&](double value, int axes) {
      return std::ranges::count(flood(given, shape, axes, 2), value,
                                [&](const IntList& region) { return given[region[0]]; });
    };
    const std::vector<Tensor> found =
        call("find_contours", {i32(shape, given)}, {{"simplify", false}});
    const Values holes = values_of(found[3]);
    EXPECT_EQ(std::ranges::count(holes, 0), count_of(1, 2));
    EXPECT_EQ(std::ranges::count(holes, 1), count_of(0, 1) - 1);
    Values traced(given.size());
    const int32_t* const points = found[0].data<int32_t>();
    for (int64_t i = 0; i < found[0].size(); i += 2) traced[points[i + 1] * width + points[i]] = 1;
    for (int64_t i = 0; i < std::ssize(given); ++i) {
      const bool is_border =
          given[i] == 1 && given[i - 1] * given[i + 1] * given[i - width] * given[i + width] == 0;
      ASSERT_EQ(traced[i] == 1, is_border) << "turn " << turn << ", pixel " << i;
    }
    // Filling the outer contours fills the holes.
    const std::vector<Tensor> outer =
        call("find_contours", {i32(shape, given)}, {{"outer_only", true}});
    const Tensor blank = f32({height, width, 1}, Values(given.size()));
    EXPECT_TRUE(matches(
        call("draw_polygons", {blank, outer[0], outer[1]}, {{"filled", true}})[0].reshape(shape),
        call("fill_holes", {f32(shape, given)})[0]));
  }
}

TEST(Ctc, DecodesAsAPlainLoopDoes) {
  Random random(6);
  for (const int64_t steps : {1, 32, 101}) {
    constexpr int64_t kBatch = 11;
    const Tensor scores = random.tensor(DType::int32, {kBatch, steps, 3}, 0, 9);
    const Tensor lengths = random.tensor(DType::int64, {kBatch}, 0, static_cast<double>(steps));
    Values tokens(kBatch * steps, -1);
    Values token_scores(tokens.size());
    Values counts(kBatch);
    Values sums(kBatch);
    for (int64_t row = 0; row < kBatch; ++row) {
      for (int64_t step = 0, last = 0, place = row * steps; step < lengths.data<int64_t>()[row];
           ++step) {
        const int32_t* const own = scores.data<int32_t>() + (row * steps + step) * 3;
        const int64_t best = std::max_element(own, own + 3) - own;
        sums[row] += own[best];
        if (std::exchange(last, best) == best || best == 0) continue;
        tokens[place] = static_cast<double>(best);
        token_scores[place++] = own[best];
        ++counts[row];
      }
    }
    expect_everywhere("ctc_greedy_decode",
                      {{f32(scores.shape(), values_of(scores)), lengths},
                       {},
                       {i32({kBatch, steps}, tokens), i32({kBatch}, counts),
                        f32({kBatch, steps}, token_scores), f32({kBatch}, sums)}});
  }
}

TEST(Regions, HaveTheMeansOfAPlainLoop) {
  Random random(2);
  for (int turn = 0; turn < 10; ++turn) {
    const Shape shape = random_batch(random, turn);
    Values labels = blotches(random, shape, 4);
    const Tensor values = random.tensor(DType::float32, shape, 0, 1);
    Values sums;
    Values areas;
    for (int64_t i = 0; i < values.size(); ++i) {
      if (labels[i] == 0) continue;
      const int64_t image = i / (shape[1] * shape[2]);
      labels[i] += static_cast<double>(4 * image);
      const auto label = static_cast<size_t>(labels[i]);
      sums.resize(std::max(sums.size(), label));
      areas.resize(sums.size());
      sums[label - 1] += values.data<float>()[i];
      ++areas[label - 1];
    }
    for (size_t k = 0; k < sums.size(); ++k) sums[k] /= areas[k];
    expect_everywhere("component_means",
                      {{i64(shape, labels), values}, {}, {vector_of(DType::float32, sums)}, 1e-7});
  }
}

/// The area of the box around x, y pairs, with a side in the direction (dx, dy).
double area_along(const Values& points, double dx, double dy) {
  std::array<double, 2> low{INFINITY, INFINITY};
  std::array<double, 2> high{-INFINITY, -INFINITY};
  for (size_t i = 0; i < points.size(); i += 2) {
    const std::array turned{points[i] * dx + points[i + 1] * dy,
                            points[i + 1] * dx - points[i] * dy};
    for (int k = 0; k < 2; ++k) {
      low[k] = std::min(low[k], turned[k]);
      high[k] = std::max(high[k], turned[k]);
    }
  }
  return (high[0] - low[0]) * (high[1] - low[1]) / (dx * dx + dy * dy);
}

/// `rect` must hold the points, and no box along a line through two of them may be smaller.
void expect_least_rect(const Values& points, const float* rect) {
  double least = area_along(points, 1, 0);
  const double cosine = std::cos(rect[4] * std::numbers::pi / 180);
  const double sine = std::sin(rect[4] * std::numbers::pi / 180);
  for (size_t i = 0; i < points.size(); i += 2) {
    const double x = points[i] - rect[0];
    const double y = points[i + 1] - rect[1];
    EXPECT_LE(std::abs(x * cosine + y * sine), rect[2] / 2 + 1e-4);
    EXPECT_LE(std::abs(y * cosine - x * sine), rect[3] / 2 + 1e-4);
    for (size_t k = 0; k < i; k += 2) {
      const double dx = points[k] - points[i];
      const double dy = points[k + 1] - points[i + 1];
      if (dx != 0 || dy != 0) least = std::min(least, area_along(points, dx, dy));
    }
  }
  EXPECT_NEAR(rect[2] * rect[3], least, 1e-6 * least + 1e-9);
  EXPECT_TRUE(rect[4] > -45 && rect[4] <= 45) << rect[4];
}

TEST(Regions, HaveTheLeastRectangles) {
  Random random(3);
  constexpr int64_t kSets = 80;
  constexpr int64_t kSide = 24;
  Values labels(kSets * kSide * kSide);
  std::vector<Values> pixels(kSets);
  std::vector<Values> sets(kSets);
  Values points;
  Values offsets{0};
  for (int64_t set = 0; set < kSets; ++set) {
    const int64_t reach = random.pick<int64_t>({1, 4, kSide - 1});
    const bool is_line = random.chance(0.2);
    const double jitter = random.pick({0.0, 0.5});
    for (int count = random.pick({1, 2, 3, 8, 30}); count > 0; --count) {
      const int64_t x = random.integer(0, reach);
      const int64_t y = is_line ? reach - x : random.integer(0, reach);
      labels[(set * kSide + y) * kSide + x] = static_cast<double>(set + 1);
      for (const int64_t coordinate : {x, y}) {
        pixels[set].push_back(static_cast<double>(coordinate));
        sets[set].push_back(pixels[set].back() + jitter * random.real(-1, 1));
        points.push_back(sets[set].back());
      }
    }
    offsets.push_back(static_cast<double>(points.size()) / 2);
  }
  const auto expect = [](const char* op, const std::vector<Tensor>& inputs,
                         const std::vector<Values>& enclosed) {
    for_each_result(op, inputs, {}, [&](const std::vector<Tensor>& results) {
      ASSERT_EQ(results[0].dim(0), std::ssize(enclosed));
      for (size_t set = 0; set < enclosed.size(); ++set) {
        expect_least_rect(enclosed[set], results[0].data<float>() + 5 * set);
      }
    });
  };
  expect("min_area_rects", {i32({kSets, kSide, kSide}, labels)}, pixels);
  expect("min_area_rects_of_points",
         {tensor_of(DType::float64, {std::ssize(points) / 2, 2}, points),
          vector_of(DType::int32, offsets)},
         sets);
}

}  // namespace
}  // namespace ndops::test
