// Convolution as an indirect GEMM: a row for each output pixel, a column for each output channel.

#include "helpers/convolution/packed_weights.h"
#include "helpers/convolution/tap_finder.h"
#include "helpers/convolution/work_split.h"

namespace ndops::cpu {
namespace {

template <class T>
class GemmAlgorithm final : public Algorithm<T> {
 public:
  GemmAlgorithm(const LaunchContext& context, const Filter& filter)
      : weights_(context, filter, "gemm", filter.taps * filter.channels.inputs,
                 [&](const T* weights, const Panel& panel) {
                   blas::PackedGemm<T>::best().layout.pack(
                       weights + panel.first_output, filter.channels.all_outputs(),
                       filter.taps * filter.channels.inputs, panel.columns, panel.data);
                 }) {}

  void run(const LaunchContext& all_threads, const Images<T>& images) const override {
    const Channels& channels = weights_.channels();
    const TapFinder<T> finder(images, joins_columns(images.window));
    const int64_t pixels = finder.pixel_count();
    const int64_t depth = finder.tap_size() / channels.groups;
    const LaunchContext context =
        narrowed_for(all_threads, static_cast<double>(pixels) *
                                      static_cast<double>(weights_.size_in_bytes()) / sizeof(T));
    const auto split =
        WorkSplit::of(pixels, block_pixels(finder), weights_.panel_count(), context.thread_count());

    struct Workspace {
      typename TapFinder<T>::Block block;
      std::span<const blas::RowTile<T>> tiles;
    };
    split.run(
        context,
        [&] { return Workspace{finder.make_block(ceil_divide(pixels, split.row_blocks)), {}}; },
        [&](Workspace& workspace, int64_t block) {
          const Part rows(pixels, split.row_blocks, block);
          workspace.tiles = finder.find(rows.begin, rows.end, workspace.block);
        },
        [&](const Workspace& workspace, int64_t /*block*/, int64_t part) {
          const Part panels(weights_.panel_count(), split.column_parts, part);
          for (int64_t index = panels.begin; index < panels.end; ++index) {
            const Panel panel = weights_.panel(index);
            weights_.gemm().multiply(
                {.tiles = workspace.tiles.data(),
                 .tile_count = std::ssize(workspace.tiles),
                 .tap_count = finder.tap_count(),
                 .tap_offset = panel.group * depth,
                 .depth = depth,
                 .panel = panel.data,
                 .columns = panel.columns,
                 .output = images.output.from_column(panel.first_output),
                 .upcoming = weights_.upcoming(panel.data + weights_.depth() * panel.row_size,
                                               weights_.depth() * panel.row_size)});
          }
        });
  }

 private:
  using Panel = typename PackedWeights<T>::Panel;

  /// A first layer's three channels would otherwise make loops of three steps.
  bool joins_columns(const Window& window) const {
    constexpr int64_t kFewChannels = 16;
    const WindowDimension& across = window[window.rank() - 1];
    return weights_.channels().groups == 1 && weights_.channels().inputs < kFewChannels &&
           across.size > 1 && across.base_dilation == 1 && across.window_dilation == 1;
  }

  /// The input under a block is read again for each panel, so it should stay in L2, and so should
  /// the pointers to it. Taps mostly share their pixels with their neighbours'.
  int64_t block_pixels(const TapFinder<T>& finder) const {
    constexpr int64_t kFewestTiles = 8;
    constexpr int64_t kMostTiles = 40;
    const int64_t pixel_bytes = finder.tap_size() * int64_t{sizeof(T)} + finder.tap_count() * 8;
    const int64_t tiles = blas::l2_cache_bytes() / 2 / (pixel_bytes * blas::kTileRows);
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
