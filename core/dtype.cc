#include "ndops/dtype.h"

#include <array>
#include <vector>

#include "core/text.h"

namespace ndops {
namespace {

constexpr std::array<std::string_view, kDTypeCount> kNames{
    "bool",   "int8",   "int16",   "int32",    "int64",   "uint8",   "uint16",
    "uint32", "uint64", "float16", "bfloat16", "float32", "float64", "string"};

constexpr auto kSizes = []<class... Ts>(std::tuple<Ts...>* /*types*/) {
  return std::array<int64_t, kDTypeCount>{sizeof(Ts)...};
}(static_cast<detail::ElementTypes*>(nullptr));

int index_of(DType dtype) {
  const int index = static_cast<int>(dtype);
  REQUIRE_TRUE(index < kDTypeCount, "{} is not the number of a dtype", index);
  return index;
}

DType wider(DType a, DType b) {
  return size_of(a) >= size_of(b) ? a : b;
}

}  // namespace

int64_t size_of(DType dtype) {
  return kSizes[index_of(dtype)];
}

std::string_view to_string(DType dtype) {
  return kNames[index_of(dtype)];
}

std::string to_string(DTypeSet dtypes) {
  std::vector<std::string> names;
  for (int i = 0; i < kDTypeCount; ++i) {
    if (dtypes.contains(static_cast<DType>(i))) names.emplace_back(kNames[i]);
  }
  return list_in_words(names, "or");
}

DType parse_dtype(std::string_view name) {
  for (int i = 0; i < kDTypeCount; ++i) {
    if (kNames[i] == name) return static_cast<DType>(i);
  }
  fail(ErrorCode::invalid_argument, "'{}' is not a dtype; expected {}", name, kAllDTypes);
}

DType promote(DType a, DType b) {
  if (a == b) return a;
  REQUIRE_TRUE(a != DType::string && b != DType::string, "{} and {} have no common dtype", a, b);
  if (a == DType::boolean) return b;
  if (b == DType::boolean) return a;
  if (kFloats.contains(a) != kFloats.contains(b)) return kFloats.contains(a) ? a : b;
  if (kFloats.contains(a)) return size_of(a) == size_of(b) ? DType::float32 : wider(a, b);
  if (kSignedIntegers.contains(a) == kSignedIntegers.contains(b)) return wider(a, b);

  const auto [with_sign, without] = kSignedIntegers.contains(a) ? std::pair(a, b) : std::pair(b, a);
  REQUIRE_TRUE(without != DType::uint64, "{} and {} have no common dtype; cast one of them", a, b);
  const DType holds_unsigned = without == DType::uint8    ? DType::int16
                               : without == DType::uint16 ? DType::int32
                                                          : DType::int64;
  return wider(with_sign, holds_unsigned);
}

}  // namespace ndops
