#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ndops/tensor.h"

namespace ndops::codecs {

/// What turns a stored picture upright: first the flips, then the transposition.
struct Orientation {
  bool flips_rows = false;     ///< The last stored row comes first.
  bool flips_columns = false;  ///< The last stored column comes first.
  bool transposed = false;

  bool is_upright() const { return !flips_rows && !flips_columns && !transposed; }
};

/// Starts EXIF data in a JPEG, and in the PNGs of some writers.
inline constexpr std::string_view kExifPrefix("Exif\0\0", 6);

/// The orientation in an EXIF block. Without a valid one the picture counts as upright, as it does
/// in viewers: damaged metadata is common, and leaves the pixels whole.
Orientation exif_orientation(std::string_view exif);

/// Copies `count` stored rows, the first of which is row `first_row`, to their places in `image`,
/// which is upright, contiguous and [height, width, channels] of the same pixels.
void place_rows(Orientation orientation, const std::byte* rows, int64_t first_row, int64_t count,
                const Tensor& image);

}  // namespace ndops::codecs
