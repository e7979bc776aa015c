#include "helpers/window/line_slider.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "core/integer_math.h"
#include "helpers/elementwise/copy.h"

namespace ndops::cpu {
namespace {

/// Two or three buffers of this size are in use at once, beside the rows that stream in.
constexpr int64_t kBandBytes = 6 << 10;
/// From this size, a cell fills a vector on its own.
constexpr int64_t kWideCellBytes = 16;

constexpr int64_t kDirectTerms = 6;
constexpr int64_t kRadix = 4;
constexpr int kMaxLevels = 4;
constexpr int64_t kTopLevelTaps = 256;  // kRadix to the power kMaxLevels.
static_assert((kRadix - 1) * kMaxLevels + kDirectTerms + 1 <= kMaxSources);

// The buffers: the band, two for passing use, one for each level, and one for the blocks.
constexpr int kSpare = 1;
constexpr int kFirstLevel = 3;

int levels_for(int64_t taps) {
  int levels = 0;
  for (; taps > kDirectTerms && levels <= kMaxLevels; taps /= kRadix) ++levels;
  return levels;
}

/// The cells from the start of the first window to the end of the last.
int64_t span_of(const AxisWindow& window) {
  return (window.output_size() - 1) * window.dimension().stride + window.reach();
}

}  // namespace

bool LineSlider::suits(const AxisWindow& window, int64_t cell_bytes) {
  // Padding and holes take room in the band, so they must not outnumber the data by far.
  constexpr int64_t kMaxWaste = 16;
  const int64_t widest_cell = window.dimension().size <= kDirectTerms ? 4096 : 128;
  return cell_bytes <= widest_cell &&
         span_of(window) / kMaxWaste <= window.input_size() + window.output_size();
}

LineSlider::LineSlider(const RowKernels& kernels, const AxisWindow& window, int64_t cell_bytes,
                       int64_t max_lines, int64_t target_pitch)
    : kernels_(kernels), window_(window), cell_bytes_(cell_bytes), target_pitch_(target_pitch) {
  const WindowDimension& d = window.dimension();
  // Whole strides keep the outputs of all lines evenly spaced; otherwise long lines are aligned.
  pitch_ = round_up(span_of(window), d.stride) * cell_bytes;
  if (d.stride == 1 && pitch_ > 4 * kAlignment) pitch_ = round_up(pitch_, kAlignment);
  capacity_ = std::clamp<int64_t>(kBandBytes / pitch_, 1, max_lines);
  const int64_t band_bytes = capacity_ * pitch_;
  const int levels = levels_for(d.size);
  const int64_t last_block = levels > kMaxLevels ? kTopLevelTaps * d.window_dilation : 0;
  buffer_bytes_ = round_up(band_bytes + last_block * cell_bytes, kAlignment) + kAlignment;
  scratch_ = Scratch<std::byte>((kFirstLevel + levels) * buffer_bytes_);
  const int64_t lead = d.padding_low * cell_bytes;
  band_ = buffer(0) + (round_up(lead, kAlignment) - lead);
  kernels_.combine({}, band_, {band_bytes});
}

RowRoom LineSlider::take(std::byte* target, int64_t wanted) {
  if (lines_ == capacity_) flush();
  const int64_t count = std::min(wanted, capacity_ - lines_);
  if (!runs_.empty() && target - runs_.back().target == runs_.back().count * target_pitch_) {
    runs_.back().count += count;
  } else {
    runs_.push_back({target, count});
  }
  std::byte* const room = window_.dimension().base_dilation == 1 ? first_cell() : buffer(kSpare);
  lines_ += count;
  return {room + (lines_ - count) * pitch_, pitch_, count};
}

void LineSlider::flush() {
  const WindowDimension& d = window_.dimension();
  if (d.base_dilation != 1) spread_cells();
  const Terms terms = partial_windows();
  if (d.stride == 1 || cell_bytes_ >= kWideCellBytes) {
    write_runs(terms, pitch_, d.stride);
  } else {
    // Whole vectors of unwanted windows are cheaper than single wanted ones.
    const int64_t cells = lines_ * pitch_ / cell_bytes_ - window_.reach() + 1;
    kernels_.combine(terms, buffer(kSpare), {cells * cell_bytes_});
    kernels_.decimate(buffer(kSpare), buffer(kSpare + 1), ceil_divide(cells, d.stride), cell_bytes_,
                      d.stride);
    write_runs({buffer(kSpare + 1)}, pitch_ / d.stride, 1);
  }
  lines_ = 0;
  runs_.resize(0);
}

/// Moves the cells apart by the base dilation. The holes still hold the identity.
void LineSlider::spread_cells() {
  const int64_t element = kernels_.element_bytes;
  const DType same_size = element == 1   ? DType::uint8
                          : element == 2 ? DType::uint16
                          : element == 4 ? DType::uint32
                                         : DType::uint64;
  const int64_t cell = cell_bytes_ / element;
  for (int64_t line = 0; line < lines_; ++line) {
    copy_plane(same_size, {buffer(kSpare) + line * pitch_, cell, 1},
               {first_cell() + line * pitch_, cell * window_.dimension().base_dilation, 1},
               window_.input_size(), cell);
  }
}

// Returns a few arrays whose reduction is the window at every cell of the band.
//
// Each level holds windows four times as long as the one before, from four shifted loads of it. A
// sum of 39 taps is then 2 terms of 16, 1 of 4 and 3 of 1; a maximum is 3 of 16 that overlap.
// Levels stop at 256 taps, which bounds the cost: from there the terms lie so far apart that they
// are rows to a RowSlider.
LineSlider::Terms LineSlider::partial_windows() {
  const int64_t size = window_.dimension().size;
  const int64_t tap_bytes = window_.dimension().window_dilation * cell_bytes_;
  const std::byte* level = band_;
  int64_t length = 1;  // The taps in each window of the level.
  const auto level_bytes = [&] { return lines_ * pitch_ - (length - 1) * tap_bytes; };
  const auto term = [&](int64_t index) { return level + index * length * tap_bytes; };

  Terms terms;
  int64_t count = size;
  for (int index = 0; count > kDirectTerms; ++index) {
    std::byte* const next = buffer(kFirstLevel + index);
    const int64_t joined = index < kMaxLevels ? kRadix : count;
    if (!kernels_.idempotent) {
      for (int64_t i = count - count % joined; i < count; ++i) terms.push_back(term(i));
    }
    if (index < kMaxLevels) {
      const std::array parts{term(0), term(1), term(2), term(3)};
      kernels_.combine(parts, next, {level_bytes() - (kRadix - 1) * length * tap_bytes});
    } else {
      // The last block is filled up with the identity.
      std::byte* const end = buffer(kFirstLevel + index - 1) + level_bytes();
      kernels_.combine({}, end, {length * tap_bytes});
      slide_in_blocks(level, next, level_bytes(), length * tap_bytes, count);
    }
    level = next;
    length *= joined;
    count /= joined;
  }
  for (int64_t i = 0; i < count; ++i) terms.push_back(term(i));
  if (kernels_.idempotent && count * length < size) {
    terms.push_back(level + (size - length) * tap_bytes);
  }
  return terms;
}

void LineSlider::slide_in_blocks(const std::byte* source, std::byte* target, int64_t bytes,
                                 int64_t block_bytes, int64_t blocks) {
  const AxisWindow window({.size = blocks}, ceil_divide(bytes, block_bytes));
  RowSlider(kernels_, window, block_bytes, block_bytes)
      .run(source, {0, window.output_size()}, [&](int64_t output, int64_t wanted) {
        return RowRoom{target + output * block_bytes, block_bytes, wanted};
      });
}

/// Combines every `stride`th cell of the terms, whose lines are `pitch` apart, into the result.
void LineSlider::write_runs(Terms terms, int64_t pitch, int64_t stride) {
  const int64_t outputs = window_.output_size();
  const auto advance = [&](int64_t lines) {
    for (const std::byte*& term : terms) term += lines * pitch;
  };
  for (const auto [target, count] : runs_) {
    if (stride == 1) {
      kernels_.combine(terms, target, {outputs * cell_bytes_, count, pitch, target_pitch_});
      advance(count);
      continue;
    }
    for (int64_t line = 0; line < count; ++line, advance(1)) {
      kernels_.combine(terms, target + line * target_pitch_,
                       {cell_bytes_, outputs, stride * cell_bytes_, cell_bytes_});
    }
  }
}

}  // namespace ndops::cpu
