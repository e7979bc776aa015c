#include <array>

#include "core/slots/warping.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

/// The distance between a batch's items, where one of 1 serves all.
int64_t step_of(const Tensor& batch) {
  return batch.dim(0) == 1 ? 0 : batch.size() / batch.dim(0);
}

__global__ void make_projections(const double* __restrict__ matrices, int64_t step, int64_t rows,
                                 bool is_inverse, int64_t count,
                                 Projection* __restrict__ projections) {
  for (const int64_t n : thread_items(count)) {
    projections[n] = Projection::of(matrices + n * step, rows, is_inverse);
  }
}

template <class T, int Taps>
__global__ void warp_pixels(const T* __restrict__ images, int64_t step, WarpSource source,
                            const Projection* __restrict__ projections, int64_t count,
                            Divider height, Divider width, T* __restrict__ result) {
  for (const int64_t pixel : thread_items(count)) {
    const auto [row, x] = width.divide(pixel);
    const auto [n, y] = height.divide(row);
    warp_pixel<Taps>(images + n * step, source, projections[n], static_cast<float>(x),
                     static_cast<float>(y), result + pixel * source.channels);
  }
}

void warp(const LaunchContext& context, const Tensor& images, const Tensor& matrices,
          const WarpRule& rule, const Tensor& result) {
  const int64_t batch = result.dim(0);
  const DeviceScratch<Projection> projections(context, batch);
  launch(context, thread_for_each(batch), make_projections, matrices.data<double>(),
         step_of(matrices), matrices.dim(1), rule.is_inverse, batch, projections.data());
  const int64_t count = result.size() / result.dim(3);
  dispatch<kPixelTypes>(images.dtype(), [&]<class T>() {
    const std::array kernels{warp_pixels<T, 1>, warp_pixels<T, 2>, warp_pixels<T, 4>};
    launch(context, thread_for_each(count), kernels[static_cast<int>(rule.method)],
           images.data<T>(), step_of(images), rule.source, projections.data(), count,
           Divider(result.dim(1)), Divider(result.dim(2)), result.mutable_data<T>());
  });
}

__global__ void solve_each(const double* __restrict__ from, int64_t from_step,
                           const double* __restrict__ to, int64_t to_step, int64_t count,
                           double* __restrict__ matrices) {
  for (const int64_t n : thread_items(count)) {
    solve_homography(from + n * from_step, to + n * to_step, matrices + 9 * n);
  }
}

void solve_homographies(const LaunchContext& context, const Tensor& from, const Tensor& to,
                        const Tensor& matrices) {
  launch(context, thread_for_each(matrices.dim(0)), solve_each, from.data<double>(), step_of(from),
         to.data<double>(), step_of(to), matrices.dim(0), matrices.mutable_data<double>());
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::warp, warp);
REGISTER_CUDA_HELPER(helpers::solve_homographies, solve_homographies);

}  // namespace ndops::cuda
