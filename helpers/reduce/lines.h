#pragma once

#include <algorithm>
#include <cstdint>

#include "core/integer_math.h"
#include "ndops/tensor.h"

namespace ndops::cpu {

/// About as many elements as are worth handing to another thread.
inline constexpr int64_t kGrainElements = 16 << 10;

/// Some neighbouring lines of an [outer, length, inner] tensor, which lie side by side in memory.
struct LineStrip {
  /// Of the first line's first element in the tensor.
  int64_t offset;
  /// The first line's number among all outer * inner.
  int64_t line;
  int64_t width;
};

/// Calls visit(strip), in parallel, for strips of up to `width` lines that cover `x`.
template <class Visit>
void for_each_strip(const LaunchContext& context, const Tensor& x, int64_t width,
                    const Visit& visit) {
  const int64_t length = x.dim(1);
  const int64_t inner = x.dim(2);
  const int64_t across = ceil_divide(inner, width);
  context.parallel_for(x.dim(0) * across,
                       ceil_divide(kGrainElements, length * std::min(width, inner)),
                       [&](int64_t begin, int64_t end) {
                         int64_t outer = begin / across;
                         int64_t first = begin % across * width;
                         for (int64_t strip = begin; strip < end; ++strip) {
                           visit(LineStrip{outer * length * inner + first, outer * inner + first,
                                           std::min(width, inner - first)});
                           first += width;
                           if (first >= inner) {
                             first = 0;
                             ++outer;
                           }
                         }
                       });
}

}  // namespace ndops::cpu
