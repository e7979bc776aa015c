#include "core/allocator.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <mutex>

#include "core/cards.h"
#include "core/counted.h"
#include "core/integer_math.h"
#include "core/machine_limits.h"
#include "core/sanitizers.h"
#include "core/spare_memory.h"
#include "ndops/runtime.h"

namespace ndops {
namespace {

constexpr int64_t kHugePageBytes = int64_t{2} << 20;
/// Beyond any address space, and low enough for size classes not to overflow.
constexpr int64_t kLargestBlockBytes = int64_t{1} << 60;

/// A sanitizer must see each block's exact size and lifetime.
constexpr bool kRecycles = !kAddressesAreSanitized;

// Blocks come in four sizes an octave (64, 80, 96, 112, 128, 160, ...), so that a freed block
// serves later requests of about its size and wastes at most a fifth.
constexpr int kClassCount = 4 * 56;

constexpr int64_t class_bytes(int size_class) {
  return int64_t{4 + size_class % 4} << (4 + size_class / 4);
}

constexpr int class_of(int64_t bytes) {
  if (bytes <= class_bytes(0)) return 0;
  const auto below = static_cast<uint64_t>(bytes - 1);
  const int shift = static_cast<int>(std::bit_width(below)) - 3;
  return 4 * (shift - 4) + static_cast<int>(below >> shift) - 3;
}

static_assert(class_of(65) == 1 && class_of(128) == 4 && class_bytes(class_of(129)) == 160);

bool is_mapped(int64_t bytes) {
  return kRecycles && bytes >= kHugePageBytes;
}

/// glibc's posix_memalign looks for more room than a freed block of the same size has, so the heap
/// would fragment as blocks leave the cache. This aligns by hand instead, and keeps what malloc
/// gave just before the block.
void* heap_allocate(int64_t bytes) {
  if (!kRecycles) {
    void* block = nullptr;
    return posix_memalign(&block, kAlignment, std::max<int64_t>(bytes, 1)) == 0 ? block : nullptr;
  }
  static_assert(alignof(std::max_align_t) >= sizeof(void*));
  auto* start = static_cast<std::byte*>(std::malloc(bytes + kAlignment));
  if (start == nullptr) return nullptr;
  std::byte* block = start + (kAlignment - reinterpret_cast<uintptr_t>(start) % kAlignment);
  reinterpret_cast<void**>(block)[-1] = start;
  return block;
}

/// malloc would keep the pages for the thread that first asked, in an arena of which a JVM has up
/// to eight a core, and malloc_trim does not reach an arena's top. So they are given back first.
void heap_free(void* block, int64_t bytes) {
  static const int64_t page = sysconf(_SC_PAGESIZE);
  const auto address = reinterpret_cast<intptr_t>(block);
  const int64_t lead = round_up(address, page) - address;
  if (kRecycles && bytes - lead >= page) {
    madvise(static_cast<std::byte*>(block) + lead, (bytes - lead) / page * page, MADV_DONTNEED);
  }
  std::free(kRecycles ? static_cast<void**>(block)[-1] : block);
}

/// Large blocks are mapped directly, on huge pages where the kernel has them: that saves TLB
/// misses, and freeing one really returns it. Null when the system refuses.
void* system_allocate(int64_t bytes) {
  if (!is_mapped(bytes)) return heap_allocate(bytes);
  void* mapping = mmap(nullptr, bytes + kHugePageBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<intptr_t>(mapping);
  const int64_t lead = round_up(address, kHugePageBytes) - address;
  std::byte* block = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(block + bytes, kHugePageBytes - lead);
  madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

void system_free(void* block, int64_t bytes) {
  if (is_mapped(bytes)) {
    munmap(block, bytes);
  } else {
    heap_free(block, bytes);
  }
}

class Allocator {
 public:
  /// Never destroyed: tensors may be freed while the process exits.
  static Allocator& instance() {
    static auto* const allocator = new Allocator;
    return *allocator;
  }

  void* allocate(int64_t bytes) {
    std::unique_lock lock(mutex_);
    SpareMemory::make_room(bytes, stats_, lock);
    charge_to_budget(stats_, bytes);
    const int size_class = class_of(bytes);
    if (free_lists_[size_class] != nullptr) return pop(size_class);
    shrink_cache_to(stats_.budget_bytes - stats_.live_bytes);
    lock.unlock();

    const int64_t block_bytes = kRecycles ? class_bytes(size_class) : bytes;
    if (void* block = system_allocate(block_bytes)) return block;
    trim();
    if (void* block = system_allocate(block_bytes)) return block;
    lock.lock();
    stats_.live_bytes -= bytes;
    fail(ErrorCode::out_of_memory, "the system refused {} bytes of memory", bytes);
  }

  void free(void* block, int64_t bytes) {
    const int size_class = class_of(bytes);
    const int64_t block_bytes = class_bytes(size_class);
    std::unique_lock lock(mutex_);
    stats_.live_bytes -= bytes;
    if (!kRecycles || block_bytes > cache_limit()) {
      lock.unlock();
      system_free(block, block_bytes);
      return;
    }
    // The newest block is the likeliest to be asked for again, so older ones make room.
    shrink_cache_to(cache_limit() - block_bytes);
    free_lists_[size_class] = new (block) FreeBlock{free_lists_[size_class]};
    stats_.cached_bytes += block_bytes;
  }

  void charge(int64_t bytes) {
    std::unique_lock lock(mutex_);
    SpareMemory::make_room(bytes, stats_, lock);
    charge_to_budget(stats_, bytes);
  }

  void refund(int64_t bytes) {
    const std::lock_guard lock(mutex_);
    stats_.live_bytes -= bytes;
  }

  MemoryStats stats() {
    const std::lock_guard lock(mutex_);
    return stats_;
  }

  void set_budget(int64_t bytes) {
    const std::lock_guard lock(mutex_);
    stats_.budget_bytes = bytes;
    shrink_cache_to(cache_limit());
  }

  void trim() {
    const std::lock_guard lock(mutex_);
    shrink_cache_to(0);
  }

 private:
  struct FreeBlock {
    FreeBlock* next;
  };

  int64_t cache_limit() const { return std::min(stats_.budget_bytes / 8, int64_t{1} << 30); }

  void* pop(int size_class) {
    stats_.cached_bytes -= class_bytes(size_class);
    return std::exchange(free_lists_[size_class], free_lists_[size_class]->next);
  }

  void shrink_cache_to(int64_t bytes) {
    for (int size_class = kClassCount - 1; size_class >= 0 && stats_.cached_bytes > bytes;) {
      if (free_lists_[size_class] == nullptr) {
        --size_class;
      } else {
        system_free(pop(size_class), class_bytes(size_class));
      }
    }
  }

  std::mutex mutex_;
  MemoryStats stats_{.budget_bytes = usable_memory_bytes()};
  std::array<FreeBlock*, kClassCount> free_lists_{};
};

}  // namespace

void charge_to_budget(MemoryStats& stats, int64_t bytes) {
  if (bytes < 0 || bytes > std::min(stats.budget_bytes - stats.live_bytes, kLargestBlockBytes)) {
    fail(ErrorCode::out_of_memory,
         "allocating {} bytes would pass the memory budget of {} bytes, of which {} are in use",
         bytes, stats.budget_bytes, stats.live_bytes);
  }
  stats.live_bytes += bytes;
  stats.peak_bytes = std::max(stats.peak_bytes, stats.live_bytes);
}

void* allocate_block(int64_t bytes) {
  return Allocator::instance().allocate(bytes);
}

void free_block(void* block, int64_t bytes) noexcept {
  Allocator::instance().free(block, bytes);
}

void charge_bytes(int64_t bytes) {
  Allocator::instance().charge(bytes);
}

void refund_bytes(int64_t bytes) noexcept {
  Allocator::instance().refund(bytes);
}

MemoryStats memory_stats(Device device) {
  return device.is_cpu() ? Allocator::instance().stats() : OpenCard::of(device).stats();
}

void set_memory_budget(int64_t bytes, Device device) {
  REQUIRE_TRUE(bytes >= 0, "the memory budget must not be negative, got {}", bytes);
  device.is_cpu() ? Allocator::instance().set_budget(bytes)
                  : OpenCard::of(device).set_budget(bytes);
}

void trim_memory(Device device) {
  SpareMemory::free_all();
  if (!device.is_cpu()) return OpenCard::of(device).card().trim();
  Allocator::instance().trim();
#ifdef __GLIBC__
  // Blocks below a huge page went back to malloc, which would keep their pages.
  malloc_trim(0);
#endif
}

}  // namespace ndops
