#pragma once

#include <array>
#include <cstdint>

#include "core/functors.h"
#include "core/slots/gather.h"
#include "ndops/attribute.h"

namespace ndops {

enum class ScatterReduction : uint8_t { none, add, subtract, multiply, divide, max, min };

template <>
struct Choices<ScatterReduction> {
  static constexpr std::string_view kName = "ScatterReduction";
  static constexpr std::array kValues{"none",   "add", "subtract", "multiply",
                                      "divide", "max", "min"};
};

/// Reductions are compiled for these; other dtypes are converted on the way in and out.
inline constexpr DTypeSet kScatterTypes =
    kIndices | DTypeSet{DType::uint64, DType::float32, DType::float64};

/// What an element becomes when `update` meets it.
template <class T>
NDOPS_HOST_DEVICE T scattered(ScatterReduction reduction, T element, T update) {
  switch (reduction) {
    case ScatterReduction::add:
      return functors::Add{}(element, update);
    case ScatterReduction::subtract:
      return functors::Subtract{}(element, update);
    case ScatterReduction::multiply:
      return functors::Multiply{}(element, update);
    case ScatterReduction::divide:
      return functors::Divide{}(element, update);
    case ScatterReduction::max:
      return functors::Maximum{}(element, update);
    case ScatterReduction::min:
      return functors::Minimum{}(element, update);
    default:
      return update;
  }
}

/// Tuples of indices, [outer, count, inner, depth], into a tensor [outer, sizes..., inner]. Each
/// tuple names the element that shares its place in outer and in inner.
struct IndexTuples {
  int64_t count;
  int64_t inner;
  int depth;
  std::array<int64_t, kMaxRank> sizes;
};

namespace helpers {

/// Writes the row-major position that each tuple names into the int64 `places`, which is not empty,
/// or refuses an index. Both are contiguous, and the indices are int32 or int64.
NDOPS_API inline constinit HelperSlot<void(const Tensor& indices, const IndexTuples& tuples,
                                           const Tensor& places)>
    locate{"locate", InCudaPlugin{}};

/// Merges row k of `updates` into row places[k] of `target`, in the order of k. All are contiguous
/// and not empty, the places are int64 and in range, and a reduction needs one of kScatterTypes.
NDOPS_API inline constinit HelperSlot<void(const Tensor& places, const Tensor& updates,
                                           ScatterReduction reduction, const Tensor& target)>
    scatter{"scatter", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
