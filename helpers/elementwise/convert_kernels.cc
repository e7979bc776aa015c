#include <array>

#include "core/convert_element.h"
#include "helpers/elementwise/kernels.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Converts as many leading elements as the hardware's own float16 instructions can, and says how
/// many. Highway's emulation of them is not used, as it has no infinities or NaNs.
template <class From, class To>
int64_t convert_in_hardware([[maybe_unused]] const void* source, [[maybe_unused]] void* target,
                            [[maybe_unused]] int64_t count) {
  int64_t done = 0;
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  const hn::ScalableTag<float> wide;
  const hn::Rebind<hwy::float16_t, decltype(wide)> narrow;
  [[maybe_unused]] const auto lanes = static_cast<int64_t>(hn::Lanes(wide));
  if constexpr (std::is_same_v<From, Float16> && std::is_same_v<To, float>) {
    for (; done + lanes <= count; done += lanes) {
      const auto halves = hn::LoadU(narrow, static_cast<const hwy::float16_t*>(source) + done);
      hn::StoreU(hn::PromoteTo(wide, halves), wide, static_cast<float*>(target) + done);
    }
  } else if constexpr (std::is_same_v<From, float> && std::is_same_v<To, Float16>) {
    for (; done + lanes <= count; done += lanes) {
      const auto floats = hn::LoadU(wide, static_cast<const float*>(source) + done);
      hn::StoreU(hn::DemoteTo(narrow, floats), narrow, static_cast<hwy::float16_t*>(target) + done);
    }
  }
#endif
  return done;
}

template <class From, class To>
HWY_FLATTEN void convert(const void* source, void* target, int64_t count) {
  const int64_t first = convert_in_hardware<From, To>(source, target, count);
  NDOPS_INDEPENDENT_ITERATIONS
  for (int64_t i = first; i < count; ++i) {
    const To value = convert_element<To>(load_element<From>(source, i));
    if constexpr (HalfFloat<To>) {
      static_cast<uint16_t*>(target)[i] = value.bits;  // GCC vectorises no stores of structs.
    } else {
      static_cast<To*>(target)[i] = value;
    }
  }
}

template <class From, class To>
constexpr ConvertKernel convert_kernel_for() {
  if constexpr (std::is_same_v<From, std::string> || std::is_same_v<To, std::string>) {
    return nullptr;
  } else if constexpr (std::is_integral_v<From> && kIntegers.contains(kDTypeOf<To>)) {
    return convert<From, std::make_unsigned_t<To>>;  // The same bits, so one loop serves both.
  } else {
    return convert<From, To>;
  }
}

template <class From, class... Tos>
constexpr std::array<ConvertKernel, kDTypeCount> kernels_from() {
  return {convert_kernel_for<From, Tos>()...};
}

template <class... Ts>
constexpr auto make_convert_table(std::tuple<Ts...>* /*types*/) {
  return std::array{kernels_from<Ts, Ts...>()...};
}

ConvertKernel find_convert_kernel(DType from, DType to) {
  static constexpr auto kTable = make_convert_table(static_cast<detail::ElementTypes*>(nullptr));
  return kTable[static_cast<int>(from)][static_cast<int>(to)];
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(find_convert_kernel);

ConvertKernel convert_kernel(DType from, DType to) {
  const ConvertKernel kernel = HWY_DYNAMIC_DISPATCH(find_convert_kernel)(from, to);
  if (kernel == nullptr) fail(ErrorCode::unsupported, "{} does not convert to {}", from, to);
  return kernel;
}

}  // namespace ndops::cpu
#endif
