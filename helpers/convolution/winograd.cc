// Winograd convolution. A block of tiles goes from the input transform through a GEMM for each
// point of the tile to the output transform, without leaving the core's cache.

#include "core/winograd.h"

#include "helpers/convolution/packed_weights.h"
#include "helpers/convolution/tile_grid.h"

namespace ndops::cpu {
namespace {

template <class T>
class WinogradAlgorithm final : public Algorithm<T> {
 public:
  WinogradAlgorithm(const LaunchContext& context, const Filter& filter, int tile_size,
                    bool keeps_filters)
      : kernels_(WinogradKernels<T>::best(tile_size)),
        products_(WinogradProducts<T>::best()),
        points_(kernels_.input_size * kernels_.input_size),
        keeps_filters_(keeps_filters),
        weights_(keeps_filters ? pack_filters(context, filter) : pack_points(context, filter)) {}

  int64_t row_multiple() const override { return kernels_.output_size; }

  void run(const LaunchContext& all_threads, const Images<T>& images) const override {
    const TileGrid<T> grid(images, channels(), kernels_.output_size);
    const LaunchContext context = narrowed_for(
        all_threads, static_cast<double>(std::max<int64_t>(grid.count(), 4) * points_) *
                         static_cast<double>(channels().inputs * channels().all_outputs()));
    const WorkSplit split = split_work(grid.count(), context.thread_count());
    split.run(
        context, [&](Carver& room) { return make_workspace(room, split.block_size()); },
        [&](Workspace& workspace, int64_t block) {
          const Part tiles = split.block(block);
          transform_inputs(grid, tiles, workspace.inputs);
          workspace.next_pixels.clear();
          grid.prefetch_outputs(workspace.next_pixels, tiles);
          if (block + 1 < split.row_blocks)
            grid.prefetch_inputs(workspace.next_pixels, split.block(block + 1));
          workspace.next_pixels.start(
              ceil_divide(tiles.size(), tiles_at_once()),
              keeps_filters_ ? weights_.panel_count() * kernels_.input_size * channels().inputs
                             : weights_.panel_count() * weights_.depth());
          ++workspace.blocks_seen;
        },
        [&](Workspace& workspace, int64_t block, Part panels) {
          const Part tiles = split.block(block);
          for (int64_t index = panels.begin; index < panels.end; ++index) {
            const Panel panel = weights_.panel(index);
            multiply(panel, tiles.size(), workspace);
            const blas::Output<T> output = images.output.from_column(panel.first_output);
            int64_t tile = 0;
            grid.for_each_output(tiles, [&](const OutputTile& place) {
              kernels_.transform_output(workspace.results.from_tile(tile++), panel.columns, place,
                                        output);
            });
          }
        });
  }

 private:
  using Panel = typename PackedWeights<T>::Panel;

  struct Workspace {
    Points<T> inputs;
    /// For one panel at a time.
    Points<T> results;
    blas::Prefetcher next_pixels{};
    int64_t blocks_seen = 0;
  };

  /// A panel is [point][input][column].
  PackedWeights<T> pack_points(const LaunchContext& context, const Filter& filter) const {
    const int64_t inputs = filter.channels.inputs;
    return {context,
            filter,
            fmt::format("winograd {}", kernels_.output_size),
            products_.layout,
            points_ * inputs,
            [&](const FilterSlab<T>& slab, const Panel& panel) {
              for (int64_t input = slab.first_input; input < slab.end_input; ++input) {
                kernels_.transform_filter(
                    slab.at(input), slab.tap_offsets, panel.columns,
                    {panel.data + input * panel.row_size, inputs * panel.row_size, lanes(), 0});
              }
            }};
  }

  /// A panel is [input][tap][one vector of columns].
  PackedWeights<T> pack_filters(const LaunchContext& context, const Filter& filter) const {
    constexpr int64_t kTaps = winograd::kTaps * winograd::kTaps;
    return {context,
            filter,
            "filters",
            {lanes(), 1},
            kTaps * filter.channels.inputs,
            [&](const FilterSlab<T>& slab, const Panel& panel) {
              for (int64_t tap = 0; tap < kTaps; ++tap) {
                slab.copy_tap(tap, panel.columns, {panel.data + tap * lanes(), kTaps * lanes()},
                              lanes());
              }
            }};
  }

  const Channels& channels() const { return weights_.channels(); }
  int64_t lanes() const { return products_.layout.lanes; }
  /// Of each group.
  int64_t input_vectors() const { return ceil_divide(channels().inputs, lanes()); }
  int64_t panel_vectors() const { return weights_.panel(0).row_size / lanes(); }
  int64_t tiles_at_once() const {
    return keeps_filters_ ? FilterProduct<T>::kTiles : products_.tiles_at_once[panel_vectors() - 1];
  }
  bool weights_stay() const { return weights_.size_in_bytes() <= blas::l2_cache_bytes() * 5 / 8; }

