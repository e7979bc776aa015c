#pragma once

#include <span>
#include <string_view>

#include "ndops/error.h"

// The ops that a selective build leaves out; see cmake/Selection.cmake.

namespace ndops {

/// Their names and aliases, sorted.
std::span<const std::string_view> left_out_names();

bool is_left_out(std::string_view name);

/// What looking one of them up throws.
class LeftOutOp : public Error {
 public:
  explicit LeftOutOp(std::string_view name);
};

}  // namespace ndops
