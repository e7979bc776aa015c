#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/convert_element.h"
#include "ndops/tensor.h"

// How boxes map to pixels and to colours, shared by every device.

namespace ndops {

/// Inclusive corners, which may lie outside the image.
struct PixelBox {
  int64_t top;
  int64_t left;
  int64_t bottom;
  int64_t right;

  NDOPS_HOST_DEVICE bool is_empty() const { return top > bottom || left > right; }

  /// All of the box within `thickness` of one of its sides, from 0 to 3.
  NDOPS_HOST_DEVICE PixelBox edge(int side, int64_t thickness) const {
    const int64_t inset = thickness - 1;
    if (side == 0) return {top, left, std::min(top + inset, bottom), right};
    if (side == 1) return {std::max(bottom - inset, top), left, bottom, right};
    if (side == 2) return {top, left, bottom, std::min(left + inset, right)};
    return {top, std::max(right - inset, left), bottom, right};
  }
};

/// Beyond any image, and small enough that sums of coordinates cannot overflow.
inline constexpr int64_t kFarOutside = int64_t{1} << 60;

/// TensorFlow's rule: scale in float32, then truncate towards zero.
NDOPS_HOST_DEVICE inline int64_t unit_to_pixel(float unit, int64_t side) {
  const auto pixel = convert_element<int64_t>(unit * static_cast<float>(side - 1));
  return pixel > kFarOutside ? kFarOutside : pixel < -kFarOutside ? -kFarOutside : pixel;
}

/// `corners` are ymin, xmin, ymax and xmax. A box with a NaN is empty.
NDOPS_HOST_DEVICE inline PixelBox unit_to_pixel_box(const float* corners, int64_t height,
                                                    int64_t width) {
  for (int i = 0; i < 4; ++i) {
    if (std::isnan(corners[i])) return {0, 0, -1, -1};
  }
  return {unit_to_pixel(corners[0], height), unit_to_pixel(corners[1], width),
          unit_to_pixel(corners[2], height), unit_to_pixel(corners[3], width)};
}

/// Up to this side, float32 has a coordinate for every pixel.
inline constexpr int64_t kMaxNormalizedSide = int64_t{1} << 22;

/// The float nearest to pixel / (side - 1) that unit_to_pixel() takes back to `pixel`. Where the
/// quotient rounds towards zero its product can fall just short, and then its neighbour serves.
NDOPS_HOST_DEVICE inline float pixel_to_unit(int64_t pixel, int64_t side) {
  if (side <= 1) return static_cast<float>(pixel);
  const float quotient = static_cast<float>(pixel) / static_cast<float>(side - 1);
  return unit_to_pixel(quotient, side) == pixel ? quotient : std::nextafter(quotient, 2 * quotient);
}

/// Writes the four unit coordinates of a box of pixels; NaN for an empty one.
template <class Index>
NDOPS_HOST_DEVICE void pixel_to_unit_box(const Index* pixels, int64_t height, int64_t width,
                                         float* corners) {
  const bool empty = PixelBox{pixels[0], pixels[1], pixels[2], pixels[3]}.is_empty();
  for (int i = 0; i < 4; ++i) {
    corners[i] = empty ? NAN : pixel_to_unit(pixels[i], i % 2 == 0 ? height : width);
  }
}

/// The colours of boxes in turn: the caller's, or TensorFlow's ten when `count` is 0.
struct Palette {
  const float* colors = nullptr;
  int64_t count = 0;
  int64_t columns = 0;

  /// `given` is contiguous, or undefined or empty for the default.
  static Palette of(const Tensor& given) {
    return given.size() == 0 ? Palette{} : Palette{given.data<float>(), given.dim(0), given.dim(1)};
  }

  template <class T>
  NDOPS_HOST_DEVICE T channel_of(int64_t box, int channel, int channels) const {
    constexpr bool kIsByte = std::is_same_v<T, uint8_t>;
    const float value = count > 0 ? colors[box % count * columns + channel]
                                  : default_channel(box, channel, channels) * (kIsByte ? 255 : 1);
    return convert_element<T>(kIsByte ? std::round(value) : value);
  }

 private:
  NDOPS_HOST_DEVICE static float default_channel(int64_t box, int channel, int channels) {
    constexpr std::array<std::array<float, 3>, 10> kColors{{{1, 1, 0},
                                                            {0, 0, 1},
                                                            {1, 0, 0},
                                                            {0, 1, 0},
                                                            {0.5, 0, 0.5},
                                                            {0.5, 0.5, 0},
                                                            {0.5, 0, 0},
                                                            {0, 0, 0.5},
                                                            {0, 1, 1},
                                                            {1, 0, 1}}};
    return channels == 1 || channel == 3 ? 1 : kColors[box % kColors.size()][channel];
  }
};

}  // namespace ndops
