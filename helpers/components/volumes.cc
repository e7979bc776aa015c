#include "core/slots/volumes.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <span>
#include <vector>

#include "core/allocator.h"
#include "helpers/components/label_runs.h"

namespace ndops::cpu {
namespace {

/// Disjoint sets that threads may join at once. A set's root is its lowest label.
class LabelSets {
 public:
  explicit LabelSets(int64_t count) : parents_(count + 1) {
    std::iota(parents_.data(), parents_.data() + parents_.size(), int64_t{0});
  }

  void join(int64_t a, int64_t b) const {
    while ((a = root_of(a)) != (b = root_of(b))) {
      int64_t high = std::max(a, b);
      if (parent(high).compare_exchange_weak(high, std::min(a, b))) return;
    }
  }

  /// Each label's set, counted in the order of the roots. No more joins may follow.
  const int64_t* numbered() const {
    for (int64_t label = 1, sets = 0; label < parents_.size(); ++label) {
      parents_[label] = parents_[label] == label ? ++sets : parents_[parents_[label]];
    }
    return parents_.data();
  }

 private:
  std::atomic_ref<int64_t> parent(int64_t label) const { return std::atomic_ref(parents_[label]); }

  int64_t root_of(int64_t label) const {
    while (true) {
      const int64_t above = parent(label).load(std::memory_order_relaxed);
      const int64_t next = parent(above).load(std::memory_order_relaxed);
      if (next == above) return above;
      // Halves the path. If two threads do so at once, either leaves an ancestor.
      parent(label).store(next, std::memory_order_relaxed);
      label = next;
    }
  }

  Scratch<int64_t> parents_;
};

struct Run {
  int64_t label;
  int32_t begin;
  int32_t end;
};

/// The runs of a slice, by row.
class SliceRuns {
 public:
  template <class Label>
  void read(const Label* labels, int64_t height, int64_t width) {
    runs_.clear();
    starts_.assign(1, 0);
    for (int64_t y = 0; y < height; ++y) {
      for_each_run(labels + y * width, width, [&](Label label, int64_t begin, int64_t end) {
        runs_.push_back({label, static_cast<int32_t>(begin), static_cast<int32_t>(end)});
      });
      starts_.push_back(runs_.size());
    }
  }
  std::span<const Run> row(int64_t y) const {
    return {runs_.data() + starts_[y], runs_.data() + starts_[y + 1]};
  }

 private:
  std::vector<Run> runs_;
  std::vector<size_t> starts_;
};

void join_to_previous(const SliceStack& stack, int64_t slice, const SliceRuns& own,
                      const SliceRuns& previous, const LabelSets& sets) {
  std::pair<int64_t, int64_t> last_pair{0, 0};
  for (int64_t y = 0; y < stack.height; ++y) {
    for (int dy = -1; dy <= 1; ++dy) {
      const int64_t reach = stack.reach(dy);
      if (reach < 0 || y + dy < 0 || y + dy >= stack.height) continue;
      const int64_t row = (slice * stack.height + y) * stack.width;
      const int64_t other_row = row + (dy - stack.height) * stack.width;
      const std::span<const Run> others = previous.row(y + dy);
      auto first = others.begin();
      for (const Run& run : own.row(y)) {
        while (first != others.end() && first->end + reach <= run.begin) ++first;
        for (auto other = first; other != others.end() && other->begin < run.end + reach; ++other) {
          const std::pair pair(run.label, other->label);
          if (std::exchange(last_pair, pair) != pair &&
              stack.are_equal(row + run.begin, other_row + other->begin)) {
            sets.join(run.label, other->label);
          }
        }
      }
    }
  }
}

void join_slices(const LaunchContext& context, const SliceStack& stack, int64_t count,
                 const Tensor& labels) {
  // Each range of slices reads one more than it joins.
  constexpr int64_t kLeastSlices = 8;
  constexpr int64_t kGrainVoxels = 64 << 10;
  const int64_t area = stack.height * stack.width;
  const LabelSets sets(count);
  dispatch<kIndices>(labels.dtype(), [&]<class Label>() {
    Label* const all = labels.mutable_data<Label>();
    const int64_t grain = std::max(kLeastSlices, kGrainVoxels / area);
    context.parallel_for(stack.count - 1, grain, [&](int64_t begin, int64_t end) {
      SliceRuns own;
      SliceRuns previous;
      own.read(all + begin * area, stack.height, stack.width);
      for (int64_t slice = begin + 1; slice <= end; ++slice) {
        std::swap(own, previous);
        own.read(all + slice * area, stack.height, stack.width);
        if (slice % stack.depth != 0) join_to_previous(stack, slice, own, previous, sets);
      }
    });
    const int64_t* const numbers = sets.numbered();
    context.parallel_for(labels.size(), kGrainVoxels, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) all[i] = static_cast<Label>(numbers[all[i]]);
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::join_slices, cpu, join_slices);

}  // namespace ndops::cpu
