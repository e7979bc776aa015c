#pragma once

#include <filesystem>
#include <span>

#include "ndops/tensor.h"

// Tensors in files. Every error from a function that takes a path names the file.

namespace ndops {

/// Reads a NumPy .npy file as a contiguous CPU tensor.
NDOPS_API Tensor load_npy(const std::filesystem::path& path);
/// Writes a CPU tensor of any strides as a .npy file, in the way of write_files().
NDOPS_API void save_npy(const std::filesystem::path& path, const Tensor& tensor);

/// As load_npy(), from a file's bytes (uint8 [size]). The result may share their memory.
NDOPS_API Tensor decode_npy(const Tensor& bytes);
/// The bytes that save_npy() would write.
NDOPS_API Tensor encode_npy(const Tensor& tensor);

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
