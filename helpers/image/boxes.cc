#include <algorithm>
#include <array>
#include <cstring>

#include "core/allocator.h"
#include "core/box_geometry.h"
#include "core/integer_math.h"
#include "core/slots/image.h"

namespace ndops::cpu {
namespace {

template <class T, int Channels>
using Pixel = std::array<T, Channels>;

/// Some whole rows of one image.
template <class P>
struct Band {
  P* image;
  int64_t width;
  int64_t top;
  int64_t bottom;  // Inclusive.

  void fill(const PixelBox& area, P color) const {
    const int64_t left = std::max<int64_t>(area.left, 0);
    const int64_t count = std::min(area.right, width - 1) - left + 1;
    const int64_t first = std::max(area.top, top);
    const int64_t last = std::min(area.bottom, bottom);
    if (count == 1) {
      for (int64_t y = first; y <= last; ++y) image[y * width + left] = color;
    } else if (count > 1) {
      for (int64_t y = first; y <= last; ++y) fill_row(image + y * width + left, count, color);
    }
  }

  /// All of the box that lies within `thickness` of its edges.
  void outline(const PixelBox& box, int64_t thickness, P color) const {
#pragma GCC unroll 4
    for (int side = 0; side < 4; ++side) fill(box.edge(side, thickness), color);
  }

 private:
  /// Sixteen pixels are a whole number of vectors, whatever the channel count.
  static void fill_row(P* row, int64_t count, P color) {
    constexpr int kStamp = 16;
    if (count < kStamp) {
      std::fill_n(row, count, color);
      return;
    }
    std::array<P, kStamp> stamp;
    stamp.fill(color);
    for (int64_t x = 0; x < count - kStamp; x += kStamp) std::memcpy(row + x, &stamp, sizeof stamp);
    std::memcpy(row + count - kStamp, &stamp, sizeof stamp);
  }
};

/// Each band is copied and then drawn on while it is in cache, so the scattered writes of vertical
/// edges never reach memory on their own. A band draws its boxes in order, which keeps overlaps
/// right on any number of threads.
template <class T, int Channels>
void draw(const LaunchContext& context, const Tensor& images, const Tensor& boxes,
          const Palette& palette, int64_t thickness, const Tensor& canvas) {
  using P = Pixel<T, Channels>;
  constexpr int64_t kBandBytes = 128 << 10;
  const int64_t height = images.dim(1);
  const int64_t width = images.dim(2);
  const int64_t box_count = boxes.dim(1);

  const Scratch<P> colors(box_count);
  for (int64_t box = 0; box < box_count; ++box) {
    for (int c = 0; c < Channels; ++c) colors[box][c] = palette.channel_of<T>(box, c, Channels);
  }
  const Scratch<PixelBox> pixel_boxes(boxes.size() / 4);
  const auto* corners = boxes.data<float>();
  for (int64_t i = 0; i < pixel_boxes.size(); ++i) {
    pixel_boxes[i] = unit_to_pixel_box(corners + 4 * i, height, width);
  }

  const auto* source = reinterpret_cast<const P*>(images.bytes());
  auto* target = reinterpret_cast<P*>(canvas.mutable_bytes());
  const int64_t row_bytes = width * int64_t{sizeof(P)};
  const int64_t band_rows = std::min(ceil_divide(kBandBytes, row_bytes), height);
  const int64_t bands = ceil_divide(height, band_rows);
  const auto draw_band = [&](int64_t image, int64_t top) {
    const Band<P> band{target + image * height * width, width, top,
                       std::min(top + band_rows, height) - 1};
    if (source != target) {
      const int64_t start = (image * height + top) * width;
      std::memcpy(target + start, source + start, (band.bottom - top + 1) * row_bytes);
    }
    for (int64_t i = 0; i < box_count; ++i) {
      const PixelBox& box = pixel_boxes[image * box_count + i];
      if (box.top <= band.bottom && box.bottom >= top && !box.is_empty()) {
        band.outline(box, thickness, colors[i]);
      }
    }
  };
  context.parallel_for(images.dim(0) * bands, ceil_divide(kBandBytes, band_rows * row_bytes),
                       [&](int64_t begin, int64_t end) {
                         for (int64_t i = begin; i < end; ++i) {
                           draw_band(i / bands, i % bands * band_rows);
                         }
                       });
}

void draw_bounding_boxes(const LaunchContext& context, const Tensor& images, const Tensor& boxes,
                         const Tensor& colors, int64_t thickness, const Tensor& canvas) {
  const Palette palette = Palette::of(colors);
  const int64_t channels = images.dim(3);
  dispatch<kCanvasTypes>(images.dtype(), [&]<class T>() {
    const auto draw_pixels = channels == 1 ? draw<T, 1> : channels == 3 ? draw<T, 3> : draw<T, 4>;
    draw_pixels(context, images, boxes, palette, std::min(thickness, 2 * kFarOutside), canvas);
  });
}

void normalize_boxes(const LaunchContext& context, const Tensor& pixel_boxes, int64_t height,
                     int64_t width, const Tensor& unit_boxes) {
  constexpr int64_t kGrainBoxes = 2048;
  dispatch<kIndices>(pixel_boxes.dtype(), [&]<class Index>() {
    const auto* pixels = pixel_boxes.data<Index>();
    auto* corners = unit_boxes.mutable_data<float>();
    context.parallel_for(pixel_boxes.size() / 4, kGrainBoxes, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        pixel_to_unit_box(pixels + 4 * i, height, width, corners + 4 * i);
      }
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::draw_bounding_boxes, cpu, draw_bounding_boxes);
REGISTER_HELPER(helpers::normalize_boxes, cpu, normalize_boxes);

}  // namespace ndops::cpu
