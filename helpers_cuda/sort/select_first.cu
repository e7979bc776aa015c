// The first few of each row, by a tournament: a warp holds a stretch of the row in registers and
// picks its winners one by one. Those form shorter rows, in which equal keys are still in order.

#include "core/sort_key.h"
#include "helpers_cuda/reduce/teams.cuh"
#include "helpers_cuda/sort/sorting.h"

namespace ndops::cuda {
namespace {

constexpr int kEach = 16;
constexpr int kStretch = kEach * kWarpSize;
static_assert(kMostSelected < kStretch);

template <class T>
struct Field {
  T* values;
  /// Null if each value is still in its own place.
  int64_t* indices;
  int64_t length;
};

template <class T>
__global__ void pick_winners(Field<const T> entrants, int64_t rows, bool descending, int wanted,
                             Field<T> winners) {
  using Key = SortKey<T>;
  const int64_t stretches = ceil_divide(entrants.length, kStretch);
  for (const int64_t item : team_items<kWarpSize>(rows * stretches)) {
    const int64_t row = item / stretches;
    const int64_t stretch = item - row * stretches;
    const int64_t start = row * entrants.length + stretch * kStretch;
    const auto count = static_cast<int>(
        std::min<int64_t>(entrants.length - stretch * kStretch, int64_t{kStretch}));
    Key keys[kEach];
    unsigned left = 0;
#pragma unroll
    for (int i = 0; i < kEach; ++i) {
      const int place = i * kWarpSize + lane_in_warp();
      keys[i] = sort_key(entrants.values[start + std::min(place, count - 1)], descending);
      if (place < count) left |= 1U << i;
    }
    for (int rank = 0; rank < std::min(wanted, count); ++rank) {
      Key best = ~Key{0};
      int place = kStretch;
#pragma unroll
      for (int i = kEach - 1; i >= 0; --i) {
        if ((left >> i & 1) == 0 || keys[i] > best) continue;
        best = keys[i];
        place = i * kWarpSize + lane_in_warp();
      }
      const Key least = combine_team<kWarpSize>(Fold::min, best);
      place = combine_team<kWarpSize>(Fold::min, best == least ? place : kStretch);
      if (place % kWarpSize != lane_in_warp()) continue;
      left &= ~(1U << place / kWarpSize);
      const int64_t to = row * winners.length + stretch * wanted + rank;
      winners.values[to] = entrants.values[start + place];
      winners.indices[to] = entrants.indices == nullptr ? stretch * kStretch + place
                                                        : entrants.indices[start + place];
    }
  }
}

}  // namespace

void select_first(const Sorting& sorting) {
  const int64_t rows = sorting.x.dim(0);
  const int64_t wanted = sorting.values.dim(1);
  Tensor entrants = sorting.x;
  Tensor places;
  while (entrants.dim(1) > wanted) {
    const int64_t length = entrants.dim(1);
    const int64_t kept = length / kStretch * wanted + std::min(length % kStretch, wanted);
    const auto room = [&](const Tensor& last) {
      return kept == wanted ? last : Tensor::empty(last.dtype(), {rows, kept}, last.device());
    };
    const Tensor values = room(sorting.values);
    const Tensor indices = room(sorting.indices);
    dispatch<kFoldingTypes>(values.dtype(), [&]<class T>() {
      launch(sorting.context, thread_for_each(rows * ceil_divide(length, kStretch) * kWarpSize),
             pick_winners<T>,
             Field<const T>{entrants.data<T>(),
                            places.defined() ? places.mutable_data<int64_t>() : nullptr, length},
             rows, sorting.descending, static_cast<int>(wanted),
             Field<T>{values.mutable_data<T>(), indices.mutable_data<int64_t>(), kept});
    });
    entrants = values;
    places = indices;
  }
}

}  // namespace ndops::cuda
