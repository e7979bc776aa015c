// Sizes past 2^31. Emulated they take minutes, so there they shrink unless NDOPS_LARGE_TESTS is
// set.

#include <cstdlib>

#include "ndops/runtime.h"
#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

constexpr int64_t kWidth = 4096;

class Large : public testing::Test {
 protected:
  /// Rows for a little over 2^31 elements, where a card has so many bytes for each.
  int64_t rows_if_room_for(int64_t bytes_each) {
    constexpr int64_t kRows = (int64_t{1} << 31) / kWidth + 64;
    const bool is_wanted = !is_emulated() || std::getenv("NDOPS_LARGE_TESTS") != nullptr;
    const bool fits = kRows * kWidth * bytes_each < memory_stats(card.device).budget_bytes;
    const int64_t rows = is_wanted && fits ? kRows : 128;
    if (rows < kRows)
      fmt::print("A test of large sizes shrinks to {} elements here.\n", rows * kWidth);
    return rows;
  }

  /// Zeros, with `last` as the last row.
  Tensor ending_in(const Tensor& last, int64_t rows) const {
    const Tensor zeros = Random(1).tensor(last.dtype(), {kWidth}, 0, 0).to(card.device);
    Tensor whole = zeros.broadcast_to({rows, kWidth}).clone();
    whole.select(0, rows - 1).copy_from(last);
    return whole;
  }

  void TearDown() override { trim_memory(card.device); }

  const LaunchContext card{.device = tested_device()};
};

TEST_F(Large, CopiesAndArithmeticReachTheLastElement) {
  const int64_t rows = rows_if_room_for(2);
  const Tensor last = Random(2).tensor(DType::uint8, {kWidth}, 0, 100);
  const Tensor addend = Random(3).tensor(DType::uint8, {kWidth}, 0, 100);
  const Tensor x = ending_in(last, rows);
  call("add", {x, addend.to(card.device)}, {}, card, {x});
  for (const int64_t row : {int64_t{0}, rows - 65, rows - 64, rows - 2}) {
    EXPECT_TRUE(matches(x.select(0, row), addend)) << row;
  }
  EXPECT_TRUE(matches(x.select(0, rows - 1), call("add", {last, addend})[0]));
}

TEST_F(Large, LabelsAndStatsReachTheLastPixel) {
  const int64_t rows = rows_if_room_for(16);
  const Tensor last = Random(4).tensor(DType::uint8, {1, kWidth}, 0, 2);
  const Tensor expected = call("connected_components", {last})[0];
  const Tensor labels =
      call("connected_components", {ending_in(last.select(0, 0), rows)}, {}, card)[0];
  EXPECT_TRUE(matches(labels.slice(0, rows - 1, 1), expected));

  const std::vector<Tensor> stats = call("component_stats", {labels}, {}, card);
  EXPECT_TRUE(matches(stats[1], call("component_stats", {expected})[1]));
  EXPECT_EQ(values_of(stats[0].select(1, 0)), std::vector<double>(stats[1].size(), rows - 1));
}

}  // namespace
}  // namespace ndops::test
