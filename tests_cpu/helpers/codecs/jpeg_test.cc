#include <gmock/gmock.h>

#include <cmath>

#include "ndops/call.h"
#include "ndops/runtime.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/helpers/codecs/sample_files.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

using namespace std::string_literals;

std::vector<uint8_t> pixels_of(const std::string& file) {
  return decode_image(file).to_vector<uint8_t>();
}

/// How far `image` strays from the picture that `jpeg` was made of.
double largest_error(const Tensor& image, const JpegFile& jpeg) {
  const int channels = image.dim(2);
  double largest = 0;
  for (int i = 0; i < image.size(); ++i) {
    const int y = i / channels / jpeg.width;
    const int x = i / channels % jpeg.width;
    double expected = jpeg.sample(y, x, i % channels);
    if (jpeg.components() == 4) expected *= jpeg.sample(y, x, 3) / 255.0;
    largest = std::max(largest, std::abs(image.data<uint8_t>()[i] - expected));
  }
  return largest;
}

// Halved colour blurs ramps of under 2 a pixel, and each colour conversion rounds.
constexpr double kJpegError = 5;

TEST(Jpeg, DecodesEveryColourSpaceBaselineAndProgressive) {
  using enum JpegColors;
  for (const JpegColors colors : {grey, ycbcr, rgb, cmyk, ycck}) {
    for (const bool progressive : {false, true}) {
      const JpegFile jpeg{.colors = colors, .progressive = progressive};
      const Tensor image = decode_image(jpeg.bytes());
      ASSERT_EQ(image.shape(), (Shape{jpeg.height, jpeg.width, colors == grey ? 1 : 3}));
      EXPECT_LE(largest_error(image, jpeg), kJpegError) << static_cast<int>(colors);
    }
  }
}

TEST(Jpeg, ConvertsChannelsAsPngDoes) {
  for (const JpegColors colors : {JpegColors::grey, JpegColors::ycbcr, JpegColors::cmyk}) {
    const std::string jpeg = JpegFile{.height = 70, .colors = colors}.bytes();
    const std::string png = as_string(call("encode_image", {decode_image(jpeg)})[0]);
    for (const int channels : {1, 2, 3, 4}) {
      EXPECT_EQ(decode_image(jpeg, {{"channels", channels}}).to_vector<uint8_t>(),
                decode_image(png, {{"channels", channels}}).to_vector<uint8_t>());
    }
  }
}

TEST(Jpeg, TurnsUprightByExifOfEitherByteOrder) {
  const std::string plain = JpegFile().bytes();
  const Tensor stored = decode_image(plain);
  const Tensor clockwise = stored.slice(0, stored.dim(0) - 1, stored.dim(0), -1).permute({1, 0, 2});
  for (const bool big_endian : {false, true}) {
    const std::string file =
        with_app1(with_app1(plain, "Exif\0\0"s + exif_block(6, big_endian)), "other metadata");
    EXPECT_EQ(decode_image(file).shape(), clockwise.shape());
    EXPECT_EQ(pixels_of(file), clockwise.to_vector<uint8_t>());
  }
}

TEST(Jpeg, TakesDamagedExifForUpright) {
  const std::string plain = JpegFile().bytes();
  const std::string exif = exif_block(6, true);
  std::vector<std::string> blocks{exif_block(0, true), exif_block(9, false),
                                  "MM\0*\xFF\xFF\xFF\xFF"s, "II*\0\x08\0\0\0\xFF\xFF"s};
  for (size_t size = 0; size < exif.size() - 6; ++size) blocks.push_back(exif.substr(0, size));
  for (const std::string& block : blocks) {
    EXPECT_EQ(pixels_of(with_app1(plain, "Exif\0\0"s + block)), pixels_of(plain));
  }
}

