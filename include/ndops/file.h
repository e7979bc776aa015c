#pragma once

#include <filesystem>
#include <span>

#include "ndops/tensor.h"

// Whole files as tensors of bytes. Every error names the file.

namespace ndops {

/// All the bytes of a file or a pipe, as uint8 [size].
NDOPS_API Tensor read_file(const std::filesystem::path& path);

struct FileContent {
  std::filesystem::path path;
  Tensor bytes;  ///< uint8 [size].
};

/// Each file appears whole or not at all, and none appears until all have been written out. Links
/// are followed, and a file that is replaced keeps its permissions. Devices and pipes cannot be
/// replaced, so they are written directly.
NDOPS_API void write_files(std::span<const FileContent> files);

}  // namespace ndops
