#include "core/file_signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace ndops {
namespace {

using namespace std::string_view_literals;

constexpr auto kPictures = std::to_array<FileSignature>({
    {0, "\x89PNG", "PNG"},
    {0, "\xFF\xD8", "JPEG"},
    {0, "GIF8", "GIF"},
    {8, "WEBP", "WebP"},
    {0, "II*\0"sv, "TIFF or camera raw"},
    {0, "MM\0*"sv, "TIFF or camera raw"},
    {0, "II+\0"sv, "BigTIFF"},
    {0, "MM\0+"sv, "BigTIFF"},
    {4, "ftypavi", "AVIF"},
    {4, "ftyphe", "HEIC"},
    {4, "ftypmif1", "HEIC or AVIF"},
    {4, "ftypmsf1", "HEIC or AVIF"},
    {0, "\xFF\x0A", "JPEG XL"},
    {4, "JXL ", "JPEG XL"},
    {4, "jP  ", "JPEG 2000"},
    {0, "\xFF\x4F\xFF\x51", "JPEG 2000"},
    {0, "8BPS", "Photoshop"},
    {0, "\x76\x2F\x31\x01", "OpenEXR"},
    {128, "DICM", "DICOM"},
    {0, "BM", "BMP"},
});

constexpr auto kOtherFiles = std::to_array<FileSignature>({
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
    {0, "data:", "a data URL; decode its base64 first"},
    {0, "iVBORw0KGgo", "a PNG in base64; decode that first"},
    {0, "/9j/", "a JPEG in base64; decode that first"},
    {0, "%PDF", "a PDF document"},
    {0, "PK\x03\x04", "a zip archive; unpack it first"},
    {0, "\x1F\x8B", "compressed with gzip; unpack it with `gunzip`"},
    {0, "\x28\xB5\x2F\xFD", "compressed with Zstandard; unpack it with `unzstd`"},
    {0, "\xFD\x37zXZ", "compressed with xz; unpack it with `unxz`"},
    {0, "BZh", "compressed with bzip2; unpack it with `bunzip2`"},
    {257, "ustar", "a tar archive; unpack it first"},
    {0, "\x93NUMPY", "a .npy array"},
    {4, "ftyp", "a video or another MP4 container"},
});

}  // namespace

std::string_view match_signature(std::span<const FileSignature> signatures, std::string_view file) {
  for (const auto& [offset, bytes, name] : signatures) {
    if (offset <= file.size() && file.substr(offset).starts_with(bytes)) return name;
  }
  return {};
}

std::string_view picture_format_name(std::string_view file) {
  return match_signature(kPictures, file);
}

std::string describe_file(std::string_view file) {
  if (const std::string_view name = match_signature(kOtherFiles, file); !name.empty()) {
    return fmt::format("it is {}", name);
  }
  // Markup may follow a byte order mark, blank lines, a declaration and comments.
  std::string start(file.substr(0, 1024));
  std::ranges::transform(start, start.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto holds = [&](std::string_view tag) { return start.find(tag) != std::string::npos; };
  if (holds("<html") || holds("<!doctype html")) {
    return "it is an HTML page, as a failed download leaves";
  }
  if (holds("<svg")) return "it is an SVG drawing; render it first";
  return fmt::format("it starts with {:?}", file.substr(0, 24));
}

}  // namespace ndops
