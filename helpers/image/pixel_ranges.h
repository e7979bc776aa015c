#pragma once

#include <algorithm>

#include "core/integer_math.h"
#include "ndops/launch_context.h"
#include "ndops/shape.h"

namespace ndops::cpu {

/// parallel_for over pixels, in ranges that start on whole vectors and cache lines.
inline void for_aligned_ranges(const LaunchContext& context, int64_t pixels,
                               FunctionRef<void(int64_t begin, int64_t end)> body) {
  constexpr int64_t kUnit = 256;
  constexpr int64_t kGrainUnits = 64;
  context.parallel_for(ceil_divide(pixels, kUnit), kGrainUnits, [&](int64_t begin, int64_t end) {
    body(begin * kUnit, std::min(end * kUnit, pixels));
  });
}

/// Runs `body` in parallel over bands of rows of [batch, height, width, channels]. `first` is the
/// index of the band's picture's first sample. Starting a band costs as much as `overhead` rows.
inline void for_bands(const LaunchContext& context, const Shape& images, int64_t overhead,
                      FunctionRef<void(int64_t first, int64_t top, int64_t bottom)> body) {
  constexpr int64_t kGrainSamples = 64 << 10;
  const int64_t height = images[1];
  const int64_t pitch = images[2] * images[3];
  const int64_t grain = std::max(ceil_divide(kGrainSamples, pitch), std::min(overhead, height));
  context.parallel_for(images[0] * height, grain, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin / height * height; row < end; row += height) {
      body(row * pitch, std::max<int64_t>(begin - row, 0), std::min(end - row, height));
    }
  });
}

}  // namespace ndops::cpu
