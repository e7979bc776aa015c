#pragma once

#include "core/color_models.h"

// Porter and Duff's "over", for uint8 and float colours that are not multiplied by their alpha.

namespace ndops {

/// A sample of a pixel with this alpha, over an opaque one.
template <class T>
NDOPS_HOST_DEVICE T over_opaque(T front, T alpha, T back) {
  if constexpr (std::is_integral_v<T>) {
    // Rounds the quotient by 255 exactly, in 16 bits.
    const auto sum = static_cast<uint16_t>(front * alpha + back * (255 - alpha) + 128);
    return static_cast<T>(static_cast<uint16_t>(sum + (sum >> 8)) >> 8);
  } else {
    return front * alpha + back * (1 - alpha);
  }
}

/// How two translucent pixels combine. Where both are clear, the back one stays.
template <class T>
class Overlap {
 public:
  NDOPS_HOST_DEVICE Overlap(T front_alpha, T back_alpha) {
    constexpr float kOpaque = kWhite<T>;
    const float front = front_alpha * kOpaque;
    const float total = front + back_alpha * (kOpaque - front_alpha);
    share_ = front / (total != 0 ? total : 1);
    alpha_ = total * (1 / kOpaque);
  }

  NDOPS_HOST_DEVICE T alpha() const { return sample_of<T>(alpha_); }
  NDOPS_HOST_DEVICE T mix(T front, T back) const {
    return sample_of<T>(front * share_ + back * (1 - share_));
  }

 private:
  float share_;
  float alpha_;
};

}  // namespace ndops
