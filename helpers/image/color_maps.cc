#include "core/slots/color_maps.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

template <class Map, class Real>
HWY_FLATTEN void map_pixels(const Map map, const Real* HWY_RESTRICT from, Real* HWY_RESTRICT to,
                            int64_t count) {
  for (int64_t i = 0; i < count; ++i) map_pixel(map, from, to, i);
}

template <class Real>
void map_range(const Tensor& colors, const ColorMap& map, const Tensor& result, int64_t begin,
               int64_t end) {
  const Real* const from = colors.data<Real>() + 3 * begin;
  Real* const to = result.mutable_data<Real>() + 3 * begin;
  std::visit([&](const auto& chosen) { map_pixels(chosen, from, to, end - begin); }, map);
}

void map_floats(const Tensor& colors, const ColorMap& map, const Tensor& result, int64_t begin,
                int64_t end) {
  map_range<float>(colors, map, result, begin, end);
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(map_floats);

void map_colors(const LaunchContext& context, const Tensor& colors, const ColorMap& map,
                const Tensor& result) {
  constexpr int64_t kGrainPixels = 8 << 10;
  const auto run = colors.dtype() == DType::float32 ? HWY_DYNAMIC_DISPATCH(map_floats)
                                                    : HWY_NAMESPACE::map_range<double>;
  context.parallel_for(colors.size() / 3, kGrainPixels,
                       [&](int64_t begin, int64_t end) { run(colors, map, result, begin, end); });
}

}  // namespace

REGISTER_HELPER(helpers::map_colors, cpu, map_colors);

}  // namespace ndops::cpu
#endif
