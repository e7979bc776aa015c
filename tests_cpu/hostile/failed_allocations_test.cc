// Fails each allocation in turn. ./dev sanitize also finds what that leaks outside the budget.

#include <gtest/gtest.h>

#include <new>

#include "ndops/graph_file.h"
#include "ndops/model.h"
#include "ndops/npy.h"
#include "ndops/runtime.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/onnx_builder.h"
#include "tests_cpu/formats/temporary_folder.h"
#include "tests_cpu/graph/random_graph.h"
#include "tests_cpu/hostile/heap.h"

namespace {

/// How many allocations still succeed; negative while none is to fail.
std::atomic<int64_t> allocations_left{-1};
std::atomic<bool> stays_exhausted{false};
std::atomic<bool> has_failed{false};

bool must_fail() {
  int64_t left = allocations_left.load(std::memory_order_relaxed);
  while (left >= 0 && !allocations_left.compare_exchange_weak(
                          left, left == 0 && stays_exhausted ? 0 : left - 1)) {
  }
  if (left == 0) has_failed = true;
  return left == 0;
}

void* counted_new(void* (*allocate)(size_t), size_t size) {
  ndops::test::uses_of_new.fetch_add(1, std::memory_order_relaxed);
  if (must_fail()) throw std::bad_alloc();
  return allocate(size);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the linker's names for new, new[] and the rest.
extern "C" {
void* __real__Znwm(size_t size);
void* __real__Znam(size_t size);
void* __real_malloc(size_t size);
int __real_posix_memalign(void** block, size_t alignment, size_t size);

void* __wrap__Znwm(size_t size) {
  return counted_new(__real__Znwm, size);
}
void* __wrap__Znam(size_t size) {
  return counted_new(__real__Znam, size);
}
void* __wrap_malloc(size_t size) {
  return must_fail() ? nullptr : __real_malloc(size);
}
int __wrap_posix_memalign(void** block, size_t alignment, size_t size) {
  return must_fail() ? ENOMEM : __real_posix_memalign(block, alignment, size);
}
}
// NOLINTEND(readability-identifier-naming)

namespace ndops::test {
namespace {

using Results = std::vector<Tensor>;

/// What `work` gives when allocation `number` fails; nothing if it is refused for lack of memory.
std::optional<Results> with_failure(int64_t number, FunctionRef<Results()> work) {
  trim_memory();
  has_failed = false;
  allocations_left = number;
  try {
    std::optional<Results> results = work();
    allocations_left = -1;
    return results;
  } catch (const Error& error) {
    allocations_left = -1;
    EXPECT_EQ(error.code(), ErrorCode::out_of_memory) << error.what();
  } catch (const std::bad_alloc&) {
    allocations_left = -1;
  }
  return std::nullopt;
}

void expect_same(const Results& got, const Results& expected) {
  ASSERT_EQ(got.size(), expected.size());
  // A rewrite that ran out of memory is left out, and the rounding differs.
  for (size_t k = 0; k < got.size(); ++k) EXPECT_TRUE(matches(got[k], expected[k], 1e-3));
}

/// Fails each allocation of `work`, alone or with all that follow. `prepare` makes what it needs,
/// so that a second try meets whatever the failure left behind.
template <class Prepare, class Work>
void fail_each_allocation(const Prepare& prepare, const Work& work) {
  const Results expected = work(prepare());
  const int64_t live_bytes = memory_stats().live_bytes;
  int64_t refusals = 0;
  for (const bool stays : {false, true}) {
    stays_exhausted = stays;
    has_failed = true;
    for (int64_t number = 0; has_failed && !testing::Test::HasFailure(); ++number) {
      SCOPED_TRACE(fmt::format("allocation {}{}", number, stays ? " and all later" : ""));
      {
        const auto prepared = prepare();
        const auto results = with_failure(number, [&] { return work(prepared); });
        results ? expect_same(*results, expected) : void(++refusals);
        if (!stays) expect_same(work(prepared), expected);
      }
      EXPECT_EQ(memory_stats().live_bytes, live_bytes);
    }
  }
  EXPECT_GT(refusals, 0);
}

void fail_each_allocation_of_model(const Tensor& file, const std::vector<NamedTensor>& inputs) {
  fail_each_allocation([&] { return file; },
                       [&](const Tensor& bytes) { return Model(load_graph(bytes)).run(inputs); });
}

TEST(FailedAllocations, InLoadingAndRunningOnnx) {
  using namespace onnx;
  Random random(1);
  const std::string graph = input("x", kFloat, {"1", "2", "6", "6"}) +
                            initializer("w", random.tensor(DType::float32, {4, 2, 3, 3})) +
                            node("Conv", {"x", "w"}, {"c"}) + node("Relu", {"c"}, {"r"}) +
                            node("Shape", {"r"}, {"s"}) + node("Reshape", {"r", "s"}, {"y"}) +
                            outputs({"y"});
  fail_each_allocation_of_model(as_tensor(model(graph)),
                                {{"x", random.tensor(DType::float32, {1, 2, 6, 6})}});
}

Graph running_sums() {
  Graph graph;
  const Value x = graph.placeholder("x", DType::float32, {kUnknownSize, 2});
  const Values sums =
      graph.scan({graph.constant(Tensor::of<float>({0, 0}))}, {x}, [&](const Values& now) {
        const Value sum = graph.op("add", {now[0], now[1]});
        return Values{sum, sum};
      });
  graph.add_output("y", sums[1]);
  return graph;
}

TEST(FailedAllocations, InLoadingAndRunningALoop) {
  const TemporaryFolder folder;
  save_graph(running_sums(), folder / "sums.ndg");
  fail_each_allocation_of_model(read_file(folder / "sums.ndg"),
                                {{"x", Tensor::of<float>({1, 2, 3, 4}, {2, 2})}});
}

TEST(FailedAllocations, LeaveAModelUsable) {
  const RandomGraph random(5);
  fail_each_allocation([&] { return Model(random.graph); },
                       [&](const Model& model) { return model.run(random.inputs); });
}

TEST(FailedAllocations, LeaveAPreparedOpUsable) {
  Random random(2);
  const Tensor x = random.tensor(DType::float32, {1, 24, 24, 16});
  const Tensor weights = random.tensor(DType::float32, {3, 3, 16, 32});
  fail_each_allocation([&] { return PreparedOp(find_op("conv2d"), {Tensor(), weights}); },
                       [&](const PreparedOp& layer) { return layer({x}, {.threads = 3}); });
}

TEST(FailedAllocations, InWritingAndReadingFiles) {
  const TemporaryFolder folder;
  const Tensor picture = Random(3).tensor(DType::uint8, {20, 30, 3}, 0, 255);
  fail_each_allocation([&] { return folder / "picture.npy"; },
                       [&](const std::filesystem::path& path) {
                         save_npy(path, picture);
                         Results results{load_npy(path)};
                         for (const char* format : {"png", "jpeg"}) {
                           const Tensor file =
                               call("encode_image", {picture}, {{"format", format}})[0];
                           results.push_back(call("decode_image", {file})[0]);
                         }
                         return results;
                       });
  EXPECT_EQ(folder.names(), std::set<std::string>{"picture.npy"});
}

}  // namespace
}  // namespace ndops::test
