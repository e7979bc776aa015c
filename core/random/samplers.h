#pragma once

#include <limits>
#include <type_traits>

#include "core/random/philox.h"
#include "core/random/portable_math.h"
#include "ndops/dtype.h"

// From Philox's blocks to numbers. Both devices run this very code, and so give the same bits.

namespace ndops {

/// Each in its standard form. Those after `normal` come in float64 only.
enum class Distribution : uint8_t {
  uniform,
  normal,
  truncated_normal,
  exponential,
  gumbel,
  gamma,
  poisson,
};

/// uint32 and int64 are always uniform: Philox's own words, and the integers from 0 up to `scale`
/// plus `shift`.
inline constexpr DTypeSet kDrawnTypes{DType::uint32, DType::int64, DType::float32, DType::float64};

struct Draw {
  Philox generator;
  Distribution distribution = Distribution::uniform;
  double scale = 1;
  double shift = 0;

  /// How many neighbouring elements share a block.
  template <class T>
  NDOPS_HOST_DEVICE int group_size() const {
    return distribution <= Distribution::normal ? sizeof(RandomBlock) / sizeof(T) : 1;
  }
};

namespace samplers {

/// Box and Muller's two independent normal numbers, from the fractions `index` and `index` + 1.
template <class T>
NDOPS_HOST_DEVICE portable::Direction normal_pair(const RandomBlock& block, int index) {
  constexpr double kLeast = sizeof(T) == 4 ? 1e-7 : 0x1p-53;
  const double fraction = block.fraction<T>(index);
  const double radius = std::sqrt(-2 * portable::log(fraction < kLeast ? kLeast : fraction));
  const portable::Direction unit = portable::direction(block.fraction<T>(index + 1));
  return {radius * unit.sine, radius * unit.cosine};
}

NDOPS_HOST_DEVICE inline double normal(Philox& source) {
  return normal_pair<double>(source.take(), 0).sine;
}

/// Neither 0 nor 1.
NDOPS_HOST_DEVICE inline double open_fraction(const RandomBlock& block, int index = 0) {
  return block.fraction<double>(index) + 0x1p-53;
}

NDOPS_HOST_DEVICE inline double exponential(Philox& source) {
  return -portable::log(open_fraction(source.take()));
}

NDOPS_HOST_DEVICE inline double truncated_normal(Philox& source) {
  for (;;) {
    const double x = normal(source);
    if (x > -2 && x < 2) return x;
  }
}

/// Marsaglia and Tsang, 2000.
NDOPS_HOST_DEVICE inline double gamma(Philox& source, double alpha) {
  if (!(alpha > 0)) return std::numeric_limits<double>::quiet_NaN();
  if (alpha > 1e300) return alpha;
  const double boost = alpha < 1 ? portable::exp(-exponential(source) / alpha) : 1;
  const double d = (alpha < 1 ? alpha + 1 : alpha) - 1.0 / 3;
  for (;;) {
    const double x = normal(source);
    const double root = 1 + x / std::sqrt(9 * d);
    if (root <= 0) continue;
    const double v = root * root * root;
    if (-exponential(source) < x * x / 2 + d * (1 - v + portable::log(v))) return d * v * boost;
  }
}

/// Hörmann's transformed rejection with a squeeze, 1993, for rates from 10.
NDOPS_HOST_DEVICE inline double poisson_by_rejection(Philox& source, double rate) {
  const double b = 0.931 + 2.53 * std::sqrt(rate);
  const double a = -0.059 + 0.02483 * b;
  for (;;) {
    const RandomBlock block = source.take();
    const double u = open_fraction(block, 0) - 0.5;
    const double v = open_fraction(block, 1);
    const double edge = 0.5 - std::fabs(u);
    const double count = std::floor((2 * a / edge + b) * u + rate + 0.43);
    if (edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return count;
    if (count < 0 || (edge < 0.013 && v > edge)) continue;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (portable::log(height) <=
        count * portable::log(rate) - rate - portable::log_factorial(count)) {
      return count;
    }
  }
}

NDOPS_HOST_DEVICE inline double poisson(Philox& source, double rate) {
  if (!(rate >= 0)) return std::numeric_limits<double>::quiet_NaN();
  if (rate > 1e300) return rate;
  // From here on the rejection test cancels more digits than the normal law is off by.
  if (rate > 1e10) return std::floor(rate + std::sqrt(rate) * normal(source) + 0.5);
  if (rate >= 10) return poisson_by_rejection(source, rate);
  double rest = source.take().fraction<double>(0);
  double chance = portable::exp(-rate);
  double count = 0;
  while (rest >= chance && chance > 0x1p-60) {
    rest -= chance;
    chance *= rate / ++count;
  }
  return count;
}

NDOPS_HOST_DEVICE inline double single(Distribution distribution, Philox source, double parameter) {
  switch (distribution) {
    case Distribution::truncated_normal:
      return truncated_normal(source);
    case Distribution::exponential:
      return exponential(source);
    case Distribution::gumbel:
      return -portable::log(exponential(source));
    case Distribution::gamma:
      return gamma(source, parameter);
    default:
      return poisson(source, parameter);
  }
}

}  // namespace samplers

/// Writes one group of `result`, which has `size` elements. `parameters` repeat along it.
template <class T>
NDOPS_HOST_DEVICE void draw_group(const Draw& draw, int64_t group, const double* parameters,
                                  int64_t parameter_count, T* result, int64_t size) {
  constexpr int kCount = sizeof(RandomBlock) / sizeof(T);
  const Philox source = draw.generator.advanced(group);
  const auto placed = [&](double x) { return static_cast<T>(x * draw.scale + draw.shift); };
  if constexpr (std::is_same_v<T, double>) {
    if (draw.distribution > Distribution::normal) {
      const double parameter = parameter_count > 0 ? parameters[group % parameter_count] : 0;
      result[group] = placed(samplers::single(draw.distribution, source, parameter));
      return;
    }
  }
  const RandomBlock block = source.block();
  const auto put = [&](int index, T value) {
    if (group * kCount + index < size) result[group * kCount + index] = value;
  };
  if constexpr (std::is_same_v<T, uint32_t>) {
    for (int i = 0; i < kCount; ++i) put(i, block.words[i]);
  } else if constexpr (std::is_same_v<T, int64_t>) {
    for (int i = 0; i < kCount; ++i) {
      put(i, static_cast<T>(block.below(static_cast<uint64_t>(draw.scale), i)) +
                 static_cast<T>(draw.shift));
    }
  } else if (draw.distribution == Distribution::uniform) {
    for (int i = 0; i < kCount; ++i) {
      // What rounds up to the end of the range wraps round to its start.
      const T value = placed(block.fraction<T>(i));
      put(i, value < placed(1) ? value : placed(0));
    }
  } else {
    for (int i = 0; i < kCount; i += 2) {
      const portable::Direction pair = samplers::normal_pair<T>(block, i);
      put(i, placed(pair.sine));
      put(i + 1, placed(pair.cosine));
    }
  }
}

}  // namespace ndops
