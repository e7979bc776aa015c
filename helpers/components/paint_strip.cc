// Turns a strip's runs back into pixels, without a branch that depends on the image.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "helpers/components/padded_rows.h"
#include "helpers/components/strip.h"
#include "helpers/prefetch.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// For each pattern of run starts, which of the last Lanes runs each lane belongs to.
template <class Label, int Lanes>
constexpr auto run_shuffles() {
  std::array<std::array<Label, Lanes>, 1 << Lanes> table{};
  for (unsigned starts = 0; starts < table.size(); ++starts) {
    for (int lane = 0; lane < Lanes; ++lane) {
      table[starts][lane] = Lanes - 1 - std::popcount(starts >> (lane + 1));
    }
  }
  return table;
}

/// Writes 64 pixels, and steps `labels` past the labels of the runs that start among them.
///
/// A vector of pixels meets at most a vector of consecutive runs, so one load and one shuffle
/// spread their labels. Eight lanes keep the table of shuffles small, and outrun memory already.
template <class Label>
HWY_INLINE void paint_word(const RunWord& word, const Label*& labels, Label* out) {
  const hn::CappedTag<Label, kRowLabelSlack> d;
  constexpr int kLanes = hn::MaxLanes(d);
  alignas(64) static constexpr auto kShuffles = run_shuffles<Label, kLanes>();
  // Loading bytes leaves the shift units free.
  static_assert(std::endian::native == std::endian::little);
  const auto bits_at = [](const uint64_t& bits, int x) -> uint8_t {
    return (reinterpret_cast<const uint8_t*>(&bits)[x / 8] >> (x % 8)) & ((1U << kLanes) - 1);
  };
#pragma GCC unroll 8
  for (int x = 0; x < kWordPixels; x += kLanes) {
    const uint64_t starts = bits_at(word.starts, x);
    const uint64_t foreground = bits_at(word.foreground, x);
    labels += std::popcount(starts);
    const auto spread = hn::TableLookupLanes(hn::LoadU(d, labels - kLanes),
                                             hn::SetTableIndices(d, kShuffles[starts].data()));
    const auto shown = hn::LoadMaskBits(d, reinterpret_cast<const uint8_t*>(&foreground));
    hn::StoreU(hn::IfThenElseZero(shown, spread), d, out + x);
  }
}

template <class Label>
HWY_FLATTEN void paint(const Strip& strip, const Label* component_labels, Label* row_scratch,
                       const Tensor& labels) {
  const int64_t width = labels.dim(2);
  const int64_t row_words = ceil_divide(width, kWordPixels);
  const int64_t whole_words = width / kWordPixels;
  Label* const pixels = labels.mutable_data<Label>() + strip.first_row * width;
  Label* const row_labels = row_scratch + kRowLabelSlack;
  // The pixels that are painted a little later: in a row above, unless that would not stay cached.
  const int64_t row_bytes = width * int64_t{sizeof(Label)};
  const int64_t lookahead = row_bytes > 16 * kPrefetchBytes
                                ? kPrefetchBytes
                                : -ceil_divide(kPrefetchBytes, row_bytes) * row_bytes;

  // Bottom up: there are never more runs than pixels, so a row overwrites only runs that are done.
  const uint32_t* runs = strip.runs + strip.run_count;
  for (int64_t y = strip.rows - 1; y >= 0; --y) {
    const RunWord* words = strip.words + y * row_words;
    int64_t run_count = 0;
    for (int64_t w = 0; w < row_words; ++w) run_count += std::popcount(words[w].starts);
    runs -= run_count;
    for (int64_t run = 0; run < run_count; ++run) row_labels[run] = component_labels[runs[run]];

    const Label* next = row_labels;
    Label* out = pixels + y * width;
    for (int64_t w = 0; w < whole_words; ++w, out += kWordPixels) {
      prefetch<kWordPixels * sizeof(Label)>(out, lookahead);
      paint_word(words[w], next, out);
    }
    if (whole_words < row_words) {
      alignas(64) std::array<Label, kWordPixels> last;
      paint_word(words[whole_words], next, last.data());
      std::memcpy(out, last.data(), width % kWordPixels * sizeof(Label));
    }
  }
}

void paint_any(const Strip& strip, const void* component_labels, void* row_scratch,
               const Tensor& labels) {
  dispatch<kIndices>(labels.dtype(), [&]<class Label>() {
    paint(strip, static_cast<const Label*>(component_labels), static_cast<Label*>(row_scratch),
          labels);
  });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(paint_any);

void paint_strip(const Strip& strip, const void* component_labels, void* row_scratch,
                 const Tensor& labels) {
  HWY_DYNAMIC_DISPATCH(paint_any)(strip, component_labels, row_scratch, labels);
}

}  // namespace ndops::cpu
#endif
