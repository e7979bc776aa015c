#include <array>

#include "core/slots/norm.h"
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

/// The lines that are worked on side by side.
constexpr int64_t kStripWidth = 256;
/// A lane adds up so many exponentials before they join a total in double.
constexpr int64_t kSumLength = 64;

// Both forms take three sweeps: the maximum; the sum of the exponentials, which for a softmax are
// stored; and the result. The later two find their data in the cache.

template <class T>
void softmax_row(const T* x, T* result, int64_t length, bool logarithm) {
  constexpr int64_t kN = kLanes<T>;
  const Vector<T> largest = splat(fold_row<Fold::max>(x, length));
  double total = 0;
  for (int64_t i = 0; i < length;) {
    const int64_t end = std::min(length, i + kSumLength * kN);
    Vector<T> sums = splat<T>(0);
    for (; i + kN <= end; i += kN) {
      // Memory would idle during this sweep, so it fetches the next row.
      prefetch<64>(x + i, length * sizeof(T));
      prefetch<64>(result + i, length * sizeof(T));
      const Vector<T> powers = exp_lanes<true>(hn::Sub(load(x + i), largest));
      sums = hn::Add(sums, powers);
      if (!logarithm) store(powers, result + i);
    }
    if (const int64_t rest = end - i; rest > 0) {
      const Vector<T> powers = exp_lanes<true>(
          first_lanes(hn::Sub(load(x + i, rest), largest), rest, folds::identity<T>(Fold::max)));
      sums = hn::Add(sums, powers);
      if (!logarithm) store(powers, result + i, rest);
      i = end;
    }
    total += combine_lanes<Fold::sum>(sums);
  }
  const Vector<T> last =
      splat(logarithm ? std::log(static_cast<T>(total)) : 1 / static_cast<T>(total));
  for_each_vector<T>(length, [&](int64_t i, auto count) HWY_ATTR {
    store(logarithm ? hn::Sub(hn::Sub(load(x + i, count), largest), last)
                    : hn::Mul(load(result + i, count), last),
          result + i, count);
  });
}

template <class T>
void softmax_strip(const T* x, T* result, int64_t length, int64_t stride, int64_t width,
                   bool logarithm) {
  HWY_ALIGN std::array<T, kStripWidth> largest{};
  HWY_ALIGN std::array<T, kStripWidth> sums{};
  std::array<double, kStripWidth> totals{};
  fold_kernels(Fold::max, kDTypeOf<T>)
      .down_columns({x, length, width, stride, nullptr, largest.data()});
  for (int64_t row = 0; row < length; ++row) {
    for_each_vector<T>(width, [&](int64_t i, auto count) HWY_ATTR {
      const int64_t at = row * stride + i;
      const Vector<T> powers = exp_lanes<true>(hn::Sub(load(x + at, count), load(&largest[i])));
      store(hn::Add(load(&sums[i]), powers), &sums[i]);
      if (!logarithm) store(powers, result + at, count);
    });
    if ((row + 1) % kSumLength == 0 || row + 1 == length) {
      for (int64_t i = 0; i < width; ++i) totals[i] += std::exchange(sums[i], T{0});
    }
  }
  std::array<T, kStripWidth>& last = sums;
  for (int64_t i = 0; i < width; ++i) {
    last[i] = logarithm ? std::log(static_cast<T>(totals[i])) : 1 / static_cast<T>(totals[i]);
  }
  for (int64_t row = 0; row < length; ++row) {
    for_each_vector<T>(width, [&](int64_t i, auto count) HWY_ATTR {
      const int64_t at = row * stride + i;
      store(logarithm ? hn::Sub(hn::Sub(load(x + at, count), load(&largest[i])), load(&last[i]))
                      : hn::Mul(load(result + at, count), load(&last[i])),
            result + at, count);
    });
  }
}

void softmax_lines(const LaunchContext& context, const Tensor& x, bool logarithm,
                   const Tensor& result) {
  const int64_t length = x.dim(1);
  const int64_t inner = x.dim(2);
  dispatch<kFoldingFloats>(x.dtype(), [&]<class T>() {
    const T* from = x.data<T>();
    if (inner == 1) {
      return context.parallel_for(
          x.dim(0), ceil_divide(kGrainElements, length), [&](int64_t begin, int64_t end) {
            write_rows<T>(result, length, begin, end, [&](int64_t row, T* place) {
              softmax_row(from + row * length, place, length, logarithm);
            });
          });
    }
    T* to = result.mutable_data<T>();
    for_each_strip(context, x, kStripWidth, [&](const LineStrip& strip) {
      softmax_strip(from + strip.offset, to + strip.offset, length, inner, strip.width, logarithm);
    });
  });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(softmax_lines);

void softmax(const LaunchContext& context, const Tensor& x, bool logarithm, const Tensor& result) {
  HWY_DYNAMIC_DISPATCH(softmax_lines)(context, x, logarithm, result);
}

}  // namespace

REGISTER_HELPER(helpers::softmax, cpu, softmax);

}  // namespace ndops::cpu
#endif
