#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace ndops {

/// What the process's control groups allow; absent where they set no limit.
struct CgroupLimits {
  std::optional<int64_t> cores;  ///< The CPU quota, rounded up.
  std::optional<int64_t> memory_bytes;
};

/// The tightest limits of the groups that `membership` lists, and of their ancestors, in version 1
/// or 2 hierarchies under `mount`.
CgroupLimits read_cgroup_limits(const std::filesystem::path& membership = "/proc/self/cgroup",
                                const std::filesystem::path& mount = "/sys/fs/cgroup");

/// The cgroup's memory limit, or else the machine's memory.
int64_t usable_memory_bytes();

}  // namespace ndops
