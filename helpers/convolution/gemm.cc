// Convolution as an indirect GEMM: a row for each output pixel, a column for each output channel.

#include "helpers/convolution/packed_weights.h"
#include "helpers/convolution/tap_finder.h"
#include "helpers/convolution/work_split.h"

namespace ndops::cpu {
namespace {

using blas::kTileRows;

template <class T>
class GemmAlgorithm final : public Algorithm<T> {
 public:
  GemmAlgorithm(const LaunchContext& context, const Filter& filter)
      : gemm_(blas::PackedGemm<T>::best()),
        weights_(
            context, filter, "gemm", gemm_.layout, filter.geometry.taps() * filter.channels.inputs,
            [&](const FilterSlab<T>& slab, const Panel& panel) {
              for (int64_t tap = 0; tap < filter.geometry.taps(); ++tap) {
                slab.copy_tap(
                    tap, panel.columns,
                    {panel.data + tap * filter.channels.inputs * panel.row_size, panel.row_size},
                    panel.row_size);
              }
            }) {}

  void run(const LaunchContext& all_threads, const Images<T>& images) const override {
    const TapFinder<T> finder(images, channels().all_inputs(), joins_columns(images));
    const int64_t pixels = finder.pixel_count();
    const LaunchContext context =
        narrowed_for(all_threads, static_cast<double>(std::max<int64_t>(pixels, kTileRows)) *
                                      static_cast<double>(weights_.size()));
    const Job job{images, finder,
                  WorkSplit::of(pixels, block_pixels(images, finder), kTileRows, kRowsToHideWeights,
                                weights_.panel_count(), context.thread_count())};
    job.split.run(
        context,
        [&](Carver& room) { return Workspace{finder.make_block(room, job.split.block_size())}; },
        [&](Workspace& workspace, int64_t block) {
          const Part rows = job.split.block(block);
          workspace.tiles = finder.find(rows.begin, rows.end, workspace.block);
          ++workspace.blocks_seen;
          if (weights_.stay_in_cache()) fetch_next_block(job, workspace, block);
        },
        [&](Workspace& workspace, int64_t block, Part panels) {
          multiply(job, workspace, block, panels);
        });
  }

 private:
  using Panel = typename PackedWeights<T>::Panel;

  /// With this many rows, the arithmetic takes longer than bringing the weights from memory.
  static constexpr int64_t kRowsToHideWeights = 8 * kTileRows;

  struct Job {
    const Images<T>& images;
    const TapFinder<T>& finder;
    WorkSplit split;
  };

  struct Workspace {
    typename TapFinder<T>::Block block;
    std::span<const blas::RowTile<T>> tiles{};
    blas::Prefetcher next_pixels{};
    int64_t blocks_seen = 0;
  };

  const Channels& channels() const { return weights_.channels(); }

  /// Adds part `index` of `parts` of the inputs that the block after `block` is the first to read.
  void add_next_inputs(const Job& job, blas::Prefetcher& prefetcher, int64_t block, int64_t parts,
                       int64_t index) const {
    if (block + 1 == job.split.row_blocks) return;
    const Part inputs = job.finder.inputs_new_to(job.split.block(block + 1));
    const Part share(inputs.size(), parts, index);
    prefetcher.add(job.images.x, inputs.begin + share.begin, share.size(), channels().all_inputs());
  }

  /// Weights that stay in cache leave the memory's whole bandwidth to the next block's pixels.
  void fetch_next_block(const Job& job, Workspace& workspace, int64_t block) const {
    blas::Prefetcher& prefetcher = workspace.next_pixels;
    prefetcher.clear();
    if (block + 1 == job.split.row_blocks) return;
    add_next_inputs(job, prefetcher, block, 1, 0);
    prefetch_output(prefetcher, job.images.output, job.split.block(block + 1),
                    channels().all_outputs());
    prefetcher.start(std::ssize(workspace.tiles), weights_.panel_count() * weights_.depth() /
                                                      job.images.geometry.taps_per_input());
  }

  /// Larger ones would push whole outputs out of the cache before their turn.
  void fetch_next_panel(const Job& job, Workspace& workspace, int64_t block, int64_t index) const {
    blas::Prefetcher& prefetcher = workspace.next_pixels;
    prefetcher.clear();
    if (index + 1 < weights_.panel_count()) {
      const Panel next = weights_.panel(index + 1);
      prefetch_output(prefetcher, job.images.output.from_column(next.first_output),
                      job.split.block(block), next.columns);
    }
    add_next_inputs(job, prefetcher, block, weights_.panel_count(), index);
    prefetcher.start(std::ssize(workspace.tiles),
                     weights_.depth() / job.images.geometry.taps_per_input());
  }

  void multiply(const Job& job, Workspace& workspace, int64_t block, Part panels) const {
    const int64_t depth = job.finder.tap_size() / channels().groups;
    const int64_t pass_depth = blas::kPassDepth * job.images.geometry.taps_per_input();
    const bool streams = !weights_.stay_in_cache() || workspace.blocks_seen == 1;
    for (int64_t index = panels.begin; index < panels.end; ++index) {
      const Panel panel = weights_.panel(index);
      const blas::Output<T> output = job.images.output.from_column(panel.first_output);
      if (!weights_.stay_in_cache()) fetch_next_panel(job, workspace, block, index);
      blas::for_each_pass(job.finder.tap_count(), depth, pass_depth, [&](const blas::Pass& pass) {
        const blas::Stream next_weights = weights_.stream(
            panel.data + (pass.start + pass.rows()) * panel.row_size,
            streams ? pass.rows() * panel.row_size : 0, std::ssize(workspace.tiles), pass.rows());
        gemm_.multiply({workspace.tiles, panel.group * depth, pass, panel.data, panel.columns,
                        output, next_weights, workspace.next_pixels});
      });
    }
  }

  /// A first layer's three channels would otherwise make loops of three steps.
  bool joins_columns(const Images<T>& images) const {
    constexpr int64_t kFewChannels = 32;
    const WindowDimension& across = images.geometry.across().window;
    return channels().groups == 1 && channels().inputs < kFewChannels &&
           images.x.stride == channels().inputs && across.size > 1 && across.base_dilation == 1 &&
           across.window_dilation == 1;
  }

  /// Each panel reads a block's inputs again, so those should stay in L2, with the pointers to
  /// them. Beside weights that stay there too, the outputs and the next block need room as well.
  int64_t block_pixels(const Images<T>& images, const TapFinder<T>& finder) const {
    constexpr int64_t kMostPixels = 40 * kTileRows;
    int64_t elements = channels().all_inputs();
    for (const Axis& axis : images.geometry.axes) {
      elements *= std::min(axis.window.size, axis.window.stride);
    }
    if (weights_.stay_in_cache()) elements = 4 * (elements + 2 * channels().all_outputs());
    const int64_t pixel_bytes =
        elements * int64_t{sizeof(T)} + finder.tap_count() * int64_t{sizeof(T*)};
    return std::clamp(blas::l2_cache_bytes() * 7 / 16 / pixel_bytes, kRowsToHideWeights,
                      kMostPixels);
  }

  blas::PackedGemm<T> gemm_;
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
