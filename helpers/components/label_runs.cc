#include "helpers/components/label_runs.h"

#include "helpers/components/padded_rows.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/components/pixel_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

template <class Label>
HWY_FLATTEN void mark_labels(const Label* labels, int64_t count, uint64_t* words) {
  const auto changes_at = [&](int64_t x) {
    return ~NumberPixels<Label>::equal(labels + x, labels + x - 1);
  };
  const int64_t whole = count / kWordPixels;
  for (int64_t w = 0; w < whole; ++w) words[w] = changes_at(w * kWordPixels);
  const int64_t rest = count % kWordPixels;
  if (rest == 0) return;
  if (whole > 0) {
    words[whole] = changes_at(count - kWordPixels) >> (kWordPixels - rest);
    return;
  }
  words[0] = 0;
  for (int64_t x = 0; x < rest; ++x) words[0] |= uint64_t{labels[x] != labels[x - 1]} << x;
}

void mark_any(const void* labels, DType dtype, int64_t count, uint64_t* words) {
  dispatch<kIndices | DTypeSet{DType::uint8}>(
      dtype, [&]<class Label>() { mark_labels(static_cast<const Label*>(labels), count, words); });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(mark_any);

void mark_changes(const void* labels, DType dtype, int64_t count, uint64_t* words) {
  HWY_DYNAMIC_DISPATCH(mark_any)(labels, dtype, count, words);
}

}  // namespace ndops::cpu
#endif
