#include "core/slots/regions.h"
#include "helpers_cuda/components/exclusive_sum.h"
#include "helpers_cuda/index/sort_rows.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

__global__ void rank_regions(Regions regions, Atomic64* highest_ranks) {
  for (const int64_t i : thread_items(regions.count)) {
    atomicMax(highest_ranks + regions.images[i], Atomic64{Cleaning::rank_of(regions, i)});
  }
}

__global__ void decide_fates(Regions regions, Cleaning cleaning, const Atomic64* highest_ranks,
                             int64_t* fates) {
  for (const int64_t i : thread_items(regions.count)) {
    fates[i] = cleaning.fate_of(regions, i, highest_ranks[regions.images[i]]);
  }
}

template <class T>
__global__ void repaint(const T* __restrict__ masks, const int32_t* __restrict__ labels,
                        const int64_t* __restrict__ fates, int64_t size, T* __restrict__ cleaned) {
  for (const int64_t i : thread_items(size)) {
    const int64_t fate = labels[i] == 0 ? Cleaning::kKeep : fates[labels[i] - 1];
    cleaned[i] = fate == Cleaning::kErase ? T{} : masks[fate == Cleaning::kKeep ? i : fate];
  }
}

void clean_components(const LaunchContext& context, const Tensor& masks, const Regions& regions,
                      const Cleaning& cleaning, const Tensor& cleaned) {
  const DeviceScratch<Atomic64> highest_ranks(context, regions.batch);
  const DeviceScratch<int64_t> fates(context, regions.count);
  highest_ranks.fill_bytes(context, 0);
  if (cleaning.kind == Cleaning::Kind::keep_largest) {
    launch(context, thread_for_each(regions.count), rank_regions, regions, highest_ranks.data());
  }
  launch(context, thread_for_each(regions.count), decide_fates, regions, cleaning,
         highest_ranks.data(), fates.data());
  dispatch_by_size(masks.dtype(), [&]<class T>() {
    launch(context, thread_for_each(masks.size()), repaint<T>,
           reinterpret_cast<const T*>(masks.bytes()), regions.labels, fates.data(), masks.size(),
           reinterpret_cast<T*>(cleaned.mutable_bytes()));
  });
}

/// Numbers each row of each label's box. An entry for each spreads the atomics of a large region.
struct LabelRows {
  Regions regions;
  Divider width;
  Divider height;
  const int64_t* starts;

  __host__ __device__ int64_t pixels() const {
    return regions.batch * regions.height * regions.width;
  }
  /// -1 for background.
  __device__ int64_t entry_of(int64_t pixel) const {
    const int32_t label = regions.labels[pixel];
    const int64_t y = height.divide(width.divide(pixel).quotient).remainder;
    return regions.holds(label, y) ? starts[label - 1] + y - regions.boxes[label - 1].top : -1;
  }
};

__global__ void count_rows(Regions regions, int64_t* rows) {
  for (const int64_t i : thread_items(regions.count + 1)) {
    rows[i] = i < regions.count ? regions.boxes[i].rows() : 0;
  }
}

/// Fills `starts`, which has one more entry than there are labels.
LabelRows number_rows(const LaunchContext& context, const Regions& regions, int64_t* starts) {
  launch(context, thread_for_each(regions.count + 1), count_rows, regions, starts);
  exclusive_sum(context, starts, regions.count + 1);
  return {regions, Divider(regions.width), Divider(regions.height), starts};
}

__global__ void clear_spans(RowSpan* spans, int64_t count) {
  for (const int64_t i : thread_items(count)) spans[i] = {};
}

__global__ void find_spans(LabelRows rows, RowSpan* spans) {
  const int32_t* const labels = rows.regions.labels;
  for (const int64_t i : thread_items(rows.pixels())) {
    if (labels[i] == 0) continue;
    const auto x = static_cast<int32_t>(rows.width.divide(i).remainder);
    const bool begins = x == 0 || labels[i - 1] != labels[i];
    const bool ends = x + 1 == rows.regions.width || labels[i + 1] != labels[i];
    const int64_t entry = begins || ends ? rows.entry_of(i) : -1;
    if (entry < 0) continue;
    if (begins) atomicMin(&spans[entry].first, x);
    if (ends) atomicMax(&spans[entry].last, x);
  }
}

/// Threads that each work long on their own are spread over many small blocks.
Grid sparse_thread_for_each(int64_t items) {
  return {ceil_divide(items, kWarpSize), kWarpSize};
}

__global__ void enclose_each_region(LabelRows rows, const RowSpan* spans,
                                    PlanePoint<int32_t>* hulls, RectWriter writer) {
  for (const int64_t i : thread_items(rows.regions.count)) {
    const LabelBox box = rows.regions.boxes[i];
    const int64_t start = rows.starts[i];
    writer.write(i, enclose_spans(spans + start, box.top, box.rows(), hulls + 4 * start));
  }
}

void enclose_regions(const LaunchContext& context, const Regions& regions,
                     const RectWriter& writer) {
  const DeviceScratch<int64_t> starts(context, regions.count + 1);
  const LabelRows rows = number_rows(context, regions, starts.data());
  const int64_t entries = starts.read(context, regions.count);
  const DeviceScratch<RowSpan> spans(context, entries);
  const DeviceScratch<PlanePoint<int32_t>> hulls(context, 4 * entries);
  launch(context, thread_for_each(entries), clear_spans, spans.data(), entries);
  launch(context, thread_for_each(rows.pixels()), find_spans, rows, spans.data());
  launch(context, sparse_thread_for_each(regions.count), enclose_each_region, rows, spans.data(),
         hulls.data(), writer);
}

