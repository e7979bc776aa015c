#include "formats/onnx/tensor_reader.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/text.h"
#include "formats/file.h"
#include "formats/import/proto_reader.h"
#include "formats/onnx/node.h"

namespace ndops::onnx {
namespace {

namespace fs = std::filesystem;
using importer::ModelFile;
using importer::ProtoReader;

Shape checked_shape(const IntList& sizes) {
  REQUIRE_TRUE(sizes.size() <= kMaxRank, "a tensor has more than {} axes", kMaxRank);
  Shape shape(sizes);
  element_count(shape);
  return shape;
}

void require_count(size_t count, DType dtype, const Shape& shape) {
  REQUIRE_TRUE(static_cast<int64_t>(count) == element_count(shape),
               "{}{} has {} elements, but the file holds {} for it", dtype, shape,
               element_count(shape), count);
}

template <class T>
Tensor from_values(const std::vector<T>& values, const Shape& shape) {
  require_count(values.size(), kDTypeOf<T>, shape);
  return as_read_only(Tensor::of(values, shape));
}

/// Each number holds an element's bits at its low end, those of 16-bit floats too.
Tensor from_bits(const IntList& values, DType dtype, const Shape& shape) {
  require_count(values.size(), dtype, shape);
  const Tensor tensor = Tensor::empty(dtype, shape);
  const int64_t width = size_of(dtype);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const int64_t bits = dtype == DType::boolean ? int64_t{values[i] != 0} : values[i];
    std::memcpy(tensor.mutable_bytes() + i * width, &bits, width);
  }
  return as_read_only(tensor);
}

/// The row-major positions of a sparse tensor's values, from positions or from coordinates.
IntList sparse_positions(const Tensor& indices, int64_t count, const Shape& shape) {
  const bool flat = indices.rank() == 1;
  const Shape bounds = flat ? Shape{element_count(shape)} : shape;
  const TensorSpec expected{DType::int64, flat ? Shape{count} : Shape{count, shape.size()}};
  REQUIRE_TRUE(indices.spec() == expected, "a sparse tensor's indices must be {}, got {}", expected,
               indices.spec());
  IntList positions(count);
  const auto* index = indices.data<int64_t>();
  for (int64_t& position : positions) {
    for (const int64_t bound : bounds) {
      REQUIRE_TRUE(*index >= 0 && *index < bound, "the sparse index {} lies outside the shape {}",
                   *index, shape);
      position = position * bound + *index++;
    }
  }
  return positions;
}

}  // namespace

DType dtype_of(int64_t data_type) {
  switch (data_type) {
    case 0:
      fail(ErrorCode::invalid_argument, "the element type is not given");
    case 1:
      return DType::float32;
    case 2:
      return DType::uint8;
    case 3:
      return DType::int8;
    case 4:
      return DType::uint16;
    case 5:
      return DType::int16;
    case 6:
      return DType::int32;
    case 7:
      return DType::int64;
    case 8:
      return DType::string;
    case 9:
      return DType::boolean;
    case 10:
      return DType::float16;
    case 11:
      return DType::float64;
    case 12:
      return DType::uint32;
    case 13:
      return DType::uint64;
    case 16:
      return DType::bfloat16;
    default:
      break;
  }
  constexpr int kFirstForeign = 14;
  constexpr std::array kForeign{
      "complex64",  "complex128",     "",      "float8e4m3fn", "float8e4m3fnuz",
      "float8e5m2", "float8e5m2fnuz", "uint4", "int4",         "float4e2m1",
      "float8e8m0", "uint2",          "int2"};
  if (data_type >= kFirstForeign && data_type < kFirstForeign + std::ssize(kForeign)) {
    unsupported("the element type {} is not supported", kForeign[data_type - kFirstForeign]);
  }
  unsupported("the element type number {} is not known", data_type);
}

importer::StoredTensor TensorReader::find(const TensorProto& proto) {
  return proto.is_sparse ? read_sparse(proto.message) : find_dense(proto.message);
}

importer::StoredTensor TensorReader::find_dense(std::string_view bytes) {
  IntList sizes;
  int64_t data_type = 0;
  std::optional<std::string_view> raw;
  std::vector<float> floats;
  std::vector<double> doubles;
  IntList integers;
  std::vector<std::string> strings;
  Entries external;
  bool is_external = false;
  for (ProtoReader message(bytes); message.next();) {
    switch (message.field()) {
      case 1:
        message.append_to(sizes);
        break;
      case 2:
        data_type = message.integer();
        break;
      case 3:
        unsupported("a tensor that is stored in segments is not supported");
      case 4:
        message.append_to(floats);
        break;
      case 5:
      case 7:
      case 11:
        message.append_to(integers);
        break;
      case 6:
        strings.emplace_back(message.bytes());
        break;
      case 9:
        raw = message.bytes();
        break;
      case 10:
        message.append_to(doubles);
        break;
      case 13: {
        std::string_view key;
        std::string_view value;
        for (ProtoReader entry = message.message(); entry.next();) {
          if (entry.field() == 1) key = entry.bytes();
          if (entry.field() == 2) value = entry.bytes();
        }
        external[key] = value;
        break;
      }
      case 14:
        is_external = message.integer() == 1;
        break;
      default:
        break;
    }
  }
  const DType dtype = dtype_of(data_type);
  const Shape shape = checked_shape(sizes);
  if (is_external) return find_external(external, dtype, shape);
  if (raw && !raw->empty()) return file_.stored(*raw, dtype, shape);
  if (dtype == DType::float32) return from_values(floats, shape);
  if (dtype == DType::float64) return from_values(doubles, shape);
  if (dtype == DType::string) return from_values(strings, shape);
  return from_bits(integers, dtype, shape);
}

