// Finds a strip's components without ever visiting a single pixel: vector compares give bit masks,
// the masks give each contact between two runs exactly once, and counting bits gives the runs'
// numbers.

#include <algorithm>
#include <bit>
#include <cmath>

#include "helpers/components/padded_rows.h"
#include "helpers/components/strip.h"
#include "helpers/prefetch.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "helpers/components/pixel_masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE uint32_t count_bits(uint64_t bits) {
  return static_cast<uint32_t>(std::popcount(bits));
}

/// The pixels whose left neighbour is foreground, given the foreground of a word and of the one
/// before it. Every comparison is masked by such stored bits: that ends runs at the row's edge, and
/// keeps run numbers in range even if the caller changes the pixels while they are read.
HWY_INLINE uint64_t right_of(uint64_t foreground, uint64_t previous) {
  return foreground << 1 | previous >> 63;
}

/// Fills the words of one row, and returns its number of runs.
template <class Pixels>
HWY_NOINLINE uint32_t find_runs(const typename Pixels::Element* row, int64_t width,
                                RunWord* words) {
  uint32_t runs = 0;
  uint64_t previous = 0;
  for (int64_t w = 0; w * kWordPixels < width; ++w) {
    const auto* at = row + w * kWordPixels;
    prefetch<kWordPixels * sizeof(*at)>(at);
    const uint64_t foreground = Pixels::foreground(at) & pixels_in_word(w, width);
    const uint64_t continued = Pixels::equal(at, at - 1) & right_of(foreground, previous);
    previous = foreground;
    words[w] = {foreground, foreground & ~continued};
    runs += count_bits(words[w].starts);
  }
  return runs;
}

/// A scanned row.
template <class Pixels>
struct Row {
  const typename Pixels::Element* pixels;
  const RunWord* words;
  uint32_t first_run;
};

/// Calls begins(run, run_above) or meets(run, run_above) once for each two runs that touch.
///
/// A contact shows where the later of the two starts. In
///
///     above   aaa..bb..cc
///     row     .xxxxxxxx..
///
/// x begins under a, meets b, and with diagonals meets c. A run begins under at most one run, and
/// that is reported before its meetings: so it needs no union, only a parent.
template <class Pixels, bool Diagonals, class Begins, class Meets>
HWY_INLINE void find_contacts(Row<Pixels> above, Row<Pixels> row, int64_t width,
                              const Begins& begins, const Meets& meets) {
  // The last run that starts before the word; one below the first, wrapping, until there is one.
  uint32_t run = row.first_run - 1;
  uint32_t run_above = above.first_run - 1;
  for (int64_t w = 0; w * kWordPixels < width; ++w) {
    const uint64_t starts = row.words[w].starts;
    const uint64_t starts_above = above.words[w].starts;
    if ((starts | starts_above) == 0) continue;
    const auto* at = row.pixels + w * kWordPixels;
    const auto* up = above.pixels + w * kWordPixels;
    const uint64_t vertical =
        Pixels::equal(at, up) & row.words[w].foreground & above.words[w].foreground;
    uint64_t beginnings = starts & vertical;
    uint64_t meetings = starts_above & vertical & ~starts;
    if constexpr (Diagonals) {
      const auto after_foreground = [w](const RunWord* words) {
        return right_of(words[w].foreground, w > 0 ? words[w - 1].foreground : 0);
      };
      beginnings |= starts & Pixels::equal(at, up - 1) & after_foreground(above.words);
      meetings |= starts_above & Pixels::equal(at - 1, up) & after_foreground(row.words);
    }
    for (; beginnings != 0; beginnings &= beginnings - 1) {
      const uint64_t through = beginnings ^ (beginnings - 1);
      // Across a corner, the run above is the one of the pixel before.
      const uint64_t through_above = through & (Diagonals ? (through >> 1) | vertical : through);
      begins(run + count_bits(starts & through),
             run_above + count_bits(starts_above & through_above));
    }
    for (; meetings != 0; meetings &= meetings - 1) {
      const uint64_t through = meetings ^ (meetings - 1);
      meets(run + count_bits(starts & (through >> 1)),
            run_above + count_bits(starts_above & through));
    }
    run += count_bits(starts);
    run_above += count_bits(starts_above);
  }
}

HWY_INLINE uint32_t find_root(uint32_t* parents, uint32_t run) {
  // Most roots are within two steps, and taking both blindly is cheaper than a mispredicted exit.
  run = parents[parents[run]];
  while (HWY_UNLIKELY(parents[run] != run)) run = parents[run] = parents[parents[run]];
  return run;
}

