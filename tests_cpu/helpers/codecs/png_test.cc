#include <gmock/gmock.h>

#include <array>

#include "ndops/call.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/helpers/codecs/sample_files.h"

namespace ndops::test {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;

constexpr int kGrey = 0;
constexpr int kRgb = 2;
constexpr int kPalette = 3;
/// By channels - 1.
constexpr std::array kColorTypes{kGrey, 4, kRgb, 6};

PngFile noise(int height, int width, int channels, int bit_depth, bool interlaced = false) {
  PngFile png{height, width, kColorTypes[channels - 1], bit_depth, interlaced};
  Random random(channels + bit_depth);
  png.samples.resize(height * width * channels);
  for (int& sample : png.samples) sample = random.bits() % (1 << bit_depth);
  return png;
}

std::vector<int> samples_of(const Tensor& image) {
  std::vector<int> samples;
  dispatch<DTypeSet{DType::uint8, DType::uint16}>(image.dtype(), [&]<class T>() {
    samples.assign(image.data<T>(), image.data<T>() + image.size());
  });
  return samples;
}

/// The documented conversion, one pixel at a time.
std::vector<int> converted(const PngFile& png, int from, int to, int bit_depth) {
  std::vector<int> result;
  for (auto first = png.samples.begin(); first != png.samples.end(); first += from) {
    std::vector<int64_t> pixel(first, first + from);
    for (int64_t& sample : pixel) {
      sample = sample * 65535 / ((1 << png.bit_depth) - 1) >> (16 - bit_depth);
    }
    if (from % 2 == 1) pixel.push_back((1 << bit_depth) - 1);
    if (from < 3) pixel.insert(pixel.begin(), 2, int64_t{pixel[0]});
    if (to < 3)
      pixel = {(19595 * pixel[0] + 38470 * pixel[1] + 7471 * pixel[2] + 32768) >> 16, pixel[3]};
    result.insert(result.end(), pixel.begin(), pixel.begin() + to);
  }
  return result;
}

/// Where EXIF puts the stored row 0 and column 0, written out for each of its eight values.
std::vector<int> upright(const std::vector<int>& stored, int height, int width, int orientation) {
  const int channels = stored.size() / (height * width);
  const int upright_width = orientation > 4 ? height : width;
  std::vector<int> result(stored.size());
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int up = height - 1 - y;
      const int back = width - 1 - x;
      const int row = std::array{y, y, up, up, x, x, back, back}[orientation - 1];
      const int column = std::array{x, back, back, x, y, up, up, y}[orientation - 1];
      std::copy_n(&stored[(y * width + x) * channels], channels,
                  &result[(row * upright_width + column) * channels]);
    }
  }
  return result;
}

/// Checks every choice of channels and dtype.
void expect_decodes(PngFile png, int stored_channels, int orientation) {
  png.chunks_before = png_chunk("eXIf", exif_block(orientation, orientation % 2 == 0));
  const std::string file = png.bytes();
  Shape shape{png.height, png.width, stored_channels};
  if (orientation > 4) std::swap(shape[0], shape[1]);
  const std::vector<Tensor> info = call("image_info", {as_tensor(file)});
  EXPECT_THAT(info[0].to_vector<int64_t>(), ::testing::ElementsAreArray(shape));
  EXPECT_THAT(info[1].to_vector<int64_t>(), ElementsAre(std::max(png.bit_depth, 8)));

  for (const DType dtype : {DType::uint8, DType::uint16}) {
    for (const int channels : {0, 1, 2, 3, 4}) {
      SCOPED_TRACE(fmt::format("{} x {} bits, interlaced {}, orientation {}, as {} x {}",
                               stored_channels, png.bit_depth, png.interlaced, orientation,
                               channels, dtype));
      const Tensor image = decode_image(file, {{"channels", channels}, {"dtype", dtype}});
      shape[2] = channels == 0 ? stored_channels : channels;
      ASSERT_EQ(image.spec(), (TensorSpec{dtype, shape}));
      ASSERT_EQ(samples_of(image),
                upright(converted(png, stored_channels, shape[2], 8 * size_of(dtype)), png.height,
                        png.width, orientation));
    }
  }
}

TEST(Png, DecodesEveryKindInEveryOrientationToEveryKind) {
  for (const int channels : {1, 2, 3, 4}) {
    for (const int bit_depth : {1, 2, 4, 8, 16}) {
      if (bit_depth < 8 && channels > 1) continue;
      for (const bool interlaced : {false, true}) {
        for (int orientation = 1; orientation <= 8; ++orientation) {
          // Tall enough for several bands of rows.
          expect_decodes(noise(131, 5, channels, bit_depth, interlaced), channels, orientation);
        }
        expect_decodes(noise(1, 1, channels, bit_depth, interlaced), channels, 6);
      }
    }
  }
}

TEST(Png, ConvertsAlikeOnEverySimdTarget) {
  for_each_configuration([](const LaunchContext& /*context*/) {
    for (const int channels : {1, 2, 3, 4})
      expect_decodes(noise(3, 101, channels, 16), channels, 1);
  });
}

