#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "core/host_device.h"
#include "ndops/dtype.h"

// What all functors share.

namespace ndops::functors {

/// Functors are compiled only for these; other dtypes are converted on the way in and out.
inline constexpr DTypeSet kComputeTypes{DType::boolean, DType::uint8,   DType::int32,  DType::int64,
                                        DType::uint64,  DType::float32, DType::float64};

/// The compute type that holds every value of `dtype`.
constexpr DType compute_dtype(DType dtype) {
  if (kComputeTypes.contains(dtype)) return dtype;
  if (kFloats.contains(dtype)) return DType::float32;
  return dtype == DType::uint32 ? DType::int64 : DType::int32;
}

inline constexpr DTypeSet kBool{DType::boolean};
inline constexpr DTypeSet kFloat32{DType::float32};
inline constexpr DTypeSet kNone{};

inline constexpr int kMaxArity = 3;

/// Numbers that are the same for all elements, such as an activation's slope.
struct Parameters {
  double alpha = 0;
  double beta = 0;
};

/// The base of a functor with Arity arguments of one type, which is among Types. Its call operator
/// returns that type or bool. Only the Hot types get a kernel for each SIMD target, and wide loads
/// on a card: the others cost the build a fraction of that.
/// The sets are references, as nvcc misspells such values in the host code that it writes.
template <int Arity, const DTypeSet& Types, const DTypeSet& Hot = kFloat32>
struct Functor : Parameters {
  static constexpr int kArity = Arity;
  static constexpr DTypeSet kTypes = Types;
  static constexpr DTypeSet kHotTypes = Hot;

  // A functor may redefine these.

  /// The op's float attributes that give alpha and beta.
  static constexpr std::array<std::string_view, 2> kAttributes{};
  /// Whether every dtype is computed in float64, its only kernel.
  static constexpr bool kInFloat64 = false;
};

template <class F, class T>
inline constexpr bool kHasKernel =
    F::kInFloat64 ? std::is_same_v<T, double>
                  : kComputeTypes.contains(kDTypeOf<T>) && F::kTypes.contains(kDTypeOf<T>);

template <class F>
NDOPS_HOST_DEVICE F with_parameters(const Parameters& parameters) {
  F functor{};
  static_cast<Parameters&>(functor) = parameters;
  return functor;
}

/// What F returns for arguments of type T.
template <class F, class T>
using Result = decltype(std::apply(F{}, std::array<T, F::kArity>{}));

/// A functor that has no answer for some arguments: `refuses` finds them and kRefusal says why.
/// Its call operator must still be harmless on them. kMayRefuse<T> tells whether T has any, since
/// the host must wait for a card to learn of one.
template <class F>
concept Partial = requires { F::kRefusal; };

/// The type in which T's arithmetic wraps around instead of overflowing.
template <class T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::type_identity<T>>::type;

}  // namespace ndops::functors

/// A functor that is one expression in x, or in x and y, which have the type T.
#define NDOPS_UNARY_FUNCTOR(Name, types, hot, expression) \
  struct Name : Functor<1, types, hot> {                  \
    template <class T>                                    \
    NDOPS_HOST_DEVICE T operator()(T x) const {           \
      return static_cast<T>(expression);                  \
    }                                                     \
  }
#define NDOPS_BINARY_FUNCTOR(Name, types, hot, expression) \
  struct Name : Functor<2, types, hot> {                   \
    template <class T>                                     \
    NDOPS_HOST_DEVICE T operator()(T x, T y) const {       \
      return static_cast<T>(expression);                   \
    }                                                      \
  }
