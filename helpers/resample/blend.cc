// Resamples both axes of a plane in one sweep, a strip of a row at a time, so that what lies
// between the two steps never leaves the cache.

#include <algorithm>
#include <optional>

#include "core/integer_math.h"
#include "core/slots/resampling.h"
#include "helpers/prefetch.h"
#include "helpers/resample/strips.h"

namespace ndops::cpu {
namespace {

constexpr int64_t kZero = 0;

class PlaneBlender {
 public:
  PlaneBlender(const Tensor& source, const PlaneTaps& taps, Rounding rounding, const Tensor& target)
      : sums_(sum_dtype(source.dtype(), rounding)),
        kernels_(blend_kernels(source.dtype(), sums_, target.dtype())),
        rows_(taps.rows, sums_),
        columns_(taps.columns, sums_),
        source_(source),
        target_(target),
        source_bytes_(source.bytes()),
        target_bytes_(target.mutable_bytes()),
        sum_bytes_(size_of(sums_)),
        channels_(source.dim(3)),
        height_(target.dim(1)),
        images_(target.dim(0)) {
    // The tables' offsets are 32 bits.
    const bool narrow = channels_ < kernels_.lanes &&
                        target_.pixel == channels_ * target_.element &&
                        source.dim(2) * channels_ <= INT32_MAX;
    // Shuffling narrow pixels is the dearer step, so it takes the side that has fewer rows.
    columns_first_ = rounding == Rounding::fixed_point || (narrow && height_ >= source.dim(1));
    strips_ = cut_into_strips(taps.columns, strip_pixels(narrow));
    if (narrow) lanes_.emplace(taps.columns, columns_.weights, strips_, channels_, kernels_.lanes);
    if (columns_first_) turn_weights_to_ring();
    for (const Strip& strip : strips_) {
      source_line_ = std::max(source_line_, padded_bytes(strip.source_count));
      target_line_ = std::max(target_line_, padded_bytes(strip.count));
    }
  }

  void run(const LaunchContext& context) const {
    constexpr int64_t kGrainBytes = 256 << 10;
    const int64_t band = band_height(context.thread_count());
    const int64_t bands = ceil_divide(height_, band);
    const int64_t strips = std::ssize(strips_);
    const int64_t item_bytes = band * (source_line_ * rows_.taps + target_line_ * columns_.taps);
    const auto blend_items = [&](int64_t begin, int64_t end) {
      const int64_t held = columns_first_ ? rows_.taps : 1;
      const Scratch<std::byte> lines(source_line_ + held * target_line_);
      const Scratch<int64_t> held_rows(held);
      int64_t image = begin / strips / bands;
      int64_t top = begin / strips % bands * band;
      for (int64_t item = begin, strip = begin % strips; item < end; ++item) {
        const int64_t bottom = std::min(top + band, height_);
        if (columns_first_) {
          blend_band(image, top, bottom, strip, lines.data(), held_rows.data());
        } else {
          for (int64_t y = top; y < bottom; ++y) blend_row(image, y, strip, lines.data());
        }
        if (++strip < strips) continue;
        strip = 0;
        top = bottom < height_ ? bottom : 0;
        if (top == 0) ++image;
      }
    };
    context.parallel_for(images_ * bands * strips, ceil_divide(kGrainBytes, item_bytes),
                         blend_items);
  }

 private:
  struct Axis {
    Axis(const Taps& table, DType sums)
        : weights(table.weights_as(sums)),
          first(table.first.data<int64_t>()),
          taps(table.width()),
          source_size(table.source_size),
          pitch(taps * size_of(sums)) {}

    const std::byte* weights_of(int64_t index) const { return weights.bytes() + index * pitch; }

    Tensor weights;
    const int64_t* first;
    int64_t taps;
    int64_t source_size;
    int64_t pitch;
  };

  /// In bytes.
  struct Pitches {
    explicit Pitches(const Tensor& tensor)
        : element(size_of(tensor.dtype())),
          pixel((tensor.dim(2) == 1 ? tensor.dim(3) : tensor.strides()[2]) * element),
          row(tensor.strides()[1] * element),
          image(tensor.strides()[0] * element) {}

    int64_t at(int64_t n, int64_t y, int64_t x) const { return n * image + y * row + x * pixel; }

    int64_t element;
    int64_t pixel;
    int64_t row;
    int64_t image;
  };

  /// As many as keep a strip's lines, and its tables, in the first cache.
  int64_t strip_pixels(bool narrow) const {
    constexpr int64_t kCacheBytes = 32 << 10;
    constexpr int64_t kFewestElements = 512;
    const int64_t tables = narrow ? std::min<int64_t>(columns_.taps + 1, 5) : 0;
    const int64_t lines = (columns_first_ ? rows_.taps + 1 : 3) + tables;
    return std::max(kCacheBytes / (lines * sum_bytes_), kFewestElements) / channels_;
  }

  int64_t padded_bytes(int64_t pixels) const {
    return round_up((pixels * channels_ + kernels_.lanes) * sum_bytes_, kAlignment);
  }

  /// Columns first, each band resamples again the rows that it shares with the one above, so bands
  /// are as tall as sharing the work evenly allows.
  int64_t band_height(int threads) const {
    constexpr int64_t kRowsPerTable = 16;  // Enough to repay bringing a strip's tables in.
    if (!columns_first_) return lanes_ ? std::min(kRowsPerTable, height_) : 1;
    const int64_t wanted =
        threads == 1 ? 1 : ceil_divide(8 * threads, images_ * std::ssize(strips_));
    const int64_t worthwhile = ceil_divide(rows_.source_size, 4 * rows_.taps);
    return ceil_divide(height_, std::min(wanted, worthwhile));
  }

