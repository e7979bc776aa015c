#pragma once

#include <cstdint>
#include <vector>

#include "ndops/tensor.h"

// Labelling works on runs, the longest stretches of equal foreground pixels within a row, and on
// strips, stretches of rows of one image. Runs and components are numbered from 0 within their
// strip, in raster order.

namespace ndops::cpu {

/// 64 pixels of a row, a bit each.
struct RunWord {
  uint64_t foreground;
  uint64_t starts;  ///< The first pixel of each run.
};

/// A contact across the seam between a strip and the one above it.
struct SeamContact {
  uint32_t run_above;  ///< Counted within the last row above.
  uint32_t component;
};

/// Fewer than 2^32 pixels, so that 32 bits number its runs.
struct Strip {
  int64_t first_row = 0;  ///< Counted through the whole batch.
  int64_t rows = 0;
  bool has_seam_above = false;
  bool has_seam_below = false;
  /// Room for the words of each row.
  RunWord* words = nullptr;
  /// Room for an entry a pixel: the union-find parent of each run, and in the end its component.
  uint32_t* runs = nullptr;

  // What label_strip() finds.
  uint32_t run_count = 0;
  uint32_t component_count = 0;
  std::vector<SeamContact> contacts_above;
  /// The component of each run in the last row, if there is a seam below.
  std::vector<uint32_t> last_row;
};

/// Finds the runs of a strip of `images` and joins them into components.
void label_strip(const Tensor& images, bool diagonals, Strip& strip);

/// paint_strip() needs room for a row's labels and this many more.
inline constexpr int64_t kRowLabelSlack = 8;

/// Writes the strip's pixels of `labels`, given each component's label. Both pointers are to
/// labels.dtype(). Strip::runs may lie in those very pixels.
void paint_strip(const Strip& strip, const void* component_labels, void* row_scratch,
                 const Tensor& labels);

}  // namespace ndops::cpu
