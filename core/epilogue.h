#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include "core/host_device.h"
#include "ndops/attribute.h"

// What a convolution or a dense layer does to its sums before it stores them.

namespace ndops {

enum class Activation : uint8_t {
  none,
  relu,
  relu6,
  clip,
  leaky_relu,
  sigmoid,
  tanh,
  silu,
  hard_swish,
  hard_sigmoid,
  gelu,
  gelu_tanh,
};

template <>
struct Choices<Activation> {
  static constexpr std::string_view kName = "Activation";
  static constexpr std::array kValues{"none",       "relu",         "relu6", "clip",
                                      "leaky_relu", "sigmoid",      "tanh",  "silu",
                                      "hard_swish", "hard_sigmoid", "gelu",  "gelu_tanh"};
};

/// An activation with its parameters. All pass NaN on.
template <class T>
struct Activator {
  /// Never none, relu or relu6: those are clips.
  Activation kind = Activation::clip;
  /// clip: the lowest value; leaky_relu: the slope; hard_sigmoid: alpha.
  T first = -std::numeric_limits<T>::infinity();
  /// clip: the highest value; hard_sigmoid: beta.
  T second = std::numeric_limits<T>::infinity();

  constexpr bool is_identity() const {
    return kind == Activation::clip && first < std::numeric_limits<T>::lowest() &&
           second > std::numeric_limits<T>::max();
  }

  template <class U>
  Activator<U> as() const {
    return {kind, static_cast<U>(first), static_cast<U>(second)};
  }

  NDOPS_HOST_DEVICE T operator()(T x) const {
    switch (kind) {
      case Activation::leaky_relu:
        return x < 0 ? first * x : x;
      case Activation::sigmoid:
        return sigmoid(x);
      case Activation::tanh:
        return std::tanh(x);
      case Activation::silu:
        return x * sigmoid(x);
      case Activation::hard_swish:
        return x * clip(x / 6 + T(0.5), 0, 1);
      case Activation::hard_sigmoid:
        return clip(first * x + second, 0, 1);
      case Activation::gelu:
        return x / 2 * std::erfc(x * T(-0.70710678118654752));
      case Activation::gelu_tanh:
        return x * sigmoid(T(1.5957691216057307) * (x + T(0.044715) * x * x * x));
      default:
        return clip(x, first, second);
    }
  }

 private:
  NDOPS_HOST_DEVICE static T sigmoid(T x) { return 1 / (1 + std::exp(-x)); }
  NDOPS_HOST_DEVICE static T clip(T x, T lowest, T highest) {
    const T raised = x < lowest ? lowest : x;
    return raised > highest ? highest : raised;
  }
};

struct Epilogue {
  Activator<double> activator{};
  /// activation(sums + bias) + residual, and not activation(sums + bias + residual).
  bool residual_last = false;
};

}  // namespace ndops