  /// Weights that fit in L2 beside a small block stay there. Larger ones stream through once a
  /// block, so then the blocks are as large as L2 allows.
  WorkSplit split_work(int64_t tiles, int threads) const {
    const int64_t cache = blas::l2_cache_bytes();
    const int64_t vectors = channels().groups * input_vectors() + panel_vectors();
    const int64_t tile_bytes = points_ * vectors * lanes() * int64_t{sizeof(T)};
    const int64_t room = weights_stay()
                             ? std::min(cache * 3 / 4 - weights_.size_in_bytes(), cache / 8)
                             : cache * (keeps_filters_ ? 10 : 13) / 16;
    // With this many tiles, the arithmetic takes longer than bringing the weights from memory.
    const int64_t enough = keeps_filters_ ? 8 : 30;
    const int64_t most = std::max(room / tile_bytes, weights_stay() ? 12 : enough);
    return WorkSplit::of(tiles, most, tiles_at_once(), weights_stay() ? 12 : enough,
                         weights_.panel_count(), threads);
  }

  Workspace make_workspace(Carver& room, int64_t tiles) const {
    const int64_t vectors = channels().groups * input_vectors();
    const auto tile_by_tile = [&](int64_t count) {
      const int64_t tile_stride = odd_stride<T>(points_, lanes());
      const int64_t vector_stride = odd_stride<T>(round_up(tiles, tiles_at_once()), tile_stride);
      return Points<T>{room.take<T>(count * vector_stride), lanes(), vector_stride, tile_stride};
    };
    if (keeps_filters_) return {tile_by_tile(vectors), tile_by_tile(1)};
    const int64_t point_stride = odd_stride<T>(vectors * tiles, lanes());
    return {{room.take<T>(points_ * point_stride), point_stride, tiles * lanes(), lanes()},
            tile_by_tile(panel_vectors())};
  }

  void transform_inputs(const TileGrid<T>& grid, Part tiles, const Points<T>& inputs) const {
    const int64_t group_stride = input_vectors() * inputs.vector_stride;
    int64_t count = 0;
    grid.for_each_input(tiles, [&](InputTile<T> tile) {
      Points<T> target = inputs.from_tile(count++);
      for (int64_t group = 0; group < channels().groups; ++group) {
        kernels_.transform_input(tile, channels().inputs, target);
        tile.offset += channels().inputs;
        target.data += group_stride;
      }
    });
    // The products of filters take whole sets of tiles, and stale memory could hold slow denormals.
    const int64_t spare = keeps_filters_ ? round_up(count, tiles_at_once()) - count : 0;
    for (int64_t vector = 0; spare > 0 && vector < channels().groups * input_vectors(); ++vector) {
      std::fill_n(inputs.from_tile(count).data + vector * inputs.vector_stride,
                  spare * inputs.tile_stride, T{0});
    }
  }

  void multiply(const Panel& panel, int64_t tiles, Workspace& workspace) const {
    const int64_t depth = channels().inputs;
    Points<T> inputs = workspace.inputs;
    Points<T> results = workspace.results;
    inputs.data += panel.group * input_vectors() * inputs.vector_stride;
    if (keeps_filters_) {
      return products_.multiply_filters({inputs, round_up(tiles, tiles_at_once()), depth,
                                         panel.data, weights_.end(), results,
                                         workspace.next_pixels});
    }
    const int64_t matrix_size = depth * panel.row_size;
    const int64_t vectors = panel.row_size / lanes();
    const int64_t kernel_calls = ceil_divide(tiles, products_.tiles_at_once[vectors - 1]);
    const bool fetches = workspace.blocks_seen == 1 || !weights_stay();
    for (int64_t point = 0; point < points_; ++point) {
      const T* const matrix = panel.data + point * matrix_size;
      blas::Stream next_weights =
          weights_.stream(matrix + matrix_size, fetches ? matrix_size : 0, kernel_calls, depth);
      products_.multiply(
          {inputs, tiles, depth, matrix, vectors, results, next_weights, workspace.next_pixels});
      inputs.data += inputs.point_stride;
      results.data += results.point_stride;
    }
  }

  WinogradKernels<T> kernels_;
  WinogradProducts<T> products_;
  int64_t points_;
  bool keeps_filters_;
  PackedWeights<T> weights_;
};

}  // namespace

template <class T>
std::unique_ptr<Algorithm<T>> make_winograd_algorithm(const LaunchContext& context,
                                                      const Filter& filter, int tile_size,
                                                      bool keeps_filters) {
  return std::make_unique<WinogradAlgorithm<T>>(context, filter, tile_size, keeps_filters);
}

template std::unique_ptr<Algorithm<float>> make_winograd_algorithm(const LaunchContext&,
                                                                   const Filter&, int, bool);
template std::unique_ptr<Algorithm<double>> make_winograd_algorithm(const LaunchContext&,
                                                                    const Filter&, int, bool);

}  // namespace ndops::cpu
