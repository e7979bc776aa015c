#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/slots/window.h"

// The only code of reduce_window that knows the dtype or the instruction set. All that is built on
// it counts in bytes, and is compiled once.

namespace ndops::cpu {

/// The most sources that the sliders hand to one combine.
inline constexpr int kMaxSources = 24;

/// Rows of `width` bytes, each `source_pitch` after the last in every source.
struct RowShape {
  int64_t width;
  int64_t count = 1;
  int64_t source_pitch = 0;
  int64_t target_pitch = 0;
};

using Sources = std::span<const std::byte* const>;

struct RowKernels {
  /// Sets each element of the target to the reduction of that element of all the sources, or to
  /// the identity if there are none. The target overlaps no source.
  void (*combine)(Sources sources, std::byte* target, const RowShape& rows);
  /// Packs together `count` pieces of `bytes` each, taking one piece in every `stride`.
  void (*decimate)(const std::byte* source, std::byte* target, int64_t count, int64_t bytes,
                   int64_t stride);
  int64_t element_bytes;
  /// Whether an element may be counted twice.
  bool idempotent;
};

/// For any numeric dtype but the 16-bit floats.
RowKernels row_kernels(DType dtype, Reducer reducer);

}  // namespace ndops::cpu
