#include "core/slots/scatter.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "core/counted.h"

namespace ndops::cpu {
namespace {

/// Single indices, the common case, get a loop that has no inner one.
template <bool Single, class Index>
void locate_range(const Index* indices, const IndexTuples& tuples, int64_t begin, int64_t end,
                  int64_t* __restrict places) {
  const int depth = Single ? 1 : tuples.depth;
  const int64_t inner = tuples.inner;
  const int64_t per_outer = tuples.count * inner;
  int64_t outer = begin / per_outer;
  int64_t left_in_outer = per_outer - begin % per_outer;
  int64_t column = begin % inner;
  for (int64_t i = begin; i < end; ++i) {
    int64_t row = outer;
    for (int axis = 0; axis < depth; ++axis) {
      const int64_t index = indices[i * depth + axis];
      const int64_t size = tuples.sizes[axis];
      if (!is_inside(wrap_index(index, size), size)) refuse_index(index, size);
      row = row * size + wrap_index(index, size);
    }
    places[i] = row * inner + column;
    if (++column == inner) column = 0;
    if (--left_in_outer == 0) {
      left_in_outer = per_outer;
      ++outer;
    }
  }
}

void locate(const LaunchContext& context, const Tensor& indices, const IndexTuples& tuples,
            const Tensor& places) {
  constexpr int64_t kGrain = 16 << 10;
  dispatch<kIndices>(indices.dtype(), [&]<class Index>() {
    context.parallel_for(places.size(), kGrain, [&](int64_t begin, int64_t end) {
      const auto kernel =
          tuples.depth == 1 ? locate_range<true, Index> : locate_range<false, Index>;
      kernel(indices.data<Index>(), tuples, begin, end, places.mutable_data<int64_t>());
    });
  });
}

/// The updates that fall on the target's rows from `first` up to `end`.
struct Share {
  const int64_t* places;
  int64_t count;
  int64_t width;
  int64_t first;
  int64_t end;

  /// Calls merge(update's offset, target's offset) for each, in order.
  template <class Merge>
  void for_each(const Merge& merge) const {
    for (int64_t i = 0; i < count; ++i) {
      if (places[i] >= first && places[i] < end) merge(i * width, places[i] * width);
    }
  }
};

template <ScatterReduction Reduction, class T>
void reduce_share(const Share share, ScatterReduction reduction, const T* __restrict updates,
                  T* __restrict target) {
  if constexpr (Reduction != ScatterReduction::none) {
    constexpr auto kPrevious = static_cast<ScatterReduction>(static_cast<int>(Reduction) - 1);
    if (reduction != Reduction) return reduce_share<kPrevious>(share, reduction, updates, target);
    share.for_each([&](int64_t from, int64_t to) {
      for (int64_t i = 0; i < share.width; ++i) {
        target[to + i] = scattered(Reduction, target[to + i], updates[from + i]);
      }
    });
  }
}

void assign_share(const Share share, const Tensor& updates, const Tensor& target) {
  if (target.dtype() == DType::string) {
    return share.for_each([&](int64_t from, int64_t to) {
      for (int64_t k = 0; k < share.width; ++k) {
        assign_text(target.mutable_data<std::string>()[to + k],
                    updates.data<std::string>()[from + k]);
      }
    });
  }
  const std::byte* const in = updates.bytes();
  std::byte* const out = target.mutable_bytes();
  const int64_t element = size_of(target.dtype());
  const auto copy_rows = [&](auto row_bytes) {
    share.for_each([&](int64_t from, int64_t to) {
      std::memcpy(out + to * element, in + from * element, row_bytes);
    });
  };
  // A size that the compiler knows makes each copy one move.
  const int64_t row_bytes = share.width * element;
  if (row_bytes == 4) return copy_rows(std::integral_constant<size_t, 4>{});
  if (row_bytes == 8) return copy_rows(std::integral_constant<size_t, 8>{});
  copy_rows(row_bytes);
}

/// Each thread owns some of the target's rows and reads all places, so the order never varies.
void scatter(const LaunchContext& context, const Tensor& places, const Tensor& updates,
             ScatterReduction reduction, const Tensor& target) {
  constexpr int64_t kGrainBytes = 128 << 10;
  // With shorter rows, skipping the others' updates costs as much as making them.
  constexpr int64_t kShortRowBytes = 64;
  const int64_t width = updates.size() / places.size();
  const int64_t rows = target.size() / width;
  const int64_t tasks =
      width * size_of(target.dtype()) < kShortRowBytes
          ? 1
          : std::clamp<int64_t>(updates.size_in_bytes() / kGrainBytes, 1, context.thread_count());
  context.parallel_tasks(tasks, [&](int64_t task, int /*worker*/) {
    const Share share{places.data<int64_t>(), places.size(), width, rows * task / tasks,
                      rows * (task + 1) / tasks};
    if (reduction == ScatterReduction::none) return assign_share(share, updates, target);
    dispatch<kScatterTypes>(target.dtype(), [&]<class T>() {
      reduce_share<ScatterReduction::min>(share, reduction, updates.data<T>(),
                                          target.mutable_data<T>());
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::locate, cpu, locate);
REGISTER_HELPER(helpers::scatter, cpu, scatter);

}  // namespace ndops::cpu
