#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "capi/handles.h"

// What every C function does at the boundary: check what comes in, and let no exception out.

namespace ndops::capi {

/// Turns the exception being handled into a status and an error.
ndops_status report_current_exception(ndops_error** error) noexcept;

template <class Body>
ndops_status guarded(ndops_error** error, const Body& body) noexcept {
  try {
    body();
    return NDOPS_OK;
  } catch (...) {
    return report_current_exception(error);
  }
}

template <class T>
T& non_null(T* pointer, std::string_view name) {
  REQUIRE_TRUE(pointer != nullptr, "{} is null", name);
  return *pointer;
}

template <class T>
std::span<T> to_span(T* data, size_t count, std::string_view name) {
  REQUIRE_TRUE(data != nullptr || count == 0, "{} is null, but should hold {} elements", name,
               count);
  return {data, count};
}

inline std::string_view to_text(const char* text, std::string_view name) {
  return &non_null(text, name);
}

/// Refuses a struct that is smaller than its first version, or that is from a newer header and
/// sets a field beyond `known_size`. No struct has grown yet, so the two sizes are one.
void check_struct_size(const void* data, size_t struct_size, size_t known_size,
                       std::string_view name);

template <class Struct>
Struct& sized_struct(Struct* pointer, std::string_view name) {
  if (non_null(pointer, name).struct_size != sizeof(Struct)) {
    check_struct_size(pointer, pointer->struct_size, sizeof(Struct), name);
  }
  return *pointer;
}

DType to_dtype(int32_t dtype);
Shape to_shape(const int64_t* sizes, size_t rank);
LaunchContext to_launch_context(const ndops_context* context);
Attributes to_attributes(const ndops_attribute* given, size_t count);
ndops_tensor_list* to_list(std::vector<Tensor> tensors);

}  // namespace ndops::capi