TEST(Png, ExpandsPalettes) {
  for (const int bit_depth : {1, 2, 4, 8}) {
    PngFile png{1, 2, kPalette, bit_depth, false, {1, 0}, png_chunk("PLTE", "\1\2\3\4\5\6")};
    EXPECT_THAT(samples_of(decode_image(png.bytes())), ElementsAre(4, 5, 6, 1, 2, 3));
    png.chunks_before += png_chunk("tRNS", "\7");
    EXPECT_THAT(samples_of(decode_image(png.bytes())), ElementsAre(4, 5, 6, 255, 1, 2, 3, 7));
  }
}

TEST(Png, MakesATransparentColourAlpha) {
  const PngFile grey{1, 2, kGrey, 2, false, {1, 2}, png_chunk("tRNS", "\0\2"s)};
  EXPECT_THAT(samples_of(decode_image(grey.bytes())), ElementsAre(85, 255, 170, 0));
  const PngFile rgb{
      1, 2, kRgb, 16, false, {256, 2, 3, 1, 2, 3}, png_chunk("tRNS", "\1\0\0\2\0\3"s)};
  EXPECT_THAT(samples_of(decode_image(rgb.bytes(), {{"channels", 0}, {"dtype", DType::uint16}})),
              ElementsAre(256, 2, 3, 0, 1, 2, 3, 65535));
}

TEST(Png, FindsTheOrientationAfterThePixels) {
  PngFile png{2, 3, kGrey, 8, false, {1, 2, 3, 4, 5, 6}};
  png.chunks_after = png_chunk("eXIf", exif_block(6, true));
  EXPECT_THAT(samples_of(decode_image(png.bytes())), ElementsAre(4, 1, 5, 2, 6, 3));
}

TEST(Png, IgnoresMetadataAndTrailers) {
  PngFile png = noise(3, 3, 3, 8);
  png.chunks_before = png_chunk("iCCP", "not a profile") + png_chunk("gAMA", "\0\0\1\0"s) +
                      png_chunk("eXIf", "nonsense") + png_chunk("tEXt", std::string(9 << 20, 'x'));
  EXPECT_EQ(samples_of(decode_image(png.bytes() + "trailer")), png.samples);
}

TEST(Png, TakesSidesOfOverAMillion) {
  const Tensor line = Tensor::of(std::vector<uint8_t>(1'000'001, 7), {1, 1'000'001, 1});
  EXPECT_EQ(samples_of(decode_image(as_string(call("encode_image", {line})[0]))), samples_of(line));
}

TEST(Png, RefusesAHugeClaimBeforeAllocating) {
  std::string file = PngFile().bytes();
  const std::string side = integer_bytes(0x7FFFFFFF, 4);
  file.replace(8, 25, png_chunk("IHDR", side + side + "\x08\0\0\0\0"s));
  EXPECT_REFUSED(decode_image(file), "the limit 'pixels'", ErrorCode::limit_exceeded);
  const std::string one_long_row = integer_bytes(1 << 20, 4) + integer_bytes(1, 4);
  file.replace(8, 25, png_chunk("IHDR", one_long_row + "\x08\0\0\0\0"s));
  EXPECT_REFUSED(decode_image(file), "cannot hold");
}

TEST(Png, DecodesTheMostCompressibleFile) {
  const Tensor black = Random(0).tensor(DType::uint8, {2000, 2000, 1}, 0, 0);
  EXPECT_TRUE(matches(decode_image(as_string(call("encode_image", {black})[0])), black));
}

TEST(Png, RefusesFewerRowsThanItClaims) {
  std::string file = noise(4, 4, 1, 8).bytes();
  file.replace(8, 25, noise(5, 4, 1, 8).bytes().substr(8, 25));
  EXPECT_REFUSED(decode_image(file), "the PNG is corrupt: Not enough image data");
}

TEST(Png, RefusesEveryTruncation) {
  const std::string file = noise(6, 7, 3, 8, true).bytes();
  for (size_t size = 1; size < file.size(); ++size) {
    EXPECT_REFUSED(decode_image(file.substr(0, size)), "the PNG is truncated");
  }
}

TEST(Png, NeverGivesOtherPixelsForACorruptFile) {
  PngFile png = noise(6, 7, 1, 8);
  png.chunks_before = png_chunk("tRNS", integer_bytes(png.samples[0], 2));
  png.chunks_after = png_chunk("eXIf", exif_block(3, false));
  const std::vector<int> whole = samples_of(decode_image(png.bytes()));
  const int refused = read_mutations(png.bytes(), [&](const std::string& mutated) {
    EXPECT_EQ(samples_of(decode_image(mutated)), whole);
  });
  EXPECT_GT(refused, 0);
}

TEST(Png, EncodesEveryKindWithoutLoss) {
  for (const int channels : {1, 2, 3, 4}) {
    for (const DType dtype : {DType::uint8, DType::uint16}) {
      const Attributes as_stored{{"channels", 0}, {"dtype", dtype}};
      // Noise of this size outgrows the encoder's first buffer.
      const PngFile png = noise(150, 131, channels, 8 * size_of(dtype));
      const Tensor file = call("encode_image", {decode_image(png.bytes(), as_stored)})[0];
      EXPECT_EQ(samples_of(decode_image(as_string(file), as_stored)), png.samples);
    }
  }
}

}  // namespace
}  // namespace ndops::test
