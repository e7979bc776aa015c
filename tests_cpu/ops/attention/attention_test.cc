#include <algorithm>
#include <cmath>

#include "tests_cpu/support/reduction_reference.h"

namespace ndops::test {
namespace {

struct Options {
  double scale = 0.3;
  double softcap = 0;
  bool causal = false;
  int64_t causal_offset = 0;
  bool zero_masked_rows = false;

  Attributes attributes() const {
    return {{"scale", scale},
            {"softcap", softcap},
            {"causal", causal},
            {"causal_offset", causal_offset},
            {"zero_masked_rows", zero_masked_rows}};
  }
};

/// The formula, for [heads, tokens, depth] and a mask of [q, k].
Tensor plain_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                       const Tensor& mask, const Options& options) {
  const int64_t queries = query.dim(1);
  const int64_t keys = key.dim(1);
  const int64_t depth = key.dim(2);
  const int64_t columns = value.dim(2);
  const Line q = values_of(query);
  const Line k = values_of(key);
  const Line v = values_of(value);
  const Line added =
      mask.defined() ? values_of(mask.broadcast_to({queries, keys})) : Line(queries * keys);
  Line result(query.dim(0) * queries * columns);
  for (int64_t row = 0; row < query.dim(0) * queries; ++row) {
    const int64_t first_key = row / queries / (query.dim(0) / key.dim(0)) * keys;
    Line scores(keys);
    for (int64_t j = 0; j < keys; ++j) {
      for (int64_t c = 0; c < depth; ++c)
        scores[j] += q[row * depth + c] * k[(first_key + j) * depth + c];
      scores[j] *= options.scale;
      if (options.softcap > 0) scores[j] = options.softcap * std::tanh(scores[j] / options.softcap);
      scores[j] += added[row % queries * keys + j];
      if (options.causal && j > row % queries + options.causal_offset) scores[j] = -INFINITY;
    }
    const double largest = std::ranges::max(scores);
    if (options.zero_masked_rows && std::isinf(largest)) continue;
    double total = 0;
    for (double& score : scores) total += score = std::exp(score - largest);
    for (int64_t j = 0; j < keys; ++j) {
      for (int64_t c = 0; c < columns; ++c) {
        result[row * columns + c] += scores[j] / total * v[(first_key + j) * columns + c];
      }
    }
  }
  return tensor_of(query.dtype(), {query.dim(0), queries, columns}, result);
}

/// Rows that are hidden wholly, in their first part, or by a huge finite number.
Tensor awkward_mask(Random& random, DType dtype, int64_t queries, int64_t keys) {
  Line values = values_of(random.tensor(dtype, {queries, keys}, -4, 4));
  for (int64_t row = 0; row < queries; ++row) {
    std::fill_n(values.begin() + row * keys, random.pick<int64_t>({0, keys * 3 / 4, keys}),
                random.pick<double>({-INFINITY, -3e38}));
  }
  return tensor_of(dtype, {queries, keys}, values);
}

TEST(Attention, AgreesWithTheFormula) {
  Random random(1);
  for (int turn = 0; turn < 60; ++turn) {
    const DType dtype = turn % 4 == 0 ? DType::float64 : DType::float32;
    const int64_t key_heads = random.integer(1, 2);
    const int64_t heads = key_heads * random.integer(1, 2);
    const int64_t queries = random.pick({1, 7, 25, 53});
    const int64_t keys = random.pick({1, 5, 16, 70, 257, 530});
    const int64_t depth = random.pick({1, 6, 16});
    // As they come out of a projection: the heads of a token lie side by side.
    const auto heads_of = [&](int64_t count, int64_t tokens, int64_t size) {
      return random.tensor(dtype, {tokens, count, size}, -2, 2).permute({1, 0, 2});
    };
    const Tensor query = heads_of(heads, queries, depth);
    const Tensor key = heads_of(key_heads, keys, depth);
    const Tensor value = heads_of(key_heads, keys, random.pick({1, 9, 32, 67}));
    const Tensor mask =
        random.chance(0.4)
            ? Tensor()
            : awkward_mask(random, dtype, random.pick<int64_t>({1, queries, queries}), keys);
    const Options options{
        .softcap = random.pick({0.0, 0.0, 1.5}),
        .causal = random.chance(0.4),
        .causal_offset = random.pick<int64_t>({0, -30, keys / 2 - 9, keys - queries}),
        .zero_masked_rows = random.chance(0.5)};
    SCOPED_TRACE(turn);
    expect_everywhere("attention", {query, key, value, mask}, options.attributes(),
                      {plain_attention(query, key, value, mask, options)},
                      dtype == DType::float64 ? 1e-12 : 1e-5);
  }
}

TEST(Attention, WritesHeadsSideBySideOnAnyNumberOfThreads) {
  const Tensor x = Random(2).tensor(DType::float32, {2, 500, 8});
  const Options options{.causal = true};
  const Tensor alone = call("attention", {x, x, x}, options.attributes(), {.threads = 1})[0];
  EXPECT_TRUE(matches(alone, plain_attention(x, x, x, {}, options), 2e-6));
  const Tensor merged = Tensor::empty(DType::float32, {500, 2, 8}).permute({1, 0, 2});
  call("attention", {x, x, x}, options.attributes(), {.threads = 5}, {merged});
  EXPECT_TRUE(matches(merged, alone));
}

TEST(Attention, RefusesShapesThatDoNotFit) {
  const Tensor x = Random(3).tensor(DType::float32, {3, 4, 5});
  EXPECT_TRUE(refuses([&] { call("attention", {x, x.slice(2, 0, 4), x}); }, "[..., k, d]"));
  EXPECT_TRUE(
      refuses([&] { call("attention", {x, x.slice(0, 0, 2), x.slice(0, 0, 2)}); }, "broadcast"));
  EXPECT_TRUE(refuses([&] { call("attention", {x, x, x, x}); }, "mask"));
}

}  // namespace
}  // namespace ndops::test
