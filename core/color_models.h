#pragma once

#include <algorithm>
#include <bit>
#include <type_traits>

#include "core/color_maps.h"

// Colour models in OpenCV's ranges, for uint8 and float. Nothing here branches or calls the C
// library, so that loops over these functions vectorise and every device gives the same bits.

namespace ndops {

enum class ColorModel : uint8_t { rgb, gray, hsv, ycbcr, lab };

template <class T>
inline constexpr T kWhite = std::is_integral_v<T> ? 255 : 1;

/// Bytes are rounded and saturate.
template <class T>
NDOPS_HOST_DEVICE T sample_of(float x) {
  if constexpr (std::is_integral_v<T>) {
    const float raised = x > 0 ? x : 0;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and this vectorises.
    return static_cast<T>(static_cast<int>((raised < 255 ? raised : 255) + 0.5F));
  } else {
    return x;
  }
}

NDOPS_HOST_DEVICE inline uint8_t saturated_byte(int x) {
  return static_cast<uint8_t>(std::clamp(x, 0, 255));
}

/// The weights of red, green and blue, which add up to 2^bits.
struct LumaWeights {
  int bits;
  int of[3];

  NDOPS_HOST_DEVICE uint8_t operator()(Color<uint8_t> rgb) const {
    const int sum = of[0] * rgb.a + of[1] * rgb.b + of[2] * rgb.c;
    return static_cast<uint8_t>((sum + (1 << (bits - 1))) >> bits);
  }
};

/// A colour whose channels run from 0 to 1, and the way back.
template <class T>
NDOPS_HOST_DEVICE Color<float> to_unit(Color<T> x) {
  constexpr float kStep = 1.0F / kWhite<T>;
  return {x.a * kStep, x.b * kStep, x.c * kStep};
}
template <class T>
NDOPS_HOST_DEVICE Color<T> from_unit(Color<float> x) {
  return {sample_of<T>(x.a * kWhite<T>), sample_of<T>(x.b * kWhite<T>),
          sample_of<T>(x.c * kWhite<T>)};
}

template <int Power>
NDOPS_HOST_DEVICE float whole_power(float x) {
  if constexpr (Power == 1) {
    return x;
  } else {
    const float half = whole_power<Power / 2>(x);
    return Power % 2 == 0 ? half * half : half * half * x;
  }
}

/// x to the power -1 / N, for a normal positive x. A float's bits are nearly its logarithm, which
/// gives a guess within 4%, and Newton's steps for this root need no division.
template <int N>
NDOPS_HOST_DEVICE float inverse_root(float x) {
  constexpr float kPart = 1.0F / N;
  constexpr float kBitsOfOne = (127 - 0.045F) * (1 << 23);
  const auto bits = static_cast<float>(std::bit_cast<int32_t>(x));
  auto root = std::bit_cast<float>(static_cast<int32_t>(kBitsOfOne * (1 + kPart) - bits * kPart));
  const float part = x * kPart;
  const auto refine = [&] { root *= 1 + kPart - part * whole_power<N>(root); };
  refine();
  refine();
  refine();
  return root;
}

// Each model has encode(), from RGB, and decode(), to RGB.

struct GrayModel {
  static constexpr LumaWeights luma_weights() { return {15, {9798, 19235, 3735}}; }

  template <class T>
  NDOPS_HOST_DEVICE static Color<T> encode(Color<T> rgb) {
    T gray;
    if constexpr (std::is_integral_v<T>) {
      gray = luma_weights()(rgb);
    } else {
      gray = 0.299F * rgb.a + 0.587F * rgb.b + 0.114F * rgb.c;
    }
    return {gray, gray, gray};
  }
  template <class T>
  NDOPS_HOST_DEVICE static Color<T> decode(Color<T> gray) {
    return gray;
  }
};

struct HsvModel {
  template <class T>
  static constexpr float kFullTurn = std::is_integral_v<T> ? 180 : 360;

