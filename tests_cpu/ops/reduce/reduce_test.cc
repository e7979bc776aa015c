#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests_cpu/support/reduction_reference.h"

namespace ndops::test {
namespace {

template <class Term>
double sum_of(const Line& line, const Term& term) {
  return std::transform_reduce(line.begin(), line.end(), 0.0, std::plus(), term);
}

double mean_of(const Line& line) {
  return sum_of(line, std::identity()) / static_cast<double>(line.size());
}

IntList some_axes(Random& random, int rank) {
  IntList axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (random.chance(0.5)) axes.push_back(axis);
  }
  return axes;
}

/// Whole numbers from -3 to 3, whose sums are exact in any order, perhaps in a permuted view.
Tensor small_numbers(Random& random, DType dtype) {
  const Shape shape = awkward_shape(random, 40000);
  const Tensor x = tensor_of(dtype, shape, values_of(random.tensor(DType::int32, shape, -3, 3)));
  Shape order;
  for (int axis = 0; axis < x.rank(); ++axis)
    order.insert(static_cast<int>(random.integer(0, axis)), axis);
  if (random.chance(0.1)) return scrambled(x);
  return random.chance(0.5) ? x : x.permute(order);
}

Shape with_ones(Shape shape, const IntList& axes) {
  for (const int64_t axis : axes) shape[static_cast<int>(axis)] = 1;
  return shape;
}

TEST(Reduce, AgreesWithPlainLoops) {
  struct Reference {
    std::string_view op;
    bool is_exact;
    double (*of)(const Line&);
  };
  const std::vector<Reference> references{
      {"reduce_sum", true, [](const Line& line) { return sum_of(line, std::identity()); }},
      {"reduce_max", true, [](const Line& line) { return std::ranges::max(line); }},
      {"reduce_min", true, [](const Line& line) { return std::ranges::min(line); }},
      {"reduce_norm1", true,
       [](const Line& line) { return sum_of(line, [](double x) { return std::abs(x); }); }},
      {"reduce_sqnorm", true,
       [](const Line& line) { return sum_of(line, [](double x) { return x * x; }); }},
      {"reduce_mean", false, mean_of},
      {"reduce_logsumexp", false,
       [](const Line& line) {
         return std::log(sum_of(line, [](double x) { return std::exp(x); }));
       }},
      {"reduce_stdev", false, [](const Line& line) {
         const double mean = mean_of(line);
         return std::sqrt(sum_of(line, [&](double x) { return (x - mean) * (x - mean); }) /
                          static_cast<double>(line.size()));
       }}};
  Random random(1);
  for (int turn = 0; turn < 200; ++turn) {
    const Reference& reference = references[turn % references.size()];
    const Tensor x =
        small_numbers(random, random.pick({DType::float32, DType::float64,
                                           reference.is_exact ? DType::int32 : DType::float32}));
    const IntList axes = some_axes(random, x.rank());
    const Line expected =
        map_groups(x, axes, false, [&](const Line& line) { return Line{reference.of(line)}; });
    SCOPED_TRACE(to_string(AttrValue(axes)));
    expect_everywhere(reference.op, {x},
                      {{"axes", axes}, {"keep_dims", true}, {"all_if_no_axes", false}},
                      {tensor_of(x.dtype(), with_ones(x.shape(), axes), expected)},
                      reference.is_exact ? 0 : 1e-5);
  }
}

TEST(Reduce, KeepsLongSumsAccurateOnAnyNumberOfThreads) {
  // One float32 accumulator would be off by a part in a thousand.
  for (const int64_t inner : {1, 3, 20}) {
    const Tensor x = Tensor::scalar(0.1F).broadcast_to({1'200'000 / inner, inner}).contiguous();
    expect_everywhere("reduce_mean", {x}, {{"axes", 0}}, {x.select(0, 0)}, 3e-7);

    const Tensor noise = Random(2).tensor(DType::float32, {240'000 / inner, inner});
    EXPECT_TRUE(matches(call("reduce_sum", {noise}, {{"axes", 0}}, {.threads = 1})[0],
                        call("reduce_sum", {noise}, {{"axes", 0}}, {.threads = 5})[0]));
  }
}

TEST(Reduce, ExtremesKeepANanInAnyLane) {
  for (int64_t place = 0; place < 83; ++place) {
    Line values(83, 1);
    values[place] = NAN;
    const Tensor x = tensor_of(DType::float32, {83}, values);
    for (const char* op : {"reduce_max", "reduce_min"})
      expect_everywhere(op, {x}, {}, {x.select(0, place)}, 0);
    expect_everywhere("argmin", {x}, {}, {Tensor::scalar(place)}, 0);
  }
}

TEST(Reduce, FindsTheFirstOrLastExtreme) {
  Random random(3);
  for (int turn = 0; turn < 60; ++turn) {
    const Tensor x = random.tensor(random.pick({DType::float32, DType::float32, DType::uint8}),
                                   awkward_shape(random, 20000), 0, 40);
    const Tensor tied = tensor_of(x.dtype(), x.shape(),
                                  values_of(tensor_of(DType::int32, x.shape(), values_of(x))));
    IntList axes = some_axes(random, x.rank());
    if (axes.empty()) axes = {0};
    const bool last = random.chance(0.5);
    const Line expected = map_groups(tied, axes, false, [&](const Line& line) {
      size_t best = 0;
      for (size_t i = 0; i < line.size(); ++i) {
        if (line[i] > line[best] || (last && line[i] == line[best])) best = i;
      }
      return Line{static_cast<double>(best)};
    });
    expect_everywhere("argmax", {tied}, {{"axes", axes}, {"keep_dims", true}, {"last", last}},
                      {tensor_of(DType::int64, with_ones(x.shape(), axes), expected)}, 0);
  }
}

TEST(Reduce, AccumulatesAlongAnyAxis) {
  Random random(4);
  for (int turn = 0; turn < 40; ++turn) {
    const Tensor x = small_numbers(random, random.pick({DType::float32, DType::int32}));
    const int64_t axis = random.integer(0, x.rank() - 1);
    const bool exclusive = random.chance(0.5);
    const bool reverse = random.chance(0.5);
    const Line expected = map_groups(x, {axis}, true, [&](Line line) {
      if (reverse) std::ranges::reverse(line);
      double total = 0;
      for (double& value : line) {
        total += value;
        value = exclusive ? total - value : total;
      }
      if (reverse) std::ranges::reverse(line);
      return line;
    });
    expect_everywhere("cumsum", {x},
                      {{"axis", axis}, {"exclusive", exclusive}, {"reverse", reverse}},
                      {tensor_of(x.dtype(), x.shape(), expected)}, 0);
  }
}

TEST(Reduce, RunningSumsKeepInfinities) {
  Line terms(40, 1);
  Line sums(40, INFINITY);
  terms[3] = INFINITY;
  std::iota(sums.begin(), sums.begin() + 3, 1);
  expect_everywhere("cumsum", {tensor_of(DType::float32, {40}, terms)}, {},
                    {tensor_of(DType::float32, {40}, sums)}, 0);
}

TEST(Reduce, RefusesBadAxes) {
  const Tensor x = Tensor::empty(DType::float32, {2, 0});
  EXPECT_TRUE(refuses([&] { call("reduce_sum", {x}, {{"axes", IntList{1, -1}}}); }, "twice"));
  EXPECT_TRUE(refuses([&] { call("reduce_sum", {x}, {{"axes", 2}}); }, "axis"));
  EXPECT_TRUE(refuses([&] { call("argmax", {x}, {{"axes", 1}}); }, "no elements"));
}

}  // namespace
}  // namespace ndops::test
