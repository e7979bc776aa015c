#include "core/slots/color_maps.h"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

template <class Map, class Real>
__global__ void map_pixels(Map map, const Real* __restrict__ from, Real* __restrict__ to,
                           int64_t count) {
  for (const int64_t pixel : thread_items(count)) map_pixel(map, from, to, pixel);
}

void map_colors(const LaunchContext& context, const Tensor& colors, const ColorMap& map,
                const Tensor& result) {
  const int64_t pixels = colors.size() / 3;
  const auto run = [&]<class Map>(const Map& chosen) {
    dispatch<kMappedColorTypes>(colors.dtype(), [&]<class Real>() {
      launch(context, thread_for_each(pixels), map_pixels<Map, Real>, chosen, colors.data<Real>(),
             result.mutable_data<Real>(), pixels);
    });
  };
  std::visit(run, map);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::map_colors, map_colors);

}  // namespace ndops::cuda
