#pragma once

#include <cstdint>
#include <string>

#include "ndops/npy.h"
#include "ndops/op_def.h"

// The command's files: read by their content, written by their extension. Errors name the file.

namespace ndops::cli {

enum class FileFormat : uint8_t { npy, png, jpeg, other };

FileFormat format_of_content(const Tensor& bytes);
FileFormat format_of_extension(const std::filesystem::path& path);

/// Runs `action`, and reports its errors as the file's rather than as those of a codec op, which
/// the user did not ask for.
Tensor blaming_file(const std::string& path, FunctionRef<Tensor()> action);

/// [height, width, channels], as uint8 or uint16 as stored. 0 channels gives 1, 3 or 4, as stored.
Tensor decode_picture(const Tensor& bytes, int64_t channels);

/// A .npy file's array as it is, or a picture fitted to `layout`.
Tensor read_input(const std::string& path, Layout layout);
/// The same for a file that has been read.
Tensor decode_input(const Tensor& bytes, const std::string& path, Layout layout);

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
