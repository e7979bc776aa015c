// libjpeg's headers need FILE and size_t first, and jerror.h the settings in jpeglib.h.
#include <cstdio>

#include <jpeglib.h>

#include <jerror.h>

#include <algorithm>
#include <array>

#include "core/allocator.h"
#include "helpers/codecs/byte_sink.h"
#include "helpers/codecs/codec.h"
#include "helpers/codecs/error_trap.h"
#include "helpers/codecs/pixels.h"
#include "helpers/codecs/read_integer.h"
#include "ndops/runtime.h"

namespace ndops::codecs {
namespace {

/// Each scan of a progressive file may cost a pass over the whole picture, in a few bytes.
/// Encoders write about ten.
constexpr int kMaxScans = 100;

/// Takes the place of libjpeg's error handler, which prints and exits.
struct ErrorHandler : jpeg_error_mgr {
  ErrorHandler() : jpeg_error_mgr() {
    jpeg_std_error(this);
    error_exit = on_error;
    emit_message = on_message;
  }

  static ErrorHandler& of(j_common_ptr state) { return *static_cast<ErrorHandler*>(state->err); }

  [[noreturn]] static void on_error(j_common_ptr state) {
    ErrorHandler& self = of(state);
    if (self.reached_end) self.trap.spring(ErrorCode::invalid_argument, "the JPEG is truncated");
    std::array<char, JMSG_LENGTH_MAX> detail{};
    self.format_message(state, detail.data());
    switch (self.msg_code) {
      case JERR_OUT_OF_MEMORY:
      case JERR_NO_BACKING_STORE:
        self.trap.spring(ErrorCode::out_of_memory, "there is not enough memory for the JPEG");
      case JERR_BAD_PRECISION:
      case JERR_SOF_UNSUPPORTED:
      case JERR_IMAGE_TOO_BIG:
      case JERR_FRACT_SAMPLE_NOTIMPL:
        self.trap.spring(ErrorCode::unsupported, "this kind of JPEG is not supported",
                         detail.data());
      default:
        self.trap.spring(ErrorCode::invalid_argument, "the JPEG is corrupt", detail.data());
    }
  }

  /// After most warnings libjpeg carries on with made-up pixels, so they count as errors.
  static void on_message(j_common_ptr state, int level) {
    if (level >= 0) return;  // A trace.
    ErrorHandler& self = of(state);
    switch (self.msg_code) {
      // Cameras and editors cause these, and every pixel is there.
      case JWRN_EXTRANEOUS_DATA:
      case JWRN_NOT_SEQUENTIAL:
      case JWRN_JFIF_MAJOR:
      case JWRN_ADOBE_XFORM:
        return;
      case JWRN_JPEG_EOF:
        self.reached_end = true;
        if (self.end_marker_is_optional) return;
        break;
      default:
        break;
    }
    on_error(state);
  }

  ErrorTrap trap;
  bool reached_end = false;
  bool end_marker_is_optional = false;
};

/// A jpeg_compress_struct or jpeg_decompress_struct, which may be destroyed before it is created.
template <class State>
struct Session : State {
  Session() : State() { this->err = &errors; }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { jpeg_destroy(reinterpret_cast<j_common_ptr>(static_cast<State*>(this))); }

  ErrorHandler errors;
};

class JpegReader final : public ImageReader {
 public:
  explicit JpegReader(std::string_view file) {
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
    // libjpeg's own grey is the stored luma, which differs from the grey of the decoded colours.
    int channels = stored_.channels;
    if (is_cmyk()) {
      cmyk_row_ = Scratch<uint8_t>(4 * stored_.width);
    } else if (wanted_channels >= 3) {
      channels = wanted_channels;
      jpeg_.out_color_space = channels == 3 ? JCS_RGB : JCS_EXT_RGBA;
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

  Session<jpeg_decompress_struct> jpeg_;
  jpeg_progress_mgr progress_{};
  std::string_view exif_;
  StoredImage stored_;
  int64_t row_bytes_ = 0;
  Scratch<uint8_t> cmyk_row_;
};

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

}  // namespace

std::unique_ptr<ImageReader> open_jpeg(std::string_view file) {
  return std::make_unique<JpegReader>(file);
}

Tensor encode_jpeg(const Tensor& image, int quality) {
  // From this quality up, halved colour would be the larger loss: it smears thin lines.
  constexpr int kFullColorQuality = 90;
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
    jpeg_set_quality(&jpeg, quality, TRUE);
    if (quality >= kFullColorQuality) {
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

}  // namespace ndops::codecs
