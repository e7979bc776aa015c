#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "ndops/function_ref.h"
#include "ndops/tensor.h"

namespace ndops {

/// Runs `action`, and names `path` in any Error that it throws.
template <class Action>
auto naming_file(const std::filesystem::path& path, const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    error.add_place(path.native());
    throw;
  }
}

/// `bytes` without gaps, once it is known to be what stands for a file: uint8 [size] on the CPU.
Tensor checked_file_bytes(const Tensor& bytes);

struct FileBytes {
  Tensor bytes;
  bool is_mapped = false;
};

/// A file's bytes, read-only: mapped where that is possible, and else read.
FileBytes map_file(const std::filesystem::path& path);

/// Takes the whole pages of `part`, which lies in a mapped file, out of the process's resident
/// memory. They come back if they are read again.
void release_mapped_pages(std::string_view part);

using ByteSink = FunctionRef<void(std::span<const std::byte>)>;

/// As write_files(), for one file whose bytes `produce` passes to the sink piece by piece.
void write_file(const std::filesystem::path& path, FunctionRef<void(const ByteSink&)> produce);

/// A read-only view of a contiguous CPU tensor that nobody will write again, which
/// Graph::constant() then keeps without a copy.
Tensor as_read_only(const Tensor& tensor);

}  // namespace ndops
