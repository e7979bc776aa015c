#include "formats/import/model_file.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "formats/file.h"
#include "graph/builder.h"

namespace ndops::importer {

static_assert(std::endian::native == std::endian::little);

Tensor ModelFile::tensor(std::string_view part, DType dtype, const Shape& shape) const {
  REQUIRE_TRUE(dtype != DType::string, "strings cannot be stored as raw bytes");
  const int64_t size = checked_multiply(element_count(shape), size_of(dtype));
  REQUIRE_TRUE(std::ssize(part) == size, "{}{} takes {} bytes, but the file holds {} for it", dtype,
               shape, size, part.size());
  if (size == 0) return Tensor::empty(dtype, shape);

  const auto address = reinterpret_cast<uintptr_t>(part.data());
  if (holds(part) && !bytes.is_writable() && address % size_of(dtype) == 0 &&
      dtype != DType::boolean) {
    return Tensor::wrap(const_cast<char*>(part.data()), dtype, shape, Access::read_only,
                        [owner = bytes] {});
  }
  const Tensor copy = Tensor::empty(dtype, shape);
  if (dtype == DType::boolean) {
    // A C++ bool must be 0 or 1, whatever the file holds.
    std::ranges::transform(part, copy.mutable_data<bool>(), [](char byte) { return byte != 0; });
  } else {
    std::memcpy(copy.mutable_bytes(), part.data(), size);
  }
  return as_read_only(copy);
}

StoredTensor ModelFile::stored(std::string_view part, DType dtype, const Shape& shape) const {
  constexpr int64_t kLeastDeferredBytes = 64 << 10;
  // A part of the wrong size is refused now.
  if (!is_mapped || !holds(part) || std::ssize(part) < kLeastDeferredBytes ||
      dtype == DType::string ||
      std::ssize(part) != checked_multiply(element_count(shape), size_of(dtype))) {
    return tensor(part, dtype, shape);
  }
  return {{dtype, shape}, [file = *this, part, dtype, shape] {
            const Tensor read = file.tensor(part, dtype, shape);
            if (read.bytes() != reinterpret_cast<const std::byte*>(part.data())) {
              release_mapped_pages(part);
              return Tensor(read);
            }
            return Tensor::wrap(const_cast<char*>(part.data()), dtype, shape, Access::read_only,
                                [read, part] { release_mapped_pages(part); });
          }};
}

Value StoredTensor::add_to(Graph& graph) const {
  if (!load_) return graph.constant(tensor_);
  graph::Builder& builder = graph::Builder::of(graph);
  return builder.handle(builder.ir.add_constant(std::make_shared<graph::Constant>(spec_, load_)));
}

}  // namespace ndops::importer
