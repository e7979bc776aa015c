#include "core/slots/morphology.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

/// A thread makes a sample. A warp reads neighbouring samples at each point, mostly from the cache.
template <class T, bool Greatest>
__global__ void sample_extremes(const T* __restrict__ images, int64_t count, Divider height,
                                Divider width, Divider channels,
                                const ElementRun* __restrict__ runs, int64_t run_count,
                                T* __restrict__ result) {
  using Rule = Extreme<T, Greatest>;
  for (const int64_t sample : thread_items(count)) {
    const auto [row, x] = width.divide(channels.divide(sample).quotient);
    const int64_t y = height.divide(row).remainder;
    T extreme = Rule::kNeutral;
    for (int64_t r = 0; r < run_count; ++r) {
      const ElementRun run = runs[r];
      if (y + run.down < 0 || y + run.down >= height.divisor()) continue;
      const int64_t begin = std::max<int64_t>(run.right, -x);
      const auto length =
          static_cast<int>(std::min<int64_t>(run.right + run.length, width.divisor() - x) - begin);
      int64_t at = sample + (run.down * width.divisor() + begin) * channels.divisor();
      for (int i = 0; i < length; ++i, at += channels.divisor()) {
        extreme = Rule::of(images[at], extreme);
      }
    }
    result[sample] = extreme;
  }
}

void element_extremes(const LaunchContext& context, const Tensor& images,
                      std::span<const ElementRun> runs, bool greatest, const Tensor& result) {
  const Tensor table = Tensor::wrap(const_cast<ElementRun*>(runs.data()), DType::int32,
                                    {std::ssize(runs), 3}, Access::read_only)
                           .to(context.device, context);
  dispatch<kPixelTypes>(images.dtype(), [&]<class T>() {
    launch(context, thread_for_each(images.size()),
           greatest ? sample_extremes<T, true> : sample_extremes<T, false>, images.data<T>(),
           images.size(), Divider(images.dim(1)), Divider(images.dim(2)), Divider(images.dim(3)),
           reinterpret_cast<const ElementRun*>(table.bytes()), std::ssize(runs),
           result.mutable_data<T>());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::element_extremes, element_extremes);

}  // namespace ndops::cuda
