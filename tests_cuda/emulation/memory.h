#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "fault.h"

namespace ndops::emulation {

/// NaN as any float, and negative but not -1 as an integer of 16 bits or more.
inline constexpr uint64_t kPoison = 0xfffbfffbfffbfffb;

/// The pattern follows the address, so any part of a poisoned range is itself poisoned.
void poison(std::byte* begin, std::byte* end);
bool is_poisoned(const std::byte* begin, const std::byte* end);

/// One card's memory. Each block lies between two pages that fault, as close to the second as an
/// alignment of 16 allows, with poison in the gaps. All of it faults unless the card is at work.
class DeviceMemory {
 public:
  /// Null if the system refuses.
  std::byte* map(size_t bytes);
  /// Returns the block's size.
  size_t unmap(const void* block);

  bool is_block(const void* address) const;
  bool holds(Range range) const;
  void set_accessible(bool accessible);
  /// Finds and repairs writes beside blocks. The memory must be accessible.
  Fault check_margins();

 private:
  struct Block {
    std::byte* pages;
    size_t page_bytes;
    std::byte* start;
    size_t bytes;
  };

  std::map<const void*, Block> blocks_;
};

}  // namespace ndops::emulation
