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

/// A team's line, read from memory for each pass over it.
template <int Team, class T>
class StreamedLine {
 public:
  static constexpr int kTeam = Team;
  using Element = T;

  __device__ StreamedLine(const T* x, int64_t length, int64_t stride)
      : x_(x), length_(length), stride_(stride) {}

  /// Calls visit(index, element) for this member's share, in order.
  template <class Visit>
  __device__ __forceinline__ void each(const Visit& visit) const {
    // One load a thread in flight would leave most of the bandwidth idle.
    constexpr int kAhead = 8;
    int64_t first = lane_in_warp() % Team;
    for (; first + (kAhead - 1) * Team < length_; first += kAhead * Team) {
      T values[kAhead];
#pragma unroll
      for (int i = 0; i < kAhead; ++i) values[i] = x_[(first + i * Team) * stride_];
#pragma unroll
      for (int i = 0; i < kAhead; ++i) visit(first + i * Team, values[i]);
    }
    for (; first < length_; first += Team) visit(first, x_[first * stride_]);
  }

 private:
  const T* x_;
  int64_t length_;
  int64_t stride_;
};

/// A warp's contiguous line of floats, read once into Each registers a lane.
template <int Each>
class HeldLine {
 public:
  static constexpr int kTeam = kWarpSize;
  static constexpr int kLongest = Each * kWarpSize;
  using Element = float;

  __device__ HeldLine(const float* x, int64_t length, int64_t /*stride*/)
      : length_(static_cast<int>(length)) {
#pragma unroll
    for (int i = 0; i < Each; ++i) values_[i] = index(i) < length_ ? x[index(i)] : 0;
  }

  template <class Visit>
  __device__ __forceinline__ void each(const Visit& visit) const {
#pragma unroll
    for (int i = 0; i < Each; ++i) {
      if (index(i) < length_) visit(index(i), values_[i]);
    }
  }

 private:
  __device__ static int index(int i) { return i * kWarpSize + lane_in_warp(); }

  int length_;
  float values_[Each];
};

/// Calls `function.operator()<Line>()` with the best way to make several passes over each line.
template <class T, class Function>
void dispatch_line(const Lines& lines, const Function& function) {
  if (!lines.suit_warps()) return function.template operator()<StreamedLine<1, T>>();
  if constexpr (std::is_same_v<T, float>) {
    if (lines.length <= HeldLine<8>::kLongest) return function.template operator()<HeldLine<8>>();
    if (lines.length <= HeldLine<32>::kLongest) return function.template operator()<HeldLine<32>>();
  }
  function.template operator()<StreamedLine<kWarpSize, T>>();
}

template <class Line, class T = typename Line::Element>
__device__ __forceinline__ T fold_line(Fold fold, const Line& line, T centre = 0) {
  T total = folds::identity<T>(fold);
  line.each([&](auto /*index*/, T value) {
    total = folds::combine(fold, total, folds::term(fold, value, centre));
  });
  return combine_team<Line::kTeam>(fold, total);
}

/// `result` may be the line itself. With `zero_if_hidden`, only minus infinity gives zeros.
template <class Line, class T>
__device__ __forceinline__ void softmax_line(const Line& line, T* result, int64_t stride,
                                             bool logarithm, bool zero_if_hidden = false) {
  const T largest = fold_line(Fold::max, line);
  double sum = 0;
  line.each([&](auto /*index*/, T value) { sum += std::exp(value - largest); });
  const auto total = static_cast<T>(combine_team<Line::kTeam>(Fold::sum, sum));
  const T last = logarithm ? std::log(total) : 1 / total;
  const bool is_zero = zero_if_hidden && largest == folds::identity<T>(Fold::max);
  if constexpr (Line::kTeam > 1) stride = 1;
  line.each([&](auto index, T value) {
    const T shifted = value - largest;
    result[index * stride] = is_zero ? 0 : (logarithm ? shifted - last : std::exp(shifted) * last);
  });
}

}  // namespace ndops::cuda
