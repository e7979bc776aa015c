#pragma once

#include <cstdint>
#include <string_view>

#include "core/functors/functor.h"

// The vectorised inner loops of elementwise ops, for the best instruction set at hand.

#if defined(__GNUC__) && !defined(__clang__)
/// The next loop's output may be one of its inputs, but never a shifted view of one.
#define NDOPS_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#else
#define NDOPS_INDEPENDENT_ITERATIONS
#endif

namespace ndops::cpu {

/// How a kernel reads a T. Wrapped memory may hold any byte where a bool is expected.
template <class T>
T load_element(const void* elements, int64_t index) {
  if constexpr (std::is_same_v<T, bool>) {
    return static_cast<const uint8_t*>(elements)[index] != 0;
  } else {
    return static_cast<const T*>(elements)[index];
  }
}

/// Converts `count` contiguous elements.
using ConvertKernel = void (*)(const void* source, void* target, int64_t count);

ConvertKernel convert_kernel(DType from, DType to);

/// Maps `count` contiguous elements of each input; false if the functor refused any.
using MapKernel = bool (*)(const functors::Parameters& parameters, const void* const* inputs,
                           void* output, int64_t count);

struct FunctorKernel {
  MapKernel run;
  DType result;
  std::string_view refusal;
  /// Null, or the same with one number for the whole second input, which stays in a register.
  MapKernel run_by_number = nullptr;
};

/// `compute` is one of functors::kComputeTypes.
FunctorKernel functor_kernel(int functor, DType compute);

/// The float32 kernel that is written in vectors for this functor, or null.
MapKernel vector_kernel(int functor);

}  // namespace ndops::cpu
