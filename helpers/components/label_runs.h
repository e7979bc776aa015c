#pragma once

#include <cstdint>

#include "core/integer_math.h"
#include "ndops/launch_context.h"

namespace ndops::cpu {

/// Calls visit(label, begin, end) for each run of one label other than 0 in a row.
template <class Label, class Visit>
void for_each_run(const Label* row, int64_t width, const Visit& visit) {
  constexpr int kStep = 16;
  for (int64_t x = 0; x < width;) {
    const Label label = row[x];
    const int64_t begin = x++;
    // The compiler makes vectors of these steps, which cross long runs.
    for (; x + kStep <= width && row[x] == label; x += kStep) {
      Label differences = 0;
      for (int i = 0; i < kStep; ++i) differences |= row[x + i] ^ label;
      if (differences != 0) break;
    }
    while (x < width && row[x] == label) ++x;
    if (label != 0) visit(label, begin, x);
  }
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
