#include <algorithm>
#include <numeric>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// Of boxes with whole, ordered corners, for which a threshold of a half needs no division.
bool overlap_by_over_half(const double* a, const double* b) {
  const double shared = std::max(0.0, std::min(a[2], b[2]) - std::max(a[0], b[0])) *
                        std::max(0.0, std::min(a[3], b[3]) - std::max(a[1], b[1]));
  return 3 * shared > (a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]);
}

TEST(Suppression, PicksAsAPlainGreedyLoopDoes) {
  Random random(1);
  for (int turn = 0; turn < 20; ++turn) {
    const int64_t count = random.pick({1, 7, 200, 1500});
    const int64_t limit = random.pick({1, 30, 10000});
    const int64_t field = random.pick({3, 60});
    std::vector<double> boxes(2 * count * 4);
    for (size_t i = 0; i < boxes.size(); ++i) {
      boxes[i] = i % 4 < 2 ? static_cast<double>(random.integer(0, field))
                           : boxes[i - 2] + static_cast<double>(random.integer(0, 12));
    }
    // Whole scores, so that many tie.
    const std::vector<double> scores =
        values_of(random.tensor(DType::int32, {2, 3, count}, -50, 50));

    IntList rows;
    for (int64_t list = 0; list < 6; ++list) {
      const auto box = [&](int64_t i) { return &boxes[(list / 3 * count + i) * 4]; };
      const auto score = [&](int64_t i) { return scores[list * count + i]; };
      IntList order(count);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::sort(order, {}, [&](int64_t i) { return std::pair(-score(i), i); });
      IntList kept;
      for (const int64_t i : order) {
        const auto hides = [&](int64_t k) { return overlap_by_over_half(box(i), box(k)); };
        if (std::ssize(kept) == limit || score(i) <= -20 || std::ranges::any_of(kept, hides))
          continue;
        kept.push_back(i);
        rows.insert(rows.end(), {list / 3, list % 3, i});
      }
    }
    for_each_configuration([&](const LaunchContext& context) {
      const Tensor got = call("non_max_suppression_by_class",
                              {tensor_of(DType::float32, {2, count, 4}, boxes),
                               tensor_of(DType::float32, {2, 3, count}, scores)},
                              {{"max_output_size", limit}, {"score_threshold", -20}}, context)[0];
      EXPECT_TRUE(matches(got, Tensor::of(rows, {std::ssize(rows) / 3, 3}))) << "turn " << turn;
    });
  }
}

}  // namespace
}  // namespace ndops::test
