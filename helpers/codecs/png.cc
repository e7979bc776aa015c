#include <png.h>
#include <zlib.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "helpers/codecs/byte_sink.h"
#include "helpers/codecs/codec.h"
#include "helpers/codecs/error_trap.h"
#include "helpers/codecs/read_integer.h"

namespace ndops::codecs {
namespace {

static_assert(std::endian::native == std::endian::little, "PNG's 16-bit samples are swapped");

/// libpng's state for one file, with its errors led into a trap and its warnings silenced.
class Session {
 public:
  enum class Mode : uint8_t { read, write };

  explicit Session(Mode mode) : mode_(mode) {
    trap.run([&] {
      const auto create = mode == Mode::read ? png_create_read_struct_2 : png_create_write_struct_2;
      png = create(PNG_LIBPNG_VER_STRING, this, on_error, on_warning, this, allocate, nullptr);
    });
    if (png != nullptr) info = png_create_info_struct(png);
    if (info == nullptr) {
      destroy();
      fail(ErrorCode::out_of_memory, "libpng could not start");
    }
    // The default is a million pixels a side, where ndops limits their product.
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { destroy(); }

  ErrorTrap trap;
  png_structp png = nullptr;
  png_infop info = nullptr;

 private:
  static void on_error(png_structp state, const char* message) {
    Session& self = *static_cast<Session*>(png_get_error_ptr(state));
    if (self.starved_) self.trap.spring(ErrorCode::out_of_memory, "libpng ran out of memory");
    self.trap.spring(ErrorCode::invalid_argument,
                     self.mode_ == Mode::read ? "the PNG is corrupt" : "the PNG cannot be written",
                     message);
  }

  static void on_warning(png_structp /*state*/, const char* /*message*/) {}

  /// libpng reports a lack of memory like any other error, so it is noted here.
  static void* allocate(png_structp state, png_alloc_size_t size) {
    void* block = std::malloc(size);
    if (block == nullptr) static_cast<Session*>(png_get_mem_ptr(state))->starved_ = true;
    return block;
  }

  void destroy() {
    if (mode_ == Mode::read) {
      png_destroy_read_struct(&png, &info, nullptr);
    } else {
      png_destroy_write_struct(&png, &info);
    }
  }

  Mode mode_;
  bool starved_ = false;
};

/// The eXIf chunk may follow the pixels, where libpng reaches it only by decoding them. After the
/// signature, each chunk is a length (4 bytes), a type (4), the data and a checksum (4).
std::string_view find_exif(std::string_view file) {
  for (uint64_t at = 8; at + 8 <= file.size();) {
    const uint64_t length = read_integer(file, at, 4);
    const std::string_view type = file.substr(at + 4, 4);
    if (type == "eXIf") return file.substr(at + 8, length);
    if (type == "IEND") break;
    at += length + 12;
  }
  return {};
}

class PngReader final : public ImageReader {
 public:
  explicit PngReader(std::string_view file) : unread_(file) {
    png_structp png = session_.png;
    png_infop info = session_.info;
    session_.trap.run([&] {
      png_set_read_fn(png, this, read_bytes);
      // Any chunk that fails its checksum may have been the transparency or the orientation.
      png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
      // Text and profiles are skipped, whatever their size, rather than stored or inflated.
      png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_set_chunk_malloc_max(png, 0);
      png_read_info(png, info);
    });
    const int color_type = png_get_color_type(png, info);
    const bool has_alpha =
        (color_type & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png, info, PNG_INFO_tRNS) != 0;
    stored_.height = png_get_image_height(png, info);
    stored_.width = png_get_image_width(png, info);
    stored_.channels = ((color_type & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1) + (has_alpha ? 1 : 0);
    stored_.dtype = png_get_bit_depth(png, info) == 16 ? DType::uint16 : DType::uint8;
    stored_.interlaced = png_get_interlace_type(png, info) != PNG_INTERLACE_NONE;
    stored_.orientation = exif_orientation(find_exif(file));
  }

  StoredImage stored() const override { return stored_; }

  int start(int /*wanted_channels*/) override {
    png_structp png = session_.png;
    // libpng is about to allocate and clear rows outside the budget, so the file must be large
    // enough to hold them.
    constexpr uint64_t kBestDeflateRatio = 1032;
    REQUIRE_TRUE(
        png_get_rowbytes(png, session_.info) <= kBestDeflateRatio * unread_.size() / stored_.height,
        "the PNG is truncated: {} bytes cannot hold a picture {} wide and {} high", unread_.size(),
        stored_.width, stored_.height);
    session_.trap.run([&] {
      png_set_expand(png);  // Palettes to RGB, tRNS to alpha, and 1, 2 or 4 bits to 8.
      png_set_swap(png);
      passes_ = png_set_interlace_handling(png);
      png_read_update_info(png, session_.info);
    });
    row_bytes_ = png_get_rowbytes(png, session_.info);
    if (row_bytes_ != stored_.width * stored_.channels * size_of(stored_.dtype)) {
      fail(ErrorCode::internal, "libpng gives rows of an unexpected {} bytes", row_bytes_);
    }
    return stored_.channels;
  }

  void read_rows(std::byte* rows, int64_t count) override {
    rows_read_ += count;
    session_.trap.run([&] {
      for (int pass = 0; pass < passes_; ++pass) {
        for (int64_t y = 0; y < count; ++y) {
          png_read_row(session_.png, reinterpret_cast<png_bytep>(rows + y * row_bytes_), nullptr);
        }
      }
      if (rows_read_ == stored_.height) png_read_end(session_.png, nullptr);
    });
  }

 private:
  static void read_bytes(png_structp png, png_bytep target, size_t count) {
    PngReader& self = *static_cast<PngReader*>(png_get_io_ptr(png));
    if (count > self.unread_.size()) {
      self.session_.trap.spring(ErrorCode::invalid_argument, "the PNG is truncated");
    }
    std::memcpy(target, self.unread_.data(), count);
    self.unread_.remove_prefix(count);
  }

  Session session_{Session::Mode::read};
  std::string_view unread_;
  StoredImage stored_;
  int passes_ = 1;
  int64_t row_bytes_ = 0;
  int64_t rows_read_ = 0;
};

struct PngWriter {
  Session session{Session::Mode::write};
  ByteSink sink;

