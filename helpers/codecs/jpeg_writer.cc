// A large picture is encoded as stripes, each a file of its own, which are then joined. A restart
// marker resets all that a decoder carries from block to block, so it sees one picture.

#include <algorithm>
#include <vector>

#include "core/allocator.h"
#include "core/integer_math.h"
#include "helpers/codecs/byte_sink.h"
#include "helpers/codecs/codec.h"
#include "helpers/codecs/jpeg_session.h"

namespace ndops::codecs {
namespace {

/// Passes what libjpeg writes on to a sink, a block at a time.
struct Destination : jpeg_destination_mgr {
  Destination() : jpeg_destination_mgr() {
    init_destination = [](j_compress_ptr jpeg) { pass_on(jpeg, 0); };
    empty_output_buffer = [](j_compress_ptr jpeg) -> boolean {
      pass_on(jpeg, kBlockSize);
      return TRUE;
    };
    term_destination = [](j_compress_ptr jpeg) {
      pass_on(jpeg, kBlockSize - jpeg->dest->free_in_buffer);
    };
  }

  static void pass_on(j_compress_ptr jpeg, int64_t count) {
    Destination& self = *static_cast<Destination*>(jpeg->dest);
    self.sink.append(self.block.data(), count, static_cast<ErrorHandler*>(jpeg->err)->trap);
    self.next_output_byte = self.block.data();
    self.free_in_buffer = kBlockSize;
  }

  static constexpr int64_t kBlockSize = 1 << 14;
  Scratch<uint8_t> block{kBlockSize};
  ByteSink sink;
};

Tensor encode_stripe(const Tensor& image, const helpers::JpegSettings& settings,
                     int64_t restart_interval) {
  const int64_t height = image.dim(0);
  const int64_t width = image.dim(1);
  const int channels = image.dim(2);
  auto* rows = const_cast<uint8_t*>(image.data<uint8_t>());  // libjpeg only reads them.

  Destination destination;
  Session<jpeg_compress_struct> jpeg;
  jpeg.errors.trap.run([&] {
    jpeg_create_compress(&jpeg);
    jpeg.dest = &destination;
    jpeg.image_height = height;
    jpeg.image_width = width;
    jpeg.input_components = channels;
    jpeg.in_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, settings.quality, TRUE);
    jpeg.restart_interval = restart_interval;
    if (!settings.halves_color) {
      jpeg.comp_info[0].h_samp_factor = 1;
      jpeg.comp_info[0].v_samp_factor = 1;
    }
    jpeg_start_compress(&jpeg, TRUE);
    for (int64_t y = 0; y < height; ++y) {
      JSAMPROW row = rows + y * width * channels;
      jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
  });
  return destination.sink.to_tensor();
}

constexpr uint8_t kBaselineFrame = 0xC0;
constexpr uint8_t kStartOfScan = 0xDA;
constexpr int64_t kMarkerBytes = 2;

/// Where the segment that starts at `start` ends.
int64_t segment_end(const uint8_t* file, int64_t start) {
  return start + kMarkerBytes + (file[start + 2] << 8 | file[start + 3]);
}

/// The start of a header segment that the file is known to have.
int64_t find_segment(const uint8_t* file, uint8_t marker) {
  int64_t start = kMarkerBytes;
  while (file[start + 1] != marker) start = segment_end(file, start);
  return start;
}

/// Keeps the first header, and turns each end marker but the last into a restart marker.
Tensor join_stripes(const std::vector<Tensor>& stripes, int64_t height) {
  const auto* const first = stripes[0].data<uint8_t>();
  const int64_t header = segment_end(first, find_segment(first, kStartOfScan));
  int64_t size = header;
  for (const Tensor& stripe : stripes) size += stripe.size() - header;
  Tensor file = Tensor::empty(DType::uint8, {size});
  auto* const bytes = file.mutable_data<uint8_t>();
  uint8_t* end = std::copy_n(first, header, bytes);
  for (size_t k = 0; k < stripes.size(); ++k) {
    end = std::copy_n(stripes[k].data<uint8_t>() + header, stripes[k].size() - header, end);
    if (k + 1 < stripes.size()) end[-1] = JPEG_RST0 + k % 8;
  }
  constexpr int64_t kHeightInFrame = 5;
  uint8_t* const stated_height = bytes + find_segment(bytes, kBaselineFrame) + kHeightInFrame;
  stated_height[0] = height >> 8;
  stated_height[1] = height & 0xFF;
  return file;
}

}  // namespace

Tensor encode_jpeg(const LaunchContext& context, const Tensor& image,
                   const helpers::JpegSettings& settings) {
  // The stripes depend on the picture alone, so the bytes are the same on any number of threads.
  constexpr int64_t kStripePixels = 128 << 10;
  const int64_t height = image.dim(0);
  const int64_t unit = settings.halves_color && image.dim(2) == 3 ? 2 * DCTSIZE : DCTSIZE;
  const int64_t units_across = ceil_divide(image.dim(1), unit);
  const int64_t units_down = ceil_divide(kStripePixels, units_across * unit * unit);
  const int64_t rows = units_down * unit;
  if (height <= rows) return encode_stripe(image, settings, 0);
  std::vector<Tensor> stripes(ceil_divide(height, rows));
  context.parallel_tasks(std::ssize(stripes), [&](int64_t k, int /*worker*/) {
    const Tensor stripe = image.slice(0, k * rows, std::min(rows, height - k * rows));
    stripes[k] = encode_stripe(stripe, settings, units_across * units_down);
  });
  return join_stripes(stripes, height);
}

}  // namespace ndops::codecs
