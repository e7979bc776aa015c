// Scatters without atomics: sorting brings the updates of a row together, and one thread an element
// then takes them in their order, as the CPU does.

#include "core/slots/scatter.h"
#include "helpers_cuda/index/indices.cuh"
#include "helpers_cuda/index/sort_rows.h"
#include "helpers_cuda/kernels/divider.cuh"

namespace ndops::cuda {
namespace {

__global__ void locate_tuples(Indices indices, IndexTuples tuples, Divider per_outer, Divider inner,
                              int64_t* __restrict__ places, int64_t size, Atomic64* first_bad) {
  for (const int64_t i : thread_items(size)) {
    int64_t row = per_outer.divide(i).quotient;
    for (int axis = 0; axis < tuples.depth; ++axis) {
      const int64_t position = i * tuples.depth + axis;
      const int64_t place = wrap_index(indices[position], tuples.sizes[axis]);
      if (!is_inside(place, tuples.sizes[axis])) {
        atomicMin(first_bad, static_cast<Atomic64>(position));
        break;
      }
      row = row * tuples.sizes[axis] + place;
    }
    places[i] = row * tuples.inner + inner.divide(i).remainder;
  }
}

void locate(const LaunchContext& context, const Tensor& indices, const IndexTuples& tuples,
            const Tensor& places) {
  const FirstBadIndex bad(context);
  launch(context, thread_for_each(places.size()), locate_tuples, Indices(indices), tuples,
         Divider(tuples.count * tuples.inner), Divider(tuples.inner),
         places.mutable_data<int64_t>(), places.size(), bad.data());
  bad.refuse_if_any(context, indices,
                    [&](int64_t position) { return tuples.sizes[position % tuples.depth]; });
}

struct SortedUpdates {
  const int64_t* places;
  const int64_t* order;
  int64_t count;
  Divider width;

  __device__ int64_t size() const { return count * width.divisor(); }
  /// The target's row for the k-th update in sorted order, or -1 beyond either end.
  __device__ int64_t place(int64_t k) const { return is_inside(k, count) ? places[order[k]] : -1; }
};

template <class Word>
__global__ void assign_last(SortedUpdates sorted, const Word* __restrict__ updates,
                            Word* __restrict__ target) {
  const int64_t width = sorted.width.divisor();
  for (const int64_t i : thread_items(sorted.size())) {
    const auto [k, column] = sorted.width.divide(i);
    const int64_t place = sorted.place(k);
    if (place == sorted.place(k + 1)) continue;
    target[place * width + column] = updates[sorted.order[k] * width + column];
  }
}

template <class T>
__global__ void reduce_runs(SortedUpdates sorted, ScatterReduction reduction,
                            const T* __restrict__ updates, T* __restrict__ target) {
  const int64_t width = sorted.width.divisor();
  for (const int64_t i : thread_items(sorted.size())) {
    const auto [first, column] = sorted.width.divide(i);
    const int64_t place = sorted.place(first);
    if (place == sorted.place(first - 1)) continue;
    T element = target[place * width + column];
    for (int64_t k = first; sorted.place(k) == place; ++k) {
      element = scattered(reduction, element, updates[sorted.order[k] * width + column]);
    }
    target[place * width + column] = element;
  }
}

void scatter(const LaunchContext& context, const Tensor& places, const Tensor& updates,
             ScatterReduction reduction, const Tensor& target) {
  const int64_t count = places.size();
  const Tensor order = Tensor::empty(DType::int64, {count}, context.device);
  sort_rows(context, places.reshape({count, 1}), order);
  const auto in_units_of = [&](int64_t bytes) {
    return SortedUpdates{places.data<int64_t>(), order.data<int64_t>(), count,
                         Divider(updates.size_in_bytes() / count / bytes)};
  };
  if (reduction != ScatterReduction::none) {
    return dispatch<kScatterTypes>(target.dtype(), [&]<class T>() {
      launch(context, thread_for_each(updates.size()), reduce_runs<T>, in_units_of(sizeof(T)),
             reduction, updates.data<T>(), target.mutable_data<T>());
    });
  }
  const int64_t word = word_bytes(updates.size_in_bytes() / count, updates, target);
  dispatch_size<kPackBytes>(word, [&]<class Word>() {
    launch(context, thread_for_each(updates.size_in_bytes() / word), assign_last<Word>,
           in_units_of(word), reinterpret_cast<const Word*>(updates.bytes()),
           reinterpret_cast<Word*>(target.mutable_bytes()));
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::locate, locate);
REGISTER_CUDA_HELPER(helpers::scatter, scatter);

}  // namespace ndops::cuda
