#include "core/machine_limits.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

#include "core/integer_math.h"
#include "core/text.h"
#include "ndops/launch_context.h"
#include "ndops/runtime.h"

namespace ndops {
namespace {

namespace fs = std::filesystem;

/// The file's word at `index` as a number; 0 if it is missing or, like "max", something else.
int64_t read_number(const fs::path& file, int index = 0) {
  std::ifstream stream(file);
  std::string word;
  for (int i = 0; i <= index; ++i) {
    if (!(stream >> word)) return 0;
  }
  return parse_number<int64_t>(word).value_or(0);
}

void tighten(std::optional<int64_t>& limit, int64_t value) {
  if (value > 0) limit = std::min(limit.value_or(value), value);
}

void tighten_by_group(CgroupLimits& limits, const fs::path& group) {
  const auto tighten_cores = [&](int64_t quota, int64_t period) {
    if (period > 0) tighten(limits.cores, ceil_divide(quota, period));
  };
  tighten_cores(read_number(group / "cpu.max"), read_number(group / "cpu.max", 1));
  tighten_cores(read_number(group / "cpu.cfs_quota_us"), read_number(group / "cpu.cfs_period_us"));
  tighten(limits.memory_bytes, read_number(group / "memory.max"));
  tighten(limits.memory_bytes, read_number(group / "memory.limit_in_bytes"));
}

int64_t affinity_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::thread::hardware_concurrency();
}

}  // namespace

CgroupLimits read_cgroup_limits(const fs::path& membership, const fs::path& mount) {
  CgroupLimits limits;
  std::ifstream stream(membership);
  // A line is id:controllers:path, with no controllers in version 2.
  for (std::string line; std::getline(stream, line);) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    // Starting at the mount also serves containers, which see their own group there.
    fs::path group = mount / fields[1];
    tighten_by_group(limits, group);
    const fs::path path = line.substr(fields[0].size() + fields[1].size() + 2);
    for (const fs::path& step : path.relative_path()) tighten_by_group(limits, group /= step);
  }
  return limits;
}

int64_t usable_memory_bytes() {
  const int64_t machine = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  return std::min(machine, read_cgroup_limits().memory_bytes.value_or(machine));
}

int default_thread_count() {
  static const int count = [] {
    const char* setting = std::getenv("NDOPS_THREADS");
    if (setting != nullptr && *setting != '\0') {
      const int chosen = parse_number<int>(trim(setting)).value_or(0);
      REQUIRE_TRUE(chosen > 0, "NDOPS_THREADS must be a positive number, got '{}'", setting);
      return std::min(chosen, kMaxThreads);
    }
    const int64_t quota = read_cgroup_limits().cores.value_or(kMaxThreads);
    return static_cast<int>(std::clamp<int64_t>(std::min(affinity_cores(), quota), 1, kMaxThreads));
  }();
  return count;
}

}  // namespace ndops
