// Long lines are cut into pieces of a fixed length, whose totals are folded in the same way. That
// tree keeps float sums accurate, gives every thread work, and does not depend on their number.

#include <array>
#include <cstring>

#include "core/allocator.h"
#include "core/slots/reduce.h"
#include "helpers/elementwise/kernels.h"
#include "helpers/reduce/fold_kernels.h"
#include "helpers/reduce/lines.h"

namespace ndops::cpu {
namespace {

/// The length of a piece where lines are contiguous, and where they lie side by side.
constexpr int64_t kRowPiece = 8192;
constexpr int64_t kColumnPiece = 192;
/// The lines that are folded side by side; their totals stay in L1.
constexpr int64_t kStripWidth = 512;
/// With fewer lines side by side than this, so many rows are read as one, which fills the vectors.
constexpr int64_t kPackedRows = 16;

/// One level of the tree: [outer, length, inner] becomes [outer, pieces(), inner].
class Level {
 public:
  Level(Fold fold, const Tensor& x, const Tensor& centre)
      : x_(x.bytes()),
        centres_(centre.defined() ? centre.bytes() : nullptr),
        dtype_(folding_dtype(x.dtype())),
        source_bytes_(size_of(x.dtype())),
        bytes_(size_of(dtype_)),
        outer_(x.dim(0)),
        length_(x.dim(1)),
        inner_(x.dim(2)),
        packs_rows_(inner_ > 1 && inner_ < kPackedRows && length_ >= 4 * kPackedRows),
        piece_(inner_ == 1 ? kRowPiece : kColumnPiece * (packs_rows_ ? kPackedRows : 1)),
        convert_(x.dtype() == dtype_ ? nullptr : convert_kernel(x.dtype(), dtype_)),
        kernels_(fold_kernels(fold, dtype_)),
        merging_(fold_kernels(merging(fold), dtype_)) {}

  int64_t pieces() const { return ceil_divide(length_, piece_); }

  void run(const LaunchContext& context, std::byte* totals) const {
    // A tile is `depth` whole short rows, or else one piece of up to `width` lines.
    const int64_t depth = inner_ == 1 ? std::max<int64_t>(piece_ / length_, 1) : 1;
    const int64_t width = std::min(inner_, kStripWidth);
    const int64_t strips = ceil_divide(inner_, width);
    const int64_t tile_size = std::min(depth, outer_) * std::min(piece_, length_) * width;
    const int64_t tiles = ceil_divide(outer_, depth) * pieces() * strips;
    context.parallel_for(
        tiles, ceil_divide(kGrainElements, tile_size), [&](int64_t begin, int64_t end) {
          const auto room =
              convert_ == nullptr ? Scratch<std::byte>() : Scratch<std::byte>(tile_size * bytes_);
          for (int64_t index = begin; index < end; ++index) {
            const int64_t column = index % strips * width;
            const int64_t piece = index / strips % pieces();
            const int64_t outer = index / strips / pieces() * depth;
            const int64_t count = std::min(piece_, length_ - piece * piece_);
            FoldTile tile{
                .values =
                    x_ + ((outer * length_ + piece * piece_) * inner_ + column) * source_bytes_,
                .rows = inner_ == 1 ? std::min(depth, outer_ - outer) : count,
                .columns = inner_ == 1 ? count : std::min(width, inner_ - column),
                .stride = inner_ == 1 ? length_ : inner_,
                .centres =
                    centres_ == nullptr ? nullptr : centres_ + (outer * inner_ + column) * bytes_,
                .totals = totals + ((outer * pieces() + piece) * inner_ + column) * bytes_};
            if (convert_ != nullptr) convert_tile(tile, room.data());
            if (packs_rows_) {
              down_narrow_columns(tile);
            } else {
              (inner_ == 1 ? kernels_.along_rows : kernels_.down_columns)(tile);
            }
          }
        });
  }

 private:
  void convert_tile(FoldTile& tile, std::byte* room) const {
    const int64_t runs = tile.stride == tile.columns ? 1 : tile.rows;
    for (int64_t run = 0; run < runs; ++run) {
      convert_(static_cast<const std::byte*>(tile.values) + run * tile.stride * source_bytes_,
               room + run * tile.columns * bytes_, tile.rows * tile.columns / runs);
    }
    tile.values = room;
    tile.stride = tile.columns;
  }

  /// Folds every kPackedRows-th row together, then the rows left over, and then all those totals.
  void down_narrow_columns(const FoldTile& tile) const {
    using Rows = std::array<std::byte, (kPackedRows + 1) * kPackedRows * sizeof(double)>;
    alignas(kAlignment) Rows centres;
    alignas(kAlignment) Rows totals;
    const int64_t row_bytes = inner_ * bytes_;
    for (int64_t row = 0; row < kPackedRows && tile.centres != nullptr; ++row) {
      std::memcpy(centres.data() + row * row_bytes, tile.centres, row_bytes);
    }
    const int64_t packs = tile.rows / kPackedRows;
    kernels_.down_columns({tile.values, packs, kPackedRows * inner_, kPackedRows * inner_,
                           tile.centres == nullptr ? nullptr : centres.data(), totals.data()});
    kernels_.down_columns(
        {static_cast<const std::byte*>(tile.values) + packs * kPackedRows * row_bytes,
         tile.rows % kPackedRows, inner_, inner_, tile.centres,
         totals.data() + kPackedRows * row_bytes});
    merging_.down_columns({totals.data(), kPackedRows + 1, inner_, inner_, nullptr, tile.totals});
  }

  const std::byte* x_;
  const std::byte* centres_;
  DType dtype_;
  int64_t source_bytes_;
  int64_t bytes_;
  int64_t outer_;
  int64_t length_;
  int64_t inner_;
  bool packs_rows_;
  int64_t piece_;
  ConvertKernel convert_;
  FoldKernels kernels_;
  FoldKernels merging_;
};

void fold_tree(const LaunchContext& context, Fold fold, const Tensor& x, const Tensor& centre,
               const Tensor& result) {
  const Level level(fold, x, centre);
  if (level.pieces() == 1) return level.run(context, result.mutable_bytes());
  const Tensor totals = Tensor::empty(result.dtype(), {x.dim(0), level.pieces(), x.dim(2)});
  level.run(context, totals.mutable_bytes());
  fold_tree(context, merging(fold), totals, {}, result);
}

void fold(const LaunchContext& context, const Folding& folding, const Tensor& x,
          const Tensor& centre, const Tensor& result) {
  fold_tree(context, folding.fold, x, centre, result);
  if (!folding.changes_totals()) return;
  dispatch<kFoldingTypes>(result.dtype(), [&]<class T>() {
    T* totals = result.mutable_data<T>();
    const T* centres = centre.defined() ? centre.data<T>() : nullptr;
    context.parallel_for(result.size(), kGrainElements, [&](int64_t begin, int64_t end) {
      if (folding.ending == Ending::none) {  // Means are common, and this loop is vectorised.
        const Folding mean{Fold::sum, folding.divisor};
        for (int64_t i = begin; i < end; ++i) totals[i] = folds::finish<T>(mean, totals[i], 0);
        return;
      }
      for (int64_t i = begin; i < end; ++i) {
        totals[i] = folds::finish<T>(folding, totals[i], centres == nullptr ? 0 : centres[i]);
      }
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::fold, cpu, fold);

}  // namespace ndops::cpu
