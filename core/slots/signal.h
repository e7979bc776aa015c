#pragma once

#include <cstdint>
#include <span>

#include "core/fourier.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// There is at least one signal.
NDOPS_API inline constinit HelperSlot<void(const FourierJob& job)> fourier{"fourier",
                                                                           InCudaPlugin{}};

// Small tables, which are worked out on the CPU in contiguous float64 for every device.

/// window[n] = the sum over k of terms[k] cos(2 pi k n / period).
NDOPS_API inline constinit HelperSlot<void(std::span<const double> terms, int64_t period,
                                           const Tensor& window)>
    cosine_window{"cosine_window"};

struct MelBands {
  int64_t fft_length;
  double sample_rate;
  double lower_hertz;
  double upper_hertz;
};

/// `weights` is [bins, bands].
NDOPS_API inline constinit HelperSlot<void(const MelBands& bands, const Tensor& weights)>
    mel_weights{"mel_weights"};

}  // namespace ndops::helpers
