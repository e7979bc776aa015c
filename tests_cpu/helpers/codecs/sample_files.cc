#include "tests_cpu/helpers/codecs/sample_files.h"

#include <cstdio>

#include <jpeglib.h>
#include <zlib.h>

#include <array>
#include <cstdlib>

#include "ndops/call.h"
#include "tests_cpu/formats/file_bytes.h"

namespace ndops::test {
namespace {

/// The pixels from (y, x) on in steps of (dy, dx).
struct Pass {
  int y, x, dy, dx;
};

/// Each row is the filter "none" and then its samples' bits, padded to a byte.
std::string png_rows(const PngFile& png, Pass pass) {
  const int channels = png.samples.size() / (png.height * png.width);
  std::string rows;
  for (int y = pass.y; y < png.height && pass.x < png.width; y += pass.dy) {
    rows += '\0';
    int bits = 0;
    for (int x = pass.x; x < png.width; x += pass.dx) {
      for (int k = 0; k < channels * png.bit_depth; ++k, ++bits) {
        const int sample = png.samples[(y * png.width + x) * channels + k / png.bit_depth];
        if (bits % 8 == 0) rows += '\0';
        rows.back() |= (sample >> (png.bit_depth - 1 - k % png.bit_depth) & 1) << (7 - bits % 8);
      }
    }
  }
  return rows;
}

const Bytef* zlib_bytes(const std::string& text) {
  return reinterpret_cast<const Bytef*>(text.data());
}

}  // namespace

Tensor decode_image(const std::string& file, const Attributes& attributes) {
  return call("decode_image", {as_tensor(file)}, attributes)[0];
}

std::string exif_block(int orientation, bool big_endian) {
  const auto number = [&](int value, int size) { return integer_bytes(value, size, big_endian); };
  const auto entry = [&](int tag, int value) {
    return number(tag, 2) + number(3, 2) + number(1, 4) + number(value, 2) + number(0, 2);
  };
  return (big_endian ? "MM" : "II") + number(42, 2) + number(8, 4) + number(2, 2) +
         entry(0x0100, 3) + entry(0x0112, orientation) + number(0, 4);
}

std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string checked = type + data;
  return integer_bytes(data.size(), 4) + checked +
         integer_bytes(crc32(0, zlib_bytes(checked), checked.size()), 4);
}

std::string PngFile::bytes() const {
  const std::vector<Pass> adam7{{0, 0, 8, 8}, {0, 4, 8, 8}, {4, 0, 8, 4}, {0, 2, 4, 4},
                                {2, 0, 4, 2}, {0, 1, 2, 2}, {1, 0, 2, 1}};
  std::string rows;
  for (const Pass pass : interlaced ? adam7 : std::vector<Pass>{{0, 0, 1, 1}}) {
    rows += png_rows(*this, pass);
  }
  uLongf size = compressBound(rows.size());
  std::string deflated(size, '\0');
  compress(reinterpret_cast<Bytef*>(deflated.data()), &size, zlib_bytes(rows), rows.size());
  deflated.resize(size);
  const std::string header = integer_bytes(width, 4) + integer_bytes(height, 4) +
                             integer_bytes(bit_depth, 1) + integer_bytes(color_type, 1) +
                             integer_bytes(interlaced ? 1 : 0, 3);
  return "\x89PNG\r\n\x1A\n" + png_chunk("IHDR", header) + chunks_before +
         png_chunk("IDAT", deflated) + chunks_after + png_chunk("IEND", "");
}

int JpegFile::components() const {
  return std::array{1, 3, 3, 4, 4}[static_cast<int>(colors)];
}

int JpegFile::sample(int y, int x, int component) const {
  const int down = 60 * y / height;
  const int across = 60 * x / width;
  return std::array{40 + down + across, 200 - across, 90 + down, 250 - down}[component];
}

std::string JpegFile::bytes() const {
  constexpr std::array kGiven{JCS_GRAYSCALE, JCS_RGB, JCS_RGB, JCS_CMYK, JCS_CMYK};
  constexpr std::array kStored{JCS_GRAYSCALE, JCS_YCbCr, JCS_RGB, JCS_CMYK, JCS_YCCK};
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &data, &size);
  jpeg.image_height = height;
  jpeg.image_width = width;
  jpeg.input_components = components();
  jpeg.in_color_space = kGiven[static_cast<int>(colors)];
  jpeg_set_defaults(&jpeg);
  jpeg_set_colorspace(&jpeg, kStored[static_cast<int>(colors)]);
  jpeg_set_quality(&jpeg, 98, TRUE);
  jpeg.restart_interval = restart_interval;
  if (progressive) jpeg_simple_progression(&jpeg);
  std::vector<jpeg_scan_info> scans;
  if (scan_per_coefficient) {
    for (int k = 0; k < DCTSIZE2 * components(); ++k) {
      scans.push_back({1, {k / DCTSIZE2}, k % DCTSIZE2, k % DCTSIZE2, 0, 0});
    }
    jpeg.scan_info = scans.data();
    jpeg.num_scans = scans.size();
  }

  jpeg_start_compress(&jpeg, TRUE);
  std::vector<uint8_t> row(width * components());
  for (int y = 0; y < height; ++y) {
    for (size_t i = 0; i < row.size(); ++i) row[i] = sample(y, i / components(), i % components());
    JSAMPROW first = row.data();
    jpeg_write_scanlines(&jpeg, &first, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(data, data + size);
  std::free(data);
  return file;
}

std::string with_app1(std::string jpeg, const std::string& data) {
  return jpeg.insert(2, "\xFF\xE1" + integer_bytes(data.size() + 2, 2) + data);
}

}  // namespace ndops::test