  static void write_bytes(png_structp png, png_bytep bytes, size_t count) {
    PngWriter& self = *static_cast<PngWriter*>(png_get_io_ptr(png));
    self.sink.append(bytes, count, self.session.trap);
  }
  static void flush(png_structp /*png*/) {}
};

}  // namespace

std::unique_ptr<ImageReader> open_png(std::string_view file) {
  return std::make_unique<PngReader>(file);
}

Tensor encode_png(const Tensor& image) {
  constexpr std::array kColorTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                   PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  const int64_t height = image.dim(0);
  const int64_t width = image.dim(1);
  const int color_type = kColorTypes[image.dim(2) - 1];
  const int bit_depth = 8 * size_of(image.dtype());
  const int64_t row_bytes = image.size_in_bytes() / height;
  const auto* rows = reinterpret_cast<png_const_bytep>(image.bytes());

  PngWriter writer;
  png_structp png = writer.session.png;
  png_infop info = writer.session.info;
  writer.session.trap.run([&] {
    png_set_write_fn(png, &writer, PngWriter::write_bytes, PngWriter::flush);
    png_set_IHDR(png, info, width, height, bit_depth, color_type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    // Once filtered, a photo is noise and a mask is runs. Searching for longer matches, or trying
    // each filter on each row, takes several times as long and saves little.
    png_set_filter(png, PNG_FILTER_TYPE_DEFAULT, PNG_FILTER_UP);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    png_set_swap(png);
    for (int64_t y = 0; y < height; ++y) png_write_row(png, rows + y * row_bytes);
    png_write_end(png, nullptr);
  });
  return writer.sink.to_tensor();
}

}  // namespace ndops::codecs
