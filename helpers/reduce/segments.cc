#include "core/slots/segments.h"

#include "core/allocator.h"
#include "helpers/reduce/lines.h"

namespace ndops::cpu {
namespace {

/// Threads take strips of columns, so each total meets its rows in order.
constexpr int64_t kSegmentStripWidth = 64;

template <Fold F, class T>
void fold_strip(const T* x, const int64_t* ids, int64_t rows, int64_t stride, int64_t width,
                int64_t segments, folds::Running<T>* totals) {
  using Total = folds::Running<T>;
  std::fill_n(totals, segments * width, folds::identity<Total>(F));
  for (int64_t row = 0; row < rows; ++row, x += stride) {
    if (ids[row] < 0 || ids[row] >= segments) continue;
    Total* own = totals + ids[row] * width;
    for (int64_t i = 0; i < width; ++i) own[i] = folds::combine<Total>(F, own[i], x[i]);
  }
}

void fold_segments(const LaunchContext& context, const helpers::SegmentFolding& folding,
                   const Tensor& x, const Tensor& ids, const Tensor& result) {
  const int64_t rows = x.dim(0);
  const int64_t width = x.dim(1);
  const int64_t segments = result.dim(0);
  const int64_t* owners = ids.data<int64_t>();
  const Scratch<int64_t> counts(segments);
  std::fill_n(counts.data(), segments, 0);
  for (int64_t row = 0; row < rows; ++row) {
    if (owners[row] >= 0 && owners[row] < segments) ++counts[owners[row]];
  }
  dispatch<kFoldingTypes>(x.dtype(), [&]<class T>() {
    auto kernel = fold_strip<Fold::sum, T>;
    if (folding.fold == Fold::product) kernel = fold_strip<Fold::product, T>;
    if (folding.fold == Fold::max) kernel = fold_strip<Fold::max, T>;
    if (folding.fold == Fold::min) kernel = fold_strip<Fold::min, T>;
    for_each_strip(
        context, x.reshape({1, rows, width}), kSegmentStripWidth, [&](const LineStrip& strip) {
          const Scratch<folds::Running<T>> totals(segments * strip.width);
          kernel(x.data<T>() + strip.offset, owners, rows, width, strip.width, segments,
                 totals.data());
          T* target = result.mutable_data<T>() + strip.offset;
          for (int64_t segment = 0; segment < segments; ++segment, target += width) {
            for (int64_t i = 0; i < strip.width && counts[segment] > 0; ++i) {
              target[i] = folding.finish<T>(totals[segment * strip.width + i], counts[segment]);
            }
          }
        });
  });
}

}  // namespace

REGISTER_HELPER(helpers::fold_segments, cpu, fold_segments);

}  // namespace ndops::cpu
