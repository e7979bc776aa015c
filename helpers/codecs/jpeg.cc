#include <algorithm>

#include "core/allocator.h"
#include "helpers/codecs/codec.h"
#include "helpers/codecs/jpeg_session.h"
#include "helpers/codecs/pixels.h"
#include "helpers/codecs/read_integer.h"
#include "ndops/runtime.h"

namespace ndops::codecs {
namespace {

/// Each scan of a progressive file may cost a pass over the whole picture, in a few bytes.
/// Encoders write about ten.
constexpr int kMaxScans = 100;

class JpegReader final : public ImageReader {
 public:
  JpegReader(std::string_view file, bool stored_gray) : stored_gray_(stored_gray) {
    jpeg_.client_data = this;
    jpeg_.errors.trap.run([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(file.data()), file.size());
      jpeg_set_marker_processor(&jpeg_, JPEG_APP0 + 1, read_app1);
      jpeg_read_header(&jpeg_, TRUE);
    });
    if (jpeg_.jpeg_color_space == JCS_UNKNOWN) {
      fail(ErrorCode::unsupported, "the JPEG has {} components, and so no known colour space",
           jpeg_.num_components);
    }
    stored_.height = jpeg_.image_height;
    stored_.width = jpeg_.image_width;
    stored_.channels = jpeg_.num_components == 1 ? 1 : 3;
    stored_.orientation = exif_orientation(exif_);
  }

  StoredImage stored() const override { return stored_; }

  int start(int wanted_channels) override {
    int channels = stored_.channels;
    if (is_cmyk()) {
      cmyk_row_ = Scratch<uint8_t>(4 * stored_.width);
    } else if (wanted_channels >= 3) {
      channels = wanted_channels;
      jpeg_.out_color_space = channels == 3 ? JCS_RGB : JCS_EXT_RGBA;
    } else if (stored_gray_) {
      // This is the stored luma, which differs from the grey of the decoded colours.
      channels = 1;
      jpeg_.out_color_space = JCS_GRAYSCALE;
    }
    row_bytes_ = stored_.width * channels;

    // A file of several scans is held whole, in libjpeg's own memory.
    const MemoryStats memory = memory_stats();
    jpeg_.mem->max_memory_to_use = std::max<int64_t>(1, memory.budget_bytes - memory.live_bytes);
    progress_.progress_monitor = limit_scans;
    jpeg_.progress = &progress_;
    jpeg_.errors.trap.run([&] {
      // In a single Huffman scan, libjpeg warns apart if it lacks bits that a pixel needs. In the
      // others, only the end marker shows that nothing is missing.
      jpeg_.errors.end_marker_is_optional = !jpeg_has_multiple_scans(&jpeg_) && !jpeg_.arith_code;
      jpeg_start_decompress(&jpeg_);
    });
    return channels;
  }

  void read_rows(std::byte* rows, int64_t count) override {
    jpeg_.errors.trap.run([&] {
      for (int64_t y = 0; y < count; ++y) {
        auto* row = reinterpret_cast<uint8_t*>(rows + y * row_bytes_);
        JSAMPROW target = is_cmyk() ? cmyk_row_.data() : row;
        jpeg_read_scanlines(&jpeg_, &target, 1);
        // Photoshop inverts CMYK, and other writers and readers have followed it.
        if (is_cmyk()) inverted_cmyk_to_rgb(target, row, stored_.width);
      }
    });
  }

 private:
  /// YCCK too, which libjpeg converts to CMYK.
  bool is_cmyk() const { return jpeg_.out_color_space == JCS_CMYK; }

  /// Notes the first EXIF segment. jpeg_save_markers() would copy every APP1 segment, in a time
  /// that grows with the square of their number.
  static boolean read_app1(j_decompress_ptr jpeg) {
    JpegReader& self = *static_cast<JpegReader*>(jpeg->client_data);
    const std::string_view unread(reinterpret_cast<const char*>(jpeg->src->next_input_byte),
                                  jpeg->src->bytes_in_buffer);
    const size_t length = std::max(2U, read_integer(unread, 0, 2));  // It counts its own two bytes.
    if (length <= unread.size() && self.exif_.empty()) {
      const std::string_view segment(unread.data() + 2, length - 2);
      if (segment.starts_with(kExifPrefix)) self.exif_ = segment;
    }
    jpeg->src->skip_input_data(jpeg, length);
    return TRUE;
  }

  static void limit_scans(j_common_ptr state) {
    if (reinterpret_cast<j_decompress_ptr>(state)->input_scan_number <= kMaxScans) return;
    ErrorHandler::of(state).trap.spring(ErrorCode::unsupported, "the JPEG has too many scans");
  }

  bool stored_gray_;
  Session<jpeg_decompress_struct> jpeg_;
  jpeg_progress_mgr progress_{};
  std::string_view exif_;
  StoredImage stored_;
  int64_t row_bytes_ = 0;
  Scratch<uint8_t> cmyk_row_;
};

}  // namespace

std::unique_ptr<ImageReader> open_jpeg(std::string_view file, bool stored_gray) {
  return std::make_unique<JpegReader>(file, stored_gray);
}

}  // namespace ndops::codecs
