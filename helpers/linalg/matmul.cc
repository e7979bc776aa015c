// Cuts products into tiles for the threads, and each tile's depth into panels. A panel that the
// kernel cannot read where it lies (16-bit floats, gaps, strides past 32 bits) is copied first, so
// no operand is ever copied whole.

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <type_traits>

#include "blas/openblas.h"
#include "core/allocator.h"
#include "core/convert_element.h"
#include "core/integer_math.h"
#include "core/slots/linalg.h"
#include "helpers/elementwise/copy.h"
#include "helpers/elementwise/kernels.h"
#include "helpers/linalg/integer_product.h"

namespace ndops::cpu {
namespace {

using blas::Matrix;

/// The multiply-adds that are worth handing to another thread.
constexpr double kMatmulGrain = 1 << 19;
/// Reading an operand's element from memory takes about as long as this many.
constexpr double kLoadCost = 12;

struct TileSize {
  int64_t rows;
  int64_t columns;
  int64_t depth;
};

template <class T>
Matrix<T> block_of(Matrix<T> matrix, int64_t row, int64_t rows, int64_t column, int64_t columns) {
  return {matrix.data + row * matrix.row_stride + column * matrix.column_stride,
          std::min(rows, matrix.rows - row), std::min(columns, matrix.columns - column),
          matrix.row_stride, matrix.column_stride};
}

/// Matrix number `index` of a batch that starts at `data`.
template <class T>
Matrix<T> matrix_at(T* data, const Tensor& batch, int64_t index) {
  const int rank = batch.rank();
  const Shape& shape = batch.shape();
  const Strides& strides = batch.strides();
  for (int axis = rank - 3; index > 0; index /= shape[axis--]) {
    data += index % shape[axis] * strides[axis];
  }
  return {data, shape[rank - 2], shape[rank - 1], strides[rank - 2], strides[rank - 1]};
}

template <class T>
T* at_least(Scratch<T>& scratch, int64_t size) {
  if (scratch.size() < size) scratch = Scratch<T>(size);
  return scratch.data();
}

/// One thread's means of multiplying tiles of T.
template <class T>
class TileMultiplier {
 public:
  using Sum = std::conditional_t<HalfFloat<T>, float, T>;

  static bool reads_in_place(Matrix<const T> panel) {
    return !HalfFloat<T> &&
           (panel.is_row_major() || (!std::is_integral_v<T> && panel.transposed().is_row_major()));
  }

  TileMultiplier() {
    if constexpr (!std::is_integral_v<T>) blas_.emplace();
  }

  void multiply(Matrix<const T> a, Matrix<const T> b, Matrix<T> c, int64_t depth) {
    if constexpr (!HalfFloat<T>) {
      if (c.is_row_major()) return sum_panels(a, b, c, depth);
    }
    Sum* const sums = at_least(sums_, c.rows * c.columns);
    sum_panels(a, b, {sums, c.rows, c.columns, c.columns, 1}, depth);
    const ConvertKernel narrow = convert_kernel(kDTypeOf<Sum>, kDTypeOf<T>);
    for (int64_t row = 0; row < c.rows; ++row) {
      narrow(sums + row * c.columns, c.data + row * c.row_stride, c.columns);
    }
  }

 private:
  void sum_panels(Matrix<const T> a, Matrix<const T> b, Matrix<Sum> c, int64_t depth) {
    for (int64_t k = 0; k < a.columns; k += depth) {
      const Matrix<const Sum> left = readable(block_of(a, 0, a.rows, k, depth), left_);
      const Matrix<const Sum> right = readable(block_of(b, k, depth, 0, b.columns), right_);
      if constexpr (std::is_integral_v<T>) {
        multiply_integers(left, right, c, k > 0);
      } else if (blas_) {
        blas_->multiply(left, right, c, k > 0);
      }
    }
  }

  Matrix<const Sum> readable(Matrix<const T> panel, Scratch<Sum>& room) {
    if constexpr (!HalfFloat<T>) {
      if (reads_in_place(panel)) return panel;
    }
    if (!std::is_integral_v<T> && std::abs(panel.row_stride) < std::abs(panel.column_stride)) {
      return dense_copy(panel.transposed(), room).transposed();
    }
    return dense_copy(panel, room);
  }

