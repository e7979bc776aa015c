// A task is a span of one head's queries. It packs a block of keys and values at a time, and takes
// a few queries at a time through both products and the softmax between, so their scores never
// leave the cache. Where a later block raises a query's largest score, its sums are scaled down.

#include "core/slots/attention.h"

#include <array>

#include "blas/packed_gemm.h"
#include "core/allocator.h"
#include "core/folds.h"
#include "helpers/attention/kernels.h"

namespace ndops::cpu {
namespace {

constexpr int64_t kBlockKeys = 256;
constexpr int64_t kQueryBlockTiles = 4;
constexpr int64_t kBlockQueries = kQueryBlockTiles * blas::kTileRows;
/// Enough queries that packing takes about a hundredth of the time.
constexpr int64_t kSpanQueries = 20 * kBlockQueries;
/// Fewer multiplications than these are done before another thread joins in.
constexpr double kLeastSharedWork = 200e3;

/// Of the matrix with this row-major number among the batch axes.
int64_t matrix_offset(const Tensor& tensor, int64_t number) {
  int64_t offset = 0;
  for (int axis = tensor.rank() - 3; axis >= 0; number /= tensor.shape()[axis--]) {
    offset += number % tensor.shape()[axis] * tensor.strides()[axis];
  }
  return offset;
}

int64_t row_stride(const Tensor& tensor) {
  return tensor.strides()[tensor.rank() - 2];
}

template <class T>
class Attention {
 public:
  Attention(const helpers::AttentionTensors& tensors, const helpers::Scoring& scoring, int64_t span)
      : tensors_(tensors),
        scoring_(scoring),
        keys_(tensors.key.dim(-2)),
        depth_(tensors.key.dim(-1)),
        columns_(tensors.value.dim(-1)),
        span_(span),
        block_keys_(round_up(ceil_divide(keys_, ceil_divide(keys_, kBlockKeys)), layout().lanes)),
        sums_stride_(layout().padded(columns_)) {}

  /// The elements of scratch memory that a task takes.
  int64_t room_size() const {
    return round_up(
        block_keys_ * (depth_ + sums_stride_ + kBlockQueries) + span_ * (sums_stride_ + 2),
        kAlignment);
  }

  void run(int64_t head, int64_t first_query, T* room) const {
    const int64_t queries = std::min(span_, tensors_.query.dim(-2) - first_query);
    const auto rows_of = [&](const Tensor& tensor) {
      if (!tensor.defined()) return StridedRows<const T>{};
      return StridedRows<const T>{tensor.data<T>() + matrix_offset(tensor, head),
                                  row_stride(tensor)};
    };
    const StridedRows<const T> query = rows_of(tensors_.query).from(first_query);
    const StridedRows<const T> mask = rows_of(tensors_.mask);
    const StridedRows<T> result = StridedRows<T>{tensors_.result.template mutable_data<T>() +
                                                     matrix_offset(tensors_.result, head),
                                                 row_stride(tensors_.result)}
                                      .from(first_query);

    T* const packed_keys = room;
    T* const packed_values = packed_keys + block_keys_ * depth_;
    const StridedRows<T> scores{packed_values + block_keys_ * sums_stride_, block_keys_};
    const StridedRows<T> sums{scores[kBlockQueries], sums_stride_};
    T* const largest = sums[span_];
    T* const totals = largest + span_;

    // Queries that see nothing still take one hidden key, which sets their sums and totals.
    const auto keys_for = [&](int64_t query_end) {
      return std::max<int64_t>(scoring_.visible_keys(first_query + query_end - 1, keys_), 1);
    };
    for (int64_t first_key = 0; first_key < keys_for(queries); first_key += block_keys_) {
      const int64_t packed = std::min(block_keys_, keys_for(queries) - first_key);
      pack(rows_of(tensors_.key).from(first_key), rows_of(tensors_.value).from(first_key), packed,
           packed_keys, packed_values);
      for (int64_t row = 0; row < queries; row += kBlockQueries) {
        const int64_t rows = std::min(kBlockQueries, queries - row);
        const int64_t left = keys_for(row + rows) - first_key;
        if (left <= 0) continue;
        const int64_t keys = std::min(packed, left);
        const bool resumes = first_key > 0;
        multiply(query.from(row), rows, depth_, {packed_keys, depth_, packed}, keys, scores, false);
        kernels_.weigh(
            {.scores = scores,
             .queries = rows,
             .keys = keys,
             .visible = first_query + row + scoring_.causal_offset + 1 - first_key,
             .mask = mask.data == nullptr ? mask : mask.from(first_query + row, first_key),
             .softcap = static_cast<T>(scoring_.softcap),
             .largest = largest + row,
             .totals = totals + row,
             .sums = resumes ? sums.from(row) : StridedRows<T>{}});
        multiply({scores.data, scores.stride}, rows, keys, {packed_values, packed, columns_},
                 columns_, sums.from(row), resumes);
        if (left == keys) {
          kernels_.finish({sums[row], sums.stride}, totals + row, rows, columns_,
                          scoring_.zero_masked_rows, result.from(row));
        }
      }
    }
  }

