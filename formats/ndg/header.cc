#include "formats/ndg/header.h"

#include <zlib.h>

#include "formats/ndg/ndg.h"

namespace ndops::ndg {

uint32_t checksum(std::string_view bytes) {
  return ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

bool is_graph(std::string_view file) {
  // Only the letters, so that the reader can say what became of the line ends.
  return file.starts_with(std::string_view(kSignature.data(), 4));
}

}  // namespace ndops::ndg
