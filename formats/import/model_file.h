#pragma once

#include <filesystem>
#include <functional>
#include <string_view>
#include <utility>

#include "ndops/graph.h"

namespace ndops::importer {

/// A tensor that has been read, or can be at any time.
class StoredTensor {
 public:
  StoredTensor(Tensor tensor) : tensor_(std::move(tensor)) {}
  StoredTensor(TensorSpec spec, std::function<Tensor()> load)
      : spec_(std::move(spec)), load_(std::move(load)) {}

  Tensor read() const { return load_ ? load_() : tensor_; }
  /// As a constant, without reading it.
  Value add_to(Graph& graph) const;

 private:
  Tensor tensor_;
  TensorSpec spec_;
  std::function<Tensor()> load_;
};

/// What the reader of a format is given.
struct ModelFile {
  Tensor bytes;                  ///< Contiguous uint8 [size].
  std::filesystem::path path{};  ///< Empty for a model that came as bytes or a stream.
  bool is_mapped = false;

  std::string_view content() const {
    return {reinterpret_cast<const char*>(bytes.bytes()), static_cast<size_t>(bytes.size())};
  }

  bool holds(std::string_view part) const {
    const auto address = reinterpret_cast<uintptr_t>(part.data());
    return address - reinterpret_cast<uintptr_t>(bytes.bytes()) < content().size();
  }

  /// The little-endian numbers in `part` as a read-only tensor, which they must fill exactly. It is
  /// a view if `part` lies aligned inside read-only content(), and else a copy.
  Tensor tensor(std::string_view part, DType dtype, const Shape& shape) const;
  /// The same, but large weights in a mapped file are read only when they are needed, and leave
  /// memory again with their last user. A model then holds little more than their packed form.
  StoredTensor stored(std::string_view part, DType dtype, const Shape& shape) const;
};

}  // namespace ndops::importer
