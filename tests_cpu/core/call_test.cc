// Declaring and calling ops, as the author of a custom op sees it.

#include <atomic>
#include <thread>

#include "ndops/op.h"
#include "tests_cpu/support/support.h"

namespace ndops {

enum class Direction : uint8_t { up, down };

template <>
struct Choices<Direction> {
  static constexpr std::string_view kName = "Direction";
  static constexpr std::array kValues{"up", "down"};
};

namespace {

constinit HelperSlot<void(const Tensor& x, float amount, const Tensor& y)> shift{"shift"};

void shift_on_cpu(const LaunchContext& /*context*/, const Tensor& x, float amount,
                  const Tensor& y) {
  for (int64_t i = 0; i < x.size(); ++i) y.mutable_data<float>()[i] = x.data<float>()[i] + amount;
}

REGISTER_HELPER(shift, cpu, shift_on_cpu);

struct ShiftKernel : Kernel {
  Tensor amount;
};

std::atomic<int> prepares{0};
std::atomic<int> packs{0};

DECLARE_OP(test_shift)
    .alias("test_move")
    .family("test")
    .input("x", "")
    .optional_input("amount", "")
    .attr("direction", Direction::up, "")
    .attr("scale", 1.0, "")
    .attribute_input("scale")
    .output("y", "")
    .in_place("x")
    .prepared("amount")
    .helper(shift);

DECLARE_TYPES(test_shift) {
  types.allow("x", {DType::float32, DType::float64}).same("amount", "x").same("y", "x");
}

DECLARE_SHAPE_FN(test_shift) {
  REQUIRE_TRUE(op.input("x").rank() == 1, "x must have rank 1, got shape {}", op.input("x").shape);
  op.set_output("y", op.input("x").dtype, op.input("x").shape);
}

OP_PREPARE(test_shift) {
  ++prepares;
  auto kernel = std::make_shared<ShiftKernel>();
  kernel->amount = op.packed("signed", [&] {
    ++packs;
    const float amount = op.has_input("amount") ? *op.constant("amount").data<float>() : 1;
    return Tensor::scalar(op.attr<Direction>("direction") == Direction::up ? amount : -amount);
  });
  return kernel;
}

OP_IMPL(test_shift) {
  const float amount = *op.kernel<ShiftKernel>().amount.data<float>();
  shift(op.launch(), op.contiguous_input("x"),
        amount * static_cast<float>(op.attr<double>("scale")), op.output("y"));
}

DECLARE_OP(test_untyped).input("x", "").output("y", "");
DECLARE_SHAPE_FN(test_untyped) {
  op.set_output("y", DType::int8, {});
}
OP_IMPL(test_untyped) {
  op.output("y");
}

DECLARE_OP(test_liar).family("test").output("y", "");
DECLARE_TYPES(test_liar) {
  types.allow("y", kIndices);
}
DECLARE_SHAPE_FN(test_liar) {
  op.set_output("y", DType::int32, {2});
}
OP_IMPL(test_liar) {
  op.set_output("y", Tensor::scalar(1));
}

using test::refuses;
using test::values_of;
using Values = std::vector<double>;

Tensor floats(const std::vector<float>& values) {
  return Tensor::of(values);
}

TEST(Call, FillsInDefaultsAndFindsAliases) {
  EXPECT_EQ(values_of(call("test_move", {floats({1, 2})})[0]), (Values{2, 3}));
  EXPECT_TRUE(find_op("test_shift").runs_on(DeviceType::cpu));
  EXPECT_FALSE(find_op("test_shift").runs_on(DeviceType::cuda));
}

TEST(Call, TakesAttributesAsValuesTextOrTensors) {
  const Tensor x = floats({0});
  EXPECT_EQ(values_of(call("test_shift", {x}, {{"scale", 3}, {"direction", "down"}})[0]),
            Values{-3});
  EXPECT_EQ(values_of(call("test_shift", {x}, {{"scale", " +2.5"}})[0]), Values{2.5});
  EXPECT_EQ(values_of(call("test_shift", {x, {}, Tensor::scalar(4.0F)})[0]), Values{4});
  EXPECT_EQ(call("reshape", {x}, {{"shape", "[1, 1]"}})[0].shape(), (Shape{1, 1}));
}

TEST(Call, NamesTheOpAndWhatIsWrong) {
  const Tensor x = floats({0});
  const auto with = [&](const Attributes& attributes) {
    return [=] { call("test_shift", {x}, attributes); };
  };
  EXPECT_TRUE(refuses([] { find_op("test_shfit"); }, "did you mean 'test_shift'?"));
  EXPECT_TRUE(refuses(with({{"scael", 1}}), "did you mean 'scale'?"));
  EXPECT_TRUE(refuses(with({{"scale", "1,5"}}), "test_shift: scale: expected a number, got '1,5'"));
  EXPECT_TRUE(refuses(with({{"scale", true}}), "expected the type float"));
  EXPECT_TRUE(refuses(with({{"scale", 1}, {"scale", 2}}), "scale is given twice"));
  EXPECT_TRUE(refuses(with({{"direction", "left"}}), "direction must be up or down, got 'left'"));
  EXPECT_TRUE(refuses([&] { call("cast", {x}); }, "the attribute dtype is required"));
  EXPECT_TRUE(refuses([] { call("test_shift", {}); }, "the input x is missing"));
  EXPECT_TRUE(refuses([&] { call("test_shift", {x, x, x, x}); }, "at most 3 inputs"));
  EXPECT_TRUE(refuses([&] { call("test_shift", {x, Tensor::scalar(1.0)}); }, "float32 like x"));
  EXPECT_TRUE(refuses([] { call("test_shift", {Tensor::scalar(1.0F)}); },
                      "test_shift: x must have rank 1, got shape []"));
}

TEST(Call, NeverFallsBackToAnotherDevice) {
  const LaunchContext cuda{.device = {DeviceType::cuda, 0}};
  EXPECT_TRUE(
      refuses([&] { shift(cuda, {}, 0, {}); }, "shift has no cuda kernel", ErrorCode::unsupported));
}

TEST(Call, ReportsFaultyDeclarations) {
  EXPECT_TRUE(refuses([] { find_op("test_untyped"); }, "gives x no dtype", ErrorCode::internal));
  EXPECT_TRUE(refuses([] { call("test_liar", {}); }, "promised int32[2]", ErrorCode::internal));
}

TEST(Call, ReadsInputsBeforeWritingOverThem) {
  const Tensor row = floats({1, 2, 3, 4});
  call("test_shift", {row.slice(0, 0, 3)}, {}, {}, {row.slice(0, 1, 3)});
  EXPECT_EQ(values_of(row), (Values{1, 2, 3, 4}));

  const Tensor matrix = row.reshape({2, 2});
  call("unstack", {matrix}, {}, {}, {matrix.select(0, 1), matrix.select(0, 0)});
  EXPECT_EQ(values_of(row), (Values{3, 4, 1, 2}));
}

TEST(Call, RefusesOutputsThatDoNotFit) {
  const Tensor x = floats({1, 2});
  const auto into = [&](const Tensor& y) { return [=] { call("test_shift", {x}, {}, {}, {y}); }; };
  EXPECT_TRUE(refuses(into(floats({0})), "y is float32[2], but float32[1] was supplied"));
  EXPECT_TRUE(refuses(into(floats({0}).broadcast_to({2})), "broadcast view"));
  EXPECT_TRUE(refuses([&] { call("test_shift", {x}, {}, {}, {x, x}); }, "2 outputs were supplied"));
  EXPECT_TRUE(
      refuses([&] { call("component_stats", {Tensor::of<int32_t>({1}, {1, 1})}, {}, {}, {x}); },
              "boxes is int32[1, 4]"));
}

TEST(PreparedOp, PacksOnceAndPreparesOnceAShape) {
  const Tensor amount = Tensor::scalar(5.0F);
  const PreparedOp prepared(find_op("test_shift"), {{}, amount}, {{"direction", "down"}});
  amount.copy_from(Tensor::scalar(0.0F));
  prepares = packs = 0;
  std::array<std::thread, 4> callers;
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      EXPECT_EQ(values_of(prepared({floats({1})})[0]), Values{-4});
      EXPECT_EQ(values_of(prepared({floats({1, 2})})[0]), (Values{-4, -3}));
    });
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(prepares, 2);

  // Enough other shapes push the first kernel out, but not what it packed.
  for (int size = 3; size < 100; ++size) prepared({floats(std::vector<float>(size))});
  prepares = 0;
  prepared({floats({1})});
  EXPECT_EQ(prepares, 1);
  EXPECT_EQ(packs, 1);
}

TEST(PreparedOp, RefusesWhatWouldMakeItsKernelStale) {
  const OpDef& op = find_op("test_shift");
  EXPECT_TRUE(refuses([&] { PreparedOp(op, {}, {})({floats({1}), floats({1})}); },
                      "amount must be given when the op is prepared"));
  EXPECT_TRUE(refuses([&] { const PreparedOp bad(op, {}, {{"scale", "x"}}); }, "scale"));
}

}  // namespace
}  // namespace ndops
