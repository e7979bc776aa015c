#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/counted.h"
#include "formats/file.h"
#include "formats/import/emitter.h"
#include "formats/tensorflow/graph_def.h"

namespace ndops::tensorflow {
namespace {

using importer::ProtoReader;

/// A TensorProto holds its elements either as raw bytes, or in the list for their type.
struct Elements {
  std::string_view raw;
  std::vector<int64_t> integers;  // And bools, and the bits of 16-bit floats.
  std::vector<float> floats;
  std::vector<double> doubles;
  std::vector<std::string_view> strings;
};

/// Raw strings are all the lengths as varints, and then all the texts.
std::vector<std::string_view> split_strings(std::string_view raw, int64_t count) {
  REQUIRE_TRUE(count <= std::ssize(raw), "{} bytes cannot hold {} strings", raw.size(), count);
  std::vector<uint64_t> lengths(count);
  const char* next = raw.data();
  try {
    for (uint64_t& length : lengths) length = protozero::decode_varint(&next, raw.end());
  } catch (const protozero::exception&) {
    fail(ErrorCode::invalid_argument, "the lengths of the strings are corrupt");
  }
  raw.remove_prefix(next - raw.data());
  std::vector<std::string_view> strings;
  for (const uint64_t length : lengths) {
    REQUIRE_TRUE(length <= raw.size(), "a string runs past the end of its tensor");
    strings.push_back(raw.substr(0, length));
    raw.remove_prefix(length);
  }
  return strings;
}

/// Writers drop repeats at the end of a list, so its last value goes on; none means zeros.
template <class T, class Stored>
void fill_from(const std::vector<Stored>& values, const Tensor& tensor) {
  REQUIRE_TRUE(std::ssize(values) <= tensor.size() || tensor.size() == 0,
               "{} values are too many for the shape {}", values.size(), tensor.shape());
  if (tensor.size() == 0) return;
  const auto convert = [](const Stored& value) {
    if constexpr (std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>) {
      return std::bit_cast<T>(static_cast<uint16_t>(value));
    } else {
      return static_cast<T>(value);
    }
  };
  T* const first = tensor.mutable_data<T>();
  T* next = std::ranges::transform(values, first, convert).out;
  const T last = convert(values.empty() ? Stored() : values.back());
  if constexpr (std::is_same_v<T, std::string>) {
    while (next != first + tensor.size()) assign_text(*next++, last);
  } else {
    std::fill(next, first + tensor.size(), last);
  }
}

}  // namespace

DType dtype_from_number(int64_t data_type) {
  // TensorFlow 1 adds 100 for a reference to a variable.
  constexpr int64_t kReference = 100;
  const int64_t number = data_type > kReference ? data_type - kReference : data_type;
  constexpr auto kNames = std::to_array<std::string_view>(
      {"invalid",    "float32", "float64",   "int32",   "uint8",   "int16",
       "int8",       "string",  "complex64", "int64",   "bool",    "qint8",
       "quint8",     "qint32",  "bfloat16",  "qint16",  "quint16", "uint16",
       "complex128", "float16", "resource",  "variant", "uint32",  "uint64"});
  if (number < 0 || number >= std::ssize(kNames)) {
    importer::unsupported("the dtype with number {} is not supported", data_type);
  }
  for (int index = 0; index < kDTypeCount; ++index) {
    if (to_string(static_cast<DType>(index)) == kNames[number]) return static_cast<DType>(index);
  }
  importer::unsupported("the dtype {} is not supported", kNames[number]);
}

std::optional<Shape> parse_shape(std::string_view bytes) {
  enum : uint32_t { kDimension = 2, kUnknownRank = 3, kSize = 1 };
  Shape shape;
  for (ProtoReader message(bytes); message.next();) {
    if (message.field() == kUnknownRank && message.integer() != 0) return std::nullopt;
    if (message.field() != kDimension) continue;
    REQUIRE_TRUE(shape.size() < kMaxRank, "a shape has more than {} axes", kMaxRank);
    shape.push_back(0);
    for (ProtoReader dimension = message.message(); dimension.next();) {
      if (dimension.field() == kSize) shape.back() = std::max(dimension.integer(), kUnknownSize);
    }
  }
  return shape;
}

Tensor parse_tensor(const importer::ModelFile& file, std::string_view bytes) {
  enum : uint32_t {
    kDType = 1,
    kShape = 2,
    kRaw = 4,
    kFloats = 5,
    kDoubles = 6,
    kSmallIntegers = 7,
    kStrings = 8,
    kInt64s = 10,
    kBools = 11,
    kHalves = 13,
    kUint32s = 16,
    kUint64s = 17,
  };
  int64_t data_type = 0;
  std::optional<Shape> shape = Shape();
  Elements elements;
  for (ProtoReader message(bytes); message.next();) {
    switch (message.field()) {
      case kDType:
        data_type = message.integer();
        break;
      case kShape:
        shape = parse_shape(message.bytes());
        break;
      case kRaw:
        elements.raw = message.bytes();
        break;
      case kFloats:
        message.append_to(elements.floats);
        break;
      case kDoubles:
        message.append_to(elements.doubles);
        break;
      case kStrings:
        elements.strings.push_back(message.bytes());
        break;
      case kSmallIntegers:
      case kInt64s:
      case kBools:
      case kHalves:
      case kUint32s:
      case kUint64s:
        message.append_to(elements.integers);
        break;
      default:
        break;
    }
  }
  const DType dtype = dtype_from_number(data_type);
  if (!shape) fail(ErrorCode::invalid_argument, "a constant must have a known rank");
  if (!elements.raw.empty()) {
    if (dtype != DType::string) return file.tensor(elements.raw, dtype, *shape);
    elements.strings = split_strings(elements.raw, element_count(*shape));
  }

  const Tensor tensor = Tensor::empty(dtype, *shape);
  dispatch<kAllDTypes>(dtype, [&]<class T>() {
    if constexpr (std::is_same_v<T, float>) {
      fill_from<T>(elements.floats, tensor);
    } else if constexpr (std::is_same_v<T, double>) {
      fill_from<T>(elements.doubles, tensor);
    } else if constexpr (std::is_same_v<T, std::string>) {
      fill_from<T>(elements.strings, tensor);
    } else {
      fill_from<T>(elements.integers, tensor);
    }
  });
  return dtype == DType::string ? tensor : as_read_only(tensor);
}

}  // namespace ndops::tensorflow
