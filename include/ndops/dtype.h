#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "ndops/error.h"
#include "ndops/float16.h"

namespace ndops {

/// The type of a tensor's elements. The numbers are shared with the C API and the op descriptors.
enum class DType : uint8_t {
  boolean = 0,  ///< One byte; spelt "bool".
  int8 = 1,
  int16 = 2,
  int32 = 3,
  int64 = 4,
  uint8 = 5,
  uint16 = 6,
  uint32 = 7,
  uint64 = 8,
  float16 = 9,
  bfloat16 = 10,
  float32 = 11,
  float64 = 12,
  string = 13,  ///< UTF-8 in a std::string, on the CPU only.
};

namespace detail {

/// The C++ type of each DType, in the enum's order.
using ElementTypes = std::tuple<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t,
                                uint32_t, uint64_t, Float16, BFloat16, float, double, std::string>;

/// The position of T among a tuple's types.
template <class T, class Tuple, int Index = 0>
consteval int index_in() {
  if constexpr (std::is_same_v<T, std::tuple_element_t<Index, Tuple>>) {
    return Index;
  } else {
    return index_in<T, Tuple, Index + 1>();
  }
}

}  // namespace detail

inline constexpr int kDTypeCount = std::tuple_size_v<detail::ElementTypes>;

/// The dtype whose elements have the C++ type T.
template <class T>
inline constexpr DType kDTypeOf =
    static_cast<DType>(detail::index_in<std::remove_const_t<T>, detail::ElementTypes>());

/// Bytes an element.
NDOPS_API int64_t size_of(DType dtype);
NDOPS_API std::string_view to_string(DType dtype);
NDOPS_API DType parse_dtype(std::string_view name);

/// The dtype in which mixed arithmetic happens: a float beats any integer, and two integers meet
/// in the smallest type that holds both. Refuses uint64 with a signed type, which has none.
NDOPS_API DType promote(DType a, DType b);

/// A set of dtypes, such as those that an input accepts.
struct DTypeSet {
  uint32_t bits = 0;

  constexpr DTypeSet() = default;
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) bits |= 1U << static_cast<int>(dtype);
  }

  constexpr bool contains(DType dtype) const {
    return ((bits >> static_cast<int>(dtype)) & 1U) != 0;
  }
  constexpr bool empty() const { return bits == 0; }

  friend constexpr DTypeSet operator|(DTypeSet a, DTypeSet b) {
    a.bits |= b.bits;
    return a;
  }
  friend constexpr bool operator==(DTypeSet, DTypeSet) = default;
};

/// "int32, int64 or float32".
NDOPS_API std::string to_string(DTypeSet dtypes);

inline constexpr DTypeSet kSignedIntegers{DType::int8, DType::int16, DType::int32, DType::int64};
inline constexpr DTypeSet kUnsignedIntegers{DType::uint8, DType::uint16, DType::uint32,
                                            DType::uint64};
inline constexpr DTypeSet kIntegers = kSignedIntegers | kUnsignedIntegers;
inline constexpr DTypeSet kIndices{DType::int32, DType::int64};
inline constexpr DTypeSet kFloats{DType::float16, DType::bfloat16, DType::float32, DType::float64};
inline constexpr DTypeSet kNumbers = kIntegers | kFloats;
inline constexpr DTypeSet kNumbersAndBool = kNumbers | DTypeSet{DType::boolean};
inline constexpr DTypeSet kAllDTypes = kNumbersAndBool | DTypeSet{DType::string};

/// Calls `function.operator()<T>()` with the C++ type of `dtype`, instantiating it only for
/// Allowed:
///
///     dispatch<kIndices>(labels.dtype(), [&]<class T>() { count(labels.data<T>()); });
template <DTypeSet Allowed, class Function>
void dispatch(DType dtype, const Function& function) {
  const auto attempt = [&]<class T>() {
    if constexpr (Allowed.contains(kDTypeOf<T>)) {
      if (dtype == kDTypeOf<T>) {
        function.template operator()<T>();
        return true;
      }
    }
    return false;
  };
  const bool called = [&]<class... Ts>(std::tuple<Ts...>* /*types*/) {
    return (attempt.template operator()<Ts>() || ...);
  }(static_cast<detail::ElementTypes*>(nullptr));
  if (!called) fail(ErrorCode::unsupported, "there is no kernel for {}", to_string(dtype));
}

}  // namespace ndops

template <>
struct fmt::formatter<ndops::DType> : ndops::detail::ToStringFormatter<ndops::DType> {};
template <>
struct fmt::formatter<ndops::DTypeSet> : ndops::detail::ToStringFormatter<ndops::DTypeSet> {};