  /// A blend of one line with the weight 1, which only converts it.
  LineBlend conversion(const std::byte* from, int64_t pixels, std::byte* to) const {
    static constexpr float kOne = 1;
    static constexpr int32_t kFixedOne = 1 << kFixedPointBits;
    const void* const weight = sums_ == DType::int32 ? static_cast<const void*>(&kFixedOne) : &kOne;
    return {from, 0, &kZero, 0, static_cast<const std::byte*>(weight), 1, pixels * channels_, to};
  }

  /// Resamples a strip of wide pixels, whose lines are their channels.
  LineBlend across_pixels(const Strip& strip, const std::byte* from, int64_t from_pitch,
                          std::byte* to, int64_t to_pitch) const {
    return {from,
            from_pitch,
            columns_.first + strip.first,
            strip.source_first,
            columns_.weights_of(strip.first),
            columns_.taps,
            channels_,
            to,
            to_pitch,
            strip.count};
  }

  void from_source(LineBlend blend, int64_t rows_to_next = 1) const {
    blend.source_ahead = rows_to_next * source_.row;
    kernels_.from_source(blend);
  }

  void to_target(LineBlend blend) const {
    blend.target_ahead = columns_first_ || lanes_ ? target_.row : kPrefetchBytes;
    kernels_.to_target(blend);
  }

  /// Rows first: one line blends the source's rows, and its columns give the result.
  void blend_row(int64_t image, int64_t y, int64_t strip_index, std::byte* line) const {
    const Strip& strip = strips_[strip_index];
    const int64_t step = rows_.first[std::min(y + 1, height_ - 1)] - rows_.first[y];
    from_source(
        {source_bytes_ + source_.at(image, 0, strip.source_first), source_.row, rows_.first + y, 0,
         rows_.weights_of(y), rows_.taps, strip.source_count * channels_, line},
        step);
    std::byte* const out = target_bytes_ + target_.at(image, y, strip.first);
    if (lanes_) {
      kernels_.across_lanes(lanes_->blend_of(strip_index), line, line + source_line_);
      to_target(conversion(line + source_line_, strip.count, out));
    } else {
      to_target(across_pixels(strip, line, channels_ * sum_bytes_, out, target_.pixel));
    }
  }

  /// Puts each row's weights in the order in which the ring holds their rows.
  void turn_weights_to_ring() {
    ring_places_ = Scratch<int64_t>(height_);
    // These sums are never float64, so the weights are this object's own copy.
    std::byte* weights = rows_.weights.mutable_bytes();
    for (int64_t y = 0; y < height_; ++y, weights += rows_.pitch) {
      ring_places_[y] = rows_.first[y] % rows_.taps;
      std::byte* const end = weights + rows_.pitch;
      std::rotate(weights, end - ring_places_[y] * sum_bytes_, end);
    }
  }

  /// Columns first: a ring holds the latest rows, already resampled, with row r in place r % taps.
  void blend_band(int64_t image, int64_t top, int64_t bottom, int64_t strip_index, std::byte* line,
                  int64_t* held_rows) const {
    const Strip& strip = strips_[strip_index];
    const int64_t taps = rows_.taps;
    std::byte* const ring = line + source_line_;
    std::fill_n(held_rows, taps, -1);
    for (int64_t y = top; y < bottom; ++y) {
      std::byte* const out = target_bytes_ + target_.at(image, y, strip.first);
      int64_t place = ring_places_[y];
      for (int64_t tap = 0; tap < taps; ++tap, place = place + 1 == taps ? 0 : place + 1) {
        const int64_t row = rows_.first[y] + tap;
        if (std::exchange(held_rows[place], row) == row) continue;
        const std::byte* const in = source_bytes_ + source_.at(image, row, strip.source_first);
        std::byte* const resampled = ring + place * target_line_;
        if (lanes_) {
          from_source(conversion(in, strip.source_count, line));
          kernels_.across_lanes(lanes_->blend_of(strip_index), line, resampled);
        } else {
          from_source(across_pixels(strip, in, source_.pixel, resampled, channels_ * sum_bytes_));
        }
      }
      to_target(
          {ring, target_line_, &kZero, 0, rows_.weights_of(y), taps, strip.count * channels_, out});
    }
  }

  DType sums_;
  BlendKernels kernels_;
  Axis rows_;
  Axis columns_;
  Pitches source_;
  Pitches target_;
  const std::byte* source_bytes_;
  std::byte* target_bytes_;
  int64_t sum_bytes_;
  int64_t channels_;
  int64_t height_;
  int64_t images_;
  bool columns_first_ = false;
  /// Where the ring holds the first tap of each row.
  Scratch<int64_t> ring_places_;
  std::vector<Strip> strips_;
  /// Only for narrow pixels.
  std::optional<LaneTables> lanes_;
  /// The bytes of a strip of sums, before and after its columns are resampled.
  int64_t source_line_ = 0;
  int64_t target_line_ = 0;
};

void blend_pixels(const LaunchContext& context, const Tensor& source, const PlaneTaps& taps,
                  Rounding rounding, const Tensor& target) {
  PlaneBlender(source, taps, rounding, target).run(context);
}

}  // namespace

REGISTER_HELPER(helpers::blend_pixels, cpu, blend_pixels);

}  // namespace ndops::cpu
