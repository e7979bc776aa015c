// Fills the codec slots: picks the format, and turns stored rows into the image that was asked for.

#include "helpers/codecs/codec.h"

#include <algorithm>

#include "core/allocator.h"
#include "helpers/codecs/pixels.h"
#include "helpers/codecs/signature.h"

namespace ndops::codecs {
namespace {

/// Few enough rows to stay in the cache from one step to the next, and enough that a quarter turn
/// writes whole cache lines.
constexpr int64_t kBandRows = 64;

std::unique_ptr<ImageReader> open_image(const Tensor& bytes, bool stored_gray = false) {
  const std::string_view file(reinterpret_cast<const char*>(bytes.bytes()), bytes.size());
  return identify_format(file) == ImageFormat::png ? open_png(file) : open_jpeg(file, stored_gray);
}

helpers::ImageInfo upright(const StoredImage& stored) {
  helpers::ImageInfo info = stored;
  if (stored.orientation.transposed) std::swap(info.height, info.width);
  return info;
}

helpers::ImageInfo image_info_on_cpu(const LaunchContext& /*context*/, const Tensor& bytes) {
  return upright(open_image(bytes)->stored());
}

/// Each band of rows is decoded, rescaled, given the image's channels and turned. Steps that would
/// change nothing are left out, and the last that remains writes straight into the image.
void decode_in_bands(ImageReader& reader, int decoded_channels, const Tensor& image) {
  const StoredImage stored = reader.stored();
  const int channels = image.dim(2);
  const bool rescales = stored.dtype != image.dtype();
  const bool remaps = decoded_channels != channels;
  const bool turns = !stored.orientation.is_upright();
  if (!rescales && !remaps && !turns) return reader.read_rows(image.mutable_bytes(), stored.height);

  const int64_t band_rows = std::min(kBandRows, stored.height);
  const int64_t decoded_row_bytes = stored.width * decoded_channels * size_of(stored.dtype);
  const int64_t rescaled_row_bytes = stored.width * decoded_channels * size_of(image.dtype());
  const int64_t image_row_bytes = stored.width * channels * size_of(image.dtype());
  using Rows = Scratch<std::byte>;
  const Rows decoded(
      checked_multiply(stored.interlaced ? stored.height : band_rows, decoded_row_bytes));
  const Rows rescaled =
      rescales && (remaps || turns) ? Rows(band_rows * rescaled_row_bytes) : Rows();
  const Rows remapped = remaps && turns ? Rows(band_rows * image_row_bytes) : Rows();
  if (stored.interlaced) reader.read_rows(decoded.data(), stored.height);

  for (int64_t row = 0; row < stored.height; row += band_rows) {
    const int64_t count = std::min(band_rows, stored.height - row);
    const auto target = [&](const Rows& rows) {
      return rows.size() > 0 ? rows.data() : image.mutable_bytes() + row * image_row_bytes;
    };
    std::byte* band = decoded.data();
    if (stored.interlaced) {
      band += row * decoded_row_bytes;
    } else {
      reader.read_rows(band, count);
    }
    if (rescales) {
      rescale_samples(stored.dtype, band, target(rescaled),
                      count * stored.width * decoded_channels);
      band = target(rescaled);
    }
    if (remaps) {
      remap_channels(image.dtype(), band, decoded_channels, target(remapped), channels,
                     count * stored.width);
      band = target(remapped);
    }
    if (turns) place_rows(stored.orientation, band, row, count, image);
  }
}

void decode_image_on_cpu(const LaunchContext& /*context*/, const Tensor& bytes, bool stored_gray,
                         const Tensor& image) {
  const std::unique_ptr<ImageReader> reader = open_image(bytes, stored_gray);
  // The bytes may be a caller's buffer or a mapped file, which another thread can overwrite.
  const helpers::ImageInfo info = upright(reader->stored());
  REQUIRE_TRUE(info.height == image.dim(0) && info.width == image.dim(1),
               "the bytes changed during the call");
  decode_in_bands(*reader, reader->start(image.dim(2)), image);
}

Tensor encode_image_on_cpu(const LaunchContext& context, const Tensor& image, ImageFormat format,
                           const helpers::JpegSettings& jpeg) {
  return format == ImageFormat::png ? encode_png(image) : encode_jpeg(context, image, jpeg);
}

REGISTER_HELPER(helpers::image_info, cpu, image_info_on_cpu);
REGISTER_HELPER(helpers::decode_image, cpu, decode_image_on_cpu);
REGISTER_HELPER(helpers::encode_image, cpu, encode_image_on_cpu);

}  // namespace
}  // namespace ndops::codecs