/// Each point's set, y and x.
__global__ void write_point_keys(const PlanePoint<double>* points, int64_t count,
                                 const int64_t* starts, int64_t sets, double* keys) {
  for (const int64_t i : thread_items(count)) {
    int64_t set = 0;
    for (int64_t after = sets; after - set > 1;) {
      const int64_t middle = (set + after) / 2;
      if (starts[middle] <= i) {
        set = middle;
      } else {
        after = middle;
      }
    }
    keys[3 * i] = static_cast<double>(set);
    keys[3 * i + 1] = points[i].y;
    keys[3 * i + 2] = points[i].x;
  }
}

__global__ void gather_points(const PlanePoint<double>* points, const int64_t* order, int64_t count,
                              PlanePoint<double>* sorted) {
  for (const int64_t i : thread_items(count)) sorted[i] = points[order[i]];
}

__global__ void enclose_each_set(const PlanePoint<double>* sorted, const int64_t* starts,
                                 int64_t sets, PlanePoint<double>* hulls, RectWriter writer) {
  for (const int64_t i : thread_items(sets)) {
    writer.write(
        i, enclose_sorted(sorted + starts[i], starts[i + 1] - starts[i], hulls + 2 * starts[i]));
  }
}

void enclose_points(const LaunchContext& context, const Tensor& points, const Tensor& offsets,
                    const RectWriter& writer) {
  const auto* const given = reinterpret_cast<const PlanePoint<double>*>(points.data<double>());
  const int64_t count = points.dim(0);
  const int64_t sets = offsets.size() - 1;
  const Tensor starts = offsets.to(context.device, context);
  const Tensor keys = Tensor::empty(DType::float64, {count, 3}, context.device);
  const Tensor order = Tensor::empty(DType::int64, {count}, context.device);
  const DeviceScratch<PlanePoint<double>> sorted(context, count);
  const DeviceScratch<PlanePoint<double>> hulls(context, 2 * count);
  launch(context, thread_for_each(count), write_point_keys, given, count, starts.data<int64_t>(),
         sets, keys.mutable_data<double>());
  if (count > 0) sort_rows(context, keys, order);
  launch(context, thread_for_each(count), gather_points, given, order.data<int64_t>(), count,
         sorted.data());
  launch(context, sparse_thread_for_each(sets), enclose_each_set, sorted.data(),
         starts.data<int64_t>(), sets, hulls.data(), writer);
}

/// The lanes of a run add up among themselves, and the first of them adds to the run's entry.
__global__ void sum_runs(LabelRows rows, const float* __restrict__ values, double* sums) {
  const int lane = lane_in_warp();
  for (const int64_t i : thread_items(round_up(rows.pixels(), kWarpSize))) {
    const int64_t entry = i < rows.pixels() ? rows.entry_of(i) : -1;
    if (__all_sync(kAllLanes, entry < 0) != 0) continue;
    const bool begins = __shfl_up_sync(kAllLanes, entry, 1) != entry || lane == 0;
    const unsigned later = __ballot_sync(kAllLanes, begins) >> lane >> 1;
    const int followers = later != 0 ? lowest_bit(later) : kWarpSize - 1 - lane;
    double sum = entry < 0 ? 0 : values[i];
    for (int distance = 1; distance < kWarpSize; distance *= 2) {
      const double other = __shfl_down_sync(kAllLanes, sum, distance);
      if (distance <= followers) sum += other;
    }
    if (begins && entry >= 0) atomicAdd(sums + entry, sum);
  }
}

/// A warp a label.
__global__ void average_rows(LabelRows rows, const double* sums, float* means) {
  for (const int64_t item : thread_items(rows.regions.count * kWarpSize)) {
    const int64_t i = item / kWarpSize;
    double sum = 0;
    for (int64_t k = rows.starts[i] + lane_in_warp(); k < rows.starts[i + 1]; k += kWarpSize) {
      sum += sums[k];
    }
    for (int distance = kWarpSize / 2; distance > 0; distance /= 2) {
      sum += __shfl_xor_sync(kAllLanes, sum, distance);
    }
    if (lane_in_warp() != 0) continue;
    means[i] = static_cast<float>(sum / static_cast<double>(rows.regions.areas[i]));
  }
}

void component_means(const LaunchContext& context, const Regions& regions, const float* values,
                     float* means) {
  const DeviceScratch<int64_t> starts(context, regions.count + 1);
  const LabelRows rows = number_rows(context, regions, starts.data());
  const DeviceScratch<double> sums(context, starts.read(context, regions.count));
  sums.fill_bytes(context, 0);
  launch(context, thread_for_each(rows.pixels()), sum_runs, rows, values, sums.data());
  launch(context, thread_for_each(regions.count * kWarpSize), average_rows, rows, sums.data(),
         means);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::clean_components, clean_components);
REGISTER_CUDA_HELPER(helpers::enclose_regions, enclose_regions);
REGISTER_CUDA_HELPER(helpers::enclose_points, enclose_points);
REGISTER_CUDA_HELPER(helpers::component_means, component_means);

}  // namespace ndops::cuda
