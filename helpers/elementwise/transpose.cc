#include "helpers/elementwise/transpose.h"

#include <cstring>

#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blas/tile-inl.h"

#include "helpers/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

using namespace blas::HWY_NAMESPACE;
using blas::Rows;

int64_t size_or(Whole /*count*/, int64_t whole) {
  return whole;
}
int64_t size_or(int64_t count, int64_t /*whole*/) {
  return count;
}

/// Each round of parting even from odd elements moves one bit of the column index to the row's.
/// Inlined into a loop, its 32 addresses would each become a variable on the stack.
template <bool Streams = false, class T, class Count>
HWY_NOINLINE void transpose_square(Rows<const T> from, Count rows, Count columns, Rows<T> to) {
  constexpr int kN = kLanes<T>;
  const hn::ScalableTag<T> d;
  Vector<T> square[kN];
  NDOPS_UNROLL for (int i = 0; i < kN; ++i) {
    square[i] = i < size_or(rows, kN) ? load(from[i], columns) : hn::Zero(d);
  }
#if HWY_TARGET != HWY_SCALAR
  NDOPS_UNROLL for (int round = 1; round < kN; round *= 2) {
    Vector<T> parted[kN];
    NDOPS_UNROLL for (int i = 0; i < kN / 2; ++i) {
      parted[i] = hn::ConcatEven(d, square[2 * i + 1], square[2 * i]);
      parted[kN / 2 + i] = hn::ConcatOdd(d, square[2 * i + 1], square[2 * i]);
    }
    NDOPS_UNROLL for (int i = 0; i < kN; ++i) square[i] = parted[i];
  }
#endif
  NDOPS_UNROLL for (int i = 0; i < kN; ++i) {
    if constexpr (Streams) {
      hn::Stream(square[i], d, to[i]);
    } else if (i < size_or(columns, kN)) {
      store(square[i], to[i], rows);
    }
  }
}

template <class T>
HWY_NOINLINE void transpose_matrix(Rows<const T> from, int64_t rows, int64_t columns, Rows<T> to) {
  constexpr int64_t kN = kLanes<T>;
  int64_t first_column = 0;
  // Three planes of colours would leave most of a square empty.
  for (; rows == 3 && to.stride == 3 && first_column + kN <= columns; first_column += kN) {
    hn::StoreInterleaved3(load(from[0] + first_column), load(from[1] + first_column),
                          load(from[2] + first_column), hn::ScalableTag<T>(), to[first_column]);
  }
  // Within a block, one side is a few streams that the processor can follow, and the other side is
  // small enough to stay in cache.
  constexpr int64_t kBlock = 256;
  const bool is_wide = columns > rows;
  const int64_t block_rows = is_wide ? kN : kBlock;
  const int64_t block_columns = is_wide ? kBlock : kN;
  const int64_t blocks_down = ceil_divide(rows, block_rows);
  const int64_t blocks_across = ceil_divide(columns - first_column, block_columns);
  for (int64_t block = 0; block < blocks_down * blocks_across; ++block) {
    const int64_t top = (is_wide ? block % blocks_down : block / blocks_across) * block_rows;
    const int64_t left =
        first_column + (is_wide ? block / blocks_down : block % blocks_across) * block_columns;
    for (int64_t row = top; row < std::min(top + block_rows, rows); row += kN) {
      for (int64_t column = left; column < std::min(left + block_columns, columns); column += kN) {
        const Rows<const T> source{from[row] + column, from.stride};
        const Rows<T> target{to[column] + row, to.stride};
        // A band crosses each plane too briefly for the processor to notice, so the planes of the
        // next block are fetched here.
        const int64_t next_planes = is_wide ? rows - row - kN : columns - column - kN;
        const int64_t next_stride = opaque(is_wide ? source.stride : target.stride);
        const T* const next = is_wide ? source[kN] : target[kN];
        for (int64_t i = 0; i < std::min(kN, next_planes); ++i) {
          __builtin_prefetch(next + i * next_stride, 0, 2);
        }
        if (row + kN <= rows && column + kN <= columns) {
          transpose_square(source, Whole{}, Whole{}, target);
        } else {
          transpose_square(source, std::min(kN, rows - row), std::min(kN, columns - column),
                           target);
        }
      }
    }
  }
}