 private:
  /// A matrix in the GEMM's layout.
  struct Panels {
    const T* data;
    int64_t rows;
    int64_t columns;
  };

  const blas::PanelLayout& layout() const { return gemm_.layout; }

  void pack(StridedRows<const T> keys, StridedRows<const T> values, int64_t count, T* packed_keys,
            T* packed_values) const {
    const int64_t width = layout().width();
    for (int64_t first = 0; first < count; first += width) {
      kernels_.pack_keys(keys.from(first), std::min(width, count - first), depth_,
                         static_cast<T>(scoring_.scale), packed_keys + first * depth_);
    }
    for (int64_t first = 0; first < columns_; first += width) {
      kernels_.pack_values(values.from(0, first), count, std::min(width, columns_ - first),
                           packed_values + first * count);
    }
  }

  /// Sets or adds to `product`: [rows, depth] of `left` times the panels of `right` that hold its
  /// first `columns`. Their padding is written too, which saves masked stores.
  void multiply(StridedRows<const T> left, int64_t rows, int64_t depth, const Panels& right,
                int64_t columns, StridedRows<T> product, bool adds) const {
    std::array<blas::Tap<T>, kQueryBlockTiles> taps;
    std::array<blas::RowTile<T>, kQueryBlockTiles> tiles;
    const int64_t tile_count = ceil_divide(rows, blas::kTileRows);
    for (int64_t tile = 0; tile < tile_count; ++tile) {
      const int64_t first = tile * blas::kTileRows;
      tiles[tile].taps = &taps[tile];
      tiles[tile].tap_offset = 0;
      tiles[tile].rows = static_cast<int>(std::min<int64_t>(blas::kTileRows, rows - first));
      for (int i = 0; i < tiles[tile].rows; ++i) {
        taps[tile][i] = left[first + i];
        tiles[tile].targets[i] = first + i;
      }
    }
    blas::Prefetcher idle;
    for (int64_t first = 0; first < columns; first += layout().width()) {
      gemm_.multiply(
          {.tiles = std::span(tiles).first(tile_count),
           .tap_offset = 0,
           .pass = {0, 1, 0, depth, 0, true},
           .panel = right.data + first * right.rows,
           .columns = layout().padded(std::min(layout().width(), right.columns - first)),
           .output = {.values = product.from_column(first),
                      .residual = {adds ? product.data + first : nullptr, product.stride}},
           .next_weights = {},
           .next_pixels = idle});
    }
  }

  const blas::PackedGemm<T> gemm_ = blas::PackedGemm<T>::best();
  const AttentionKernels<T> kernels_ = AttentionKernels<T>::best();
  const helpers::AttentionTensors& tensors_;
  const helpers::Scoring& scoring_;
  int64_t keys_;
  int64_t depth_;
  int64_t columns_;
  int64_t span_;
  int64_t block_keys_;
  int64_t sums_stride_;
};

void attention(const LaunchContext& context, const helpers::AttentionTensors& tensors,
               const helpers::Scoring& scoring) {
  const Tensor& result = tensors.result;
  if (result.strides().back() != 1) {
    helpers::AttentionTensors staged = tensors;
    staged.result = Tensor::empty(result.dtype(), result.shape());
    attention(context, staged, scoring);
    return result.copy_from(staged.result, context);
  }
  const int64_t queries = result.dim(-2);
  const int64_t heads = result.size() / queries / result.dim(-1);
  const double work = static_cast<double>(heads * queries) * tensors.key.dim(-2) *
                      (tensors.key.dim(-1) + result.dim(-1));
  const LaunchContext team{.threads = work < kLeastSharedWork ? 1 : context.thread_count()};
  // Spans are whole blocks of queries, so that their length has no effect on the results.
  const int64_t wanted = std::max(ceil_divide(queries, kSpanQueries),
                                  team.threads == 1 ? 1 : ceil_divide(3 * team.threads, heads));
  const int64_t span = round_up(ceil_divide(queries, wanted), kBlockQueries);
  const int64_t spans = ceil_divide(queries, span);
  dispatch<kFoldingFloats>(result.dtype(), [&]<class T>() {
    const Attention<T> plan(tensors, scoring, span);
    const Scratch<T> rooms(plan.room_size() * std::min<int64_t>(team.threads, heads * spans));
    team.parallel_tasks(heads * spans, [&](int64_t task, int worker) {
      plan.run(task / spans, task % spans * span, rooms.data() + worker * plan.room_size());
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::attention, cpu, attention);

}  // namespace ndops::cpu