  Matrix<const Sum> dense_copy(Matrix<const T> panel, Scratch<Sum>& room) {
    const auto [data, rows, columns, row_stride, column_stride] = panel;
    const auto gather = [&](T* target) {
      copy_plane(kDTypeOf<T>, {panel.data, panel.row_stride, panel.column_stride},
                 {target, panel.columns, 1}, panel.rows, panel.columns);
      return target;
    };
    Sum* const copy = at_least(room, rows * columns);
    if constexpr (HalfFloat<T>) {
      const ConvertKernel widen = convert_kernel(kDTypeOf<T>, kDTypeOf<Sum>);
      if (column_stride != 1 || row_stride == columns) {
        widen(column_stride == 1 ? data : gather(at_least(gathered_, rows * columns)), copy,
              rows * columns);
      } else {
        for (int64_t i = 0; i < rows; ++i)
          widen(data + i * row_stride, copy + i * columns, columns);
      }
    } else {
      gather(copy);
    }
    return {copy, rows, columns, columns, 1};
  }

  std::optional<blas::OpenBlas> blas_;
  Scratch<Sum> left_;
  Scratch<Sum> right_;
  Scratch<Sum> sums_;
  Scratch<T> gathered_;
};

/// Tiles within `largest`, and as square as can be, as each packs its own rows and columns. There
/// are as few of them as keep `threads` equally busy.
TileSize choose_tile(int64_t batch, int64_t rows, int64_t columns, TileSize largest, int threads) {
  constexpr int64_t kUnit = 16;  // A multiple of the kernels' own tiles.
  constexpr int kEnoughPerThread = 6;
  int64_t down = ceil_divide(rows, largest.rows);
  int64_t across = ceil_divide(columns, largest.columns);
  for (int64_t tiles = batch * down * across;
       tiles % threads != 0 && tiles < kEnoughPerThread * threads; tiles = batch * down * across) {
    const int64_t height = ceil_divide(rows, down);
    const int64_t width = ceil_divide(columns, across);
    if (std::max(height, width) <= kUnit) break;
    ++(height >= width ? down : across);
  }
  return {round_up(ceil_divide(rows, down), kUnit), round_up(ceil_divide(columns, across), kUnit),
          largest.depth};
}

template <class T>
void multiply_batches(const LaunchContext& context, const Tensor& a, const Tensor& b,
                      const Tensor& product) {
  // OpenBLAS blocks for the cache by itself; the sides bound the memory that it packs into.
  constexpr TileSize kInPlace{4096, 4096, 1 << 30};
  constexpr TileSize kCopied{1024, 1024, 256};
  constexpr TileSize kInteger{256, 256, 128};

  const T* const a_data = a.data<T>();
  const T* const b_data = b.data<T>();
  T* const c_data = product.mutable_data<T>();
  const int64_t rows = product.dim(-2);
  const int64_t columns = product.dim(-1);
  const int64_t batch = product.size() / (rows * columns);
  const bool in_place = TileMultiplier<T>::reads_in_place(matrix_at(a_data, a, 0)) &&
                        TileMultiplier<T>::reads_in_place(matrix_at(b_data, b, 0));
  const double work =
      static_cast<double>(batch) * a.dim(-1) * (rows * columns + kLoadCost * (rows + columns));
  const int threads =
      static_cast<int>(std::clamp<double>(work / kMatmulGrain, 1, context.thread_count()));
  const TileSize largest = std::is_integral_v<T> ? kInteger : in_place ? kInPlace : kCopied;
  const TileSize tile = choose_tile(batch, rows, columns, largest, threads);
  const int64_t across = ceil_divide(columns, tile.columns);
  const int64_t tiles = ceil_divide(rows, tile.rows) * across;

  const auto multiply_tiles = [&](int64_t begin, int64_t end) {
    TileMultiplier<T> multiplier;
    for (int64_t task = begin; task < end; ++task) {
      const int64_t index = task / tiles;
      const int64_t row = task % tiles / across * tile.rows;
      const int64_t column = task % across * tile.columns;
      const Matrix<const T> left = matrix_at(a_data, a, index);
      const Matrix<const T> right = matrix_at(b_data, b, index);
      const Matrix<T> result{c_data + index * rows * columns, rows, columns, columns, 1};
      multiplier.multiply(block_of(left, row, tile.rows, 0, left.columns),
                          block_of(right, 0, right.rows, column, tile.columns),
                          block_of(result, row, tile.rows, column, tile.columns), tile.depth);
    }
  };
  LaunchContext{context.device, threads}.parallel_for(batch * tiles, 1, multiply_tiles);
}

void matmul(const LaunchContext& context, const Tensor& a, const Tensor& b, const Tensor& product) {
  dispatch<kFloats | kIndices>(a.dtype(),
                               [&]<class T>() { multiply_batches<T>(context, a, b, product); });
}

}  // namespace

REGISTER_HELPER(helpers::matmul, cpu, matmul);

}  // namespace ndops::cpu
