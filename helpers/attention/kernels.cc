#include "helpers/attention/kernels.h"

#include <utility>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/reduce/vector_folds-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

#if HWY_TARGET != HWY_SCALAR
/// Four floats from `column` of every fourth row, from the first on, as one vector.
template <class D>
HWY_INLINE hn::Vec<D> load_quads(D d, const float* const* rows, int64_t column) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    return hn::LoadU(d, rows[0] + column);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_quads(half, rows + hn::MaxLanes(half), column),
                       load_quads(half, rows, column));
  }
}

/// Transposes a vector's worth of rows, four columns at a time, and returns the columns done.
/// Loading them in quads leaves only shuffles within 128 bits.
HWY_INLINE int64_t transpose_quads(const float* const* rows, int64_t depth, float scale,
                                   StridedRows<float> panel) {
  const hn::ScalableTag<float> d;
  const hn::Repartition<double, decltype(d)> pairs;
  int64_t column = 0;
  for (; column + 4 <= depth; column += 4) {
    const auto r0 = load_quads(d, rows, column);
    const auto r1 = load_quads(d, rows + 1, column);
    const auto r2 = load_quads(d, rows + 2, column);
    const auto r3 = load_quads(d, rows + 3, column);
    const auto store_two = [&](Vector<float> upper, Vector<float> lower, int64_t row) HWY_ATTR {
      const auto a = hn::BitCast(pairs, hn::Mul(upper, splat(scale)));
      const auto b = hn::BitCast(pairs, hn::Mul(lower, splat(scale)));
      store(hn::BitCast(d, hn::InterleaveLower(pairs, a, b)), panel[row]);
      store(hn::BitCast(d, hn::InterleaveUpper(pairs, a, b)), panel[row + 1]);
    };
    store_two(hn::InterleaveLower(d, r0, r1), hn::InterleaveLower(d, r2, r3), column);
    store_two(hn::InterleaveUpper(d, r0, r1), hn::InterleaveUpper(d, r2, r3), column + 2);
  }
  return column;
}
#endif

template <class T>
void pack_keys(StridedRows<const T> keys, int64_t count, int64_t depth, T scale, T* panel) {
  constexpr int64_t kN = kLanes<T>;
  for (int64_t first = 0; first < count; first += kN) {
    const StridedRows<T> target{panel + first, round_up(count, kN)};
    // The padding repeats the last key; its products are hidden.
    const T* rows[kN];
    for (int64_t i = 0; i < kN; ++i) rows[i] = keys[std::min(first + i, count - 1)];
    int64_t column = 0;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (std::is_same_v<T, float>) column = transpose_quads(rows, depth, scale, target);
#endif
    for (; column < depth; ++column) {
      for (int64_t i = 0; i < kN; ++i) target[column][i] = rows[i][column] * scale;
    }
  }
}

template <class T>
void pack_values(StridedRows<const T> values, int64_t count, int64_t columns, T* panel) {
  for (int64_t row = 0; row < count; ++row, panel += round_up(columns, kLanes<T>)) {
    for_each_vector<T>(columns, [&](int64_t i, auto lanes)
                                    HWY_ATTR { store(load(values[row] + i, lanes), panel + i); });
  }
}

template <class T>
void cap_scores(T* scores, int64_t count, T softcap) {
  for (int64_t i = 0; i < count; i += kLanes<T>) {
    const int64_t lanes = std::min(count - i, kLanes<T>);
    Vector<T> capped = hn::Div(load(scores + i, lanes), splat(softcap));
    if constexpr (std::is_same_v<T, float>) {
      capped = vector_math::tanh(hn::ScalableTag<T>(), capped);
    } else {
      capped = each_lane(capped, [](double lane) { return std::tanh(lane); });
    }
    store(hn::Mul(capped, splat(softcap)), scores + i);
  }
}

