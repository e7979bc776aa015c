#include <array>
#include <utility>

#include "core/functors.h"
#include "helpers/elementwise/kernels.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// A plain loop, which the compiler vectorises for each target: the functor stays scalar code that
/// other devices can share.
template <class F, class T, size_t... Ks>
HWY_FLATTEN bool map(const functors::Parameters& parameters, const void* const* inputs,
                     void* output, int64_t count) {
  const F functor = functors::with_parameters<F>(parameters);
  const std::array<const void*, F::kArity> in{inputs[Ks]...};
  auto* const out = static_cast<functors::Result<F, T>*>(output);
  int refused = 0;  // GCC vectorises no reduction of bools.
  NDOPS_INDEPENDENT_ITERATIONS
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (functors::Partial<F>)
      refused |= F::refuses(load_element<T>(in[Ks], i)...) ? 1 : 0;
    out[i] = functor(load_element<T>(in[Ks], i)...);
  }
  return refused == 0;
}

template <class F>
HWY_FLATTEN bool map_by_number(const functors::Parameters& /*parameters*/,
                               const void* const* inputs, void* output, int64_t count) {
  const auto* const in = static_cast<const float*>(inputs[0]);
  const float number = *static_cast<const float*>(inputs[1]);
  auto* const out = static_cast<float*>(output);
  NDOPS_INDEPENDENT_ITERATIONS
  for (int64_t i = 0; i < count; ++i) out[i] = F{}(in[i], number);
  return true;
}

template <class F, class... Fs>
constexpr bool kIsAmong = (std::is_same_v<F, Fs> || ...);

template <class F, class T, size_t... Ks>
constexpr FunctorKernel kernel_for(std::index_sequence<Ks...> /*arguments*/) {
  FunctorKernel kernel{};
  if constexpr (functors::kHasKernel<F, T> &&
                (HWY_TARGET == HWY_STATIC_TARGET || F::kHotTypes.contains(kDTypeOf<T>))) {
    kernel.run = map<F, T, Ks...>;
    kernel.result = kDTypeOf<functors::Result<F, T>>;
    if constexpr (functors::Partial<F>) kernel.refusal = F::kRefusal;
    // These are so cheap that loading a second operand shows.
    if constexpr (std::is_same_v<T, float> &&
                  kIsAmong<F, functors::Add, functors::Subtract, functors::Multiply,
                           functors::Divide, functors::Maximum, functors::Minimum>) {
      kernel.run_by_number = map_by_number<F>;
    }
  }
  return kernel;
}

template <class F, class... Ts>
FunctorKernel kernel_of(DType compute) {
  FunctorKernel kernel{};
  (void)((compute == kDTypeOf<Ts> &&
          (kernel = kernel_for<F, Ts>(std::make_index_sequence<F::kArity>()), true)) ||
         ...);
  return kernel;
}

template <class... Fs>
constexpr auto make_table(std::tuple<Fs...>* /*functors*/) {
  return std::array{kernel_of<Fs, float, bool, uint8_t, int32_t, int64_t, uint64_t, double>...};
}

FunctorKernel find_functor_kernel(int functor, DType compute) {
  static constexpr auto kTable = make_table(static_cast<functors::All*>(nullptr));
  return kTable[functor](compute);
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(find_functor_kernel);

FunctorKernel functor_kernel(int functor, DType compute) {
  if (compute == DType::float32) {
    if (const MapKernel run = vector_kernel(functor)) return {run, compute, {}};
  }
  FunctorKernel kernel = HWY_DYNAMIC_DISPATCH(find_functor_kernel)(functor, compute);
  if (kernel.run == nullptr) kernel = HWY_STATIC_DISPATCH(find_functor_kernel)(functor, compute);
  if (kernel.run == nullptr) fail(ErrorCode::unsupported, "there is no kernel for {}", compute);
  return kernel;
}

}  // namespace ndops::cpu
#endif
