#pragma once

#include <array>
#include <cstdint>

#include "blas/packed_gemm.h"
#include "core/allocator.h"

namespace ndops::cpu {

/// The points of the largest tile.
inline constexpr int kMostPoints = 36;

/// Room for `count` items of `size` elements, in an odd number of cache lines, so that things which
/// lie this far apart fall in different cache sets.
template <class T>
constexpr int64_t odd_stride(int64_t count, int64_t size) {
  constexpr int64_t kLine = blas::kCacheLineBytes / sizeof(T);
  return (ceil_divide(count * size, kLine) | 1) * kLine;
}

/// Vectors of channels in the Winograd domain, which are always whole: the lanes past the last
/// channel are zero. Strides are in elements.
template <class T>
struct Points {
  T* data;
  int64_t point_stride;
  int64_t vector_stride;
  int64_t tile_stride;

  Points from_tile(int64_t tile) const {
    return {data + tile * tile_stride, point_stride, vector_stride, tile_stride};
  }
};

/// The pixels of a tile of the input, row by row: each at its pointer plus `offset`.
template <class T>
struct InputTile {
  const T* const* pixels;
  int64_t offset;
};

/// The part of a tile of the output that lies inside the image.
struct OutputTile {
  int64_t first_pixel;
  int64_t image_width;
  int rows;
  int columns;
};

/// The product of one point's matrix of tiles by channels and its panel of weights.
template <class T>
struct PointProduct {
  /// Its tiles lie a vector apart.
  Points<T> inputs;
  int64_t tiles;
  int64_t depth;
  const T* weights;
  int64_t vectors;
  Points<T> results;
  blas::Stream& next_weights;
  blas::Prefetcher& next_pixels;
};

/// The steps of one tile size on one instruction set, vectorised across channels.
template <class T>
struct WinogradKernels {
  int input_size;
  int output_size;

  /// From 9 taps at these offsets.
  void (*transform_filter)(const T* taps, const int64_t* tap_offsets, int64_t channels,
                           const Points<T>& to);
  void (*transform_input)(const InputTile<T>& tile, int64_t channels, const Points<T>& to);
  /// The points of `from` lie a vector apart.
  void (*transform_output)(const Points<T>& from, int64_t channels, const OutputTile& tile,
                           const blas::Output<T>& output);

  /// `output_size` is 2 or 4.
  static WinogradKernels best(int output_size);
};

/// The products of F(4x4, 3x3) from filters that are transformed in registers as they are read.
/// That takes half as much again of the arithmetic, but a quarter of the memory.
template <class T>
struct FilterProduct {
  static constexpr int64_t kTiles = 4;

  /// In both these and the results, points lie a vector apart, and tiles an odd_stride().
  Points<T> inputs;
  /// A multiple of kTiles.
  int64_t tiles;
  int64_t depth;  ///< At least 1.
  /// [input][tap][one vector of outputs], and the end of all weights.
  const T* weights;
  const T* weights_end;
  Points<T> results;
  blas::Prefetcher& next_pixels;
};

template <class T>
struct WinogradProducts {
  blas::PanelLayout layout;
  /// The most tiles that a kernel takes at once, by its vectors less one.
  std::array<int, 4> tiles_at_once;
  void (*multiply)(const PointProduct<T>& product);
  /// Null but for float32 on AVX-512: it needs 32 registers, and loads within multiply-adds.
  void (*multiply_filters)(const FilterProduct<T>& product);

  static WinogradProducts best();
};

}  // namespace ndops::cpu
