#pragma once

#include <filesystem>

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

/// A file's bytes, read-only: mapped where that is possible, and else read.
Tensor map_file(const std::filesystem::path& path);

/// A read-only view of a contiguous CPU tensor that nobody will write again, which
/// Graph::constant() then keeps without a copy.
Tensor as_read_only(const Tensor& tensor);

}  // namespace ndops
