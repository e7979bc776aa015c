// Stockham's passes through global memory, a thread for each element; core/fourier.h has the
// method.

#include <utility>

#include "core/slots/signal.h"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

template <class T>
__global__ void read_signals(const FourierJob job, int64_t first, int64_t count,
                             Complex* __restrict__ data) {
  for (const int64_t index : thread_items(count * job.size)) {
    data[index] = job.read(job.start_of<T>(job.input, first + index / job.size), index % job.size);
  }
}

/// What remains of each signal is `stride` interleaved transforms.
__global__ void run_pass(const FourierJob job, int64_t count, int radix, int64_t stride,
                         const Complex* __restrict__ from, Complex* __restrict__ to) {
  const int64_t part = job.size / radix;
  for (const int64_t index : thread_items(count * job.size)) {
    const int64_t element = index % job.size;
    const int64_t group = element / stride / radix;
    const auto k = static_cast<int>(element / stride % radix);
    const Complex* const first = from + (index - element) + group * stride + element % stride;
    Complex sum = first[0];
    for (int j = 1; j < radix; ++j) {
      const Complex term = first[j * part] * job.roots[j * k % radix * part];
      sum = {sum.re + term.re, sum.im + term.im};
    }
    to[index] = sum * job.roots[group * k * stride];
  }
}

__global__ void apply_filter(const FourierJob job, int64_t count, Complex* data) {
  for (const int64_t index : thread_items(count * job.size)) {
    data[index] = (data[index] * job.filter[index % job.size]).conjugate();
  }
}

template <class T>
__global__ void write_signals(const FourierJob job, int64_t first, int64_t count,
                              const Complex* __restrict__ data) {
  for (const int64_t index : thread_items(count * job.output.samples)) {
    const int64_t signal = index / job.output.samples;
    const int64_t k = index % job.output.samples;
    job.write(job.start_of<T>(job.output, first + signal), k, data[signal * job.size + k]);
  }
}

void fourier(const LaunchContext& context, const FourierJob& job) {
  constexpr int64_t kBandElements = 1 << 21;  // Bounds the working memory at 64 MiB.
  const int64_t signals = job.outer * job.inner;
  const int64_t band = std::min(signals, ceil_divide(kBandElements, job.size));
  const DeviceScratch<Complex> scratch(context, 2 * band * job.size);
  Complex* data = scratch.data();
  Complex* spare = data + band * job.size;
  const bool is_single = job.dtype == DType::float32;
  for (int64_t first = 0; first < signals; first += band) {
    const int64_t count = std::min(band, signals - first);
    const Grid grid = thread_for_each(count * job.size);
    const auto transform = [&] {
      for (int64_t stride = 1; stride < job.size; std::swap(data, spare)) {
        const int radix = next_radix(job.size / stride);
        launch(context, grid, run_pass, job, count, radix, stride, data, spare);
        stride *= radix;
      }
    };
    launch(context, grid, is_single ? read_signals<float> : read_signals<double>, job, first, count,
           data);
    transform();
    if (job.filter != nullptr) {
      launch(context, grid, apply_filter, job, count, data);
      transform();
    }
    launch(context, thread_for_each(count * job.output.samples),
           is_single ? write_signals<float> : write_signals<double>, job, first, count, data);
  }
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::fourier, fourier);

}  // namespace ndops::cuda
