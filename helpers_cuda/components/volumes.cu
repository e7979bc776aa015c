#include "core/slots/volumes.h"
#include "helpers_cuda/components/exclusive_sum.h"
#include "helpers_cuda/components/union_find.cuh"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

struct Voxels {
  SliceStack stack;
  Divider width;
  Divider height;
  Divider depth;
  int64_t size;
};

__global__ void make_sets(Atomic64* parents, int64_t count) {
  for (const int64_t label : thread_items(count)) parents[label] = label;
}

template <class Label>
__global__ void join_voxels(Voxels voxels, const Label* __restrict__ labels, Atomic64* parents) {
  const SliceStack& stack = voxels.stack;
  for (const int64_t i : thread_items(voxels.size)) {
    const Label own = labels[i];
    if (own == 0) continue;
    const auto [row, x] = voxels.width.divide(i);
    const auto [slice, y] = voxels.height.divide(row);
    if (voxels.depth.divide(slice).remainder == 0) continue;
    const bool continues_row = x > 0 && labels[i - 1] == own;
    const bool continues_column = y > 0 && labels[i - stack.width] == own;
    for (int dy = -1; dy <= 1; ++dy) {
      if (y + dy < 0 || y + dy >= stack.height) continue;
      for (int dx = -stack.reach(dy); dx <= stack.reach(dy); ++dx) {
        if (x + dx < 0 || x + dx >= stack.width) continue;
        const int64_t j = i + (dy - stack.height) * stack.width + dx;
        const Label other = labels[j];
        // Where the voxel to the left or above meets the same two labels, it joins them.
        if (other == 0 || (continues_row && x + dx > 0 && labels[j - 1] == other) ||
            (continues_column && y + dy > 0 && labels[j - stack.width] == other)) {
          continue;
        }
        if (stack.are_equal(i, j)) join<Atomic64>(parents, own, other);
      }
    }
  }
}

__global__ void flatten_sets(Atomic64* parents, int64_t count, int64_t* is_root) {
  for (const int64_t label : thread_items(count)) {
    const Atomic64 root = find_root<Atomic64>(parents, label);
    parents[label] = root;
    is_root[label] = root == static_cast<Atomic64>(label) ? 1 : 0;
  }
}

/// The background is the first root, so the roots before a set's are as many as its number.
template <class Label>
__global__ void renumber(const Atomic64* __restrict__ roots,
                         const int64_t* __restrict__ roots_before, int64_t size, Label* labels) {
  for (const int64_t i : thread_items(size)) {
    if (labels[i] != 0) labels[i] = static_cast<Label>(roots_before[roots[labels[i]]]);
  }
}

void join_slices(const LaunchContext& context, const SliceStack& stack, int64_t count,
                 const Tensor& labels) {
  const int64_t sets = count + 1;
  const DeviceScratch<Atomic64> parents(context, sets);
  const DeviceScratch<int64_t> roots_before(context, sets);
  const Voxels voxels{stack, Divider(stack.width), Divider(stack.height), Divider(stack.depth),
                      labels.size()};
  launch(context, thread_for_each(sets), make_sets, parents.data(), sets);
  dispatch<kIndices>(labels.dtype(), [&]<class Label>() {
    launch(context, thread_for_each(voxels.size), join_voxels<Label>, voxels, labels.data<Label>(),
           parents.data());
  });
  launch(context, thread_for_each(sets), flatten_sets, parents.data(), sets, roots_before.data());
  exclusive_sum(context, roots_before.data(), sets);
  dispatch<kIndices>(labels.dtype(), [&]<class Label>() {
    launch(context, thread_for_each(voxels.size), renumber<Label>, parents.data(),
           roots_before.data(), voxels.size, labels.mutable_data<Label>());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::join_slices, join_slices);

}  // namespace ndops::cuda
