// Sums gather in three steps, so that a large region does not make every pixel fight for the same
// address: in a thread's registers while the label stays the same, then in a tile's table in shared
// memory, then in global memory. They are integers, so the order makes no difference.

#include <cub/device/device_reduce.cuh>

#include <cmath>
#include <limits>

#include "core/slots/components.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {
namespace {

constexpr int kPatchColumns = 4;
constexpr int kPatchRows = 16;
constexpr int kTileColumns = kPatchColumns * kWarpSize;
constexpr int kTileRows = kPatchRows * kBlockThreads / kWarpSize;
constexpr int kTableSlots = 512;

/// What is known of one label: in a tile with 32 bits, or in the batch with 64.
template <class Count>
struct Sums {
  Count area;
  Count y_sum;
  Count x_sum;
  /// In the batch, rows count through all images.
  Count top;
  Count left;
  Count bottom;
  Count right;

  __device__ static Sums none() { return {0, 0, 0, ~Count{0}, ~Count{0}, 0, 0}; }

  __device__ void add_pixel(Count y, Count x) {
    *this = {area + 1,          y_sum + y,           x_sum + x,         std::min(top, y),
             std::min(left, x), std::max(bottom, y), std::max(right, x)};
  }

  __device__ void add_atomically(const Sums& other) {
    atomicAdd(&area, other.area);
    atomicAdd(&y_sum, other.y_sum);
    atomicAdd(&x_sum, other.x_sum);
    atomicMin(&top, other.top);
    atomicMin(&left, other.left);
    atomicMax(&bottom, other.bottom);
    atomicMax(&right, other.right);
  }
};

using TileSums = Sums<unsigned>;
using BatchSums = Sums<Atomic64>;

struct Batch {
  int64_t height;
  int64_t width;
  Divider tiles_down;
  Divider tiles_across;
  int64_t tiles;
};

struct Tile {
  Atomic64 first_row;  ///< In the batch.
  Atomic64 top;        ///< In its image.
  Atomic64 left;

  __device__ BatchSums place(const TileSums& sums) const {
    return {sums.area,
            sums.y_sum + top * sums.area,
            sums.x_sum + left * sums.area,
            first_row + sums.top,
            left + sums.left,
            first_row + sums.bottom,
            left + sums.right};
  }
};

/// Each slot serves the first label that asks for it. Any other goes straight to global memory.
struct TileTable {
  Atomic64 labels[kTableSlots];
  TileSums sums[kTableSlots];

  __device__ void add(Atomic64 label, const TileSums& part, const Tile& tile, BatchSums* regions) {
    const auto slot = static_cast<int>(label % kTableSlots);
    const Atomic64 owner = atomicCAS(&labels[slot], Atomic64{0}, label);
    if (owner == 0 || owner == label) {
      sums[slot].add_atomically(part);
    } else {
      regions[label - 1].add_atomically(tile.place(part));
    }
  }
};

__global__ void clear_regions(BatchSums* regions, int64_t count) {
  for (const int64_t index : thread_items(count)) regions[index] = BatchSums::none();
}

template <class Label>
__global__ void sum_regions(const Label* __restrict__ labels, Batch batch, BatchSums* regions,
                            Label highest) {
  using Row = Pack<Label, sizeof(Label) == 8 ? 2 : kPatchColumns>;
  __shared__ TileTable table;
  const int patch_top = warp_in_block() * kPatchRows;
  const int patch_left = lane_in_warp() * kPatchColumns;
  for (const int64_t index : block_items(batch.tiles)) {
    const auto [band, across] = batch.tiles_across.divide(index);
    const auto [image, down] = batch.tiles_down.divide(band);
    const int64_t top = down * kTileRows;
    const int64_t left = across * kTileColumns;
    const int64_t first_row = image * batch.height + top;
    const Tile tile{static_cast<Atomic64>(first_row), static_cast<Atomic64>(top),
                    static_cast<Atomic64>(left)};
    // A thread clears the slots that it read in the last turn, so that needs no barrier.
    for (int slot = thread_in_block(); slot < kTableSlots; slot += kBlockThreads) {
      table.labels[slot] = 0;
      table.sums[slot] = TileSums::none();
    }
    __syncthreads();

    Label held = 0;
    TileSums sums = TileSums::none();
    const auto rows =
        static_cast<int>(std::min<int64_t>(batch.height - top, patch_top + kPatchRows));
    for (int y = patch_top; y < rows; ++y) {
      const Label* const row = labels + (first_row + y) * batch.width + left;
      for (int x = patch_left; x < patch_left + kPatchColumns; x += Row::kSize) {
        const Row values = Row::load_some(row + x, batch.width - left - x);
#pragma unroll
        for (int i = 0; i < Row::kSize; ++i) {
          // Another host thread may have queued a write since the labels were checked.
          if (values[i] < 1 || values[i] > highest) continue;
          if (values[i] != held) {
            if (held != 0) table.add(held, sums, tile, regions);
            held = values[i];
            sums = TileSums::none();
          }
          sums.add_pixel(y, x + i);
        }
      }
    }
    if (held != 0) table.add(held, sums, tile, regions);
    __syncthreads();

    for (int slot = thread_in_block(); slot < kTableSlots; slot += kBlockThreads) {
      const Atomic64 label = table.labels[slot];
      if (label != 0) regions[label - 1].add_atomically(tile.place(table.sums[slot]));
    }
  }
}

struct Outputs {
  int32_t* boxes;
  int64_t* areas;
  double* centroids;
  int32_t* images;
  /// The lowest index of a label that is in two images; null if there is only one.
  Atomic64* straddling;
};

__global__ void write_stats(const BatchSums* __restrict__ regions, int64_t count, Divider height,
                            Outputs out) {
  for (const int64_t index : thread_items(count)) {
    const BatchSums region = regions[index];
    const bool found = region.area > 0;
    const auto [image, top] = height.divide(found ? static_cast<int64_t>(region.top) : 0);
    const int64_t bottom = static_cast<int64_t>(region.bottom) - image * height.divisor();
    if (bottom >= height.divisor()) atomicMin(out.straddling, static_cast<Atomic64>(index));
    const Pack<int32_t> box{
        static_cast<int32_t>(top), found ? static_cast<int32_t>(region.left) : 0,
        found ? static_cast<int32_t>(bottom) : -1, found ? static_cast<int32_t>(region.right) : -1};
    const auto area = static_cast<double>(region.area);
    const Pack<double> centroid{found ? static_cast<double>(region.y_sum) / area : NAN,
                                found ? static_cast<double>(region.x_sum) / area : NAN};
    box.store_some(out.boxes + 4 * index, 4);
    centroid.store_some(out.centroids + 2 * index, 2);
    out.areas[index] = static_cast<int64_t>(region.area);
    out.images[index] = found ? static_cast<int32_t>(image) : -1;
  }
}

template <class Label>
struct Range {
  Label lowest;
  Label highest;

