#pragma once

#include <span>
#include <string>
#include <string_view>

// Says what a file is from its first bytes, for readers that are handed the wrong kind.

namespace ndops {

struct FileSignature {
  size_t offset;
  std::string_view bytes;
  std::string_view name;
};

/// The name of the first signature that `file` has; empty if it has none.
std::string_view match_signature(std::span<const FileSignature> signatures, std::string_view file);

/// "PNG", "GIF" and so on; empty if `file` is no known kind of picture.
std::string_view picture_format_name(std::string_view file);

/// "it is a zip archive", with the remedy where there is one; at worst, how the file starts.
std::string describe_file(std::string_view file);

}  // namespace ndops
