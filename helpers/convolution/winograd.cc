// Winograd convolution. A block of tiles goes from the input transform through a GEMM for each
// point of the tile to the output transform, without leaving the core's cache.

#include "core/allocator.h"
#include "helpers/convolution/packed_weights.h"
#include "helpers/convolution/winograd_kernels.h"
#include "helpers/convolution/work_split.h"

namespace ndops::cpu {
namespace {

using blas::kTileRows;

/// Where the tiles lie, numbered in raster order through the batch.
class TileGrid {
 public:
  TileGrid(const Geometry& geometry, int input_size, int step)
      : geometry_(geometry),
        input_size_(input_size),
        step_(step),
        rows_(ceil_divide(geometry.down().outputs, step)),
        columns_(ceil_divide(geometry.across().outputs, step)) {}

  int64_t count() const { return geometry_.batch * rows_ * columns_; }

  /// Calls visit(input extent, output extent) for each of the `tiles`.
  template <class Visit>
  void for_each(Part tiles, const Visit& visit) const {
    int64_t image = tiles.begin / (rows_ * columns_);
    int64_t row = tiles.begin / columns_ % rows_;
    int64_t column = tiles.begin % columns_;
    const Axis& down = geometry_.down();
    const Axis& across = geometry_.across();
    for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
      visit(extent(down.inputs, across.inputs, image, row * step_ - down.window.padding_low,
                   column * step_ - across.window.padding_low, input_size_),
            extent(down.outputs, across.outputs, image, row * step_, column * step_, step_));
      if (++column < columns_) continue;
      column = 0;
      if (++row < rows_) continue;
      row = 0;
      ++image;
    }
  }

 private:
  static TileExtent extent(int64_t height, int64_t width, int64_t image, int64_t top, int64_t left,
                           int size) {
    const auto within = [&](int64_t index) {
      return static_cast<int>(std::clamp<int64_t>(index, 0, size));
    };
    return {.pixel = (image * height + top) * width + left,
            .image_width = width,
            .first_row = within(-top),
            .end_row = within(height - top),
            .first_column = within(-left),
            .end_column = within(width - left)};
  }

  const Geometry& geometry_;
  int input_size_;
  int step_;
  int64_t rows_;
  int64_t columns_;
};

/// A block of transformed tiles, as a matrix for each point with a row for each tile.
template <class T>
struct PointMatrices {
  PointMatrices(Carver& room, int64_t points, int64_t tiles, int64_t padded_channels)
      : row_size(padded_channels),
        // An odd number of cache lines, so that a tile's points fall in different cache sets.
        point_stride((ceil_divide(tiles * row_size, kLineElements) | 1) * kLineElements),
        values(room.take<T>(points * point_stride)) {}

  TransformedTile<T> tile(int64_t index, int64_t channels) const {
    return {values + index * row_size, point_stride, channels};
  }

  static constexpr int64_t kLineElements = kAlignment / sizeof(T);

  int64_t row_size;
  int64_t point_stride;
  T* values;
};

template <class T>
class WinogradAlgorithm final : public Algorithm<T> {
 public:
  /// A panel of weights is [point][input channel][column].
  WinogradAlgorithm(const LaunchContext& context, const Filter& filter, int tile_size)
      : kernels_(WinogradKernels<T>::best(tile_size)),
        points_(kernels_.input_size * kernels_.input_size),
        weights_(
            context, filter, fmt::format("winograd {}", tile_size),
            points_ * filter.channels.inputs, [&](const FilterSlab<T>& slab, const Panel& panel) {
              const int64_t inputs = filter.channels.inputs;
              for (int64_t input = slab.first_input; input < slab.end_input; ++input) {
                kernels_.transform_filter(
                    slab.at(input), slab.tap_offsets,
                    {panel.data + input * panel.row_size, inputs * panel.row_size, panel.columns});
              }
            }) {}

  void run(const LaunchContext& all_threads, const Images<T>& images) const override {
    const TileGrid grid(images.geometry, kernels_.input_size, kernels_.output_size);
    const int64_t tiles = grid.count();
    const LaunchContext context =
        narrowed_for(all_threads, static_cast<double>(tiles) *
                                      static_cast<double>(weights_.size_in_bytes()) / sizeof(T));
    const WorkSplit split = split_work(tiles, context.thread_count());
    split.run(
        context,
        [&](Carver& room) { return make_workspace(room, ceil_divide(tiles, split.row_blocks)); },
        [&](Workspace& workspace, int64_t block) {
          transform_inputs(images, grid, Part(tiles, split.row_blocks, block), workspace);
        },
        [&](const Workspace& workspace, int64_t block, int64_t part) {
          const Part panels(weights_.panel_count(), split.column_parts, part);
          for (int64_t index = panels.begin; index < panels.end; ++index) {
            const Panel panel = weights_.panel(index);
            multiply(panel, workspace);
            const blas::Output<T> output = images.output.from_column(panel.first_output);
            int64_t tile = 0;
            grid.for_each(Part(tiles, split.row_blocks, block),
                          [&](const TileExtent& /*input*/, const TileExtent& extent) {
                            kernels_.transform_output(
                                workspace.products.tile(tile++, panel.columns), extent, output);
                          });
          }
        });
  }

