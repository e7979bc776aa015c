#pragma once

#include "core/folds.h"
#include "helpers_cuda/kernels/launch.cuh"

// Kernels over the lines of an [outer, length, inner] tensor give each line to a team: a warp if
// the line is contiguous, and else one thread. Either way neighbouring threads read neighbours.

namespace ndops::cuda {

struct Lines {
  explicit Lines(const Tensor& x) : count(x.dim(0) * x.dim(2)), length(x.dim(1)), inner(x.dim(2)) {}

  bool suit_warps() const { return inner == 1 && length >= kWarpSize / 2; }
  /// For `parts` teams a line.
  Grid grid(int64_t parts = 1) const {
    return thread_for_each(count * parts * (suit_warps() ? kWarpSize : 1));
  }
  /// The offset of a line's first element.
  __device__ int64_t start(int64_t line) const {
    return line / inner * length * inner + line % inner;
  }

  int64_t count;
  int64_t length;
  int64_t inner;
};

/// The share of `count` items of this thread's team of Team threads, which is 1 or kWarpSize.
template <int Team>
__device__ Items team_items(int64_t count) {
  const Items threads = thread_items(count);
  return {threads.first / Team, threads.step / Team, count};
}

/// This thread's share of its team's `count` items.
template <int Team>
__device__ Items member_items(int64_t count) {
  return {lane_in_warp() % Team, Team, count};
}

/// Gives every member the combination of all their values.
template <int Team, class T>
__device__ T combine_team(Fold fold, T value) {
  for (int distance = Team / 2; distance > 0; distance /= 2) {
    value = folds::combine(fold, value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

template <int Team, class T>
__device__ T fold_line(Fold fold, const T* x, int64_t length, int64_t stride, T centre = 0) {
  T total = folds::identity<T>(fold);
  for (const int64_t i : member_items<Team>(length)) {
    total = folds::combine(fold, total, folds::term(fold, x[i * stride], centre));
  }
  return combine_team<Team>(fold, total);
}

/// `result` may be `x`. With `zero_if_hidden`, a line of only minus infinity gives zeros.
template <int Team, class T>
__device__ void softmax_line(const T* x, T* result, int64_t length, int64_t stride, bool logarithm,
                             bool zero_if_hidden = false) {
  const T largest = fold_line<Team>(Fold::max, x, length, stride);
  double sum = 0;
  for (const int64_t i : member_items<Team>(length)) sum += std::exp(x[i * stride] - largest);
  const auto total = static_cast<T>(combine_team<Team>(Fold::sum, sum));
  const T last = logarithm ? std::log(total) : 1 / total;
  const bool is_zero = zero_if_hidden && largest == folds::identity<T>(Fold::max);
  for (const int64_t i : member_items<Team>(length)) {
    const T shifted = x[i * stride] - largest;
    result[i * stride] = is_zero ? 0 : (logarithm ? shifted - last : std::exp(shifted) * last);
  }
}

template <class T>
const T* data_or_null(const Tensor& tensor) {
  return tensor.defined() ? tensor.data<T>() : nullptr;
}

}  // namespace ndops::cuda
