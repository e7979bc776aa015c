// The float32 kernels that walk along lines, for each SIMD target. Each reads memory once, in long
// runs.

#include "helpers/reduce/line_kernels.h"

#include "core/slots/shortcuts.h"
#include "helpers/elementwise/kernels.h"
#include "helpers/elementwise/streaming.h"
#include "helpers/prefetch.h"
#include "helpers/reduce/fold_kernels.h"
#include "helpers/reduce/lines.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/reduce/vector_folds-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// The most lines side by side; what is carried along them stays in L1.
constexpr int64_t kWidestStrip = 2048;
constexpr int64_t kCacheLineFloats = 16;

/// As wide as leaves each thread a strip.
int64_t strip_width(const LaunchContext& context, const Tensor& x) {
  int64_t strips = ceil_divide(x.dim(2), kWidestStrip);
  if (x.size() >= 2 * kGrainElements) {
    strips = round_up(strips, ceil_divide(context.thread_count(), x.dim(0)));
  }
  return round_up(ceil_divide(x.dim(2), strips), kCacheLineFloats);
}

template <Fold F>
void find_down_columns(const float* x, int64_t length, int64_t stride, int64_t width, bool last,
                       int64_t* indices) {
  const hn::ScalableTag<int32_t> places;
  HWY_ALIGN float best[kWidestStrip];
  HWY_ALIGN int32_t found[kWidestStrip];
  for_each_vector<float>(width, [&](int64_t i, auto count) HWY_ATTR {
    store(load(x + (last ? length - 1 : 0) * stride + i, count), best + i);
    store(hn::Set(places, static_cast<int32_t>(last ? length - 1 : 0)), found + i);
  });
  // The walk starts from the end that wins a tie.
  for (int64_t step = 1; step < length; ++step) {
    const int64_t index = last ? length - 1 - step : step;
    const float* const row = x + index * stride;
    const Vector<int32_t> here = hn::Set(places, static_cast<int32_t>(index));
    const int64_t next_row = (last ? -stride : stride) * int64_t{sizeof(float)};
    for_each_vector<float>(width, [&](int64_t i, auto count) HWY_ATTR {
      prefetch<64>(row + i, next_row);
      const Vector<float> value = load(row + i, count);
      const Vector<float> held = load(best + i);
      const auto stays =
          hn::Or(F == Fold::max ? hn::Le(value, held) : hn::Ge(value, held), hn::IsNaN(held));
      store(hn::IfThenElse(stays, held, value), best + i);
      store(hn::IfThenElse(hn::RebindMask(places, stays), load(found + i), here), found + i);
    });
  }
  std::copy_n(found, width, indices);
}

template <Fold F>
void find_along_rows(const float* x, int64_t rows, int64_t length, bool last, int64_t* indices) {
  constexpr int64_t kN = kLanes<float>;
  const hn::ScalableTag<float> d;
  for (int64_t row = 0; row < rows; ++row, x += length) {
    const float extreme = fold_row<F>(x, length);
    // While this row is searched in the cache, the next one is fetched.
    int64_t passed = 0;
    for (; !last && passed + kN <= length; passed += kN) {
      prefetch<64>(x + passed, length * int64_t{sizeof(float)});
      const Vector<float> values = load(x + passed);
      const auto matches = hn::Or(hn::Eq(values, splat(extreme)), hn::IsNaN(values));
      if (hn::AllFalse(d, matches)) continue;
      passed += hn::FindFirstTrue(d, matches);
      break;
    }
    indices[row] = !last && folds::is_match(x[passed], extreme)
                       ? passed
                       : passed + find_in_row(x + passed, length - passed, extreme, last);
  }
}

void find_extremes_in(const LaunchContext& context, Fold fold, const Tensor& x, bool last,
                      const Tensor& indices) {
  const int64_t length = x.dim(1);
  const int64_t inner = x.dim(2);
  const float* const values = x.data<float>();
  auto* const found = indices.mutable_data<int64_t>();
  if (inner == 1) {
    const auto find = fold == Fold::max ? find_along_rows<Fold::max> : find_along_rows<Fold::min>;
    context.parallel_for(x.dim(0), ceil_divide(kGrainElements, length),
                         [&](int64_t begin, int64_t end) {
                           find(values + begin * length, end - begin, length, last, found + begin);
                         });
    return;
  }
  const auto find = fold == Fold::max ? find_down_columns<Fold::max> : find_down_columns<Fold::min>;
  for_each_strip(context, x, strip_width(context, x), [&](const LineStrip& strip) {
    find(values + strip.offset, length, inner, strip.width, last, found + strip.line);
  });
}

template <bool Exclusive>
void sum_down_columns(const float* x, float* result, int64_t length, int64_t step, int64_t width,
                      bool streams) {
  HWY_ALIGN double totals[kWidestStrip];
  HWY_ALIGN float staged[kWidestStrip];
  const RunWriter writer(streams);
  std::fill_n(totals, width, folds::identity<double>(Fold::sum));
  const auto add = [&](int64_t first, int64_t count, float* sums) HWY_ATTR {
    NDOPS_INDEPENDENT_ITERATIONS
    for (int64_t i = first; i < first + count; ++i) {
      const double before = totals[i];
      totals[i] = before + x[i];
      sums[i] = static_cast<float>(Exclusive ? before : totals[i]);
    }
  };
  constexpr int64_t kRun = 4 * kCacheLineFloats;
  for (int64_t index = 0; index < length; ++index, x += step, result += step) {
    float* const sums = streams ? staged : result;
    int64_t i = 0;
    for (; i + kRun <= width; i += kRun) {
      prefetch<kRun * sizeof(float)>(x + i, step * int64_t{sizeof(float)});
      if (!streams) prefetch<kRun * sizeof(float)>(result + i, step * int64_t{sizeof(float)});
      add(i, kRun, sums);
    }
    add(i, width - i, sums);
    if (streams) writer.copy(staged, result, width * int64_t{sizeof(float)});
  }
}