  NDOPS_HOST_DEVICE static Color<float> encode(Color<float> rgb) {
    const Color<float> hsv = RgbToHsv()(rgb);
    return {hsv.a * kFullTurn<float>, hsv.b, hsv.c};
  }
  /// OpenCV multiplies by reciprocals with 12 fractional bits, which decides its roundings.
  NDOPS_HOST_DEVICE static Color<uint8_t> encode(Color<uint8_t> bytes) {
    const Color<int> rgb{bytes.a, bytes.b, bytes.c};
    const auto scaled = [](int x, float full, int divisor) {
      const float reciprocal = full * 4096 / static_cast<float>(divisor > 1 ? divisor : 1);
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and this vectorises.
      return (x * static_cast<int>(reciprocal + 0.5F) + 2048) >> 12;
    };
    const int value = std::max(rgb.a, std::max(rgb.b, rgb.c));
    const int range = value - std::min(rgb.a, std::min(rgb.b, rgb.c));
    const int past_red = rgb.b == value ? rgb.c - rgb.a + 2 * range : rgb.a - rgb.b + 4 * range;
    const int hue = scaled(rgb.a == value ? rgb.b - rgb.c : past_red, 30, range);
    return {static_cast<uint8_t>(hue < 0 ? hue + 180 : hue),
            static_cast<uint8_t>(scaled(range, 255, value)), static_cast<uint8_t>(value)};
  }
  template <class T>
  NDOPS_HOST_DEVICE static Color<T> decode(Color<T> hsv) {
    const float turns = hsv.a * (1 / kFullTurn<T>);
    const Color<float> unit = to_unit(hsv);
    return from_unit<T>(HsvToRgb()(Color<float>{turns - std::floor(turns), unit.b, unit.c}));
  }
};

/// BT.601 over the full range, as in JPEG. Bytes use factors with 14 fractional bits.
struct YcbcrModel {
  static constexpr int kToCb = 9241;
  static constexpr int kToCr = 11682;
  static constexpr int kCrToRed = 22987;
  static constexpr int kCrToGreen = -11698;
  static constexpr int kCbToGreen = -5636;
  static constexpr int kCbToBlue = 29049;

  static constexpr LumaWeights luma_weights() { return {14, {4899, 9617, 1868}}; }
  NDOPS_HOST_DEVICE static int whole(int fixed) { return (fixed + (1 << 13)) >> 14; }

  NDOPS_HOST_DEVICE static Color<float> encode(Color<float> rgb) {
    const float y = GrayModel::encode(rgb).a;
    return {y, (rgb.c - y) * 0.564F + 0.5F, (rgb.a - y) * 0.713F + 0.5F};
  }
  NDOPS_HOST_DEVICE static Color<uint8_t> encode(Color<uint8_t> rgb) {
    const uint8_t y = luma_weights()(rgb);
    return {y, saturated_byte(whole((rgb.c - y) * kToCb) + 128),
            saturated_byte(whole((rgb.a - y) * kToCr) + 128)};
  }
  NDOPS_HOST_DEVICE static Color<float> decode(Color<float> x) {
    const float blue = x.b - 0.5F;
    const float red = x.c - 0.5F;
    return {x.a + 1.403F * red, x.a - 0.714F * red - 0.344F * blue, x.a + 1.773F * blue};
  }
  NDOPS_HOST_DEVICE static Color<uint8_t> decode(Color<uint8_t> x) {
    const int blue = x.b - 128;
    const int red = x.c - 128;
    return {saturated_byte(x.a + whole(kCrToRed * red)),
            saturated_byte(x.a + whole(kCrToGreen * red + kCbToGreen * blue)),
            saturated_byte(x.a + whole(kCbToBlue * blue))};
  }
};

/// CIE L*a*b* of sRGB under D65. RGB is clipped to its range, going in and coming out.
struct LabModel {
  static constexpr double kWhiteX = 0.950456;
  static constexpr double kWhiteZ = 1.088754;
  /// Below kKnee, the cube root gives way to a line.
  static constexpr float kKnee = 0.008856F;
  static constexpr float kSlope = 7.787F;
  static constexpr float kBlack = 16.0F / 116;

