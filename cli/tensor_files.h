#pragma once

#include <cstdint>
#include <string>

#include "ndops/npy.h"
#include "ndops/op_def.h"

// The command's files: read by their content, written by their extension. Errors name the file.

namespace ndops::cli {

enum class FileFormat : uint8_t { npy, png, jpeg, other };

/// A .npy file's array as it is, or a picture fitted to `layout`.
Tensor read_input(const std::string& path, Layout layout);

class OutputFile {
 public:
  /// Refuses an extension that names no format.
  explicit OutputFile(std::string path);

  /// What to write for `tensor`, which as a picture is read by `layout`.
  FileContent encode(const Tensor& tensor, Layout layout) const;

 private:
  Tensor encode_bytes(const Tensor& tensor, Layout layout) const;

  std::string path_;
  /// `other` for a device such as /dev/stdout, which has no extension to go by.
  FileFormat format_;
};

}  // namespace ndops::cli
