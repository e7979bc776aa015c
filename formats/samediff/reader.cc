#include "formats/samediff/reader.h"

#include <algorithm>
#include <cstring>

#include "formats/file.h"
#include "formats/import/emitter.h"
#include "formats/samediff/importer.h"

namespace ndops::samediff {
namespace {

template <class T>
std::optional<T> number_at(std::string_view content, int64_t offset) {
  if (offset < 0 || offset + sizeof(T) > content.size()) return std::nullopt;
  T value = 0;
  std::memcpy(&value, content.data() + offset, sizeof(T));
  return value;
}

/// The root table comes near the start, and points to a list of its fields.
bool begins_like_flatbuffer(std::string_view content) {
  constexpr uint32_t kLatestRoot = 256;
  const uint32_t root = number_at<uint32_t>(content, 0).value_or(0);
  const std::optional<int32_t> to_fields = number_at<int32_t>(content, root);
  if (root == 0 || root > kLatestRoot || root % 4 != 0 || !to_fields) return false;
  const bool has_identifier =
      std::ranges::all_of(content.substr(4, 4), [](char c) { return c >= '0' && c <= 'z'; });
  const int size = number_at<uint16_t>(content, int64_t{root} - *to_fields).value_or(0);
  return !has_identifier && size >= 8 && size <= 64 && size % 2 == 0;
}

/// Empty unless the file is one of the newer containers.
std::string_view container_of(std::string_view content) {
  if (content.starts_with("SDNB")) return ".sdnb file";
  // A zip archive spells the name of its first member at a fixed place.
  constexpr size_t kNameLength = 26;
  constexpr size_t kName = 30;
  if (!content.starts_with("PK\x03\x04") || content.size() < kName) return "";
  const std::string_view member =
      content.substr(kName, number_at<uint16_t>(content, kNameLength).value_or(0));
  return member.ends_with(".sdnb") || member == "model" ? ".sdz archive" : "";
}

}  // namespace

bool recognises(std::string_view content) {
  return !container_of(content).empty() || begins_like_flatbuffer(content);
}

Graph read(const importer::ModelFile& file) {
  if (const std::string_view container = container_of(file.content()); !container.empty()) {
    importer::unsupported(
        "the model is a SameDiff {}, which ndops does not read; load it with ND4J and write a .fb "
        "file with `sameDiff.asFlatFile(new File(\"model.fb\"))`",
        container);
  }
  const bool is_aligned = reinterpret_cast<uintptr_t>(file.bytes.bytes()) % sizeof(int64_t) == 0;
  return import_graph(is_aligned ? file : importer::ModelFile{as_read_only(file.bytes.clone())});
}

}  // namespace ndops::samediff
