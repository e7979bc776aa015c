#include "helpers/elementwise/streaming.h"

#include <algorithm>
#include <numeric>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

TEST(Streaming, CopiesAnyLengthToAnyAlignment) {
  std::vector<uint8_t> from(300);
  std::iota(from.begin(), from.end(), 1);
  for_each_configuration([&](const LaunchContext& /*context*/) {
    for (int offset = 0; offset < 70; ++offset) {
      for (const int length : {0, 1, 63, 64, 65, 127, 128, 291}) {
        std::vector<uint8_t> expected(400);
        std::vector<uint8_t> got(400);
        std::copy_n(&from[3], length, &expected[offset]);
        cpu::RunWriter(true).copy(&from[3], &got[offset], length);
        ASSERT_EQ(got, expected);
      }
    }
  });
}

// Each half is too small to be streamed.
TEST(Streaming, ALargeResultEqualsItsHalves) {
  const Shape shape{1030, 4098};
  Random random(1);
  const Tensor x = random.tensor(DType::float32, shape);
  const Tensor places = random.tensor(DType::int32, shape, 0, 4097);
  const Tensor rows = random.tensor(DType::int32, {shape[0]}, 0, 1029);
  const Tensor column = random.tensor(DType::float32, {shape[0], 1});
  ASSERT_GE(x.size_in_bytes(), cpu::kStreamedBytes);

  const auto check = [](const char* op, const std::vector<Tensor>& inputs,
                        const Attributes& attributes, int cut_axis, size_t first_cut = 0) {
    const Tensor whole = call(find_op(op), inputs, attributes, {.threads = 3})[0];
    const int64_t half = whole.dim(cut_axis) / 2;
    for (const int64_t start : {int64_t{0}, half}) {
      std::vector<Tensor> parts = inputs;
      for (size_t i = first_cut; i < parts.size(); ++i)
        parts[i] = parts[i].slice(cut_axis, start, half);
      const Tensor expected = call(find_op(op), parts, attributes)[0].contiguous();
      const Tensor got = whole.slice(cut_axis, start, half).contiguous();
      EXPECT_EQ(std::memcmp(got.bytes(), expected.bytes(), expected.size_in_bytes()), 0) << op;
    }
  };
  check("multiply", {x, column}, {}, 0);
  check("softmax", {x}, {}, 0);
  check("cumsum", {x}, {{"axis", 1}}, 0);
  check("cumsum", {x}, {{"axis", 0}}, 1);
  check("concat", {x.slice(1, 0, 1001), x.slice(1, 1, 3099)}, {{"axis", 1}}, 0);
  check("gather", {x, rows}, {}, 0, 1);
  check("gather_elements", {x, places}, {{"axis", 1}}, 0);
  check("scatter_elements", {x, places, x}, {{"axis", 1}}, 0);
}

}  // namespace
}  // namespace ndops::test
