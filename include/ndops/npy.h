#pragma once

#include <filesystem>

#include "ndops/file.h"
#include "ndops/tensor.h"

// NumPy's .npy files. Every error from a function that takes a path names the file.

namespace ndops {

/// Reads a NumPy .npy file as a contiguous CPU tensor.
NDOPS_API Tensor load_npy(const std::filesystem::path& path);
/// Writes a CPU tensor of any strides as a .npy file, in the way of write_files().
NDOPS_API void save_npy(const std::filesystem::path& path, const Tensor& tensor);

/// As load_npy(), from a file's bytes (uint8 [size]). The result may share their memory.
NDOPS_API Tensor decode_npy(const Tensor& bytes);
/// The bytes that save_npy() would write.
NDOPS_API Tensor encode_npy(const Tensor& tensor);

}  // namespace ndops