  NDOPS_HOST_DEVICE static float light_of(float coded) {
    const float x = unit_clamp(coded);
    const float base = (x + 0.055F) * (1 / 1.055F);
    const float curved = whole_power<3>(base * inverse_root<5>(base));  // To the power 2.4.
    return x > 0.04045F ? curved : x * (1 / 12.92F);
  }
  NDOPS_HOST_DEVICE static float coded_of(float light) {
    constexpr float kToe = 0.0031308F;
    const float x = unit_clamp(light);
    const float base = x > kToe ? x : kToe;
    const float curved = base * whole_power<7>(inverse_root<12>(base));  // To the power 1 / 2.4.
    return x > kToe ? 1.055F * curved - 0.055F : x * 12.92F;
  }
  NDOPS_HOST_DEVICE static float compress(float x) {
    const float base = x > kKnee ? x : kKnee;
    const float root = base * whole_power<2>(inverse_root<3>(base));
    return x > kKnee ? root : x * kSlope + kBlack;
  }
  NDOPS_HOST_DEVICE static float expand(float x) {
    const float cube = whole_power<3>(x);
    return cube > kKnee ? cube : (x - kBlack) * (1 / kSlope);
  }

  template <class T>
  static constexpr float kPerLightness = std::is_integral_v<T> ? 2.55F : 1;
  template <class T>
  static constexpr float kNeutral = std::is_integral_v<T> ? 128 : 0;

  template <class T>
  NDOPS_HOST_DEVICE static Color<T> encode(Color<T> rgb) {
    constexpr MixChannels kToXyz{{0.412453 / kWhiteX, 0.357580 / kWhiteX, 0.180423 / kWhiteX},
                                 {0.212671, 0.715160, 0.072169},
                                 {0.019334 / kWhiteZ, 0.119193 / kWhiteZ, 0.950227 / kWhiteZ}};
    const Color<float> unit = to_unit(rgb);
    const auto xyz = kToXyz(Color<float>{light_of(unit.a), light_of(unit.b), light_of(unit.c)});
    const float y = compress(xyz.b);
    return {sample_of<T>((116 * y - 16) * kPerLightness<T>),
            sample_of<T>(500 * (compress(xyz.a) - y) + kNeutral<T>),
            sample_of<T>(200 * (y - compress(xyz.c)) + kNeutral<T>)};
  }
  template <class T>
  NDOPS_HOST_DEVICE static Color<T> decode(Color<T> lab) {
    constexpr MixChannels kFromXyz{{3.240479 * kWhiteX, -1.537150, -0.498535 * kWhiteZ},
                                   {-0.969256 * kWhiteX, 1.875991, 0.041556 * kWhiteZ},
                                   {0.055648 * kWhiteX, -0.204043, 1.057311 * kWhiteZ}};
    const float y = lab.a * (1 / (116 * kPerLightness<T>)) + kBlack;
    const auto light = kFromXyz(Color<float>{expand(y + (lab.b - kNeutral<T>)*0.002F), expand(y),
                                             expand(y - (lab.c - kNeutral<T>)*0.005F)});
    return from_unit<T>({coded_of(light.a), coded_of(light.b), coded_of(light.c)});
  }
};

/// Calls action(Model()), or nothing for RGB.
template <class Action>
NDOPS_HOST_DEVICE void with_model(ColorModel model, const Action& action) {
  if (model == ColorModel::gray) action(GrayModel());
  if (model == ColorModel::hsv) action(HsvModel());
  if (model == ColorModel::ycbcr) action(YcbcrModel());
  if (model == ColorModel::lab) action(LabModel());
}

}  // namespace ndops
