#pragma once

#include <cstdint>

#include "blas/packed_gemm.h"

namespace ndops::cpu {

/// A tile in the Winograd domain: for each of its size * size points, `channels` values.
template <class T>
struct TransformedTile {
  T* data;
  int64_t point_stride;
  /// Room is left after them for the rest of the last vector.
  int64_t channels;
};

/// Part of a square of pixels; the rest lies outside the image.
struct TileExtent {
  /// The number of the square's top left pixel, even if that lies outside.
  int64_t pixel;
  int64_t image_width;
  int first_row;
  int end_row;
  int first_column;
  int end_column;
};

/// The three transforms of one tile size on one instruction set, vectorised across channels.
template <class T>
struct WinogradKernels {
  int input_size;
  int output_size;

  /// From 9 taps at these offsets.
  void (*transform_filter)(const T* taps, const int64_t* tap_offsets, const TransformedTile<T>& to);
  /// Pixels outside the extent are zero.
  void (*transform_input)(blas::Rows<const T> image, const TileExtent& extent,
                          const TransformedTile<T>& to);
  /// Only pixels inside the extent are written.
  void (*transform_output)(const TransformedTile<T>& from, const TileExtent& extent,
                           const blas::Output<T>& output);

  /// `output_size` is 2 or 4.
  static WinogradKernels best(int output_size);
};

}  // namespace ndops::cpu
