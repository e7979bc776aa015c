#include "helpers/codecs/orientation.h"

#include <array>
#include <cstring>

#include "helpers/codecs/read_integer.h"

namespace ndops::codecs {
namespace {

/// EXIF's values 1 to 8.
constexpr std::array<Orientation, 8> kOrientations{{
    {},
    {.flips_columns = true},
    {.flips_rows = true, .flips_columns = true},
    {.flips_rows = true},
    {.transposed = true},
    {.flips_rows = true, .transposed = true},
    {.flips_rows = true, .flips_columns = true, .transposed = true},
    {.flips_columns = true, .transposed = true},
}};

/// One axis of a copy: its length, and the bytes between neighbours on each side.
struct PixelAxis {
  int64_t count;
  int64_t source_step;
  int64_t target_step;
};

template <int PixelBytes>
void copy_pixels(const std::byte* source, std::byte* target, PixelAxis outer, PixelAxis inner) {
  for (int64_t i = 0; i < outer.count; ++i) {
    const std::byte* from = source + i * outer.source_step;
    std::byte* to = target + i * outer.target_step;
    if (inner.source_step == PixelBytes && inner.target_step == PixelBytes) {
      std::memcpy(to, from, inner.count * PixelBytes);
      continue;
    }
#pragma GCC unroll 8
    for (int64_t j = 0; j < inner.count; ++j) {
      std::memcpy(to + j * inner.target_step, from + j * inner.source_step, PixelBytes);
    }
  }
}

/// By bytes a pixel, from 1 to 4 channels of 1 or 2 bytes.
constexpr std::array<decltype(&copy_pixels<1>), 9> kCopyPixels{
    nullptr, copy_pixels<1>, copy_pixels<2>, copy_pixels<3>, copy_pixels<4>,
    nullptr, copy_pixels<6>, nullptr,        copy_pixels<8>};

}  // namespace

// EXIF is a small TIFF file: a byte order, 42, and the offset of a directory. That is a count and
// then entries of 12 bytes: tag (2), type (2), count (4) and value (4).
Orientation exif_orientation(std::string_view exif) {
  constexpr uint32_t kOrientationTag = 0x0112;
  constexpr uint32_t kLongType = 4;  // The standard asks for a short, which not all writers heed.
  if (exif.starts_with(kExifPrefix)) exif.remove_prefix(kExifPrefix.size());
  const bool big_endian = exif.starts_with("MM");
  if (!big_endian && !exif.starts_with("II")) return {};
  const auto read = [&](uint64_t offset, int size) -> uint64_t {
    return read_integer(exif, offset, size, big_endian);
  };

  const uint64_t directory = read(4, 4);
  const uint64_t entry_count = read(directory, 2);
  for (uint64_t k = 0; k < entry_count; ++k) {
    const uint64_t entry = directory + 2 + 12 * k;
    if (read(entry, 2) != kOrientationTag) continue;
    const uint64_t value = read(entry + 8, read(entry + 2, 2) == kLongType ? 4 : 2);
    if (value >= 1 && value <= kOrientations.size()) return kOrientations[value - 1];
  }
  return {};
}

void place_rows(Orientation orientation, const std::byte* rows, int64_t first_row, int64_t count,
                const Tensor& image) {
  // A view of the image in the stored order tells where each stored pixel belongs.
  Tensor places = orientation.transposed ? image.permute({1, 0, 2}) : image;
  if (orientation.flips_rows) places = places.slice(0, places.dim(0) - 1, places.dim(0), -1);
  if (orientation.flips_columns) places = places.slice(1, places.dim(1) - 1, places.dim(1), -1);
  places = places.slice(0, first_row, count);

  const int64_t sample_bytes = size_of(image.dtype());
  const int64_t pixel_bytes = image.dim(2) * sample_bytes;
  PixelAxis outer{count, places.dim(1) * pixel_bytes, places.strides()[0] * sample_bytes};
  PixelAxis inner{places.dim(1), pixel_bytes, places.strides()[1] * sample_bytes};
  // Write along the image's rows: the band is in the cache, and the image is not.
  if (orientation.transposed) std::swap(outer, inner);
  kCopyPixels[pixel_bytes](rows, places.mutable_bytes(), outer, inner);
}

}  // namespace ndops::codecs
