#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/integer_math.h"
#include "ndops/dtype.h"
#include "ndops/launch_context.h"

namespace ndops::cpu {

/// Sets a bit for each of `count` labels that differs from the one before it, which must exist.
/// They are uint8, int32 or int64.
void mark_changes(const void* labels, DType dtype, int64_t count, uint64_t* words);

/// Calls visit(label, begin, end) for each run of one label other than 0 in a row, which is not
/// empty.
template <class Label, class Visit>
void for_each_run(const Label* row, int64_t width, const Visit& visit) {
  constexpr int64_t kBits = 64;
  constexpr int64_t kWords = 64;
  int64_t begin = 0;
  const auto end_run = [&](int64_t end) {
    if (const Label label = row[begin]; label != 0) visit(label, begin, end);
    begin = end;
  };
  for (int64_t first = 1; first < width; first += kWords * kBits) {
    const int64_t count = std::min(width - first, kWords * kBits);
    uint64_t words[kWords];
    mark_changes(row + first, kDTypeOf<Label>, count, words);
    for (int64_t w = 0; w * kBits < count; ++w) {
      for (uint64_t rest = words[w]; rest != 0; rest &= rest - 1) {
        end_run(first + w * kBits + std::countr_zero(rest));
      }
    }
  }
  end_run(width);
}

/// Calls visit(row) for each of `rows` rows of `width` pixels, in parallel.
template <class Visit>
void for_each_row(const LaunchContext& context, int64_t rows, int64_t width, const Visit& visit) {
  constexpr int64_t kGrainPixels = 64 << 10;
  context.parallel_for(rows, ceil_divide(kGrainPixels, width), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) visit(row);
  });
}

}  // namespace ndops::cpu