/// Adds the mask to the first `visible` scores, hides the others up to `padded`, and returns the
/// largest. That may miss a NaN, which then spoils the total instead.
template <bool Masked, class T>
HWY_INLINE T mask_scores(T* scores, const T* mask, int64_t visible, int64_t padded) {
  constexpr int64_t kN = kLanes<T>;
  constexpr T kHidden = folds::identity<T>(Fold::max);
  Vector<T> largest = splat(kHidden);
  int64_t i = 0;
  for (; i + kN <= visible; i += kN) {
    Vector<T> values = load(scores + i);
    if constexpr (Masked) {
      values = hn::Add(values, load(mask + i));
      store(values, scores + i);
    }
    largest = hn::Max(largest, values);
  }
  for (; i < padded; i += kN) {
    const int64_t lanes = std::max<int64_t>(visible - i, 0);
    Vector<T> values = load(scores + i);
    if constexpr (Masked) {
      if (lanes > 0) values = hn::Add(values, load(mask + i, lanes));
    }
    values = first_lanes(values, lanes, kHidden);
    store(values, scores + i);
    largest = hn::Max(largest, values);
  }
  return hn::GetLane(hn::MaxOfLanes(hn::ScalableTag<T>(), largest));
}

/// What is taken from a query's scores: nothing while all are hidden, as that would make NaN.
template <class T>
T shift_for(T largest) {
  return largest == folds::identity<T>(Fold::max) ? 0 : largest;
}

template <class T>
void weigh(const ScoreBlock<T>& given) {
  constexpr int64_t kN = kLanes<T>;
  const ScoreBlock<T> block = given;
  const int64_t padded = round_up(block.keys, kN);
  // Two loops over the queries, so that no query's exponentials wait for its maximum.
  for (int64_t query = 0; query < block.queries; ++query) {
    T* scores = block.scores[query];
    const int64_t visible = std::clamp<int64_t>(block.visible + query, 0, block.keys);
    if (block.softcap > 0) cap_scores(scores, visible, block.softcap);
    const T found = block.mask.data == nullptr
                        ? mask_scores<false, T>(scores, nullptr, visible, padded)
                        : mask_scores<true>(scores, block.mask[query], visible, padded);
    if (block.sums.data == nullptr) {
      block.largest[query] = found;
      block.totals[query] = 0;
    } else if (found > block.largest[query]) {
      const T factor = std::exp(std::exchange(block.largest[query], found) - found);
      block.totals[query] *= factor;
      for (int64_t i = 0; i < block.sums.stride; i += kN) {
        store(hn::Mul(load(block.sums[query] + i), splat(factor)), block.sums[query] + i);
      }
    }
  }
  for (int64_t query = 0; query < block.queries; ++query) {
    T* scores = block.scores[query];
    const Vector<T> shift = splat(shift_for(block.largest[query]));
    Vector<T> total = splat<T>(0);
    for (int64_t i = 0; i < padded; i += kN) {
      const Vector<T> weights = exp_lanes<true>(hn::Sub(load(scores + i), shift));
      store(weights, scores + i);
      total = hn::Add(total, weights);
    }
    block.totals[query] += combine_lanes<Fold::sum>(total);
  }
}

template <class T>
void finish_rows(StridedRows<const T> sums, const T* totals, int64_t rows, int64_t columns,
                 bool zero_if_none, StridedRows<T> result) {
  for (int64_t row = 0; row < rows; ++row) {
    if (zero_if_none && totals[row] == 0) {
      std::fill_n(result[row], columns, T{0});
      continue;
    }
    const Vector<T> factor = splat(1 / totals[row]);
    for_each_vector<T>(columns, [&](int64_t i, auto lanes) HWY_ATTR {
      store(hn::Mul(load(sums[row] + i, lanes), factor), result[row] + i, lanes);
    });
  }
}

template <class T>
constexpr AttentionKernels<T> kAttentionKernels{pack_keys<T>, pack_values<T>, weigh<T>,
                                                finish_rows<T>};

std::pair<AttentionKernels<float>, AttentionKernels<double>> attention_kernels() {
  return {kAttentionKernels<float>, kAttentionKernels<double>};
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(attention_kernels);

template <class T>
AttentionKernels<T> AttentionKernels<T>::best() {
  return std::get<AttentionKernels<T>>(HWY_DYNAMIC_DISPATCH(attention_kernels)());
}

template struct AttentionKernels<float>;
template struct AttentionKernels<double>;

}  // namespace ndops::cpu
#endif
