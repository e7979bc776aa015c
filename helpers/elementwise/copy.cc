// Strided copies, by element size rather than by dtype.

#include "helpers/elementwise/copy.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/slots/elementwise.h"
#include "helpers/elementwise/tiling.h"

namespace ndops::cpu {
namespace {

/// Below this many columns, starting a row costs more than copying it.
constexpr int64_t kShortRow = 8;

template <class T>
void copy_element(const T* from, T* to) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    std::memcpy(to, from, sizeof(T));  // T only stands for the real type's size.
  } else {
    *to = *from;
  }
}

template <class T>
void repeat_element(const T* from, T* to, int64_t count) {
  T value;
  copy_element(from, &value);
  int64_t i = 0;
  if constexpr (std::is_trivially_copyable_v<T>) {
    // Left to itself, the compiler stores one element at a time.
    std::array<T, 64 / sizeof(T)> line;
    line.fill(value);
    for (; i + std::ssize(line) <= count; i += line.size()) std::memcpy(to + i, &line, sizeof line);
  }
  for (; i < count; ++i) copy_element(&value, to + i);
}

/// Writes the transpose of a 4x4 block, in the 16-byte vectors that every target has.
void transpose_4x4(const uint32_t* source, int64_t source_stride, uint32_t* target,
                   int64_t target_stride) {
  using Vector = uint32_t __attribute__((vector_size(16)));
  const auto load = [&](int line) {
    Vector vector;
    std::memcpy(&vector, source + line * source_stride, sizeof vector);
    return vector;
  };
  const auto store = [&](int line, Vector vector) {
    std::memcpy(target + line * target_stride, &vector, sizeof vector);
  };
  const auto zip_low = [](Vector a, Vector b) { return __builtin_shufflevector(a, b, 0, 4, 1, 5); };
  const auto zip_high = [](Vector a, Vector b) {
    return __builtin_shufflevector(a, b, 2, 6, 3, 7);
  };
  const Vector even_low = zip_low(load(0), load(2));
  const Vector even_high = zip_high(load(0), load(2));
  const Vector odd_low = zip_low(load(1), load(3));
  const Vector odd_high = zip_high(load(1), load(3));
  store(0, zip_low(even_low, odd_low));
  store(1, zip_high(even_low, odd_low));
  store(2, zip_low(even_high, odd_high));
  store(3, zip_high(even_high, odd_high));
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
    if (target.column_stride == 1 && source.column_stride == 1) {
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

template <class T>
void copy_plane_of(Plane<const void*> source, Plane<void*> target, int64_t rows, int64_t columns) {
  const auto from = [&](int64_t row, int64_t column) {
    return Plane<const T*>{static_cast<const T*>(source.data) + row * source.row_stride +
                               column * source.column_stride,
                           source.row_stride, source.column_stride};
  };
  const auto to = [&](int64_t row, int64_t column) {
    return Plane<T*>{
        static_cast<T*>(target.data) + row * target.row_stride + column * target.column_stride,
        target.row_stride, target.column_stride};
  };
  if constexpr (std::is_same_v<T, uint32_t>) {
    if (source.row_stride == 1 && target.column_stride == 1 && rows >= 4 && columns >= 4) {
      // The last block of each direction steps back to end at the edge.
      for (int64_t next_row = 0; next_row < rows; next_row += 4) {
        const int64_t row = std::min(next_row, rows - 4);
        for (int64_t next_column = 0; next_column < columns; next_column += 4) {
          const int64_t column = std::min(next_column, columns - 4);
          transpose_4x4(from(row, column).data, source.column_stride, to(row, column).data,
                        target.row_stride);
        }
      }
      return;
    }
  }
  copy_rows(from(0, 0), to(0, 0), rows, columns);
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

void copy(const LaunchContext& context, const Tensor& source, const Tensor& target) {
  // A tile that is walked across its rows must stay in L1, on both sides.
  constexpr int64_t kTileBytes = 8 << 10;
  constexpr int64_t kTransposedSide = 32;
  constexpr int64_t kGrainBytes = 128 << 10;

  const int64_t element = size_of(target.dtype());
  LoopNest loops = with_rows_and_columns(make_loop_nest(std::array{&target, &source}));
  int64_t tile_columns =
      loops.back().strides[0] == 1 ? kGrainBytes / element : kTileBytes / element;
  if (const int across = transposed_loop(loops); across >= 0) {
    std::rotate(loops.begin() + across, loops.begin() + across + 1, loops.end() - 1);
    tile_columns = kTileBytes / element / std::min(kTransposedSide, loops[loops.size() - 2].count);
  }
  const int64_t row_bytes = std::min(tile_columns, loops.back().count) * element;
  const Tiling tiling(loops, std::max<int64_t>(kTileBytes / row_bytes, 1), tile_columns);

  std::byte* const out = target.mutable_bytes();
  const auto copy_tile = [&](const Tile& tile) {
    copy_plane(
        target.dtype(),
        {source.bytes() + tile.offsets[1] * element, tiling.rows().strides[1],
         tiling.columns().strides[1]},
        {out + tile.offsets[0] * element, tiling.rows().strides[0], tiling.columns().strides[0]},
        tile.rows, tile.columns);
  };
  context.parallel_for(tiling.count(), ceil_divide(kGrainBytes, tiling.tile_size() * element),
                       [&](int64_t begin, int64_t end) { tiling.for_each(begin, end, copy_tile); });
}

}  // namespace

void copy_plane(DType dtype, Plane<const void*> source, Plane<void*> target, int64_t rows,
                int64_t columns) {
  switch (size_of(dtype)) {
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
