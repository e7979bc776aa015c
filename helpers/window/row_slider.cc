#include "helpers/window/row_slider.h"

#include <algorithm>
#include <array>

#include "core/integer_math.h"

namespace ndops::cpu {
namespace {

constexpr int kAccumulatorRows = 2;

}  // namespace

/// The reduction of any number of rows. They are combined as late and as many at once as possible,
/// into two scratch rows in turn, because a kernel cannot write over its source.
class RowSlider::Accumulator {
 public:
  explicit Accumulator(const RowSlider& slider) : slider_(slider) {}

  void clear() { count_ = 0; }

  void add(const std::byte* row) {
    if (count_ == kMaxSources - 1) fold();
    pending_[count_++] = row;
  }

  /// Leaves at most one row pending.
  void fold() {
    if (count_ <= 1) return;
    std::byte* const folded = slider_.scratch_row(turn_ ^= 1);
    write(folded);
    pending_[0] = folded;
    count_ = 1;
  }

  /// Writes the reduction, with `extra` in it if that is given.
  void write(std::byte* target, const std::byte* extra = nullptr) {
    pending_[count_] = extra;
    const Sources sources(pending_.data(), count_ + (extra != nullptr ? 1 : 0));
    slider_.kernels_.combine(sources, target, {slider_.width_});
  }

 private:
  const RowSlider& slider_;
  std::array<const std::byte*, kMaxSources> pending_;
  int count_ = 0;
  int turn_ = 0;
};

RowSlider::RowSlider(const RowKernels& kernels, const AxisWindow& window, int64_t width,
                     int64_t pitch)
    : kernels_(kernels),
      window_(window),
      width_(width),
      pitch_(pitch),
      shares_work_(shares_work(window)),
      scratch_pitch_(width < kAlignment ? width : round_up(width, kAlignment)) {
  if (shares_work_ || window.max_taps() >= kMaxSources) {
    const int64_t rows = kAccumulatorRows + (shares_work_ ? window.max_taps() : 0);
    scratch_ = Scratch<std::byte>(rows * scratch_pitch_);
  }
}

bool RowSlider::shares_work(const AxisWindow& window) {
  // Sharing loads and stores each row about twice; reading it this often directly costs the same.
  constexpr int64_t kDirectReads = 4;
  constexpr int64_t kDirectTaps = 7;
  const WindowDimension& d = window.dimension();
  const int64_t taps_advanced = d.stride / (d.window_dilation / window.period());
  return window.max_taps() > kDirectTaps && d.size / kDirectReads > taps_advanced &&
         window.output_size() / kDirectReads > window.period();
}

void RowSlider::run(const std::byte* rows, IndexRange outputs, RowSink sink) {
  if (!shares_work_) return run_directly(rows, outputs, sink);
  for (int64_t phase = 0; phase < std::min(window_.period(), outputs.size()); ++phase) {
    run_sharing(rows, outputs.begin + phase, outputs.end, sink);
  }
}

void RowSlider::run_directly(const std::byte* rows, IndexRange outputs, RowSink sink) {
  for (int64_t output = outputs.begin; output < outputs.end;) {
    const WindowTaps taps = window_.taps(output);
    const int64_t count = taps.count;
    const auto tap = [&](int64_t i) { return rows + (taps.first + i * window_.step()) * pitch_; };
    if (count >= kMaxSources) {
      Accumulator all(*this);
      for (int64_t i = 0; i < count; ++i) all.add(tap(i));
      all.write(sink(output++, 1).first);
      continue;
    }
    // Interior windows differ only by a shift, so one call makes many rows.
    const RowRoom room =
        sink(output, std::min(window_.alike_from(output).end, outputs.end) - output);
    std::array<const std::byte*, kMaxSources> sources;
    for (int64_t i = 0; i < count; ++i) sources[i] = tap(i);
    const int64_t shift = room.count > 1 ? window_.dimension().stride * pitch_ : 0;
    kernels_.combine(Sources(sources.data(), count), room.first,
                     {width_, room.count, shift, room.pitch});
    output += room.count;
  }
}

// The method of van Herk, Gil and Werman. A window that starts a block of rows a b c d computes the
// suffixes abcd, bcd, cd and d. Later windows join one of them to a growing prefix of the next
// rows: bcd + e, cd + ef, d + efg. Then the next block starts. Nothing is ever subtracted, and as
// blocks follow the windows, those cut short by padding or holes need no special case.
void RowSlider::run_sharing(const std::byte* rows, int64_t first_output, int64_t end_output,
                            RowSink sink) {
  const int64_t step = window_.step();
  int64_t block_last = -1;  // The last row of the block, and of the prefix.
  int64_t prefix_last = -1;
  const auto suffix_room = [&](int64_t length) {
    return scratch_row(kAccumulatorRows + length - 1);
  };
  const auto suffix = [&](int64_t length) -> const std::byte* {
    return length == 1 ? rows + block_last * pitch_ : suffix_room(length);
  };
  Accumulator prefix(*this);
  for (int64_t output = first_output; output < end_output; output += window_.period()) {
    const auto [first, count] = window_.taps(output);
    if (count == 0) {
      kernels_.combine({}, sink(output, 1).first, {width_});
      continue;
    }
    const int64_t last = first + (count - 1) * step;
    if (first > block_last) {
      block_last = prefix_last = last;
      prefix.clear();
      for (int64_t length = 2; length <= count; ++length) {
        const std::array parts{rows + (last - (length - 1) * step) * pitch_, suffix(length - 1)};
        kernels_.combine(parts, suffix_room(length), {width_});
      }
    }
    while (prefix_last < last) prefix.add(rows + (prefix_last += step) * pitch_);
    prefix.fold();
    const int64_t distance = block_last - first;
    prefix.write(sink(output, 1).first, suffix((step == 1 ? distance : distance / step) + 1));
  }
}

}  // namespace ndops::cpu
