// Transfers, streams and memory.

#include "ndops/runtime.h"

#include <thread>

#include "tests_cpu/table/op_table.h"
#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

using Values = std::vector<double>;

const Device kCard{DeviceType::cuda, 0};

LaunchContext new_stream() {
  return {.device = kCard, .stream = make_stream(kCard)};
}

Tensor add(const Tensor& x, const Tensor& y, const LaunchContext& context) {
  return call("add", {x, y}, {}, context)[0];
}

TEST(Transfer, CarriesEveryDtypeAndView) {
  for (const DType dtype : dtypes_in(kNumbersAndBool)) {
    for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{5, 7}}) {
      const Tensor x = Random(1).tensor(dtype, shape, 0, 100);
      const Tensor there = scrambled(x).to(kCard);
      EXPECT_EQ(there.device(), kCard);
      EXPECT_TRUE(there.to(kCard).is_same_view(there));
      const Tensor back = scrambled(Random(2).tensor(dtype, shape));
      back.copy_from(scrambled(there));
      EXPECT_TRUE(matches(back, x));
    }
  }
}

TEST(Transfer, BroadcastsIntoAView) {
  const Tensor there = Tensor::of<int32_t>({1, 2, 3, 4, 5, 6}, {2, 3}).to(kCard);
  there.slice(1, 0, 2, 2).copy_from(Tensor::of<int32_t>({8, 9}));
  EXPECT_EQ(there.to_vector<int32_t>(), (std::vector{8, 2, 9, 8, 5, 9}));
}

TEST(Transfer, CarriesMoreThanTheStagingBuffersHoldAndIsDoneWithTheSourceOnReturn) {
  std::vector<uint64_t> values(2'500'001);
  Random random(3);
  for (uint64_t& value : values) value = random.bits();
  const Tensor source = Tensor::of(values);
  const Tensor there = source.to(kCard);
  source.copy_from(Tensor::scalar<uint64_t>(0));
  EXPECT_TRUE(there.to_vector<uint64_t>() == values);
}

TEST(Transfer, GoesBetweenCardsButNeverByItself) {
  const Tensor x = Tensor::of<float>({1, 2});
  EXPECT_TRUE(
      refuses([&] { add(x, x, {.device = kCard}); }, "x is on cpu, but the op runs on cuda:0"));
  EXPECT_TRUE(refuses([&] { add(x, x.to(kCard), {}); }, "y is on cuda:0, but the op runs on cpu"));
  const LaunchContext last = every_card().back();
  const Tensor moved = x.to(kCard).to(last.device);
  EXPECT_EQ(values_of(add(moved, moved, last)), (Values{2, 4}));
  const Device beyond{DeviceType::cuda, last.device.index + 1};
  EXPECT_TRUE(refuses([&] { x.to(beyond); }, "the last card is", ErrorCode::unsupported));
}

TEST(Devices, StringsAndOpsWithoutKernelsAreRefused) {
  EXPECT_TRUE(refuses([] { Tensor::scalar<std::string>("a").to(kCard); },
                      "strings live on the CPU only", ErrorCode::unsupported));
  EXPECT_FALSE(find_op("decode_image").runs_on(DeviceType::cuda));
  for (const OpDef* op : all_ops()) {
    if (op->runs_on(DeviceType::cuda)) continue;
    EXPECT_TRUE(refuses([&] { call(*op, {}, {}, {.device = kCard}); }, "no kernel for cuda:0",
                        ErrorCode::unsupported));
  }
}

TEST(Devices, NineteenOpsInTwentyRunOnCuda) {
  int count = 0;
  std::vector<std::string> left_out;
  for (const OpDef* op : all_ops()) {
    if (op->family == "test") continue;
    ++count;
    if (!op->runs_on(DeviceType::cuda)) left_out.push_back(op->name);
  }
  EXPECT_LE(20 * std::ssize(left_out), count) << testing::PrintToString(left_out);
}

TEST(Streams, BelongToOneCard) {
  EXPECT_TRUE(refuses([] { make_stream({}); }, "the CPU has no streams"));
  const Tensor x = Tensor::scalar(1);
  EXPECT_TRUE(
      refuses([&] { add(x, x, {.stream = make_stream(kCard)}); }, "the stream is on cuda:0"));
}

TEST(Streams, AReadWaitsForTheWrite) {
  const LaunchContext first = new_stream();
  const LaunchContext second = new_stream();
  const Tensor x = Tensor::of<float>({1, 2}).to(kCard, first);
  const Tensor y = add(add(x, x, first), x, second);
  EXPECT_EQ(values_of(y.to({}, second)), (Values{3, 6}));
}

