#pragma once

#include <cstdint>
#include <string_view>

#include "ndops/device.h"

namespace ndops {

/// "major.minor.patch".
NDOPS_API std::string_view version();

/// The instruction set that the CPU kernels use here, such as "AVX2".
NDOPS_API std::string_view simd_target();

/// The NDOPS_THREADS environment variable, or else the cores that the affinity mask and the cgroup
/// quota allow. Read once.
NDOPS_API int default_thread_count();

/// The memory that ndops holds on one device for tensors and scratch.
struct MemoryStats {
  int64_t live_bytes = 0;
  int64_t peak_bytes = 0;    ///< The highest that live_bytes has been.
  int64_t cached_bytes = 0;  ///< Freed and kept for reuse.
  int64_t budget_bytes = 0;
};

NDOPS_API MemoryStats memory_stats(Device device = {});

/// An allocation that would take the live bytes past the budget throws instead. The budget starts
/// as the cgroup's memory limit, or else the machine's memory; on a card, as all of its memory.
NDOPS_API void set_memory_budget(int64_t bytes, Device device = {});

/// Returns the cached bytes to the system.
NDOPS_API void trim_memory(Device device = {});

}  // namespace ndops
