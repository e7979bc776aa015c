#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/box_geometry.h"
#include "core/counted.h"
#include "core/enclosing_rect.h"
#include "core/slots/drawing.h"

namespace ndops {

using Pixel = PlanePoint<int64_t>;

/// Coordinates are clamped to this, so that products of their differences fit 64 bits. No side of
/// an image, thickness or scale may be larger.
inline constexpr int64_t kFarthestPixel = int64_t{1} << 28;

/// The pixel that holds a coordinate, which is not NaN.
int64_t pixel_at(double coordinate);

/// Breaks shapes and text down into rectangles within an image. They are few, so this is done on
/// the host, and a device only has to fill rectangles.
class Sketch {
 public:
  Sketch(int64_t height, int64_t width) : height_(height), width_(width) {}

  /// For what is drawn from now on.
  void set_pen(int64_t image, const Ink& color);

  void fill(const PixelBox& box);
  /// The lines grow inward.
  void outline(const PixelBox& box, int64_t thickness);
  /// Bresenham's line, drawn with a square brush.
  void line(Pixel from, Pixel to, int64_t thickness);
  /// The pixels whose centres are inside, by the even-odd rule.
  void fill_polygon(std::span<const Pixel> corners);

  /// The box of UTF-8 text with a margin of one dot, each `scale` pixels square.
  static PixelBox text_box(std::string_view text, Pixel corner, int64_t scale);
  void write(std::string_view text, Pixel corner, int64_t scale);

  std::span<const Patch> patches() const { return patches_; }

 private:
  void write_glyph(char character, Pixel corner, int64_t scale);

  int64_t height_;
  int64_t width_;
  Patch pen_{};
  CountedVector<Patch> patches_;
};

}  // namespace ndops