TEST(Streams, AWriteWaitsForTheReads) {
  const LaunchContext writer = new_stream();
  const Tensor x = Tensor::of<float>({1, 2}).to(kCard, writer);
  const Tensor doubled = add(x, x, new_stream());
  call("neg", {x}, {}, writer, {x});
  writer.synchronize();
  EXPECT_EQ(values_of(doubled), (Values{2, 4}));
  EXPECT_EQ(values_of(x), (Values{-1, -2}));
}

TEST(Streams, MemoryOutlivesTheWorkQueuedOnIt) {
  const LaunchContext owner = new_stream();
  const LaunchContext reader = new_stream();
  Tensor x = Tensor::of<int16_t>({1, 2}).to(kCard, owner);
  // int16 passes through temporary tensors, which must be the reader's too.
  const Tensor doubled = add(x, x, reader);
  x = {};
  owner.synchronize();
  LaunchContext{.device = kCard}.synchronize();
  EXPECT_EQ(values_of(doubled), (Values{2, 4}));
}

TEST(Streams, APreparedOpServesSeveral) {
  for (const auto& [name, cases] : op_table()) {
    const OpDef& op = find_op(name);
    if (!op.runs_on(DeviceType::cuda)) continue;
    OpCase record = cases().front();
    if (record.inputs.empty()) continue;
    for (Tensor& input : record.inputs) input = input.to(kCard);
    const Tensor open = std::exchange(record.inputs[0], Tensor());
    const std::array streams{new_stream(), new_stream()};
    std::vector<Tensor> results;
    {
      const PreparedOp prepared(op, record.inputs, record.attributes);
      results = {prepared({open}, streams[0])[0], prepared({open}, streams[1])[0]};
    }
    streams[0].synchronize();
    for (const Tensor& result : results) {
      EXPECT_TRUE(matches(result, record.expected[0], record.tolerance)) << name;
    }
  }
}

TEST(Streams, ManyThreadsShareATensor) {
  const Tensor step = Random(4).tensor(DType::int32, {3000}, 0, 1000);
  const Tensor shared = step.to(kCard);
  std::vector<Tensor> sums(6);
  {
    std::vector<std::jthread> threads;
    threads.reserve(sums.size());
    for (size_t i = 0; i < sums.size(); ++i) {
      threads.emplace_back([&, i] {
        const LaunchContext context = i % 2 == 0 ? new_stream() : LaunchContext{.device = kCard};
        Tensor sum = shared;
        for (int turn = 0; turn < 20; ++turn) {
          sum = add(sum, shared, context).to({}, context).to(kCard, context);
        }
        sums[i] = sum;
      });
    }
  }
  const Tensor expected = call("multiply", {step, Tensor::scalar(21)})[0];
  for (const Tensor& sum : sums) EXPECT_TRUE(matches(sum, expected));
}

class Memory : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(memory_stats(kCard).live_bytes, before.live_bytes);
    set_memory_budget(before.budget_bytes, kCard);
  }

  static Tensor bytes(int64_t count) { return Tensor::empty(DType::uint8, {count}, kCard); }

  const MemoryStats before = memory_stats(kCard);
};

TEST_F(Memory, IsCountedCachedAndTrimmed) {
  constexpr int64_t kBytes = 128 << 20;
  const int64_t host_bytes = memory_stats().live_bytes;
  {
    const Tensor block = bytes(kBytes);
    EXPECT_EQ(memory_stats(kCard).live_bytes, before.live_bytes + kBytes);
    EXPECT_EQ(memory_stats().live_bytes, host_bytes);
  }
  LaunchContext{.device = kCard}.synchronize();
  EXPECT_GE(memory_stats(kCard).peak_bytes, kBytes);
  EXPECT_GE(memory_stats(kCard).cached_bytes, kBytes);
  trim_memory(kCard);
  EXPECT_LT(memory_stats(kCard).cached_bytes, kBytes);
}

TEST_F(Memory, StopsAtTheBudget) {
  set_memory_budget(before.live_bytes + 1500, kCard);
  const Tensor x = Random(5).tensor(DType::uint8, {1000}).to(kCard);
  EXPECT_TRUE(refuses([&] { add(x, x, {.device = kCard}); },
                      "add: allocating 1000 bytes would pass", ErrorCode::out_of_memory));
  EXPECT_EQ(bytes(500).size(), 500);
}

TEST_F(Memory, SurvivesAskingForMoreThanTheCardHas) {
  set_memory_budget(4 * before.budget_bytes, kCard);
  EXPECT_TRUE(refuses([&] { bytes(2 * before.budget_bytes); }, "CUDA failed to allocate",
                      ErrorCode::out_of_memory));
  EXPECT_TRUE(agrees_with_cpu("neg", {Tensor::of<float>({1, 2})}));
}

}  // namespace
}  // namespace ndops::test
