#pragma once

#include <span>
#include <string_view>

// What fuzz/ and the quick seeded tests both feed with bytes. Whatever they are given must be
// served or refused: a target throws only to report a fault.

namespace ndops::test {

struct FuzzTarget {
  std::string_view name;
  void (*feed)(std::string_view bytes);
};

std::span<const FuzzTarget> fuzz_targets();

/// Lets the bytes choose an op and a record of it, and then spoil its arguments.
void call_spoilt_op(std::string_view bytes);

}  // namespace ndops::test
