#include <string>

#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/helpers/codecs/sample_files.h"
#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

/// One row, red then blue, stored lying on its side.
Tensor turned_png() {
  PngFile png{.width = 2, .color_type = 2, .samples = {255, 0, 0, 0, 0, 255}};
  png.chunks_before = png_chunk("eXIf", exif_block(8, false));
  return as_tensor(png.bytes());
}

OP_CASES(image_info) {
  return {
      {{turned_png()}, {}, {Tensor::of<int64_t>({2, 1, 3}), Tensor::scalar<int64_t>(8)}},
      {{as_tensor(JpegFile{.height = 9, .width = 20, .colors = JpegColors::cmyk}.bytes())},
       {},
       {Tensor::of<int64_t>({9, 20, 3}), Tensor::scalar<int64_t>(8)}},
  };
}

OP_CASES(decode_image) {
  return {
      {{turned_png()}, {}, {Tensor::of<uint8_t>({0, 0, 255, 255, 0, 0}, {2, 1, 3})}},
      {{turned_png()},
       {{"channels", 2}, {"dtype", DType::uint16}, {"max_pixels", 2}},
       {Tensor::of<uint16_t>({7471, 65535, 19595, 65535}, {2, 1, 2})}},
  };
}

OP_CASES(encode_image) {
  // Few files have only one likely encoding. One black pixel's is a zlib header with the smallest
  // window, the filter and the sample as two literal zeros, and their Adler-32.
  using namespace std::string_literals;
  const Tensor file =
      as_tensor(PngFile().bytes().substr(0, 33) +
                png_chunk("IDAT", "\x08\x1D\x63\x60\0\0\0\2\0\1"s) + png_chunk("IEND", ""));
  return {
      {{Tensor::of<uint8_t>({0}, {1, 1})}, {}, {file}},
      {{Tensor::of<uint8_t>({0}, {1, 1, 1, 1})}, {{"format", "png"}}, {file}},
  };
}

}  // namespace
}  // namespace ndops::test
