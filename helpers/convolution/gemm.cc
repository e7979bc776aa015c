// Convolution as an indirect GEMM: a row for each output pixel, a column for each output channel.

#include "helpers/convolution/packed_weights.h"
#include "helpers/convolution/tap_finder.h"
#include "helpers/convolution/work_split.h"

namespace ndops::cpu {
namespace {

/// A copy of the part of a block's rows that one pass reads. Pixels whose size is a large power of
/// two all fall in the same few cache sets, and evict each other however little of each is read.
template <class T>
class GatheredRows {
 public:
  GatheredRows(Carver& room, int64_t pixels)
      : tiles_(room.take<blas::RowTile<T>>(ceil_divide(pixels, blas::kTileRows))),
        taps_(room.take<blas::Tap<T>>(ceil_divide(pixels, blas::kTileRows))),
        values_(room.take<T>(round_up(pixels, blas::kTileRows) * kRowStride)) {}

  static bool would_collide(int64_t pixel_stride) { return pixel_stride * sizeof(T) % 2048 == 0; }

  /// Points `product`, whose pass lies within one tap, at the copy.
  void gather(blas::PanelProduct<T>& product) const {
    blas::Pass& pass = product.pass;
    for (int64_t t = 0; t < product.tile_count; ++t) {
      const blas::RowTile<T>& tile = product.tiles[t];
      const blas::Tap<T>& tap = tile.taps[pass.first_tap];
      tiles_[t] = {&taps_[t], tile.rows, tile.targets};
      taps_[t] = {};
      for (int r = 0; r < tile.rows && tap[0] != nullptr; ++r) {
        T* const row = values_ + (t * blas::kTileRows + r) * kRowStride;
        std::copy_n(tap[r] + pass.first, pass.depth, row);
        taps_[t][r] = row;
      }
    }
    product.tiles = tiles_;
    pass.first_tap = pass.first = 0;
  }

 private:
  static constexpr int64_t kRowStride = blas::kPassDepth + kAlignment / sizeof(T);

  blas::RowTile<T>* tiles_;
  blas::Tap<T>* taps_;
  T* values_;
};

template <class T>
class GemmAlgorithm final : public Algorithm<T> {
 public:
  GemmAlgorithm(const LaunchContext& context, const Filter& filter)
      : weights_(context, filter, "gemm", filter.geometry.taps() * filter.channels.inputs,
                 [&](const FilterSlab<T>& slab, const Panel& panel) {
                   for (int64_t tap = 0; tap < filter.geometry.taps(); ++tap) {
                     for (int64_t input = slab.first_input; input < slab.end_input; ++input) {
                       T* const row =
                           panel.data + (tap * filter.channels.inputs + input) * panel.row_size;
                       std::fill(std::copy_n(slab.at(tap, input), panel.columns, row),
                                 row + panel.row_size, T{0});
                     }
                   }
                 }) {}

  void run(const LaunchContext& all_threads, const Images<T>& images) const override {
    const Channels& channels = weights_.channels();
    const TapFinder<T> finder(images, channels.all_inputs(), joins_columns(images));
    const int64_t pixels = finder.pixel_count();
    const int64_t depth = finder.tap_size() / channels.groups;
    const LaunchContext context =
        narrowed_for(all_threads, static_cast<double>(pixels) *
                                      static_cast<double>(weights_.size_in_bytes()) / sizeof(T));
    const auto split =
        WorkSplit::of(pixels, block_pixels(finder), weights_.panel_count(), context.thread_count());

    const int64_t block_size = ceil_divide(pixels, split.row_blocks);
    const bool gathers = channels.groups == 1 && GatheredRows<T>::would_collide(images.x.stride) &&
                         depth > blas::kPassDepth &&
                         weights_.panel_count() / split.column_parts >= kPanelsToRepayGathering;

    struct Workspace {
      typename TapFinder<T>::Block block;
      GatheredRows<T> gathered;
      std::span<const blas::RowTile<T>> tiles;
    };
    split.run(
        context,
        [&](Carver& room) {
          return Workspace{finder.make_block(room, block_size),
                           GatheredRows<T>(room, gathers ? block_size : 0),
                           {}};
        },
        [&](Workspace& workspace, int64_t block) {
          const Part rows(pixels, split.row_blocks, block);
          workspace.tiles = finder.find(rows.begin, rows.end, workspace.block);
        },
        [&](const Workspace& workspace, int64_t /*block*/, int64_t part) {
          const Part panels(weights_.panel_count(), split.column_parts, part);
          blas::for_each_pass(finder.tap_count(), depth, [&](const blas::Pass& pass) {
            blas::PanelProduct<T> product{};
            product.tiles = workspace.tiles.data();
            product.tile_count = std::ssize(workspace.tiles);
            product.pass = pass;
            if (gathers) workspace.gathered.gather(product);
            for (int64_t index = panels.begin; index < panels.end; ++index) {
              const Panel panel = weights_.panel(index);
              product.tap_offset = panel.group * depth;
              product.panel = panel.data;
              product.columns = panel.columns;
              product.output = images.output.from_column(panel.first_output);
              product.upcoming = weights_after(panels, index, pass);
              weights_.gemm().multiply(product);
            }
          });
        });
  }

 private:
  using Panel = typename PackedWeights<T>::Panel;

  static constexpr int64_t kPanelsToRepayGathering = 4;

  /// The next panel in this pass, or else the first in the next pass or of the next task.
  blas::Upcoming weights_after(const Part& panels, int64_t index, const blas::Pass& pass) const {
    int64_t start = pass.start;
    if (++index == panels.end) {
      start = pass.is_last ? 0 : start + pass.rows();
      index = pass.is_last ? index % weights_.panel_count() : panels.begin;
    }
    const Panel next = weights_.panel(index);
    return weights_.upcoming(next.data + start * next.row_size, pass.rows() * next.row_size);
  }

  /// A first layer's three channels would otherwise make loops of three steps.
  bool joins_columns(const Images<T>& images) const {
    constexpr int64_t kFewChannels = 16;
    const WindowDimension& across = images.geometry.across().window;
    return weights_.channels().groups == 1 && weights_.channels().inputs < kFewChannels &&
           images.x.stride == weights_.channels().inputs && across.size > 1 &&
           across.base_dilation == 1 && across.window_dilation == 1;
  }

  /// A pass reads its part of a block again for each panel, so that should stay in L2, and so
  /// should the pointers to it.
  int64_t block_pixels(const TapFinder<T>& finder) const {
    constexpr int64_t kFewestTiles = 8;
    constexpr int64_t kMostTiles = 40;
    const int64_t pixel_bytes = std::min(finder.tap_size(), blas::kPassDepth) * int64_t{sizeof(T)} +
                                finder.tap_count() * int64_t{sizeof(T*)};
    const int64_t tiles = blas::l2_cache_bytes() * 3 / 8 / (pixel_bytes * blas::kTileRows);
    return std::clamp(tiles, kFewestTiles, kMostTiles) * blas::kTileRows;
  }

  PackedWeights<T> weights_;
};

}  // namespace

template <class T>
std::unique_ptr<Algorithm<T>> make_gemm_algorithm(const LaunchContext& context,
                                                  const Filter& filter) {
  return std::make_unique<GemmAlgorithm<T>>(context, filter);
}

template std::unique_ptr<Algorithm<float>> make_gemm_algorithm(const LaunchContext&, const Filter&);
template std::unique_ptr<Algorithm<double>> make_gemm_algorithm(const LaunchContext&,
                                                                const Filter&);

}  // namespace ndops::cpu
