#pragma once

#include <cmath>
#include <cstdint>
#include <variant>

#include "core/host_device.h"

// Functions from one colour to another. They have no branches, so that loops over them vectorise.

namespace ndops {

template <class Real>
struct Color {
  Real a;
  Real b;
  Real c;

  NDOPS_HOST_DEVICE Real least() const { return a < b ? (a < c ? a : c) : (b < c ? b : c); }
  NDOPS_HOST_DEVICE Real most() const { return a > b ? (a > c ? a : c) : (b > c ? b : c); }
};

template <class Real>
NDOPS_HOST_DEVICE Real unit_clamp(Real x) {
  return x < 0 ? 0 : x > 1 ? 1 : x;
}

/// The colour of a hue, from 0 to 1, whose channels run from `least` over `range`.
template <class Real>
NDOPS_HOST_DEVICE Color<Real> color_of_hue(Real hue, Real least, Real range) {
  const Real sixths = 6 * hue;
  return {least + range * unit_clamp(std::abs(sixths - 3) - 1),
          least + range * unit_clamp(2 - std::abs(sixths - 2)),
          least + range * unit_clamp(2 - std::abs(sixths - 4))};
}

struct RgbToHsv {
  template <class Real>
  NDOPS_HOST_DEVICE Color<Real> operator()(Color<Real> rgb) const {
    const Real value = rgb.most();
    const Real range = value - rgb.least();
    const Real lean = rgb.a == value   ? rgb.b - rgb.c
                      : rgb.b == value ? rgb.c - rgb.a
                                       : rgb.a - rgb.b;
    const Real primary = rgb.a == value ? 0 : rgb.b == value ? Real(1) / 3 : Real(2) / 3;
    const Real hue = primary + lean / (6 * range);
    const Real saturation = range / value;
    return {range > 0 ? hue + (hue < 0 ? Real(1) : Real(0)) : 0, value > 0 ? saturation : 0, value};
  }
};

struct HsvToRgb {
  template <class Real>
  NDOPS_HOST_DEVICE Color<Real> operator()(Color<Real> hsv) const {
    return color_of_hue(hsv.a, (1 - hsv.b) * hsv.c, hsv.b * hsv.c);
  }
};

struct ShiftHue {
  double delta;

  template <class Real>
  NDOPS_HOST_DEVICE Color<Real> operator()(Color<Real> rgb) const {
    const Real hue = RgbToHsv()(rgb).a + static_cast<Real>(delta);
    return color_of_hue(hue - std::floor(hue), rgb.least(), rgb.most() - rgb.least());
  }
};

struct ScaleSaturation {
  double factor;

  template <class Real>
  NDOPS_HOST_DEVICE Color<Real> operator()(Color<Real> rgb) const {
    const Color<Real> hsv = RgbToHsv()(rgb);
    return HsvToRgb()(Color<Real>{hsv.a, unit_clamp(hsv.b * static_cast<Real>(factor)), hsv.c});
  }
};

/// Each channel of the result is a weighted sum of the three.
struct MixChannels {
  Color<double> first;
  Color<double> second;
  Color<double> third;

  template <class Real>
  NDOPS_HOST_DEVICE Color<Real> operator()(Color<Real> x) const {
    const auto mix = [x](Color<double> by) {
      return x.a * static_cast<Real>(by.a) + x.b * static_cast<Real>(by.b) +
             x.c * static_cast<Real>(by.c);
    };
    return {mix(first), mix(second), mix(third)};
  }
};

using ColorMap = std::variant<RgbToHsv, HsvToRgb, ShiftHue, ScaleSaturation, MixChannels>;

/// Maps the pixel at `index` of interleaved channels.
template <class Map, class Real>
NDOPS_HOST_DEVICE void map_pixel(const Map& map, const Real* from, Real* to, int64_t index) {
  const Color<Real> color =
      map(Color<Real>{from[3 * index], from[3 * index + 1], from[3 * index + 2]});
  to[3 * index] = color.a;
  to[3 * index + 1] = color.b;
  to[3 * index + 2] = color.c;
}

}  // namespace ndops
