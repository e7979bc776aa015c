// The indexing kernels against plain loops, and their refusals. tests_cuda/ runs these too.

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

using Numbers = std::vector<double>;

std::vector<Tensor> run(std::string_view op, std::vector<Tensor> inputs,
                        const Attributes& attributes = {},
                        const LaunchContext& context = {.device = tested_device()}) {
  for (Tensor& input : inputs) input = input.to(context.device);
  return call(find_op(op), inputs, attributes, context);
}

void expect_results(std::string_view op, const OpCase& record) {
  for_each_configuration([&](const LaunchContext& context) {
    const std::vector<Tensor> results = run(op, record.inputs, record.attributes, context);
    for (size_t i = 0; i < record.expected.size(); ++i) {
      EXPECT_TRUE(matches(results.at(i), record.expected[i])) << op << ", output " << i;
    }
  });
}

/// Enough for several threads on the CPU, and for several blocks on an emulated card.
int64_t many() {
  return tested_device().is_cpu() ? 70'001 : 1'001;
}

int64_t place(double index, int64_t size) {
  return (static_cast<int64_t>(index) + size) % size;
}

DType some_dtype(Random& random) {
  return random.pick({DType::uint8, DType::int16, DType::float32, DType::int64});
}

Tensor some_indices(Random& random, const Shape& shape, int64_t size) {
  return random.tensor(random.pick({DType::int32, DType::int64}), shape, -size, size - 1);
}

TEST(Gather, TakesRowsOfAnyWidth) {
  Random random(1);
  for (const int64_t inner : {1, 1, 1, 2, 3, 3, 4, 5, 8, 16, 67}) {
    const int64_t size = random.integer(1, 40);
    const int64_t count = many() / (6 * inner) + 2;
    const Tensor x = random.tensor(some_dtype(random), {2, 3, size, inner}, 0, 100);
    const Tensor indices = some_indices(random, {2, count}, size);
    const Numbers from = values_of(x);
    const Numbers taken = values_of(indices);
    Numbers expected;
    for (int64_t table = 0; table < 6; ++table) {
      for (int64_t i = 0; i < count; ++i) {
        const auto row =
            from.begin() + (table * size + place(taken[table / 3 * count + i], size)) * inner;
        expected.insert(expected.end(), row, row + inner);
      }
    }
    expect_results("gather", {{x, indices},
                              {{"axis", 2}, {"batch_dims", 1}},
                              {tensor_of(x.dtype(), {2, 3, count, inner}, expected)}});
  }
}

TEST(Gather, ElementsAndTheirScatterMeetTheSamePlaces) {
  Random random(2);
  for (const int64_t inner : {1, 7}) {
    constexpr int64_t kSize = 11;
    const Shape shape{3, many() / (3 * inner), inner};
    const Tensor x = random.tensor(some_dtype(random), {4, kSize, 7}, 0, 100);
    const Tensor indices = some_indices(random, shape, kSize);
    const Tensor updates = random.tensor(x.dtype(), shape, 0, 100);
    const Numbers from = values_of(x);
    const Numbers named = values_of(indices);
    const Numbers written = values_of(updates);
    Numbers gathered;
    Numbers scattered = from;
    Shape at{0, 0, 0};
    do {
      const size_t i = gathered.size();
      const int64_t position = (at[0] * kSize + place(named[i], kSize)) * 7 + at[2];
      gathered.push_back(from[position]);
      scattered[position] = written[i];
    } while (next_index(at, shape));
    expect_results("gather_elements",
                   {{x, indices}, {{"axis", 1}}, {tensor_of(x.dtype(), shape, gathered)}});
    expect_results(
        "scatter_elements",
        {{x, indices, updates}, {{"axis", 1}}, {tensor_of(x.dtype(), x.shape(), scattered)}});
  }
}

TEST(Scatter, MergesUpdatesInTheirOrder) {
  const std::map<std::string, float (*)(float, float)> reductions{
      {"none", [](float /*a*/, float b) { return b; }},
      {"add", [](float a, float b) { return a + b; }},
      {"subtract", [](float a, float b) { return a - b; }},
      {"multiply", [](float a, float b) { return a * b; }},
      {"divide", [](float a, float b) { return a / b; }},
      {"max", [](float a, float b) { return std::max(a, b); }},
      {"min", [](float a, float b) { return std::min(a, b); }}};
  Random random(3);
  for (const auto& [reduction, merge] : reductions) {
    for (const int64_t width : {1, 33}) {
      const int64_t count = many() / width;
      const Tensor x = random.tensor(DType::float32, {7, 7, width});
      const Tensor indices = some_indices(random, {count, 2}, 7);
      const Tensor updates = random.tensor(DType::float32, {count, width}, 0.99, 1.01);
      const Numbers named = values_of(indices);
      std::vector<float> expected = x.to_vector<float>();
      for (int64_t i = 0; i < updates.size(); ++i) {
        const int64_t row = place(named[i / width * 2], 7) * 7 + place(named[i / width * 2 + 1], 7);
        float& element = expected[row * width + i % width];
        element = merge(element, updates.data<float>()[i]);
      }
      expect_results(
          "scatter_nd_update",
          {{x, indices, updates}, {{"reduction", reduction}}, {Tensor::of(expected, x.shape())}});
    }
  }
}

