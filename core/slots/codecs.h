#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "ndops/attribute.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

enum class ImageFormat : uint8_t { png, jpeg };

template <>
struct Choices<ImageFormat> {
  static constexpr std::string_view kName = "ImageFormat";
  static constexpr std::array kValues{"png", "jpeg"};
};

}  // namespace ndops

// Every tensor here is contiguous, and `bytes` is a file: uint8 [size].
namespace ndops::helpers {

struct ImageInfo {
  int64_t height = 0;
  int64_t width = 0;
  /// 1 for grey, 2 for grey with alpha, 3 for colour and 4 for colour with alpha.
  int channels = 0;
  /// uint8 or uint16: the narrowest that loses nothing.
  DType dtype = DType::uint8;
};

struct JpegSettings {
  int quality;
  /// Whether colour is kept at half the height and width.
  bool halves_color;
};

/// Describes the picture as it is once upright, without decoding it.
NDOPS_API inline constinit HelperSlot<ImageInfo(const Tensor& bytes)> image_info{"image_info"};

/// Fills `image`, uint8 or uint16 [height, width, 1 to 4] with the sizes that image_info gave.
/// With `stored_gray`, the grey of a JPEG is the luma that it holds.
NDOPS_API inline constinit HelperSlot<void(const Tensor& bytes, bool stored_gray,
                                           const Tensor& image)>
    decode_image{"decode_image"};

/// The file for `image`, [height, width, channels] of a kind that `format` holds.
NDOPS_API inline constinit HelperSlot<Tensor(const Tensor& image, ImageFormat format,
                                             const JpegSettings& jpeg)>
    encode_image{"encode_image"};

}  // namespace ndops::helpers
