#include "core/slots/thresholds.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {
namespace {

static_assert(kBlockThreads == kByteValues, "a thread looks after each bin");

/// `packs` is how many cover each part of `length` samples.
template <class T>
__global__ void threshold_packs(const T* samples, int64_t count, Divider packs, int64_t length,
                                ThresholdRule rule, const int32_t* levels, T* result) {
  for (const int64_t item : thread_items(count)) {
    const auto [part, pack] = packs.divide(item);
    const Thresholder<T> map(rule.mode, levels != nullptr ? levels[part] : rule.level, rule.high);
    const int64_t first = pack * Pack<T>::kSize;
    Pack<T> values = Pack<T>::load_some(samples + part * length + first, length - first);
#pragma unroll
    for (int i = 0; i < Pack<T>::kSize; ++i) values[i] = map(values[i]);
    values.store_some(result + part * length + first, length - first);
  }
}

void threshold(const LaunchContext& context, const Tensor& samples, const ThresholdRule& rule,
               const Tensor& levels, const Tensor& result) {
  const int64_t parts = levels.defined() ? levels.size() : 1;
  const int64_t length = samples.size() / parts;
  dispatch<kThresholdTypes>(samples.dtype(), [&]<class T>() {
    const int64_t packs = ceil_divide(length, Pack<T>::kSize);
    launch(context, thread_for_each(parts * packs), threshold_packs<T>, samples.data<T>(),
           parts * packs, Divider(packs), length, rule,
           levels.defined() ? levels.data<int32_t>() : nullptr, result.mutable_data<T>());
  });
}

using Bytes = Pack<uint8_t>;
constexpr int64_t kChunk = 2 * kBlockThreads * Bytes::kSize;

/// A block counts a chunk of one part in shared memory.
__global__ void count_bytes(const uint8_t* __restrict__ samples, int64_t count, Divider chunks,
                            int64_t length, Atomic64* histograms) {
  __shared__ unsigned bins[kByteValues];
  const int thread = thread_in_block();
  for (const int64_t item : block_items(count)) {
    const auto [part, chunk] = chunks.divide(item);
    bins[thread] = 0;
    __syncthreads();
    const int64_t end = std::min<int64_t>(length, (chunk + 1) * kChunk);
    for (int64_t first = chunk * kChunk + thread * Bytes::kSize; first < end;
         first += kBlockThreads * Bytes::kSize) {
      const Bytes bytes = Bytes::load_some(samples + part * length + first, end - first);
#pragma unroll
      for (int i = 0; i < Bytes::kSize; ++i) {
        if (first + i < end) atomicAdd(&bins[bytes[i]], 1U);
      }
    }
    __syncthreads();
    if (bins[thread] > 0) {
      atomicAdd(&histograms[part * kByteValues + thread], Atomic64{bins[thread]});
    }
  }
}

__global__ void choose_levels(const Atomic64* __restrict__ histograms, int64_t parts,
                              int32_t* __restrict__ levels) {
  __shared__ Atomic64 bins[kByteValues];
  for (const int64_t part : block_items(parts)) {
    bins[thread_in_block()] = histograms[part * kByteValues + thread_in_block()];
    __syncthreads();
    if (thread_in_block() == 0) levels[part] = otsu_level(bins);
    __syncthreads();
  }
}

void otsu_levels(const LaunchContext& context, const Tensor& samples, const Tensor& levels) {
  const int64_t parts = levels.size();
  const int64_t length = samples.size() / parts;
  const int64_t chunks = ceil_divide(length, kChunk);
  const DeviceScratch<Atomic64> histograms(context, checked_multiply(parts, kByteValues));
  histograms.fill_bytes(context, 0);
  launch(context, {parts * chunks}, count_bytes, samples.data<uint8_t>(), parts * chunks,
         Divider(chunks), length, histograms.data());
  launch(context, {parts}, choose_levels, histograms.data(), parts, levels.mutable_data<int32_t>());
}

template <class Mean>
__global__ void compare_packs(const uint8_t* __restrict__ samples, const Mean* __restrict__ means,
                              int64_t count, LocalThresholder rule, uint8_t* __restrict__ result) {
  constexpr int kSize = Pack<Mean>::kSize;
  for (const int64_t pack : thread_items(ceil_divide(count, kSize))) {
    const int64_t first = pack * kSize;
    auto values = Pack<uint8_t, kSize>::load_some(samples + first, count - first);
    const auto around = Pack<Mean>::load_some(means + first, count - first);
#pragma unroll
    for (int i = 0; i < kSize; ++i) values[i] = rule(values[i], around[i]);
    values.store_some(result + first, count - first);
  }
}

void threshold_locally(const LaunchContext& context, const Tensor& samples, const Tensor& means,
                       const LocalThresholder& rule, const Tensor& result) {
  dispatch<kPixelTypes>(means.dtype(), [&]<class Mean>() {
    launch(context, thread_for_each(ceil_divide(samples.size(), Pack<Mean>::kSize)),
           compare_packs<Mean>, samples.data<uint8_t>(), means.data<Mean>(), samples.size(), rule,
           result.mutable_data<uint8_t>());
  });
}

/// A thread slides down a band of rows in one column of samples.
__global__ void sum_columns(const uint8_t* __restrict__ images, int64_t count, Divider bands,
                            int64_t band_rows, int64_t height, Divider pitch, int reach,
                            int32_t* __restrict__ sums) {
  for (const int64_t item : thread_items(count)) {
    const auto [strip, column] = pitch.divide(item);
    const auto [image, band] = bands.divide(strip);
    const int64_t origin = image * height * pitch.divisor() + column;
    const auto at = [&](int64_t y) {
      return origin + std::min(std::max<int64_t>(y, 0), height - 1) * pitch.divisor();
    };
    const int64_t top = band * band_rows;
    int32_t sum = 0;
    for (int64_t y = top - reach; y < top + reach; ++y) sum += images[at(y)];
    for (int64_t y = top; y < std::min(top + band_rows, height); ++y) {
      sum += images[at(y + reach)];
      sums[at(y)] = sum;
      sum -= images[at(y - reach)];
    }
  }
}

__global__ void compare_with_boxes(const uint8_t* __restrict__ images,
                                   const int32_t* __restrict__ sums, int64_t count, Divider width,
                                   Divider channels, int reach, LocalThresholder rule,
                                   uint8_t* __restrict__ result) {
  for (const int64_t sample : thread_items(count)) {
    const int64_t x = width.divide(channels.divide(sample).quotient).remainder;
    const auto before = static_cast<int>(std::min<int64_t>(reach, x));
    const auto after = static_cast<int>(std::min<int64_t>(reach, width.divisor() - 1 - x));
    const auto column = [&](int i) { return sums[sample + i * channels.divisor()]; };
    int32_t sum = (reach - before) * column(-before) + (reach - after) * column(after);
    for (int i = -before; i <= after; ++i) sum += column(i);
    result[sample] = rule.by_sum(images[sample], sum, (2 * reach + 1) * (2 * reach + 1));
  }
}

void threshold_by_box(const LaunchContext& context, const Tensor& images, int64_t size,
                      const LocalThresholder& rule, const Tensor& result) {
  constexpr int64_t kBandRows = 16;
  const int64_t bands = ceil_divide(images.dim(1), kBandRows);
  const int64_t pitch = images.dim(2) * images.dim(3);
  const int64_t count = images.dim(0) * bands * pitch;
  const auto reach = static_cast<int>(size / 2);
  const DeviceScratch<int32_t> sums(context, images.size());
  launch(context, thread_for_each(count), sum_columns, images.data<uint8_t>(), count,
         Divider(bands), kBandRows, images.dim(1), Divider(pitch), reach, sums.data());
  launch(context, thread_for_each(images.size()), compare_with_boxes, images.data<uint8_t>(),
         sums.data(), images.size(), Divider(images.dim(2)), Divider(images.dim(3)), reach, rule,
         result.mutable_data<uint8_t>());
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::threshold, threshold);
REGISTER_CUDA_HELPER(helpers::otsu_levels, otsu_levels);
REGISTER_CUDA_HELPER(helpers::threshold_by_box, threshold_by_box);
REGISTER_CUDA_HELPER(helpers::threshold_locally, threshold_locally);

}  // namespace ndops::cuda