/// Several rows at once, since each addition waits for the one before it.
template <bool Exclusive, int Rows>
void sum_along_rows(const float* x, float* result, int64_t length, int64_t step) {
  double totals[Rows];
  for (double& total : totals) total = folds::identity<double>(Fold::sum);
  for (int64_t index = 0; index < length; ++index, x += step, result += step) {
    if (index % kCacheLineFloats == 0) {
      NDOPS_UNROLL for (int row = 0; row < Rows; ++row) {
        prefetch<64>(x + row * length, step * kPrefetchBytes / Rows);
        prefetch<64>(result + row * length, step * kPrefetchBytes / Rows);
      }
    }
    double terms[Rows];
    NDOPS_UNROLL for (int row = 0; row < Rows; ++row) terms[row] = x[row * length];
    NDOPS_UNROLL for (int row = 0; row < Rows; ++row) {
      const double before = totals[row];
      totals[row] += terms[row];
      result[row * length] = static_cast<float>(Exclusive ? before : totals[row]);
    }
  }
}

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && HWY_HAVE_FLOAT64
/// The usual case, forwards and inclusive. Within a vector, each lane adds the one 1, 2 and 4
/// before it, so that only one addition a vector waits for the vector before.
void sum_row_in_vectors(const float* x, float* result, int64_t length) {
  constexpr int64_t kN = kLanes<double>;
  const hn::ScalableTag<double> d;
  const hn::Rebind<float, decltype(d)> floats;
  const hn::RebindToSigned<decltype(d)> lanes;
  const auto last_lane = hn::IndicesFromVec(d, hn::Set(lanes, kN - 1));
  Vector<double> total = hn::Set(d, folds::identity<double>(Fold::sum));
  int64_t i = 0;
  for (; i + kN <= length; i += kN) {
    prefetch<64>(x + i);
    prefetch<64>(result + i);
    Vector<double> sums = hn::PromoteTo(d, hn::LoadU(floats, x + i));
    NDOPS_UNROLL for (int distance = 1; distance < kN; distance *= 2) {
      const auto earlier =
          hn::IndicesFromVec(d, hn::Max(hn::Iota(lanes, -distance), hn::Zero(lanes)));
      sums =
          hn::IfThenElse(hn::FirstN(d, distance), sums, sums + hn::TableLookupLanes(sums, earlier));
    }
    hn::StoreU(hn::DemoteTo(floats, total + sums), floats, result + i);
    total = total + hn::TableLookupLanes(sums, last_lane);
  }
  for (double rest = hn::GetLane(total); i < length; ++i)
    result[i] = static_cast<float>(rest += x[i]);
}
#endif

template <bool Exclusive>
void sum_lines(const LaunchContext& context, bool reverse, const Tensor& x, const Tensor& result) {
  constexpr int kRows = 4;
  const int64_t length = x.dim(1);
  const int64_t inner = x.dim(2);
  const int64_t step = reverse ? -inner : inner;
  const float* const from = x.data<float>() + (reverse ? (length - 1) * inner : 0);
  float* const to = result.mutable_data<float>() + (reverse ? (length - 1) * inner : 0);
  if (inner > 1) {
    return for_each_strip(context, x, strip_width(context, x), [&](const LineStrip& strip) {
      sum_down_columns<Exclusive>(from + strip.offset, to + strip.offset, length, step, strip.width,
                                  is_worth_streaming(result, strip.width * int64_t{sizeof(float)}));
    });
  }
  context.parallel_for(
      x.dim(0), ceil_divide(kGrainElements, length), [&](int64_t row, int64_t end) {
#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128 && HWY_HAVE_FLOAT64
        if (!Exclusive && !reverse && length >= kCacheLineFloats) {
          return write_rows<float>(result, length, row, end, [&](int64_t line, float* place) {
            sum_row_in_vectors(from + line * length, place, length);
          });
        }
#endif
        for (; row + kRows <= end; row += kRows) {
          sum_along_rows<Exclusive, kRows>(from + row * length, to + row * length, length, step);
        }
        for (; row < end; ++row) {
          sum_along_rows<Exclusive, 1>(from + row * length, to + row * length, length, step);
        }
      });
}

void accumulate_sums(const LaunchContext& context, const helpers::Accumulation& accumulation,
                     const Tensor& x, const Tensor& result) {
  const auto sum = accumulation.exclusive ? sum_lines<true> : sum_lines<false>;
  sum(context, accumulation.reverse, x, result);
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(find_extremes_in);
HWY_EXPORT(accumulate_sums);

void find_extremes(const LaunchContext& context, Fold fold, const Tensor& x, bool last,
                   const Tensor& indices) {
  HWY_DYNAMIC_DISPATCH(find_extremes_in)(context, fold, x, last, indices);
}

}  // namespace

REGISTER_HELPER(helpers::find_extremes, cpu, find_extremes);

void accumulate_float_sums(const LaunchContext& context, const helpers::Accumulation& accumulation,
                           const Tensor& x, const Tensor& result) {
  HWY_DYNAMIC_DISPATCH(accumulate_sums)(context, accumulation, x, result);
}

}  // namespace ndops::cpu
#endif
