#include "core/slots/reduce.h"
#include "helpers_cuda/kernels/dense.h"
#include "helpers_cuda/reduce/teams.cuh"

namespace ndops::cuda {
namespace {

/// Lines cut into pieces, [outer, piece, inner], so that a few long ones still fill the card.
struct Pieces {
  struct Piece {
    int64_t line;
    /// Of its first element, within the line and among all.
    int64_t first;
    int64_t offset;
    int64_t length;
  };

  explicit Pieces(const Tensor& x) : lines(x) {
    // A thread's share: short where that gives the card more threads, but not so short that
    // further levels cost more than they save.
    constexpr int64_t kEnoughThreads = 1 << 17;
    const int64_t team = lines.suit_warps() ? kWarpSize : 1;
    const int64_t share = std::clamp<int64_t>(x.size() / kEnoughThreads, 64, 256);
    each = ceil_divide(lines.length, team * share);
    length = round_up(ceil_divide(lines.length, each), team);
    each = ceil_divide(lines.length, length);
  }

  Grid grid() const { return lines.grid(each); }
  Tensor one_for_each(const Tensor& x, DType dtype) const {
    return Tensor::empty(dtype, {x.dim(0), each, x.dim(2)}, x.device());
  }

  template <int Team>
  __device__ Items items() const {
    return team_items<Team>(lines.count * each);
  }
  __device__ Piece operator[](int64_t item) const {
    const int64_t strip = item / lines.inner;
    const int64_t outer = strip / each;
    const int64_t inner = item - strip * lines.inner;
    const int64_t first = (strip - outer * each) * length;
    return {outer * lines.inner + inner, first,
            (outer * lines.length + first) * lines.inner + inner,
            std::min(lines.length - first, length)};
  }

  Lines lines;
  int64_t each;
  int64_t length;
};

/// `finishing` is for the last level, and else changes nothing.
template <int Team, class T>
__global__ void fold_pieces(Fold fold, Folding finishing, const T* __restrict__ x, Pieces pieces,
                            const T* __restrict__ centres, T* __restrict__ totals) {
  for (const int64_t item : pieces.items<Team>()) {
    const Pieces::Piece piece = pieces[item];
    const T centre = centres == nullptr ? 0 : centres[piece.line];
    const StreamedLine<Team, T> line(x + piece.offset, piece.length,
                                     Team > 1 ? 1 : pieces.lines.inner);
    // As constants, the commonest folds leave no branch in the loop.
    const T total = fold == Fold::sum   ? fold_line(Fold::sum, line)
                    : fold == Fold::max ? fold_line(Fold::max, line)
                                        : fold_line(fold, line, centre);
    if (lane_in_warp() % Team == 0) totals[item] = folds::finish(finishing, total, centre);
  }
}

void fold(const LaunchContext& context, const Folding& folding, const Tensor& x,
          const Tensor& centre, const Tensor& result) {
  Tensor values = dense_as(context, x, result.dtype());
  for (Fold step = folding.fold;; step = merging(step)) {
    const Pieces pieces(values);
    const bool is_last = pieces.each == 1;
    const Tensor totals = is_last ? result : pieces.one_for_each(values, result.dtype());
    dispatch<kFoldingTypes>(result.dtype(), [&]<class T>() {
      launch(context, pieces.grid(),
             pieces.lines.suit_warps() ? fold_pieces<kWarpSize, T> : fold_pieces<1, T>, step,
             is_last ? folding : Folding{step}, values.data<T>(), pieces, data_or_null<T>(centre),
             totals.mutable_data<T>());
    });
    if (is_last) return;
    values = totals;
  }
}

template <int Team, class T>
__global__ void find_matches(const T* __restrict__ x, Pieces pieces, const T* __restrict__ wanted,
                             Fold choice, int64_t* __restrict__ indices) {
  for (const int64_t item : pieces.items<Team>()) {
    const Pieces::Piece piece = pieces[item];
    const T sought = wanted[piece.line];
    auto found = folds::identity<int64_t>(choice);
    const StreamedLine<Team, T> line(x + piece.offset, piece.length,
                                     Team > 1 ? 1 : pieces.lines.inner);
    line.each([&](int64_t i, T value) {
      if (folds::is_match(value, sought)) found = folds::combine(choice, found, piece.first + i);
    });
    found = combine_team<Team>(choice, found);
    if (lane_in_warp() % Team == 0) indices[item] = found;
  }
}

void find_in_lines(const LaunchContext& context, const Tensor& x, const Tensor& wanted, bool last,
                   const Tensor& indices) {
  const Pieces pieces(x);
  const Fold choice = last ? Fold::max : Fold::min;
  const Tensor found = pieces.each == 1 ? indices : pieces.one_for_each(x, DType::int64);
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    launch(context, pieces.grid(),
           pieces.lines.suit_warps() ? find_matches<kWarpSize, T> : find_matches<1, T>, x.data<T>(),
           pieces, wanted.data<T>(), choice, found.mutable_data<int64_t>());
  });
  if (pieces.each > 1) fold(context, {choice}, found, {}, indices);
}

