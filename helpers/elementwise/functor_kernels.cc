#include <array>
#include <utility>

#include "core/functors.h"
#include "helpers/elementwise/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "helpers/elementwise/functor_kernels.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// A plain loop, which the compiler vectorises for each target: the functor stays scalar code that
/// other devices can share.
template <class F, class T, size_t... Ks>
HWY_FLATTEN bool map(const void* const* inputs, void* output, int64_t count) {
  const std::array<const void*, F::kArity> in{inputs[Ks]...};
  auto* const out = static_cast<functors::Result<F, T>*>(output);
  bool refused = false;
  NDOPS_INDEPENDENT_ITERATIONS
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (functors::Partial<F>) refused |= F::refuses(load_element<T>(in[Ks], i)...);
    out[i] = F{}(load_element<T>(in[Ks], i)...);
  }
  return !refused;
}

template <class F, class T, size_t... Ks>
constexpr FunctorKernel kernel_for(std::index_sequence<Ks...> /*arguments*/) {
  FunctorKernel kernel{};
  if constexpr (functors::kComputeTypes.contains(kDTypeOf<T>) && F::kTypes.contains(kDTypeOf<T>)) {
    kernel.run = map<F, T, Ks...>;
    kernel.result = kDTypeOf<functors::Result<F, T>>;
    if constexpr (functors::Partial<F>) kernel.refusal = F::kRefusal;
  }
  return kernel;
}

template <class F, class... Ts>
constexpr std::array<FunctorKernel, kDTypeCount> kernels_of(std::tuple<Ts...>* /*types*/) {
  return {kernel_for<F, Ts>(std::make_index_sequence<F::kArity>())...};
}

template <class... Fs>
constexpr auto make_table(std::tuple<Fs...>* /*functors*/) {
  return std::array{kernels_of<Fs>(static_cast<detail::ElementTypes*>(nullptr))...};
}

FunctorKernel find_functor_kernel(int functor, DType compute) {
  static constexpr auto kTable = make_table(static_cast<functors::All*>(nullptr));
  return kTable[functor][static_cast<int>(compute)];
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(find_functor_kernel);

FunctorKernel functor_kernel(int functor, DType compute) {
  const FunctorKernel kernel = HWY_DYNAMIC_DISPATCH(find_functor_kernel)(functor, compute);
  if (kernel.run == nullptr) fail(ErrorCode::unsupported, "there is no kernel for {}", compute);
  return kernel;
}

}  // namespace ndops::cpu
#endif
