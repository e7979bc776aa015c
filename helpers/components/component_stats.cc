#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>

#include "core/allocator.h"
#include "core/integer_math.h"
#include "core/slots/components.h"
#include "helpers/components/region_sums.h"

namespace ndops::cpu {
namespace {

constexpr int64_t kStatsGrainPixels = 32 << 10;
constexpr int64_t kGrainLabels = 2048;

int64_t highest_label(const LaunchContext& context, const Tensor& labels) {
  if (labels.size() == 0) return 0;
  LabelRange all;
  std::mutex mutex;
  context.parallel_for(labels.dim(0) * labels.dim(1), ceil_divide(kStatsGrainPixels, labels.dim(2)),
                       [&](int64_t begin, int64_t end) {
                         const LabelRange part = find_label_range(labels, begin, end);
                         const std::lock_guard lock(mutex);
                         all = {std::min(all.lowest, part.lowest),
                                std::max(all.highest, part.highest)};
                       });
  require_no_negative_label(all.lowest);
  return all.highest;
}

/// Writes rows of the four outputs.
class StatsWriter {
 public:
  StatsWriter(const ComponentStats& stats, int64_t height)
      : boxes_(stats.boxes.mutable_data<int32_t>()),
        areas_(stats.areas.mutable_data<int64_t>()),
        centroids_(stats.centroids.mutable_data<double>()),
        images_(stats.images.mutable_data<int32_t>()),
        height_(height) {}

  void write(int64_t index, const RegionSums& region) const {
    areas_[index] = region.area;
    if (region.area == 0) {
      write_place(index, {0, 0, -1, -1}, NAN, NAN, -1);
      return;
    }
    const int64_t image = region.first_row < height_ ? 0 : region.first_row / height_;
    const int64_t origin = image * height_;
    if (region.last_row - origin >= height_) {
      refuse_label_in_two_images(index + 1, image, region.last_row / height_);
    }
    const auto area = static_cast<double>(region.area);
    write_place(
        index, {region.first_row - origin, region.left, region.last_row - origin, region.right},
        to_double(region.y_sum) / area, to_double(region.doubled_x_sum) / (2 * area), image);
  }

 private:
  /// Nearly every sum fits 64 bits, which convert in one instruction rather than a library call.
  static double to_double(RegionSums::Sum sum) {
    const auto narrow = static_cast<int64_t>(sum);
    return narrow == sum ? static_cast<double>(narrow) : static_cast<double>(sum);
  }

  void write_place(int64_t index, std::array<int64_t, 4> box, double y, double x,
                   int64_t image) const {
    for (int i = 0; i < 4; ++i) boxes_[4 * index + i] = static_cast<int32_t>(box[i]);
    centroids_[2 * index] = y;
    centroids_[2 * index + 1] = x;
    images_[index] = static_cast<int32_t>(image);
  }

  int32_t* boxes_;
  int64_t* areas_;
  double* centroids_;
  int32_t* images_;
  int64_t height_;
};

void component_stats(const LaunchContext& context, const Tensor& labels,
                     FunctionRef<ComponentStats(int64_t)> allocate) {
  // Clearing and merging a table costs about as much a label as scanning this many pixels.
  constexpr int64_t kPixelsPerEntry = 8;
  const int64_t count = highest_label(context, labels);
  const ComponentStats stats = allocate(count);
  if (count == 0) return;

  // Each share of the rows sums into a table of its own.
  const int64_t rows = labels.dim(0) * labels.dim(1);
  const int64_t shares =
      std::clamp<int64_t>(labels.size() / std::max(kStatsGrainPixels, count * kPixelsPerEntry), 1,
                          std::min<int64_t>(context.thread_count(), rows));
  const int64_t share_rows = ceil_divide(rows, shares);
  const Scratch<RegionSums> tables(shares * count);
  context.parallel_tasks(shares, [&](int64_t share, int /*worker*/) {
    RegionSums* table = tables.data() + share * count;
    std::uninitialized_default_construct_n(table, count);
    sum_regions(labels, share * share_rows, std::min((share + 1) * share_rows, rows), table, count);
  });

  const StatsWriter writer(stats, labels.dim(1));
  context.parallel_for(count, kGrainLabels, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) {
      RegionSums region = tables[index];
      for (int64_t share = 1; share < shares; ++share) region.add(tables[share * count + index]);
      writer.write(index, region);
    }
  });
}

}  // namespace

REGISTER_HELPER(helpers::component_stats, cpu, component_stats);

}  // namespace ndops::cpu
