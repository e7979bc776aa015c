#include "memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

namespace ndops::emulation {
namespace {

constexpr size_t kBlockAlignment = 16;
constexpr size_t kFrontMargin = 256;
const size_t kPageBytes = sysconf(_SC_PAGESIZE);

size_t round_up(size_t bytes, size_t multiple) {
  return (bytes + multiple - 1) / multiple * multiple;
}

std::byte poison_at(const std::byte* address) {
  return static_cast<std::byte>(kPoison >> reinterpret_cast<uintptr_t>(address) % 2 * 8);
}

}  // namespace

void poison(std::byte* begin, std::byte* end) {
  // Each copy doubles the poisoned part.
  const ptrdiff_t size = end - begin;
  for (ptrdiff_t i = 0; i < std::min<ptrdiff_t>(size, 2); ++i) begin[i] = poison_at(begin + i);
  for (ptrdiff_t done = 2; done < size; done *= 2) {
    std::memcpy(begin + done, begin, std::min(done, size - done));
  }
}

bool is_poisoned(const std::byte* begin, const std::byte* end) {
  return std::all_of(begin, end, [](const std::byte& byte) { return byte == poison_at(&byte); });
}

std::byte* DeviceMemory::map(size_t bytes) {
  const size_t page_bytes = round_up(bytes + kFrontMargin + kBlockAlignment, kPageBytes);
  void* mapping =
      mmap(nullptr, page_bytes + 2 * kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::byte* const pages = static_cast<std::byte*>(mapping) + kPageBytes;
  std::byte* const start = pages + page_bytes - round_up(bytes, kBlockAlignment);
  mprotect(pages, page_bytes, PROT_READ | PROT_WRITE);
  poison(pages, pages + page_bytes);
  mprotect(pages, page_bytes, PROT_NONE);
  blocks_[start] = {pages, page_bytes, start, bytes};
  return start;
}

size_t DeviceMemory::unmap(const void* block) {
  const Block found = blocks_.extract(block).mapped();
  munmap(found.pages - kPageBytes, found.page_bytes + 2 * kPageBytes);
  return found.bytes;
}

bool DeviceMemory::is_block(const void* address) const {
  return blocks_.contains(address);
}

bool DeviceMemory::holds(Range range) const {
  const auto after = blocks_.upper_bound(range.start);
  if (after == blocks_.begin()) return false;
  const Block& block = std::prev(after)->second;
  return static_cast<const std::byte*>(range.start) + range.bytes <= block.start + block.bytes;
}

void DeviceMemory::set_accessible(bool accessible) {
  for (const auto& [start, block] : blocks_) {
    mprotect(block.pages, block.page_bytes, accessible ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
}

Fault DeviceMemory::check_margins() {
  Fault fault;
  for (const auto& [start, block] : blocks_) {
    for (const auto& [begin, end] :
         {std::pair{block.start - kFrontMargin, block.start},
          std::pair{block.start + block.bytes, block.pages + block.page_bytes}}) {
      if (is_poisoned(begin, end)) continue;
      poison(begin, end);
      fault = {cudaErrorIllegalAddress, "emulated: a kernel wrote outside its memory"};
    }
  }
  return fault;
}

}  // namespace ndops::emulation
