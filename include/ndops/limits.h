#pragma once

#include <cstdint>
#include <string_view>

#include "ndops/export.h"

namespace ndops {

/// What one input may ask for, in the whole process. Whatever passes a limit is refused with
/// ErrorCode::limit_exceeded before its memory is taken. Memory itself has set_memory_budget().
/// The numbers are shared with the C API. docs/limits.md has the defaults and the ranges.
enum class Limit : uint8_t {
  rank = 0,        ///< The axes of a tensor.
  pixels = 1,      ///< The height times the width of a picture that is decoded.
  nodes = 2,       ///< The nodes of a graph, once its functions are inlined.
  nesting = 3,     ///< How deep branches and loops lie within each other.
  loop_turns = 4,  ///< The turns of a loop, with those of all the loops inside it.
};

NDOPS_API int64_t get_limit(Limit limit);
/// Applies to whatever starts from now on. Refuses a value outside the limit's range.
NDOPS_API void set_limit(Limit limit, int64_t value);

/// The enumerator's name.
NDOPS_API std::string_view to_string(Limit limit);
NDOPS_API Limit parse_limit(std::string_view name);

}  // namespace ndops
