#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "blas/output.h"
#include "blas/prefetcher.h"
#include "core/integer_math.h"

// C = A * B for float and double, where B, the weights, is packed once.
//
// A is never packed or copied. Its rows are reached through pointers, a stretch (a "tap") at a
// time, so one kernel serves a plain matrix, with one tap a row, and a convolution, with a tap for
// each input pixel under the window.

namespace ndops::blas {

/// The rows that the micro-kernel keeps in registers. Six pointers leave enough general registers,
/// and six rows of 4 vectors (or 2, with 16 registers) leave room for the operands.
inline constexpr int kTileRows = 6;

/// One stretch of each of a tile's rows. A null first pointer means that all of them are zeros.
template <class T>
using Tap = std::array<const T*, kTileRows>;

/// Up to kTileRows rows of A, and where their results go.
template <class T>
struct RowTile {
  const Tap<T>* taps;
  /// Added to their pointers, so that tiles can share taps.
  int64_t tap_offset;
  int rows;
  /// The output's row for each.
  std::array<int64_t, kTileRows> targets;
};

/// A pass covers about this much of a product's depth, so that a block of A and two stretches of
/// a panel, the one in use and the next, fit in L2 together.
inline constexpr int64_t kPassDepth = 512;

/// Part of a product's depth: some whole taps, or part of one.
struct Pass {
  int64_t first_tap;
  int64_t tap_count;
  /// The elements that count in each tap.
  int64_t first;
  int64_t depth;
  /// The first of its rows of B.
  int64_t start;
  bool is_last;

  int64_t rows() const { return tap_count * depth; }
};

/// Calls visit(pass) for nearly equal passes of about `most` rows over `tap_count` taps of `depth`
/// elements, in order.
template <class Visit>
void for_each_pass(int64_t tap_count, int64_t depth, int64_t most, const Visit& visit) {
  const int64_t total = tap_count * depth;
  if (total <= most) {
    visit(Pass{0, tap_count, 0, depth, 0, true});
    return;
  }
  const int64_t taps = ceil_divide(tap_count, ceil_divide(total, most));
  const int64_t step = ceil_divide(depth, ceil_divide(depth, most));
  for (int64_t tap = 0; tap < tap_count; tap += taps) {
    for (int64_t first = 0; first < depth; first += step) {
      Pass pass{tap,
                std::min(taps, tap_count - tap),
                first,
                std::min(step, depth - first),
                tap * depth + first,
                false};
      pass.is_last = pass.start + pass.rows() == total;
      visit(pass);
    }
  }
}

/// One pass of the product of some row tiles and one panel of B. The first pass sets the output,
/// later ones add to it, and the last finishes it.
template <class T>
struct PanelProduct {
  std::span<const RowTile<T>> tiles;
  /// Added to each tap's pointers.
  int64_t tap_offset;
  Pass pass;
  /// [the whole depth][the columns, padded to whole vectors], aligned to a vector.
  const T* panel;
  int64_t columns;
  const Output<T>& output;
  Stream next_weights;
  Prefetcher& next_pixels;
};

/// The widest panel of columns that a kernel takes.
struct PanelLayout {
  int64_t lanes;
  int64_t vectors;

  int64_t width() const { return vectors * lanes; }
  int64_t padded(int64_t columns) const { return round_up(columns, lanes); }
};

/// The GEMM of one instruction set. Weights that are packed in its layout serve only it.
template <class T>
struct PackedGemm {
  PanelLayout layout;
  void (*multiply)(const PanelProduct<T>& product);

  static PackedGemm best();
};

/// The size of a core's own cache, which holds a block of A and a panel while they are multiplied.
int64_t l2_cache_bytes();

}  // namespace ndops::blas
