#pragma once

#include <cstdint>

namespace ndops {

/// a / b rounded towards plus infinity, for any a and a positive b.
constexpr int64_t ceil_divide(int64_t a, int64_t b) {
  return a / b + (a % b > 0 ? 1 : 0);
}

/// a / b rounded towards minus infinity, for any a and a positive b.
constexpr int64_t floor_divide(int64_t a, int64_t b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

constexpr int64_t round_up(int64_t value, int64_t multiple) {
  return ceil_divide(value, multiple) * multiple;
}

}  // namespace ndops
