#include <gtest/gtest.h>

#include "ndops/runtime.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/helpers/codecs/sample_files.h"

namespace ndops::test {
namespace {

Tensor encode_zeros(DType dtype, const Shape& shape, const Attributes& attributes = {}) {
  return call("encode_image", {Random(0).tensor(dtype, shape, 0, 0)}, attributes)[0];
}

TEST(Codec, DecodesToThreeChannelsOfUint8ByDefault) {
  const PngFile grey{.bit_depth = 16, .samples = {0x12FF}};
  EXPECT_TRUE(
      matches(decode_image(grey.bytes(), {}), Tensor::of<uint8_t>({0x12, 0x12, 0x12}, {1, 1, 3})));
}

TEST(Codec, ThePixelLimitIsAdjustable) {
  const std::string file = JpegFile{.height = 10, .width = 12}.bytes();
  EXPECT_NO_THROW(decode_image(file, {{"max_pixels", 120}}));
  EXPECT_REFUSED(decode_image(file, {{"max_pixels", 119}}), "12 wide and 10 high",
                 ErrorCode::limit_exceeded);
  EXPECT_REFUSED(decode_image(file, {{"max_pixels", -1}}), "must not be negative");
}

TEST(Codec, EncodingRefusesWhatTheFormatCannotHold) {
  const Attributes jpeg{{"format", "jpeg"}};
  EXPECT_REFUSED(encode_zeros(DType::uint8, {2, 3, 3, 3}), "a batch of 2");
  EXPECT_REFUSED(encode_zeros(DType::uint8, {3, 3, 5}), "1 to 4 channels");
  EXPECT_REFUSED(encode_zeros(DType::uint8, {0, 3}), "height and width");
  EXPECT_REFUSED(encode_zeros(DType::uint8, {1, 65501}, jpeg), "65500");
  EXPECT_REFUSED(encode_zeros(DType::uint8, {3, 3, 4}, jpeg), "no alpha");
  EXPECT_REFUSED(encode_zeros(DType::uint16, {3, 3}, jpeg), "only uint8");
  EXPECT_REFUSED(encode_zeros(DType::uint8, {3, 3}, {{"quality", 101}}), "quality");
}

TEST(Codec, EncodingPastTheMemoryBudgetIsAnErrorThatLeaksNothing) {
  const Tensor noise = Random(1).tensor(DType::uint8, {500, 500, 3}, 0, 255);
  const MemoryStats before = memory_stats();
  set_memory_budget(before.live_bytes + 150'000);
  for (const char* format : {"png", "jpeg"}) {
    EXPECT_REFUSED(call("encode_image", {noise}, {{"format", format}}), "for the encoded file",
                   ErrorCode::out_of_memory);
  }
  set_memory_budget(before.budget_bytes);
  EXPECT_EQ(memory_stats().live_bytes, before.live_bytes);
}

}  // namespace
}  // namespace ndops::test
