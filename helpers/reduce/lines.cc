// Kernels that walk along each line in order.

#include "helpers/reduce/lines.h"

#include <array>

#include "core/slots/reduce.h"
#include "helpers/reduce/fold_kernels.h"
#include "helpers/reduce/line_kernels.h"

namespace ndops::cpu {
namespace {

constexpr int64_t kLinesAtOnce = 256;

template <class T>
void find_in_strip(const T* x, int64_t length, int64_t stride, int64_t width, const T* wanted,
                   bool last, int64_t* indices) {
  // The match that is seen last stays, so the walk goes towards the end that wins.
  for (int64_t step = 0; step < length; ++step) {
    const int64_t index = last ? step : length - 1 - step;
    const T* row = x + index * stride;
    for (int64_t i = 0; i < width; ++i) {
      if (folds::is_match(row[i], wanted[i])) indices[i] = index;
    }
  }
}

void find_in_lines(const LaunchContext& context, const Tensor& x, const Tensor& wanted, bool last,
                   const Tensor& indices) {
  const int64_t length = x.dim(1);
  const int64_t inner = x.dim(2);
  int64_t* found = indices.mutable_data<int64_t>();
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    const T* values = x.data<T>();
    const T* goals = wanted.data<T>();
    for_each_strip(context, x, kLinesAtOnce, [&](const LineStrip& strip) {
      if constexpr (std::is_same_v<T, float>) {
        if (inner == 1) {
          found[strip.line] = find_in_row(values + strip.offset, length, goals[strip.line], last);
          return;
        }
      }
      find_in_strip(values + strip.offset, length, inner, strip.width, goals + strip.line, last,
                    found + strip.line);
    });
  });
}

/// `step` leads from an element of a line to the next. Width is the most lines.
template <Fold F, int64_t Width, class T>
void accumulate_strip(const T* x, T* result, int64_t length, int64_t step, int64_t width,
                      bool exclusive) {
  using Total = folds::Running<T>;
  std::array<Total, Width> totals;
  totals.fill(folds::identity<Total>(F));
  for (int64_t index = 0; index < length; ++index) {
    for (int64_t i = 0; i < (Width == 1 ? 1 : width); ++i) {
      const Total before = totals[i];
      totals[i] = folds::combine<Total>(F, before, x[index * step + i]);
      result[index * step + i] = static_cast<T>(exclusive ? before : totals[i]);
    }
  }
}

void accumulate(const LaunchContext& context, const helpers::Accumulation& accumulation,
                const Tensor& x, const Tensor& result) {
  if (accumulation.fold == Fold::sum && x.dtype() == DType::float32) {
    return accumulate_float_sums(context, accumulation, x, result);
  }
  const int64_t length = x.dim(1);
  const int64_t inner = x.dim(2);
  const int64_t start = accumulation.reverse ? (length - 1) * inner : 0;
  const bool sums = accumulation.fold == Fold::sum;
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    auto kernel = sums ? accumulate_strip<Fold::sum, kLinesAtOnce, T>
                       : accumulate_strip<Fold::product, kLinesAtOnce, T>;
    if (inner == 1) {
      kernel = sums ? accumulate_strip<Fold::sum, 1, T> : accumulate_strip<Fold::product, 1, T>;
    }
    const T* values = x.data<T>() + start;
    T* totals = result.mutable_data<T>() + start;
    for_each_strip(context, x, kLinesAtOnce, [&](const LineStrip& strip) {
      kernel(values + strip.offset, totals + strip.offset, length,
             accumulation.reverse ? -inner : inner, strip.width, accumulation.exclusive);
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::find_in_lines, cpu, find_in_lines);
REGISTER_HELPER(helpers::accumulate, cpu, accumulate);

}  // namespace ndops::cpu
