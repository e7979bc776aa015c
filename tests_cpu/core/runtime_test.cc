// The allocator, the thread pool, and the limits that size them.

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "core/allocator.h"
#include "core/machine_limits.h"
#include "core/sanitizers.h"
#include "ndops/runtime.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

TEST(Allocator, CountsAlignsAndGivesBack) {
  const int64_t before = memory_stats().live_bytes;
  for (const int64_t bytes : {0, 1, 65, 4097, (2 << 20) + 1}) {
    const Scratch<char> block(bytes);
    std::fill_n(block.data(), bytes, 'x');
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block.data()) % kAlignment, 0U);
    EXPECT_EQ(memory_stats().live_bytes, before + bytes);
    EXPECT_GE(memory_stats().peak_bytes, before + bytes);
  }
  EXPECT_EQ(memory_stats().live_bytes, before);
  trim_memory();
  EXPECT_EQ(memory_stats().cached_bytes, 0);
}

TEST(Allocator, ReusesFreedBlocksAndBoundsItsCache) {
  if (kAddressesAreSanitized) GTEST_SKIP() << "the sanitizer must see each block freed";
  const void* first = Scratch<char>(100000).data();
  EXPECT_GE(memory_stats().cached_bytes, 100000);
  EXPECT_EQ(Scratch<char>(100001).data(), first);

  const int64_t budget = memory_stats().budget_bytes;
  set_memory_budget(64 << 20);
  for (int64_t bytes = 1 << 20; bytes < 32 << 20; bytes += 1 << 20) {
    const Scratch<char> block(bytes);
  }
  EXPECT_LE(memory_stats().cached_bytes, 8 << 20);
  set_memory_budget(budget);
}

TEST(Allocator, RefusesPastTheBudgetAndRecovers) {
  const Tensor mask = Random(1).tensor(DType::uint8, {300, 300});
  const Tensor expected = call("connected_components", {mask})[0];
  const MemoryStats before = memory_stats();
  // Each budget lets the call get a little further.
  int refusals = 0;
  for (int64_t room = 0; room < 600000; room += 8000) {
    set_memory_budget(before.live_bytes + room);
    try {
      EXPECT_TRUE(matches(call("connected_components", {mask}, {}, {.threads = 3})[0], expected));
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::out_of_memory);
      ++refusals;
    }
    EXPECT_EQ(memory_stats().live_bytes, before.live_bytes);
  }
  set_memory_budget(before.budget_bytes);
  EXPECT_GT(refusals, 0);
  EXPECT_LT(refusals, 75);
}

TEST(ThreadPool, CoversEachIndexOnce) {
  for (const int threads : {1, 2, 7}) {
    for (const int count : {0, 1, 5, 1003}) {
      std::vector<std::atomic<int>> visits(count);
      LaunchContext{.threads = threads}.parallel_for(count, 3, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) ++visits[i];
      });
      EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), count);
    }
  }
}

TEST(ThreadPool, WakesSleepingWorkers) {
  for (int turn = 0; turn < 3; ++turn) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    // No task can end until all have begun, each on a worker of its own.
    std::atomic<unsigned> workers{0};
    LaunchContext{.threads = 3}.parallel_tasks(3, [&](int64_t, int worker) {
      workers |= 1U << worker;
      while (workers != 0b111) std::this_thread::yield();
    });
    EXPECT_EQ(workers, 0b111U);
  }
}

TEST(ThreadPool, ServesConcurrentAndNestedCallers) {
  const LaunchContext context{.threads = 4};
  std::atomic<int64_t> total{0};
  const auto work = [&] {
    for (int turn = 0; turn < 300; ++turn) {
      context.parallel_tasks(5, [&](int64_t, int) {
        context.parallel_tasks(4, [&](int64_t task, int) { total += task; });
      });
    }
  };
  std::array<std::thread, 6> callers;
  for (std::thread& caller : callers) caller = std::thread(work);
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(total, 6 * 300 * 5 * 6);
}

/// Ends only if two callers of two threads each are all at work at once.
[[noreturn]] void meet_in_two_narrow_calls() {
  std::atomic<int> arrived{0};
  const auto narrow_call = [&] {
    LaunchContext{.threads = 2}.parallel_tasks(2, [&](int64_t /*task*/, int /*worker*/) {
      ++arrived;
      while (arrived < 4) std::this_thread::yield();
    });
  };
  std::thread other(narrow_call);
  narrow_call();
  other.join();
  std::_Exit(0);
}

TEST(ThreadPoolDeathTest, GivesEachNarrowCallerItsOwnWorkers) {
  // A new process, whose pool is empty and may grow to three workers.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(
      {
        setenv("NDOPS_THREADS", "4", 1);
        alarm(120);
        meet_in_two_narrow_calls();
      },
      testing::ExitedWithCode(0), "");
}

TEST(ThreadPool, RethrowsATasksError) {
  const auto run = [] {
    LaunchContext{.threads = 3}.parallel_tasks(
        100, [](int64_t task, int) { REQUIRE_TRUE(task != 70, "task {}", task); });
  };
  EXPECT_TRUE(refuses(run, "task 70"));
  EXPECT_TRUE(refuses([] { LaunchContext{.threads = -1}.thread_count(); }, "negative"));
}

TEST(Cgroups, TheTightestLimitWinsInBothVersions) {
  namespace fs = std::filesystem;
  const fs::path root = fs::path(testing::TempDir()) / fmt::format("ndops-cgroup-{}", getpid());
  const auto write = [&](const fs::path& file, const char* text) {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text;
  };
  write("v2", "0::/pod/app\n");
  write("pod/cpu.max", "250000 100000\n");
  write("pod/memory.max", "max\n");
  write("pod/app/cpu.max", "max 100000\n");
  write("pod/app/memory.max", "4096\n");
  const CgroupLimits unified = read_cgroup_limits(root / "v2", root);
  EXPECT_EQ(unified.cores, 3);
  EXPECT_EQ(unified.memory_bytes, 4096);

  write("v1", "4:cpu,cpuacct:/not/mounted\n3:memory:/\n");
  write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  const CgroupLimits split = read_cgroup_limits(root / "v1", root);
  EXPECT_EQ(split.cores, 1);
  EXPECT_EQ(split.memory_bytes, std::nullopt);
  fs::remove_all(root);
}

}  // namespace
}  // namespace ndops::test