 private:
  using Panel = typename PackedWeights<T>::Panel;

  struct Workspace {
    PointMatrices<T> inputs;
    /// For one panel at a time.
    PointMatrices<T> products;
    /// The rows of the first point's matrix; the other points' lie at an offset.
    blas::RowTile<T>* row_tiles;
    blas::Tap<T>* taps;
    int64_t row_tile_count = 0;
  };

  int64_t input_row_size() const {
    return weights_.gemm().layout.padded(weights_.channels().all_inputs());
  }
  int64_t product_row_size() const { return weights_.panel(0).row_size; }

  /// Weights that fit in L2 beside a small block stay there. Larger ones stream through once a
  /// block, so then the blocks are as large as L2 allows.
  WorkSplit split_work(int64_t tiles, int threads) const {
    const int64_t cache = blas::l2_cache_bytes();
    const int64_t tile_bytes =
        points_ * (input_row_size() + product_row_size()) * int64_t{sizeof(T)};
    const bool resident = weights_.size_in_bytes() <= cache * 5 / 8;
    const int64_t room =
        resident ? std::min(cache * 7 / 8 - weights_.size_in_bytes(), cache / 4) : cache * 3 / 4;
    const int64_t row_tiles = std::max<int64_t>(room / (tile_bytes * kTileRows), resident ? 2 : 5);
    return WorkSplit::of(tiles, row_tiles * kTileRows, weights_.panel_count(), threads);
  }

  Workspace make_workspace(Carver& room, int64_t tiles) const {
    const int64_t row_tiles = ceil_divide(tiles, kTileRows);
    return {{room, points_, tiles, input_row_size()},
            {room, points_, tiles, product_row_size()},
            room.take<blas::RowTile<T>>(row_tiles),
            room.take<blas::Tap<T>>(row_tiles)};
  }

  void transform_inputs(const Images<T>& images, const TileGrid& grid, Part tiles,
                        Workspace& workspace) const {
    int64_t count = 0;
    grid.for_each(tiles, [&](const TileExtent& extent, const TileExtent& /*output*/) {
      kernels_.transform_input(images.x, extent,
                               workspace.inputs.tile(count++, weights_.channels().all_inputs()));
    });
    workspace.row_tile_count = ceil_divide(count, kTileRows);
    for (int64_t t = 0; t < workspace.row_tile_count; ++t) {
      const Part rows(count, workspace.row_tile_count, t);
      blas::RowTile<T>& row_tile = workspace.row_tiles[t];
      row_tile = {&workspace.taps[t], static_cast<int>(rows.end - rows.begin), {}};
      for (int r = 0; r < row_tile.rows; ++r) {
        workspace.taps[t][r] = workspace.inputs.tile(rows.begin + r, 0).data;
        row_tile.targets[r] = rows.begin + r;
      }
    }
  }

  void multiply(const Panel& panel, const Workspace& workspace) const {
    const int64_t depth = weights_.channels().inputs;
    const int64_t matrix_size = depth * panel.row_size;
    for (int64_t point = 0; point < points_; ++point) {
      const T* matrix = panel.data + point * matrix_size;
      blas::for_each_pass(1, depth, [&](const blas::Pass& pass) {
        weights_.gemm().multiply(
            {.tiles = workspace.row_tiles,
             .tile_count = workspace.row_tile_count,
             .tap_offset = point * workspace.inputs.point_stride + panel.group * depth,
             .pass = pass,
             .panel = matrix,
             .columns = panel.row_size,
             .output = {{workspace.products.values + point * workspace.products.point_stride,
                         workspace.products.row_size}},
             .upcoming = weights_.upcoming(matrix + (pass.start + pass.rows()) * panel.row_size,
                                           pass.rows() * panel.row_size)});
      });
    }
  }

  WinogradKernels<T> kernels_;
  int64_t points_;
  PackedWeights<T> weights_;
};

}  // namespace

template <class T>
std::unique_ptr<Algorithm<T>> make_winograd_algorithm(const LaunchContext& context,
                                                      const Filter& filter, int tile_size) {
  return std::make_unique<WinogradAlgorithm<T>>(context, filter, tile_size);
}

template std::unique_ptr<Algorithm<float>> make_winograd_algorithm(const LaunchContext&,
                                                                   const Filter&, int);
template std::unique_ptr<Algorithm<double>> make_winograd_algorithm(const LaunchContext&,
                                                                    const Filter&, int);

}  // namespace ndops::cpu
