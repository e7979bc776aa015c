// The float32 kernels that save passes must give what the general ones give in float64.

#include <cmath>

#include "tests_cpu/support/reduction_reference.h"

namespace ndops::test {
namespace {

void expect_as_in_float64(std::string_view op, const std::vector<Tensor>& inputs,
                          const Attributes& attributes) {
  const auto converted = [](const Tensor& x, DType from, DType to) {
    return x.dtype() == from ? tensor_of(to, x.shape(), values_of(x)) : x;
  };
  std::vector<Tensor> wide = inputs;
  for (Tensor& input : wide) input = converted(input, DType::float32, DType::float64);
  const Tensor expected = call(find_op(op), wide, attributes)[0];
  expect_everywhere(op, inputs, attributes, {converted(expected, DType::float64, DType::float32)},
                    0);
}

TEST(Shortcuts, FindExtremesAndRunningSums) {
  Random random(1);
  for (int turn = 0; turn < 40; ++turn) {
    const Shape shape = awkward_shape(random, 60000);
    Line values = values_of(random.tensor(DType::int32, shape, -20, 20));
    for (double& value : values) value = turn % 4 == 0 && random.chance(0.02) ? NAN : value / 7;
    const Tensor x = tensor_of(DType::float32, shape, values);
    const int64_t axis = random.integer(0, x.rank() - 1);
    expect_as_in_float64(random.pick({"argmax", "argmin"}), {x},
                         {{"axes", axis}, {"last", random.chance(0.5)}});
    expect_as_in_float64(
        "cumsum", {x},
        {{"axis", axis}, {"exclusive", random.chance(0.5)}, {"reverse", random.chance(0.5)}});
  }
}

TEST(Shortcuts, GatherAndScatterInRows) {
  Random random(2);
  const Attributes along_rows{{"axis", -1}};
  for (int turn = 0; turn < 20; ++turn) {
    const int64_t size = random.pick({1, 5, 300});
    const Shape shape{random.pick({2, 130}), 1, random.pick({1, 16, 277})};
    const Tensor x = random.tensor(DType::float32, {shape[0], 1, size});
    const Tensor indices =
        random.tensor(random.pick({DType::int32, DType::int64}), shape, -size, size - 1);
    expect_as_in_float64("gather_elements", {x, indices}, along_rows);
    expect_as_in_float64("scatter_elements", {x, indices, random.tensor(DType::float32, shape)},
                         along_rows);
  }
  const Tensor x = random.tensor(DType::float32, {2, 1});
  for (const int32_t index : {1, -2}) {
    const Tensor indices = Tensor::of<int32_t>({0, index}, {2, 1});
    const std::string cause = fmt::format("index {} is outside", index);
    EXPECT_TRUE(refuses([&] { call("gather_elements", {x, indices}, along_rows); }, cause));
    EXPECT_TRUE(refuses([&] { call("scatter_elements", {x, indices, x}, along_rows); }, cause));
  }
}

TEST(Shortcuts, TransposeBeyondTheCache) {
  const Tensor x = Random(3).tensor(DType::int32, {1037, 1051}, -1e9, 1e9).permute({1, 0});
  for_each_configuration([&](const LaunchContext& context) {
    EXPECT_TRUE(values_of(x.clone(context)) == values_of(x));
  });
}

}  // namespace
}  // namespace ndops::test
