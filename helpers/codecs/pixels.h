#pragma once

#include <cstddef>
#include <cstdint>

#include "ndops/dtype.h"

// Conversions between runs of pixels that do not overlap. Samples are uint8 or uint16.

namespace ndops::codecs {

/// Converts `count` samples of `source_dtype` to the other dtype, white staying white.
void rescale_samples(DType source_dtype, const std::byte* source, std::byte* target, int64_t count);

/// Converts `count` pixels among grey, grey and alpha, RGB and RGBA, which have 1 to 4 channels.
void remap_channels(DType dtype, const std::byte* source, int source_channels, std::byte* target,
                    int target_channels, int64_t count);

/// Converts `count` pixels of CMYK, inverted so that 255 is no ink, to RGB.
void inverted_cmyk_to_rgb(const uint8_t* cmyk, uint8_t* rgb, int64_t count);

}  // namespace ndops::codecs
