#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ndops/attribute.h"
#include "ndops/tensor.h"

// Image files that are built without the encoders under test.

namespace ndops::test {

/// The first output of decode_image.
Tensor decode_image(const std::string& file, const Attributes& attributes = {{"channels", 0}});

/// An EXIF block with another tag before the orientation.
std::string exif_block(int orientation, bool big_endian);

std::string png_chunk(const std::string& type, const std::string& data);

struct PngFile {
  int height = 1;
  int width = 1;
  int color_type = 0;
  int bit_depth = 8;
  bool interlaced = false;
  /// In row-major order.
  std::vector<int> samples{0};
  std::string chunks_before{};
  std::string chunks_after{};

  std::string bytes() const;
};

enum class JpegColors : uint8_t { grey, ycbcr, rgb, cmyk, ycck };

struct JpegFile {
  int height = 37;
  int width = 50;
  JpegColors colors = JpegColors::ycbcr;
  bool progressive = false;
  int restart_interval = 0;
  /// Gives each coefficient of each component a scan of its own.
  bool scan_per_coefficient = false;

  int components() const;
  /// A smooth picture, which JPEG keeps well.
  int sample(int y, int x, int component) const;
  std::string bytes() const;
};

/// `jpeg` with an APP1 segment after its first marker.
std::string with_app1(std::string jpeg, const std::string& data);

}  // namespace ndops::test