/// The earlier root wins, so a component's root is its first run and parents precede children.
HWY_INLINE void unite(uint32_t* parents, uint32_t a, uint32_t b) {
  const uint32_t root_a = find_root(parents, a);
  const uint32_t root_b = find_root(parents, b);
  const uint32_t root = std::min(root_a, root_b);
  parents[root_a] = parents[root_b] = parents[a] = root;
}

/// Replaces each run's parent with its component, and returns how many there are.
HWY_NOINLINE uint32_t number_components(uint32_t* runs, uint32_t run_count) {
  uint32_t components = 0;
  for (uint32_t run = 0; run < run_count; ++run) {
    const uint32_t parent = runs[run];
    // A root finds the next number in its own entry, which avoids a branch.
    runs[run] = components;
    runs[run] = runs[parent];
    components += parent == run ? 1 : 0;
  }
  return components;
}

// The seams are one row in hundreds, so their code is kept small.

[[gnu::cold]] HWY_NOINLINE void keep_last_row(Strip& strip, uint32_t first_run) {
  strip.last_row.assign(strip.runs + first_run, strip.runs + strip.run_count);
}

template <class Pixels, bool Diagonals>
[[gnu::cold]] HWY_NOINLINE void find_contacts_above(PaddedRows<typename Pixels::Element>& pixels,
                                                    int64_t width, Strip& strip) {
  // That row's own words belong to another thread, which may not have got there yet.
  const Scratch<RunWord> words(ceil_divide(width, kWordPixels));
  const Row<Pixels> above{pixels[strip.first_row - 1], words.data(), 0};
  find_runs<Pixels>(above.pixels, width, words.data());
  const auto note = [&](uint32_t run, uint32_t up) {
    strip.contacts_above.push_back({up, strip.runs[run]});
  };
  find_contacts<Pixels, Diagonals>(above, {pixels[strip.first_row], strip.words, 0}, width, note,
                                   note);
}

template <class Pixels, bool Diagonals>
HWY_FLATTEN void label(const Tensor& images, Strip& strip) {
  const int64_t width = images.dim(2);
  const int64_t row_words = ceil_divide(width, kWordPixels);
  PaddedRows<typename Pixels::Element> pixels(images);
  uint32_t* const parents = strip.runs;

  Row<Pixels> above{};
  uint32_t run_count = 0;
  for (int64_t y = 0; y < strip.rows; ++y) {
    RunWord* const words = strip.words + y * row_words;
    const Row<Pixels> row{pixels[strip.first_row + y], words, run_count};
    run_count += find_runs<Pixels>(row.pixels, width, words);
    for (uint32_t run = row.first_run; run < run_count; ++run) parents[run] = run;
    if (y > 0 && run_count > row.first_run) {
      find_contacts<Pixels, Diagonals>(
          above, row, width, [=](uint32_t run, uint32_t up) { parents[run] = parents[up]; },
          [=](uint32_t run, uint32_t up) { unite(parents, run, up); });
    }
    above = row;
  }
  strip.run_count = run_count;
  strip.component_count = number_components(strip.runs, run_count);

  if (strip.has_seam_below) keep_last_row(strip, above.first_run);
  if (strip.has_seam_above) find_contacts_above<Pixels, Diagonals>(pixels, width, strip);
}

template <class Pixels>
void label_as(const Tensor& images, bool diagonals, Strip& strip) {
  diagonals ? label<Pixels, true>(images, strip) : label<Pixels, false>(images, strip);
}

void label_any(const Tensor& images, bool diagonals, Strip& strip) {
  dispatch<kNumbersAndBool>(images.dtype(), [&]<class T>() {
    if constexpr (std::is_same_v<T, bool>) {
      label_as<BoolPixels>(images, diagonals, strip);
    } else if constexpr (std::is_integral_v<T>) {
      label_as<NumberPixels<std::make_unsigned_t<T>>>(images, diagonals, strip);
    } else if constexpr (std::is_floating_point_v<T>) {
      label_as<NumberPixels<T>>(images, diagonals, strip);
    } else {
      label_as<HalfPixels<T(INFINITY).bits>>(images, diagonals, strip);
    }
  });
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(label_any);

void label_strip(const Tensor& images, bool diagonals, Strip& strip) {
  HWY_DYNAMIC_DISPATCH(label_any)(images, diagonals, strip);
}

}  // namespace ndops::cpu
#endif
