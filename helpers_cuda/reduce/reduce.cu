#include "core/slots/reduce.h"
#include "helpers_cuda/kernels/dense.h"
#include "helpers_cuda/reduce/teams.cuh"

namespace ndops::cuda {
namespace {

/// The elements that one thread folds. Longer lines are cut into pieces, and those folded in turn.
constexpr int64_t kThreadShare = 64;

/// Fills [outer, pieces, inner]. `finishing` is for the last level, and else changes nothing.
template <int Team, class T>
__global__ void fold_pieces(Fold fold, Folding finishing, const T* __restrict__ x, Lines lines,
                            int64_t pieces, const T* __restrict__ centres, T* __restrict__ totals) {
  constexpr int64_t kPiece = Team * kThreadShare;
  for (const int64_t item : team_items<Team>(lines.count * pieces)) {
    const int64_t line = item / lines.inner / pieces * lines.inner + item % lines.inner;
    const int64_t first = item / lines.inner % pieces * kPiece;
    const int64_t left = lines.length - first;
    const T centre = centres == nullptr ? 0 : centres[line];
    const T total = fold_line<Team>(fold, x + lines.start(line) + first * lines.inner,
                                    left < kPiece ? left : kPiece, lines.inner, centre);
    if (lane_in_warp() % Team == 0) totals[item] = folds::finish(finishing, total, centre);
  }
}

void fold(const LaunchContext& context, const Folding& folding, const Tensor& x,
          const Tensor& centre, const Tensor& result) {
  Tensor values = dense_as(context, x, result.dtype());
  for (Fold step = folding.fold;; step = merging(step)) {
    const Lines lines(values);
    const int64_t pieces =
        ceil_divide(lines.length, kThreadShare * (lines.suit_warps() ? kWarpSize : 1));
    const Tensor totals =
        pieces == 1 ? result
                    : Tensor::empty(result.dtype(), {x.dim(0), pieces, x.dim(2)}, context.device);
    dispatch<kFoldingTypes>(result.dtype(), [&]<class T>() {
      launch(context, lines.grid(pieces),
             lines.suit_warps() ? fold_pieces<kWarpSize, T> : fold_pieces<1, T>, step,
             pieces == 1 ? folding : Folding{step}, values.data<T>(), lines, pieces,
             data_or_null<T>(centre), totals.mutable_data<T>());
    });
    if (pieces == 1) return;
    values = totals;
  }
}

template <int Team, class T>
__global__ void find_matches(const T* __restrict__ x, Lines lines, const T* __restrict__ wanted,
                             bool last, int64_t* __restrict__ indices) {
  const Fold choice = last ? Fold::max : Fold::min;
  for (const int64_t line : team_items<Team>(lines.count)) {
    const T* values = x + lines.start(line);
    auto found = folds::identity<int64_t>(choice);
    for (const int64_t i : member_items<Team>(lines.length)) {
      if (folds::is_match(values[i * lines.inner], wanted[line]))
        found = folds::combine(choice, found, i);
    }
    found = combine_team<Team>(choice, found);
    if (lane_in_warp() % Team == 0) indices[line] = found;
  }
}

void find_in_lines(const LaunchContext& context, const Tensor& x, const Tensor& wanted, bool last,
                   const Tensor& indices) {
  const Lines lines(x);
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    launch(context, lines.grid(),
           lines.suit_warps() ? find_matches<kWarpSize, T> : find_matches<1, T>, x.data<T>(), lines,
           wanted.data<T>(), last, indices.mutable_data<int64_t>());
  });
}

/// A team takes an element each, scans those among its members, and carries their total on.
template <int Team, class T>
__global__ void accumulate_lines(helpers::Accumulation accumulation, const T* x, Lines lines,
                                 T* result) {
  using Total = folds::Running<T>;
  const Fold fold = accumulation.fold;
  const int member = lane_in_warp() % Team;
  for (const int64_t line : team_items<Team>(lines.count)) {
    const int64_t start = lines.start(line);
    auto carried = folds::identity<Total>(fold);
    for (int64_t first = 0; first < lines.length; first += Team) {
      const int64_t index = first + member;
      const int64_t at =
          start + (accumulation.reverse ? lines.length - 1 - index : index) * lines.inner;
      Total total = index < lines.length ? x[at] : folds::identity<T>(fold);
      if (member == 0) total = folds::combine(fold, carried, total);
      Total before = carried;
      if constexpr (Team > 1) {
        for (int distance = 1; distance < Team; distance *= 2) {
          const Total earlier = __shfl_up_sync(kAllLanes, total, distance);
          if (member >= distance) total = folds::combine(fold, earlier, total);
        }
        const Total previous = __shfl_up_sync(kAllLanes, total, 1);
        if (member > 0) before = previous;
        carried = __shfl_sync(kAllLanes, total, Team - 1);
      } else {
        carried = total;
      }
      if (index < lines.length)
        result[at] = static_cast<T>(accumulation.exclusive ? before : total);
    }
  }
}

void accumulate(const LaunchContext& context, const helpers::Accumulation& accumulation,
                const Tensor& x, const Tensor& result) {
  const Lines lines(x);
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    launch(context, lines.grid(),
           lines.suit_warps() ? accumulate_lines<kWarpSize, T> : accumulate_lines<1, T>,
           accumulation, x.data<T>(), lines, result.mutable_data<T>());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::fold, fold);
REGISTER_CUDA_HELPER(helpers::find_in_lines, find_in_lines);
REGISTER_CUDA_HELPER(helpers::accumulate, accumulate);

}  // namespace ndops::cuda
