#include "graph/value_type.h"

#include <algorithm>

namespace ndops {

bool ValueType::is_static() const {
  return !is_list && dtype && shape && std::ranges::count(*shape, kUnknownSize) == 0;
}

std::string to_string(const ValueType& type) {
  const std::string_view dtype = type.dtype ? to_string(*type.dtype) : "any";
  if (type.is_list) return fmt::format("list<{}>", dtype);
  if (!type.shape) return fmt::format("{}[...]", dtype);
  std::string sizes;
  for (const int64_t size : *type.shape) {
    if (!sizes.empty()) sizes += ", ";
    sizes += size == kUnknownSize ? "?" : std::to_string(size);
  }
  return fmt::format("{}[{}]", dtype, sizes);
}

namespace graph {

TensorSpec spec_of(const ValueType& type) {
  if (!type.dtype || !type.shape || !type.is_static()) {
    fail(ErrorCode::internal, "the type {} is not wholly known", type);
  }
  return {*type.dtype, *type.shape};
}

bool may_be(const ValueType& a, const ValueType& b) {
  if (a.is_list != b.is_list || (a.dtype && b.dtype && a.dtype != b.dtype)) return false;
  return !a.shape || !b.shape || std::ranges::equal(*a.shape, *b.shape, [](int64_t x, int64_t y) {
    return x == y || x == kUnknownSize || y == kUnknownSize;
  });
}

bool implies(const ValueType& narrow, const ValueType& wide) {
  if (narrow.is_list != wide.is_list || (wide.dtype && narrow.dtype != wide.dtype)) return false;
  if (!wide.shape) return true;
  return narrow.shape && std::ranges::equal(*narrow.shape, *wide.shape, [](int64_t x, int64_t y) {
           return x == y || y == kUnknownSize;
         });
}

}  // namespace graph
}  // namespace ndops
