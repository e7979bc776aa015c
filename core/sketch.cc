#include "core/sketch.h"

#include <algorithm>

#include "core/font.h"
#include "core/integer_math.h"

namespace ndops {
namespace {

constexpr int64_t kAdvance = kGlyphWidth + 1;
constexpr int64_t kLineHeight = kGlyphHeight + 1;

/// Calls visit(first byte, line, column) for each character of UTF-8 text but the line breaks.
template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  int64_t line = 0;
  int64_t column = 0;
  for (const char byte : text) {
    if (byte == '\n') {
      ++line;
      column = 0;
    } else if ((byte & 0xc0) != 0x80 && byte != '\r') {
      visit(byte, line, column++);
    }
  }
}

}  // namespace

int64_t pixel_at(double coordinate) {
  return static_cast<int64_t>(
      std::floor(std::clamp<double>(coordinate, -kFarthestPixel, kFarthestPixel)));
}

void Sketch::set_pen(int64_t image, const Ink& color) {
  pen_.image = image;
  pen_.color = color;
}

void Sketch::fill(const PixelBox& box) {
  const PixelBox seen{std::max<int64_t>(box.top, 0), std::max<int64_t>(box.left, 0),
                      std::min(box.bottom, height_ - 1), std::min(box.right, width_ - 1)};
  if (seen.is_empty()) return;
  const auto columns = static_cast<int32_t>(seen.right - seen.left + 1);
  const int64_t rows = ceil_divide(Patch::kPixels, columns);
  for (int64_t top = seen.top; top <= seen.bottom; top += rows) {
    Patch& patch = patches_.emplace_back(pen_);
    patch.top = static_cast<int32_t>(top);
    patch.left = static_cast<int32_t>(seen.left);
    patch.rows = static_cast<int32_t>(std::min(rows, seen.bottom - top + 1));
    patch.columns = columns;
  }
}

void Sketch::outline(const PixelBox& box, int64_t thickness) {
  for (int side = 0; side < 4; ++side) fill(box.edge(side, thickness));
}

void Sketch::line(Pixel from, Pixel to, int64_t thickness) {
  if (to.x < from.x) std::swap(from, to);  // So that both directions give the same pixels.
  const bool is_steep = std::abs(to.y - from.y) > to.x - from.x;
  const int64_t down = to.y < from.y ? -1 : 1;
  const int64_t length = std::max(to.x - from.x, std::abs(to.y - from.y));
  const int64_t drift = std::min(to.x - from.x, std::abs(to.y - from.y));
  // A straight run for each step sideways, of which only those near the image are tried. Where the
  // line passes halfway between two pixels, it stays on the earlier side.
  const auto last_of = [&](int64_t side) {
    return side < 0 ? -1 : side == drift ? length : (2 * side + 1) * length / (2 * drift);
  };
  const int64_t to_near = is_steep ? -from.x : down > 0 ? -from.y : from.y - height_;
  const int64_t to_far = to_near + (is_steep ? width_ : height_);
  for (int64_t side = std::max<int64_t>(0, to_near - thickness);
       side <= std::min(drift, to_far + thickness); ++side) {
    const int64_t first = last_of(side - 1) + 1;
    const int64_t last = last_of(side);
    const int64_t y = from.y + down * (is_steep ? first : side);
    const int64_t other_y = from.y + down * (is_steep ? last : side);
    const int64_t before = (thickness - 1) / 2;
    const int64_t after = thickness / 2;
    fill({std::min(y, other_y) - before, from.x + (is_steep ? side : first) - before,
          std::max(y, other_y) + after, from.x + (is_steep ? side : last) + after});
  }
}

void Sketch::fill_polygon(std::span<const Pixel> corners) {
  // Where an edge crosses a row: the first pixel at or to the right of that.
  std::vector<std::pair<int64_t, int64_t>> crossings;
  for (size_t i = 0; i < corners.size(); ++i) {
    Pixel upper = corners[i];
    Pixel lower = corners[(i + 1) % corners.size()];
    if (lower.y < upper.y) std::swap(upper, lower);
    for (int64_t y = std::max<int64_t>(upper.y, 0); y < std::min(lower.y, height_); ++y) {
      crossings.emplace_back(
          y, upper.x + ceil_divide((y - upper.y) * (lower.x - upper.x), lower.y - upper.y));
    }
  }
  std::ranges::sort(crossings);
  for (size_t i = 0; i < crossings.size(); i += 2) {
    const auto [y, left] = crossings[i];
    fill({y, left, y, crossings[i + 1].second - 1});
  }
}

PixelBox Sketch::text_box(std::string_view text, Pixel corner, int64_t scale) {
  PixelBox box{corner.y, corner.x, corner.y - 1, corner.x - 1};
  for_each_character(text, [&](char /*character*/, int64_t line, int64_t column) {
    box.bottom = corner.y + ((line + 1) * kLineHeight + 1) * scale - 1;
    box.right = std::max(box.right, corner.x + ((column + 1) * kAdvance + 1) * scale - 1);
  });
  return box;
}

void Sketch::write(std::string_view text, Pixel corner, int64_t scale) {
  for_each_character(text, [&](char character, int64_t line, int64_t column) {
    write_glyph(
        character,
        {corner.x + (column * kAdvance + 1) * scale, corner.y + (line * kLineHeight + 1) * scale},
        scale);
  });
}

void Sketch::write_glyph(char character, Pixel corner, int64_t scale) {
  // Equal rows and neighbouring dots make one rectangle.
  for (int row = 0, after = 1; row < kGlyphHeight; row = after++) {
    const std::string_view dots = glyph_row(character, row);
    while (after < kGlyphHeight && glyph_row(character, after) == dots) ++after;
    for (int64_t column = 0; column < kGlyphWidth; ++column) {
      const int64_t first = column;
      while (column < kGlyphWidth && dots[column] == '#') ++column;
      if (column == first) continue;
      fill({corner.y + row * scale, corner.x + first * scale, corner.y + after * scale - 1,
            corner.x + column * scale - 1});
    }
  }
}

}  // namespace ndops