  struct Of {
    __host__ __device__ Range operator()(Label label) const { return {label, label}; }
  };
  struct Union {
    __host__ __device__ Range operator()(const Range& a, const Range& b) const {
      return {std::min(a.lowest, b.lowest), std::max(a.highest, b.highest)};
    }
  };
};

template <class Label>
int64_t highest_label(const LaunchContext& context, const Tensor& labels) {
  if (labels.size() == 0) return 0;
  using R = Range<Label>;
  const DeviceScratch<R> result(context, 1);
  run_cub(context, [&](void* storage, size_t& bytes, cudaStream_t stream) {
    return cub::DeviceReduce::TransformReduce(storage, bytes, labels.data<Label>(), result.data(),
                                              labels.size(), typename R::Union{}, typename R::Of{},
                                              R{0, 0}, stream);
  });
  const R range = result.read(context);
  require_no_negative_label(range.lowest);
  return range.highest;
}

void write_outputs(const LaunchContext& context, const DeviceScratch<BatchSums>& regions,
                   const Tensor& labels, const ComponentStats& stats) {
  const int64_t count = stats.areas.size();
  const int64_t height = labels.dim(1);
  const bool is_batch = labels.dim(0) > 1;
  const DeviceScratch<Atomic64> straddling(context, is_batch ? 1 : 0);
  if (is_batch) straddling.fill_bytes(context, 0xff);
  launch(context, thread_for_each(count), write_stats, regions.data(), count, Divider(height),
         Outputs{stats.boxes.mutable_data<int32_t>(), stats.areas.mutable_data<int64_t>(),
                 stats.centroids.mutable_data<double>(), stats.images.mutable_data<int32_t>(),
                 straddling.data()});
  const int64_t index = is_batch ? static_cast<int64_t>(straddling.read(context)) : -1;
  if (index < 0) return;
  const BatchSums region = regions.read(context, index);
  refuse_label_in_two_images(index + 1, static_cast<int64_t>(region.top) / height,
                             static_cast<int64_t>(region.bottom) / height);
}

void component_stats(const LaunchContext& context, const Tensor& labels,
                     FunctionRef<ComponentStats(int64_t)> allocate) {
  const int64_t height = labels.dim(1);
  const int64_t width = labels.dim(2);
  // No region's sum is above that of a whole image.
  const double highest_sum =
      0.5 * static_cast<double>(height * width) * static_cast<double>(std::max(height, width));
  if (labels.size() > 0 && highest_sum >= 0x1p64) {
    fail(ErrorCode::unsupported,
         "a card's 64-bit sums of coordinates could overflow for the shape {}", labels.shape());
  }
  dispatch<kLabelTypes>(labels.dtype(), [&]<class Label>() {
    const int64_t count = highest_label<Label>(context, labels);
    const ComponentStats stats = allocate(count);
    if (count == 0) return;
    const int64_t down = ceil_divide(height, kTileRows);
    const int64_t across = ceil_divide(width, kTileColumns);
    const Batch batch{height, width, Divider(down), Divider(across), labels.dim(0) * down * across};
    const DeviceScratch<BatchSums> regions(context, count);
    launch(context, thread_for_each(count), clear_regions, regions.data(), count);
    launch(context, {batch.tiles}, sum_regions<Label>, labels.data<Label>(), batch, regions.data(),
           static_cast<Label>(count));
    write_outputs(context, regions, labels, stats);
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::component_stats, component_stats);

}  // namespace ndops::cuda
