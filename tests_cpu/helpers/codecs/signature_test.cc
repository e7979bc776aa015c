#include <gmock/gmock.h>

#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/helpers/codecs/sample_files.h"

namespace ndops::test {
namespace {

using namespace std::string_literals;

TEST(Signature, OtherPictureFormatsAreNamedAsUnsupported) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"GIF89a\1\0"s, "GIF"},         {"RIFF\x20\0\0\0WEBPVP8 "s, "WebP"},
      {"BM\x36\0\0\0"s, "BMP"},       {"II*\0\x08\0\0\0"s, "TIFF"},
      {"MM\0*\0\0\0\x08"s, "TIFF"},   {"\0\0\0\30ftypheic"s, "HEIC"},
      {"\0\0\0\30ftypavif"s, "AVIF"},
  };
  for (const auto& test : cases) {
    EXPECT_REFUSED(decode_image(test.first), test.second, ErrorCode::unsupported);
  }
}

TEST(Signature, FilesThatAreNoPicturesAreNamedAsInvalid) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "empty"},
      {"\0\0\0\30ftypisom"s, "video"},
      {"\xEF\xBB\xBF\n<!DOCTYPE HTML><svg>", "HTML page"},
      {"<?xml version='1.0'?><svg>", "SVG"},
      {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
      {"data:image/png;base64,", "data URL"},
      {"\x1B[2J", R"(starts with "\x1b[2J")"},
  };
  for (const auto& test : cases) EXPECT_REFUSED(decode_image(test.first), test.second);
}

}  // namespace
}  // namespace ndops::test