template <int Team, class T>
__global__ void total_pieces(Fold fold, const T* __restrict__ x, Pieces pieces,
                             folds::Running<T>* __restrict__ totals) {
  using Total = folds::Running<T>;
  for (const int64_t item : pieces.items<Team>()) {
    const Pieces::Piece piece = pieces[item];
    auto total = folds::identity<Total>(fold);
    const StreamedLine<Team, T> line(x + piece.offset, piece.length, pieces.lines.inner);
    line.each([&](int64_t /*index*/, Total value) { total = folds::combine(fold, total, value); });
    total = combine_team<Team>(fold, total);
    if (lane_in_warp() % Team == 0) totals[item] = total;
  }
}

/// Each member runs through a few neighbours, and the team scans their totals and carries the last
/// on. `starts` is null or what precedes each piece.
template <int Team, class T>
__global__ void accumulate_pieces(helpers::Accumulation accumulation, const T* x, Pieces pieces,
                                  const folds::Running<T>* starts, T* result) {
  using Total = folds::Running<T>;
  constexpr int kEach = 4;
  const Fold fold = accumulation.fold;
  const int member = lane_in_warp() % Team;
  const int64_t step = accumulation.reverse ? -pieces.lines.inner : pieces.lines.inner;
  for (const int64_t item : pieces.items<Team>()) {
    const Pieces::Piece piece = pieces[item];
    const int64_t start = piece.offset - (accumulation.reverse ? (piece.length - 1) * step : 0);
    Total carried = starts == nullptr ? folds::identity<Total>(fold) : starts[item];
    for (int64_t turn = 0; turn < piece.length; turn += Team * kEach) {
      const int64_t first = turn + member * kEach;
      Total values[kEach];
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        values[i] =
            first + i < piece.length ? x[start + (first + i) * step] : folds::identity<T>(fold);
      }
      Total running = carried;
      if constexpr (Team > 1) {
        Total total = member == 0 ? carried : folds::identity<Total>(fold);
#pragma unroll
        for (const Total value : values) total = folds::combine(fold, total, value);
        for (int distance = 1; distance < Team; distance *= 2) {
          const Total earlier = __shfl_up_sync(kAllLanes, total, distance);
          if (member >= distance) total = folds::combine(fold, earlier, total);
        }
        const Total previous = __shfl_up_sync(kAllLanes, total, 1);
        if (member > 0) running = previous;
        carried = __shfl_sync(kAllLanes, total, Team - 1);
      }
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        const Total before = running;
        running = folds::combine(fold, running, values[i]);
        if (first + i >= piece.length) continue;
        result[start + (first + i) * step] =
            static_cast<T>(accumulation.exclusive ? before : running);
      }
      if constexpr (Team == 1) carried = running;
    }
  }
}

void accumulate(const LaunchContext& context, const helpers::Accumulation& accumulation,
                const Tensor& x, const Tensor& result) {
  const Pieces pieces(x);
  const bool by_warps = pieces.lines.suit_warps();
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    using Total = folds::Running<T>;
    Tensor starts;
    if (pieces.each > 1) {
      starts = pieces.one_for_each(x, kDTypeOf<Total>);
      launch(context, pieces.grid(), by_warps ? total_pieces<kWarpSize, T> : total_pieces<1, T>,
             accumulation.fold, x.data<T>(), pieces, starts.mutable_data<Total>());
      helpers::Accumulation of_totals = accumulation;
      of_totals.exclusive = true;
      accumulate(context, of_totals, starts, starts);
    }
    launch(context, pieces.grid(),
           by_warps ? accumulate_pieces<kWarpSize, T> : accumulate_pieces<1, T>, accumulation,
           x.data<T>(), pieces, data_or_null<Total>(starts), result.mutable_data<T>());
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::fold, fold);
REGISTER_CUDA_HELPER(helpers::find_in_lines, find_in_lines);
REGISTER_CUDA_HELPER(helpers::accumulate, accumulate);

}  // namespace ndops::cuda
