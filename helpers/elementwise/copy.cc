// Strided copies, by element size rather than by dtype.

#include "helpers/elementwise/copy.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/counted.h"
#include "core/slots/elementwise.h"
#include "helpers/elementwise/streaming.h"
#include "helpers/elementwise/tiling.h"
#include "helpers/elementwise/transpose.h"

namespace ndops::cpu {
namespace {

/// Below this many columns, starting a row costs more than copying it.
constexpr int64_t kShortRow = 8;
constexpr int64_t kCopyGrainBytes = 128 << 10;

template <class T>
void copy_element(const T* from, T* to) {
  std::memcpy(to, from, sizeof(T));  // T only stands for the real type's size.
}

void copy_element(const std::string* from, std::string* to) {
  assign_text(*to, *from);
}

template <class T>
void repeat_element(const T* from, T* to, int64_t count) {
  int64_t i = 0;
  if constexpr (std::is_trivially_copyable_v<T>) {
    // Left to itself, the compiler stores one element at a time.
    T value;
    copy_element(from, &value);
    std::array<T, 64 / sizeof(T)> line;
    line.fill(value);
    for (; i + std::ssize(line) <= count; i += line.size()) std::memcpy(to + i, &line, sizeof line);
  }
  for (; i < count; ++i) copy_element(from, to + i);
}

template <class T>
void copy_rows(Plane<const T*> source, Plane<T*> target, int64_t rows, int64_t columns) {
  if (columns < kShortRow && rows > columns) {
    std::swap(rows, columns);
    std::swap(source.row_stride, source.column_stride);
    std::swap(target.row_stride, target.column_stride);
  }
  for (int64_t row = 0; row < rows; ++row) {
    const T* from = source.data + row * source.row_stride;
    T* to = target.data + row * target.row_stride;
    if (std::is_trivially_copyable_v<T> && target.column_stride == 1 && source.column_stride == 1) {
      std::copy_n(from, columns, to);
    } else if (target.column_stride == 1 && source.column_stride == 0) {
      repeat_element(from, to, columns);
    } else {
#pragma GCC unroll 4
      for (int64_t i = 0; i < columns; ++i) {
        copy_element(from + i * source.column_stride, to + i * target.column_stride);
      }
    }
  }
}

/// Whether the vector kernels can take a plane of elements of this size as a transposition.
bool is_transposition(int64_t element, int64_t source_row_stride, int64_t target_column_stride,
                      int64_t rows, int64_t columns) {
  return (element == 4 || element == 8) && source_row_stride == 1 && target_column_stride == 1 &&
         rows >= 4 && columns >= 3;
}

/// T is the float of the elements' size.
template <class T>
void transpose_plane(Plane<const void*> source, Plane<void*> target, int64_t rows, int64_t columns,
                     bool streams) {
  const auto kernel = streams ? stream_transpose<T> : transpose<T>;
  kernel({static_cast<const T*>(source.data), source.column_stride}, columns, rows,
         {static_cast<T*>(target.data), target.row_stride});
}

template <class T>
void copy_plane_of(Plane<const void*> source, Plane<void*> target, int64_t rows, int64_t columns) {
  copy_rows<T>({static_cast<const T*>(source.data), source.row_stride, source.column_stride},
               {static_cast<T*>(target.data), target.row_stride, target.column_stride}, rows,
               columns);
}

/// The loop along which the source's elements lie closest, if that is not the innermost.
int transposed_loop(const LoopNest& loops) {
  int closest = loops.size() - 1;
  for (int i = 0; i < loops.size() - 1; ++i) {
    const int64_t stride = std::abs(loops[i].strides[1]);
    if (stride != 0 && stride < std::abs(loops[closest].strides[1])) closest = i;
  }
  return closest == loops.size() - 1 ? -1 : closest;
}

/// For tiles whose rows are contiguous on both sides.
void stream_runs(const LaunchContext& context, const Tensor& source, const Tiling& tiling,
                 const Tensor& target) {
  const int64_t element = size_of(target.dtype());
  std::byte* const out = target.mutable_bytes();
  const auto stream_tiles = [&](int64_t begin, int64_t end) {
    const RunWriter writer(true);
    tiling.for_each(begin, end, [&](const Tile& tile) {
      for (int64_t row = 0; row < tile.rows; ++row) {
        const auto offset = [&](int k) {
          return (tile.offsets[k] + row * tiling.rows().strides[k]) * element;
        };
        writer.copy(source.bytes() + offset(1), out + offset(0), tile.columns * element);
      }
    });
  };
  context.parallel_for(tiling.count(), ceil_divide(kCopyGrainBytes, tiling.tile_size() * element),
                       stream_tiles);
}

void copy(const LaunchContext& context, const Tensor& source, const Tensor& target) {
  // A tile that is walked across its rows must stay in L1, on both sides.
  constexpr int64_t kTileBytes = 8 << 10;
  constexpr int64_t kTransposedSide = 32;

  const int64_t element = size_of(target.dtype());
  LoopNest loops = with_rows_and_columns(make_loop_nest(std::array{&target, &source}));
  int64_t tile_columns =
      loops.back().strides[0] == 1 ? kCopyGrainBytes / element : kTileBytes / element;
  if (const int across = transposed_loop(loops); across >= 0) {
    std::rotate(loops.begin() + across, loops.begin() + across + 1, loops.end() - 1);
    tile_columns = kTileBytes / element / std::min(kTransposedSide, loops[loops.size() - 2].count);
  }
  const int64_t row_bytes = std::min(tile_columns, loops.back().count) * element;
  int64_t tile_rows = std::max<int64_t>(kTileBytes / row_bytes, 1);
  const Loop& rows = loops[loops.size() - 2];
  const bool streams = target.size_in_bytes() >= kStreamedBytes &&
                       is_transposition(element, rows.strides[1], loops.back().strides[0],
                                        rows.count, loops.back().count) &&
                       std::min(rows.count, loops.back().count) >= kTransposedSide;
  if (streams) {
    // Then only the reading needs long runs.
    tile_columns = kTransposedSide;
    tile_rows = 2 * kTileBytes / element;
  }
  const Tiling tiling(loops, tile_rows, tile_columns);

  std::byte* const out = target.mutable_bytes();
  if (tiling.columns().strides[0] == 1 && tiling.columns().strides[1] == 1 &&
      is_worth_streaming(target, row_bytes)) {
    return stream_runs(context, source, tiling, target);
  }
  const auto copy_tile = [&](const Tile& tile) {
    const Plane<const void*> from{source.bytes() + tile.offsets[1] * element,
                                  tiling.rows().strides[1], tiling.columns().strides[1]};
    const Plane<void*> to{out + tile.offsets[0] * element, tiling.rows().strides[0],
                          tiling.columns().strides[0]};
    if (!streams) return copy_plane(target.dtype(), from, to, tile.rows, tile.columns);
    const auto kernel = element == 4 ? transpose_plane<float> : transpose_plane<double>;
    kernel(from, to, tile.rows, tile.columns, true);
  };
  context.parallel_for(tiling.count(), ceil_divide(kCopyGrainBytes, tiling.tile_size() * element),
                       [&](int64_t begin, int64_t end) { tiling.for_each(begin, end, copy_tile); });
}

}  // namespace

void copy_plane(DType dtype, Plane<const void*> source, Plane<void*> target, int64_t rows,
                int64_t columns) {
  const int64_t element = size_of(dtype);
  if (source.column_stride == 0 && target.column_stride == 1 && element == 4 &&
      columns >= kShortRow) {
    return spread_over_rows({static_cast<const float*>(source.data), source.row_stride}, rows,
                            columns, {static_cast<float*>(target.data), target.row_stride});
  }
  if (is_transposition(element, source.row_stride, target.column_stride, rows, columns)) {
    const auto kernel = element == 4 ? transpose_plane<float> : transpose_plane<double>;
    return kernel(source, target, rows, columns, false);
  }
  switch (element) {
    case 1:
      return copy_plane_of<uint8_t>(source, target, rows, columns);
    case 2:
      return copy_plane_of<uint16_t>(source, target, rows, columns);
    case 4:
      return copy_plane_of<uint32_t>(source, target, rows, columns);
    case 8:
      return copy_plane_of<uint64_t>(source, target, rows, columns);
    default:
      return copy_plane_of<std::string>(source, target, rows, columns);
  }
}

REGISTER_HELPER(helpers::copy, cpu, copy);

}  // namespace ndops::cpu
