#include "core/slots/regions.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <vector>

#include "core/allocator.h"
#include "helpers/components/label_runs.h"

namespace ndops::cpu {
namespace {

constexpr int64_t kGrainRegions = 64;

void clean_components(const LaunchContext& context, const Tensor& masks, const Regions& regions,
                      const Cleaning& cleaning, const Tensor& cleaned) {
  std::vector<uint64_t> highest_ranks(regions.batch);
  for (int64_t i = 0; i < regions.count; ++i) {
    uint64_t& highest = highest_ranks[regions.images[i]];
    highest = std::max(highest, Cleaning::rank_of(regions, i));
  }
  const Scratch<int64_t> fates(regions.count);
  for (int64_t i = 0; i < regions.count; ++i) {
    fates[i] = cleaning.fate_of(regions, i, highest_ranks[regions.images[i]]);
  }
  const int64_t width = regions.width;
  dispatch_by_size(masks.dtype(), [&]<class T>() {
    const T* const source = reinterpret_cast<const T*>(masks.bytes());
    T* const target = reinterpret_cast<T*>(cleaned.mutable_bytes());
    for_each_row(context, regions.batch * regions.height, width, [&](int64_t row) {
      T* const pixels = target + row * width;
      std::memcpy(pixels, source + row * width, width * sizeof(T));
      for_each_run(
          regions.labels + row * width, width, [&](int32_t label, int64_t begin, int64_t end) {
            const int64_t fate = fates[label - 1];
            if (fate == Cleaning::kKeep) return;
            std::fill(pixels + begin, pixels + end, fate == Cleaning::kErase ? T{} : source[fate]);
          });
    });
  });
}

/// An Entry for each row of each label's box. Threads with different rows never share one, and so
/// the results do not depend on their number.
template <class Entry>
class RowTable {
 public:
  /// Calls add(entry, row, begin, end) for each run. `row` counts through the batch.
  template <class Add>
  RowTable(const LaunchContext& context, const Regions& regions, const Add& add)
      : starts_(regions.count + 1) {
    starts_[0] = 0;
    for (int64_t i = 0; i < regions.count; ++i)
      starts_[i + 1] = starts_[i] + regions.boxes[i].rows();
    entries_ = Scratch<Entry>(starts_[regions.count]);
    std::uninitialized_value_construct_n(entries_.data(), entries_.size());
    for_each_row(context, regions.batch * regions.height, regions.width, [&](int64_t row) {
      const int64_t y = row % regions.height;
      for_each_run(regions.labels + row * regions.width, regions.width,
                   [&](int32_t label, int64_t begin, int64_t end) {
                     if (!regions.holds(label, y)) return;
                     add(of(label - 1)[y - regions.boxes[label - 1].top], row, begin, end);
                   });
    });
  }

  Entry* of(int64_t index) const { return entries_.data() + starts_[index]; }

 private:
  Scratch<int64_t> starts_;
  Scratch<Entry> entries_;
};

void enclose_regions(const LaunchContext& context, const Regions& regions,
                     const RectWriter& writer) {
  const RowTable<RowSpan> spans(
      context, regions, [](RowSpan& span, int64_t /*row*/, int64_t begin, int64_t end) {
        span = {std::min(span.first, static_cast<int32_t>(begin)), static_cast<int32_t>(end - 1)};
      });
  context.parallel_for(regions.count, kGrainRegions, [&](int64_t begin, int64_t end) {
    const Scratch<PlanePoint<int32_t>> hull(4 * regions.height);
    for (int64_t i = begin; i < end; ++i) {
      const LabelBox& box = regions.boxes[i];
      writer.write(i, enclose_spans(spans.of(i), box.top, box.rows(), hull.data()));
    }
  });
}

void enclose_points(const LaunchContext& context, const Tensor& points, const Tensor& offsets,
                    const RectWriter& writer) {
  using Point = PlanePoint<double>;
  const auto* const given = reinterpret_cast<const Point*>(points.data<double>());
  const int64_t* const starts = offsets.data<int64_t>();
  const Scratch<Point> room(3 * points.dim(0));
  context.parallel_for(offsets.size() - 1, kGrainRegions, [&](int64_t begin, int64_t end) {
    for (int64_t set = begin; set < end; ++set) {
      const int64_t count = starts[set + 1] - starts[set];
      Point* const sorted = room.data() + 3 * starts[set];
      std::copy_n(given + starts[set], count, sorted);
      // NaN has no place in an order, and spoils the set wherever it is.
      if (std::none_of(sorted, sorted + count,
                       [](const Point& point) { return std::isunordered(point.x, point.y); })) {
        std::sort(sorted, sorted + count, [](const Point& a, const Point& b) {
          return a.y < b.y || (a.y == b.y && a.x < b.x);
        });
      }
      writer.write(set, enclose_sorted(sorted, count, sorted + count));
    }
  });
}

/// Several sums at once, since one would wait for each addition.
double sum_of(const float* values, int64_t count) {
  constexpr int kSums = 4;
  std::array<double, kSums> sums{};
  int64_t i = 0;
  for (; i + kSums <= count; i += kSums) {
    for (int k = 0; k < kSums; ++k) sums[k] += values[i + k];
  }
  for (; i < count; ++i) sums[0] += values[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void component_means(const LaunchContext& context, const Regions& regions, const float* values,
                     float* means) {
  const RowTable<double> sums(context, regions,
                              [&](double& sum, int64_t row, int64_t begin, int64_t end) {
                                sum += sum_of(values + row * regions.width + begin, end - begin);
                              });
  for (int64_t i = 0; i < regions.count; ++i) {
    const double sum = std::accumulate(sums.of(i), sums.of(i + 1), 0.0);
    means[i] = static_cast<float>(sum / static_cast<double>(regions.areas[i]));
  }
}

}  // namespace

REGISTER_HELPER(helpers::clean_components, cpu, clean_components);
REGISTER_HELPER(helpers::enclose_regions, cpu, enclose_regions);
REGISTER_HELPER(helpers::enclose_points, cpu, enclose_points);
REGISTER_HELPER(helpers::component_means, cpu, component_means);

}  // namespace ndops::cpu
