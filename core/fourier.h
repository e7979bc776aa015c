#pragma once

#include <cstdint>

#include "core/host_device.h"
#include "ndops/tensor.h"

// What the devices' Fourier transforms share. All arithmetic is in float64.
//
// The core is a forward transform of a size whose prime factors are at most 7, in Stockham's
// passes, which need no reordering. An inverse conjugates what goes in and what comes out. Any
// other length is a convolution with a chirp (Bluestein): multiply by the chirp, transform,
// multiply by the filter and conjugate, transform again, and conjugate and multiply by the chirp.

namespace ndops {

struct Complex {
  double re = 0;
  double im = 0;

  NDOPS_HOST_DEVICE Complex conjugate() const { return {re, -im}; }
  NDOPS_HOST_DEVICE Complex operator*(Complex other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
};

/// The radix of the next pass, where `rest` is the size divided by the earlier ones; else 0.
constexpr int next_radix(int64_t rest) {
  for (const int radix : {4, 2, 3, 5, 7}) {
    if (rest % radix == 0) return radix;
  }
  return 0;
}

/// [outer, inner] signals of float32 or float64. The strides count those, and an imaginary part
/// follows its real one.
struct Signals {
  void* data;
  int64_t outer_stride;
  int64_t inner_stride;
  int64_t sample_stride;
  int64_t samples;
  bool is_complex;
};

/// Transforms of one length, on a device's memory.
struct FourierJob {
  DType dtype;
  int64_t outer;
  int64_t inner;
  /// Samples beyond `length` are ignored, and those that are missing are zeros.
  Signals input;
  /// Takes the first bins, or their real parts.
  Signals output;
  bool inverse = false;
  /// Whether the input is the first half of a spectrum with conjugate symmetry.
  bool hermitian = false;
  /// [length] in `dtype`, which multiplies the input; or null.
  const void* window = nullptr;

  // From FourierTables.
  int64_t length = 0;
  int64_t size = 0;
  const Complex* roots = nullptr;
  const Complex* chirp = nullptr;
  const Complex* filter = nullptr;

  template <class T>
  NDOPS_HOST_DEVICE T* start_of(const Signals& signals, int64_t signal) const {
    return static_cast<T*>(signals.data) + signal / inner * signals.outer_stride +
           signal % inner * signals.inner_stride;
  }

  /// Element k, below `size`, of what the core transforms for the input that starts at `signal`.
  template <class T>
  NDOPS_HOST_DEVICE Complex read(const T* signal, int64_t k) const {
    const bool mirrored = hermitian && 2 * k > length;
    const int64_t index = mirrored ? length - k : k;
    if (k >= length || index >= input.samples) return {};
    const T* const sample = signal + index * input.sample_stride;
    Complex value{sample[0], input.is_complex ? sample[1] : 0};
    if (inverse != mirrored) value.im = -value.im;
    if (window != nullptr) {
      const double weight = static_cast<const T*>(window)[k];
      value = {value.re * weight, value.im * weight};
    }
    return chirp == nullptr ? value : value * chirp[k];
  }

  /// Finishes element k of the core's last result, into the output that starts at `signal`.
  template <class T>
  NDOPS_HOST_DEVICE void write(T* signal, int64_t k, Complex value) const {
    if (chirp != nullptr) value = value.conjugate() * chirp[k];
    if (inverse) {
      const double scale = 1 / static_cast<double>(length);
      value = {value.re * scale, -value.im * scale};
    }
    T* const sample = signal + k * output.sample_stride;
    sample[0] = static_cast<T>(value.re);
    if (output.is_complex) sample[1] = static_cast<T>(value.im);
  }
};

/// The constants of one length, each a float64 [n, 2].
struct FourierTables {
  /// On the CPU.
  static FourierTables of_length(int64_t length);
  void fill_in(FourierJob& job) const;

  int64_t length;
  /// exp(-2 pi i k / size), for each k below the core's size.
  Tensor roots;
  /// Undefined unless the length needs Bluestein's method.
  Tensor chirp{};
  Tensor filter{};
};

}  // namespace ndops