TEST(Jpeg, QuietlyAcceptsFlawsThatLoseNoPixel) {
  const std::string plain = JpegFile().bytes();
  const size_t scan = plain.find("\xFF\xDA");
  const auto edited = [&](size_t at, size_t count, const std::string& text) {
    return std::string(plain).replace(at, count, text);
  };
  ::testing::internal::CaptureStderr();
  for (const std::string& file : {
           plain + "a trailer, such as a video",
           plain.substr(0, plain.size() - 2),       // No end marker.
           edited(scan, 0, "\0\0\0"s),              // Padding between segments.
           edited(plain.size() - 2, 0, "\0\0\0"s),  // Padding before the end marker.
           edited(scan + 12, 1, "\0"s),             // A last coefficient of 0 rather than 63.
           edited(plain.find("JFIF") + 5, 1, "\3"),
       }) {
    EXPECT_EQ(pixels_of(file), pixels_of(plain));
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST(Jpeg, RefusesEveryTruncation) {
  for (const JpegFile& jpeg :
       {JpegFile{}, JpegFile{.progressive = true}, JpegFile{.restart_interval = 2}}) {
    const std::string file = with_app1(jpeg.bytes(), "Exif\0\0"s + exif_block(1, true));
    for (size_t size = 1; size < file.size() - 2; ++size) {
      EXPECT_REFUSED(decode_image(file.substr(0, size)), "the JPEG is truncated");
    }
  }
}

TEST(Jpeg, RefusesAScanThatStopsEarly) {
  const std::string file = JpegFile().bytes();
  EXPECT_REFUSED(decode_image(file.substr(0, file.size() - 100) + "\xFF\xD9"),
                 "the JPEG is corrupt");
}

TEST(Jpeg, NamesKindsThatItCannotDecode) {
  std::string file = JpegFile().bytes();
  const size_t frame = file.find("\xFF\xC0");
  file[frame + 4] = 12;
  EXPECT_REFUSED(decode_image(file), "precision 12", ErrorCode::unsupported);
}

TEST(Jpeg, BoundsScans) {
  JpegFile jpeg{.colors = JpegColors::grey, .scan_per_coefficient = true};
  EXPECT_LE(largest_error(decode_image(jpeg.bytes()), jpeg), kJpegError);
  jpeg.colors = JpegColors::ycbcr;
  EXPECT_REFUSED(decode_image(jpeg.bytes()), "too many scans", ErrorCode::unsupported);
}

TEST(Jpeg, KeepsAProgressiveFileWithinTheMemoryBudget) {
  JpegFile jpeg{.height = 1000, .width = 1000, .colors = JpegColors::grey};
  const std::string baseline = jpeg.bytes();
  jpeg.progressive = true;
  const MemoryStats before = memory_stats();
  // Room for the pixels, but not for two bytes of coefficients each.
  set_memory_budget(before.live_bytes + 2'000'000);
  EXPECT_NO_THROW(decode_image(baseline));
  EXPECT_REFUSED(decode_image(jpeg.bytes()), "not enough memory for the JPEG",
                 ErrorCode::out_of_memory);
  set_memory_budget(before.budget_bytes);
}

TEST(Jpeg, SurvivesCorruption) {
  for (const bool progressive : {false, true}) {
    const std::string file =
        with_app1(JpegFile{.progressive = progressive}.bytes(), "Exif\0\0"s + exif_block(6, false));
    const int refused = read_mutations(
        file, [](const std::string& mutated) { decode_image(mutated, {{"max_pixels", 100'000}}); });
    EXPECT_GT(refused, 0);
  }
}

TEST(Jpeg, EncodesFaithfullyAndSmallerAtLowerQuality) {
  for (const JpegColors colors : {JpegColors::grey, JpegColors::rgb}) {
    // Large enough for several blocks of output.
    const JpegFile jpeg{.height = 900, .width = 1100, .colors = colors};
    const Tensor image = decode_image(jpeg.bytes());
    const Tensor fine = call("encode_image", {image}, {{"format", "jpeg"}})[0];
    const Tensor coarse = call("encode_image", {image}, {{"format", "jpeg"}, {"quality", 30}})[0];
    EXPECT_LE(largest_error(decode_image(as_string(fine)), jpeg), kJpegError);
    EXPECT_LT(coarse.size(), fine.size());
  }
}

TEST(Jpeg, EncodesStripesAsOnePictureOnAnyThreads) {
  // Thirteen stripes, so that the restart markers wrap. Full colour keeps every block on its own,
  // so a slice that is encoded whole must give the same pixels.
  const Tensor image = Random(1).tensor(DType::uint8, {1603, 1021, 3}, 0, 255);
  const auto encode = [](const Tensor& pixels, const char* chroma, int threads) {
    return as_string(call("encode_image", {pixels}, {{"format", "jpeg"}, {"chroma", chroma}},
                          {.threads = threads})[0]);
  };
  const std::string full = encode(image, "full", 3);
  EXPECT_TRUE(full == encode(image, "full", 1));
  EXPECT_TRUE(matches(decode_image(full).slice(1, 0, 64),
                      decode_image(encode(image.slice(1, 0, 64), "full", 1))));
  const std::string half = encode(image, "half", 3);
  EXPECT_LT(half.size(), full.size());
  // Halved colour is smoothed across blocks as it is decoded, so the slice's last column differs.
  EXPECT_TRUE(matches(decode_image(half).slice(1, 0, 63),
                      decode_image(encode(image.slice(1, 0, 64), "half", 1)).slice(1, 0, 63)));
}

TEST(Jpeg, GivesItsStoredGrey) {
  for (const JpegColors colors :
       {JpegColors::grey, JpegColors::ycbcr, JpegColors::rgb, JpegColors::cmyk}) {
    const std::string file = JpegFile{.colors = colors}.bytes();
    EXPECT_TRUE(matches(decode_image(file, {{"channels", 2}, {"stored_gray", true}}),
                        decode_image(file, {{"channels", 2}}), kJpegError));
  }
}

}  // namespace
}  // namespace ndops::test
