#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ndops/dtype.h"
#include "ndops/padding.h"
#include "ndops/window.h"

namespace ndops {

using IntList = std::vector<int64_t>;
using FloatList = std::vector<double>;

/// An attribute's value. A call may give any attribute as a string in its text form ("8", "true",
/// "1,2", "int64", "size=3x3"), an integer for a float, and one number for a list.
using AttrValue =
    std::variant<bool, int64_t, double, std::string, IntList, FloatList, DType, Window, Padding>;

/// The alternatives of AttrValue, in its order.
enum class AttrType : uint8_t {
  boolean,
  integer,
  floating,
  string,
  int_list,
  float_list,
  dtype,
  window,
  padding,
};

inline AttrType type_of(const AttrValue& value) {
  return static_cast<AttrType>(value.index());
}

/// "bool", "int", "float", "string", "int list", "float list", "dtype", "window" or "padding".
NDOPS_API std::string_view to_string(AttrType type);
/// The text form.
NDOPS_API std::string to_string(const AttrValue& value);

struct Attribute {
  std::string name;
  AttrValue value;
};

/// A call's attributes, such as {{"connectivity", 8}, {"dtype", DType::int64}}.
using Attributes = std::vector<Attribute>;

/// Specialise this to use an enum as an attribute. Callers give it as a string, and Java and
/// Kotlin get an enum called kName. kValues names the enumerators, which count from 0.
///
///     template <>
///     struct Choices<Reducer> {
///       static constexpr std::string_view kName = "Reducer";
///       static constexpr std::array kValues{"max", "min", "sum"};
///     };
template <class Enum>
struct Choices;

template <class T>
concept Choice = requires { Choices<T>::kValues; };

}  // namespace ndops