Tensor TensorReader::read_sparse(std::string_view bytes) {
  Tensor values;
  Tensor indices;
  IntList sizes;
  for (ProtoReader message(bytes); message.next();) {
    if (message.field() == 1) values = find_dense(message.bytes()).read();
    if (message.field() == 2) indices = find_dense(message.bytes()).read();
    if (message.field() == 3) message.append_to(sizes);
  }
  REQUIRE_TRUE(values.defined() && (indices.defined() || values.size() == 0),
               "a sparse tensor lacks its values or its indices");
  const Shape shape = checked_shape(sizes);
  const IntList positions =
      values.size() == 0 ? IntList{} : sparse_positions(indices, values.size(), shape);
  const Tensor dense = Tensor::empty(values.dtype(), shape);
  const int64_t width = size_of(dense.dtype());
  const bool is_text = dense.dtype() == DType::string;
  if (!is_text) std::fill_n(dense.mutable_bytes(), dense.size_in_bytes(), std::byte{0});
  for (int64_t i = 0; i < values.size(); ++i) {
    if (is_text) {
      dense.mutable_data<std::string>()[positions[i]] = values.data<std::string>()[i];
    } else {
      std::memcpy(dense.mutable_bytes() + positions[i] * width, values.bytes() + i * width, width);
    }
  }
  return as_read_only(dense);
}

importer::StoredTensor TensorReader::find_external(const Entries& entries, DType dtype,
                                                   const Shape& shape) {
  const auto number = [&](std::string_view key, int64_t fallback) {
    if (!entries.contains(key)) return fallback;
    const int64_t value = parse_number<int64_t>(entries.at(key)).value_or(-1);
    REQUIRE_TRUE(value >= 0, "the {} of its external data is {:?}", key, entries.at(key));
    return value;
  };
  REQUIRE_TRUE(entries.contains("location"), "its external data has no location");
  const ModelFile& file = external_file(entries.at("location"));
  const int64_t offset = number("offset", 0);
  const int64_t length = number("length", checked_multiply(element_count(shape), size_of(dtype)));
  REQUIRE_TRUE(checked_add(offset, length) <= file.bytes.size(),
               "the external data {:?} has only {} bytes, so it is truncated or only a Git LFS "
               "pointer",
               entries.at("location"), file.bytes.size());
  return file.stored(file.content().substr(offset, length), dtype, shape);
}

const ModelFile& TensorReader::external_file(std::string_view location) {
  if (file_.path.empty()) {
    unsupported("the data is in the external file {:?}, so the model must be loaded from its path",
                location);
  }
  if (const auto known = external_files_.find(location); known != external_files_.end()) {
    return known->second;
  }
  const auto require_inside = [&](bool inside) {
    REQUIRE_TRUE(inside, "the external data {:?} lies outside the model's folder", location);
  };
  // First by spelling, so that a model cannot even learn whether some other file exists.
  const fs::path relative = fs::path(location).lexically_normal();
  require_inside(!relative.empty() && relative.is_relative() && *relative.begin() != ".." &&
                 location.find('\0') == std::string_view::npos);

  const auto resolved = [&](const fs::path& path) {
    std::error_code error;
    fs::path real = fs::canonical(path, error);
    if (error) {
      fail(ErrorCode::io, "cannot read the external data {:?}: {}", location, error.message());
    }
    return real;
  };
  const fs::path folder = resolved(file_.path.has_parent_path() ? file_.path.parent_path() : ".");
  const fs::path target = resolved(folder / relative);
  const auto holds_target = [&](const fs::path& parent) {
    return std::ranges::mismatch(parent, target).in1 == parent.end();
  };
  // Download caches link both the model and its data to one other folder.
  require_inside(holds_target(folder) ||
                 target.parent_path() == resolved(file_.path).parent_path());
  std::error_code ignored;
  REQUIRE_TRUE(fs::is_regular_file(target, ignored), "the external data {:?} is no regular file",
               location);
  const auto [bytes, is_mapped] = map_file(target);
  return external_files_.emplace(location, ModelFile{bytes, target, is_mapped}).first->second;
}

}  // namespace ndops::onnx
