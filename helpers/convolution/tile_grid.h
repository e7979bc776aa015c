#pragma once

#include <algorithm>
#include <array>

#include "helpers/convolution/algorithm.h"
#include "helpers/convolution/winograd_kernels.h"
#include "helpers/convolution/work_split.h"

namespace ndops::cpu {

/// Where the Winograd tiles of some images lie. They are numbered in raster order through the
/// batch.
template <class T>
class TileGrid {
 public:
  /// `step` is the side of a tile of the output.
  TileGrid(const Images<T>& images, const Channels& channels, int step)
      : images_(images),
        channels_(channels),
        down_(images.geometry.down()),
        across_(images.geometry.across()),
        step_(step),
        side_(step + 2),
        rows_(ceil_divide(down_.outputs, step)),
        columns_(ceil_divide(across_.outputs, step)),
        zeros_(channels.all_inputs()) {
    std::fill_n(zeros_.data(), zeros_.size(), T{0});
    find_pixels(0, 0, 0, interior_);
  }

  int64_t count() const { return images_.geometry.batch * rows_ * columns_; }

  /// Calls visit(InputTile) for each of the `tiles`.
  template <class Visit>
  void for_each_input(Part tiles, const Visit& visit) const {
    Pixels edge;
    for_each_run(tiles, [&](const Run& run) {
      const int64_t top = run.top - down_.window.padding_low;
      for (int64_t column = run.left; column < run.right; column += step_) {
        const int64_t left = column - across_.window.padding_low;
        if (top >= 0 && left >= 0 && top + side_ <= down_.inputs &&
            left + side_ <= across_.inputs) {
          visit(
              InputTile<T>{interior_.data(), input_pixel(run.image, top, left) * images_.x.stride});
        } else {
          find_pixels(run.image, top, left, edge);
          visit(InputTile<T>{edge.data(), 0});
        }
      }
    });
  }

  /// Calls visit(OutputTile) for each of the `tiles`.
  template <class Visit>
  void for_each_output(Part tiles, const Visit& visit) const {
    for_each_run(tiles, [&](const Run& run) {
      for (int64_t left = run.left; left < run.right; left += step_) {
        visit(OutputTile{output_pixel(run.image, run.top, left), across_.outputs,
                         static_cast<int>(run.bottom - run.top),
                         static_cast<int>(std::min(step_, run.right - left))});
      }
    });
  }

  void prefetch_outputs(blas::Prefetcher& prefetcher, Part tiles) const {
    for_each_run(tiles, [&](const Run& run) {
      const int64_t rows = run.right - run.left == across_.outputs ? run.bottom - run.top : 1;
      for (int64_t row = run.top; row < run.bottom; row += rows) {
        const int64_t first = output_pixel(run.image, row, run.left);
        prefetch_output(prefetcher, images_.output, {first, first + rows * (run.right - run.left)},
                        channels_.all_outputs());
      }
    });
  }

  /// Leaves out the rows that the tiles above have read.
  void prefetch_inputs(blas::Prefetcher& prefetcher, Part tiles) const {
    for_each_run(tiles, [&](const Run& run) {
      const auto under = [&](const Axis& axis, int64_t output) {
        return std::clamp<int64_t>(output + side_ - step_ - axis.window.padding_low, 0,
                                   axis.inputs);
      };
      const int64_t left = run.left == 0 ? 0 : under(across_, run.left);
      const int64_t width = under(across_, run.right) - left;
      const int64_t top = under(down_, run.top);
      const int64_t bottom = under(down_, run.bottom);
      const int64_t rows = width == across_.inputs ? bottom - top : 1;
      for (int64_t row = top; row < bottom; row += rows) {
        prefetcher.add(images_.x, input_pixel(run.image, row, left), rows * width,
                       channels_.all_inputs());
      }
    });
  }

 private:
  using Pixels = std::array<const T*, kMostPoints>;

  /// The output pixels of some tiles side by side.
  struct Run {
    int64_t image;
    int64_t top;
    int64_t bottom;
    int64_t left;
    int64_t right;
  };

  template <class Visit>
  void for_each_run(Part tiles, const Visit& visit) const {
    for (int64_t line = tiles.begin / columns_; line * columns_ < tiles.end; ++line) {
      const int64_t top = line % rows_ * step_;
      visit(Run{line / rows_, top, std::min(top + step_, down_.outputs),
                std::max<int64_t>(tiles.begin - line * columns_, 0) * step_,
                std::min((tiles.end - line * columns_) * step_, across_.outputs)});
    }
  }

  int64_t input_pixel(int64_t image, int64_t row, int64_t column) const {
    return (image * down_.inputs + row) * across_.inputs + column;
  }
  int64_t output_pixel(int64_t image, int64_t row, int64_t column) const {
    return (image * down_.outputs + row) * across_.outputs + column;
  }

  void find_pixels(int64_t image, int64_t top, int64_t left, Pixels& pixels) const {
    std::fill_n(pixels.begin(), side_ * side_, zeros_.data());
    const int64_t first = std::max<int64_t>(left, 0);
    const int64_t end = std::min(left + side_, across_.inputs);
    for (int64_t row = std::max<int64_t>(top, 0); row < std::min(top + side_, down_.inputs);
         ++row) {
#pragma GCC unroll 1
      for (int64_t column = first; column < end; ++column) {
        pixels[(row - top) * side_ + column - left] = images_.x[input_pixel(image, row, column)];
      }
    }
  }

  const Images<T>& images_;
  Channels channels_;
  const Axis& down_;
  const Axis& across_;
  int64_t step_;
  int64_t side_;
  int64_t rows_;
  int64_t columns_;
  Scratch<T> zeros_;
  /// Those of a tile at the origin, which an offset moves to any other that has no padding.
  Pixels interior_;
};

}  // namespace ndops::cpu
