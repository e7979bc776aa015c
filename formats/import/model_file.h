#pragma once

#include <filesystem>
#include <string_view>

#include "ndops/tensor.h"

namespace ndops::importer {

/// What the reader of a format is given.
struct ModelFile {
  Tensor bytes;                  ///< Contiguous uint8 [size].
  std::filesystem::path path{};  ///< Empty for a model that came as bytes or a stream.

  std::string_view content() const {
    return {reinterpret_cast<const char*>(bytes.bytes()), static_cast<size_t>(bytes.size())};
  }

  /// The little-endian numbers in `part` as a read-only tensor, which they must fill exactly. It is
  /// a view if `part` lies aligned inside read-only content(), and else a copy.
  Tensor tensor(std::string_view part, DType dtype, const Shape& shape) const;
};

}  // namespace ndops::importer
