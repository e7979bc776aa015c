#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "core/slots/codecs.h"
#include "helpers/codecs/orientation.h"

// What each file format provides.

namespace ndops::codecs {

/// The picture as the file holds it, before it is turned upright.
struct StoredImage : helpers::ImageInfo {
  Orientation orientation;
  /// No row is complete before the end, so all must be read at once.
  bool interlaced = false;
};

/// A file whose header has been read. It borrows the file's bytes.
class ImageReader {
 public:
  ImageReader() = default;
  ImageReader(const ImageReader&) = delete;
  ImageReader& operator=(const ImageReader&) = delete;
  virtual ~ImageReader() = default;

  virtual StoredImage stored() const = 0;
  /// Gets ready to decode, and returns the channels that rows will have: `wanted_channels` where
  /// the library gives those at no cost, else the stored ones.
  virtual int start(int wanted_channels) = 0;
  /// Decodes the next `count` rows, without gaps, in the stored dtype.
  virtual void read_rows(std::byte* rows, int64_t count) = 0;
};

std::unique_ptr<ImageReader> open_png(std::string_view file);
std::unique_ptr<ImageReader> open_jpeg(std::string_view file, bool stored_gray);

/// `image` is as for helpers::encode_image.
Tensor encode_png(const Tensor& image);
Tensor encode_jpeg(const LaunchContext& context, const Tensor& image,
                   const helpers::JpegSettings& settings);

}  // namespace ndops::codecs