template <class T>
HWY_INLINE void transpose_any(Rows<const T> from, int64_t rows, int64_t columns, Rows<T> to,
                              bool streams) {
  constexpr int64_t kN = kLanes<T>;
  constexpr int64_t kLine = 64 / sizeof(T);
  if (!streams || kN == 1 || reinterpret_cast<uintptr_t>(to[0]) % 64 != 0 ||
      to.stride % kLine != 0) {
    return transpose_matrix(from, rows, columns, to);
  }
  const int64_t whole_rows = rows / kLine * kLine;
  const int64_t whole_columns = columns / kN * kN;
  for (int64_t top = 0; top < whole_rows; top += kLine) {
    for (int64_t column = 0; column < whole_columns; column += kN) {
      for (int64_t row = top; row < top + kLine; ++row) prefetch<64>(from[row] + column, 256);
      // A line must be finished before the processor runs out of buffers for it.
      for (int64_t row = top; row < top + kLine; row += kN) {
        transpose_square<true>(Rows<const T>{from[row] + column, from.stride}, Whole{}, Whole{},
                               Rows<T>{to[column] + row, to.stride});
      }
    }
  }
  hwy::FlushStream();
  if (whole_columns < columns) {
    transpose_matrix<T>({from[0] + whole_columns, from.stride}, whole_rows, columns - whole_columns,
                        {to[whole_columns], to.stride});
  }
  if (whole_rows < rows) {
    transpose_matrix<T>({from[whole_rows], from.stride}, rows - whole_rows, columns,
                        {to[0] + whole_rows, to.stride});
  }
}

void transpose_floats(Rows<const float> from, int64_t rows, int64_t columns, Rows<float> to,
                      bool streams) {
  transpose_any(from, rows, columns, to, streams);
}

void transpose_doubles(Rows<const double> from, int64_t rows, int64_t columns, Rows<double> to,
                       bool streams) {
  transpose_any(from, rows, columns, to, streams);
}

void spread_floats(Rows<const float> from, int64_t rows, int64_t columns, Rows<float> to) {
  for (int64_t row = 0; row < rows; ++row) {
    float value = 0;
    std::memcpy(&value, from[row], sizeof value);  // It may only stand for another type's bits.
    const Vector<float> values = hn::Set(hn::ScalableTag<float>(), value);
    float* const target = to[row];
    for_each_vector<float>(
        columns, [&](int64_t i, auto count) HWY_ATTR { store(values, target + i, count); });
  }
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(transpose_floats);
HWY_EXPORT(transpose_doubles);
HWY_EXPORT(spread_floats);

namespace {

template <class T>
auto transposer() {
  if constexpr (std::is_same_v<T, float>) {
    return &HWY_DYNAMIC_DISPATCH(transpose_floats);
  } else {
    return &HWY_DYNAMIC_DISPATCH(transpose_doubles);
  }
}

}  // namespace

template <class T>
void transpose(blas::Rows<const T> from, int64_t rows, int64_t columns, blas::Rows<T> to) {
  transposer<T>()(from, rows, columns, to, false);
}

template <class T>
void stream_transpose(blas::Rows<const T> from, int64_t rows, int64_t columns, blas::Rows<T> to) {
  transposer<T>()(from, rows, columns, to, true);
}

void spread_over_rows(blas::Rows<const float> from, int64_t rows, int64_t columns,
                      blas::Rows<float> to) {
  HWY_DYNAMIC_DISPATCH(spread_floats)(from, rows, columns, to);
}

template void transpose(blas::Rows<const float>, int64_t, int64_t, blas::Rows<float>);
template void transpose(blas::Rows<const double>, int64_t, int64_t, blas::Rows<double>);
template void stream_transpose(blas::Rows<const float>, int64_t, int64_t, blas::Rows<float>);
template void stream_transpose(blas::Rows<const double>, int64_t, int64_t, blas::Rows<double>);

}  // namespace ndops::cpu
#endif