TEST(Nonzero, ListsIndicesInOrder) {
  Random random(4);
  for (const double density : {0.0, 0.002, 0.5, 1.0}) {
    const Shape shape{3, many() / 7, 5};
    Numbers mask;
    Numbers expected;
    Shape at{0, 0, 0};
    do {
      mask.push_back(random.chance(density) ? 1 : 0);
      if (mask.back() != 0) expected.insert(expected.end(), at.begin(), at.end());
    } while (next_index(at, shape));
    expect_results("nonzero",
                   {{flags(shape, mask)}, {}, {i64({std::ssize(expected) / 3, 3}, expected)}});
  }
}

TEST(Unique, SortsAndCountsRows) {
  Random random(5);
  for (const DType dtype : {DType::int8, DType::float16, DType::float64}) {
    constexpr int64_t kRows = 700;
    const Numbers all = values_of(random.tensor(DType::int32, {kRows, 2}, -4, 4));
    std::map<Numbers, std::vector<int64_t>> places;
    for (int64_t row = 0; row < kRows; ++row)
      places[{all[2 * row], all[2 * row + 1]}].push_back(row);
    Numbers values;
    Numbers inverse(kRows);
    Numbers counts;
    Numbers firsts;
    for (const auto& [row, where] : places) {
      for (const int64_t i : where) inverse[i] = counts.size();
      values.insert(values.end(), row.begin(), row.end());
      counts.push_back(where.size());
      firsts.push_back(where.front());
    }
    const int64_t count = std::ssize(places);
    expect_results("unique", {{tensor_of(dtype, {kRows, 2}, all)},
                              {{"sorted", true}},
                              {tensor_of(dtype, {count, 2}, values), i64({kRows}, inverse),
                               i64({count}, counts), i64({count}, firsts)}});
  }
  constexpr uint64_t kHighest = std::numeric_limits<uint64_t>::max();
  expect_results("unique", {{Tensor::of<uint64_t>({kHighest, 1, kHighest - 1})},
                            {{"sorted", true}},
                            {Tensor::of<uint64_t>({1, kHighest - 1, kHighest})}});
}

TEST(Range, IsExactBeyondWhatFloatsHold) {
  constexpr int64_t kStart = (int64_t{1} << 60) + 1;
  std::vector<int64_t> expected(2 * many());
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = kStart - 3 * static_cast<int64_t>(i);
  expect_results("range", {{Tensor::scalar(kStart), Tensor::scalar(expected.back() - 1),
                            Tensor::scalar(int64_t{-3})},
                           {},
                           {Tensor::of(expected)}});
}

TEST(Indexing, RefusesBadData) {
  const auto expect_refusal = [](std::string_view op, const std::vector<Tensor>& inputs,
                                 std::string_view cause, const Attributes& attributes = {}) {
    EXPECT_TRUE(refuses([&] { run(op, inputs, attributes); }, cause)) << op;
  };
  const Tensor x = numbered({2, 3});
  const Tensor lowest = Tensor::of<int64_t>({0, std::numeric_limits<int64_t>::min()});
  expect_refusal("gather", {x, i32({3}, {0, -3, 2})}, "index -3 is outside an axis of size 2");
  expect_refusal("gather", {x, i32({}, {2})}, "index 2 is outside");
  expect_refusal("gather", {x, lowest}, "index -9223372036854775808 is outside");
  expect_refusal("gather", {numbered({0, 3}), i32({2}, {0, 0})}, "an axis of size 0");
  expect_refusal("gather_nd", {x, i32({2}, {1, 3})}, "index 3 is outside an axis of size 3");
  expect_refusal("scatter_add", {x, i32({1}, {2}), i32({}, {1})}, "index 2 is outside");
  expect_refusal("scatter_div", {x, i32({1}, {1}), i32({}, {0})}, "division by zero");
  expect_refusal("boolean_mask", {x, flags({3}, {0, 0, 1})}, "index 2 is outside");
  expect_refusal("invert_permutation", {i32({3}, {0, 2, 0})}, "repeats an index");
  expect_refusal("dynamic_partition", {x, i32({2}, {0, 2})}, "partition 2", {{"count", 2}});
  expect_refusal("dynamic_stitch", {i32({2}, {0, -1}), x}, "must not be negative");
  expect_refusal("reverse_sequence", {x, i32({2}, {0, 4})}, "from 0 to 3, got 4");
  expect_refusal("scatter_sequence", {x, x, i32({2}, {0, 1})}, "do not fit", {{"axis", 1}});
  expect_refusal("range", {i32({}, {0}), i32({}, {1}), i32({}, {0})}, "must not be 0");
  expect_refusal("range", {f32({}, {0}), f32({}, {NAN})}, "cannot be counted");
  expect_refusal("split", {x}, "does not divide", {{"count", 2}, {"axis", 1}});
  expect_refusal("reshape", {x, Tensor::of<uint64_t>({~uint64_t{0}})}, "must not exceed");
  expect_refusal("size_at", {x, i32({2}, {0, 1})}, "must hold one element");
  expect_refusal("mirror_pad", {x, i32({4}, {0, 0, 0, 0})}, "[rank, 2]");
}

}  // namespace
}  // namespace ndops::test
