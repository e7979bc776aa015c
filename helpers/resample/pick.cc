// Nearest-neighbour resampling, which only moves bytes.

#include <cstring>

#include "core/integer_math.h"
#include "core/slots/resampling.h"

namespace ndops::cpu {
namespace {

struct RowPick {
  const int64_t* columns;
  int64_t count;
  int64_t pixel_bytes;
  int64_t target_pitch;
};

/// Bytes is the size of a pixel, or 0 for any.
template <int Bytes>
void pick_row(const RowPick row, const std::byte* source, std::byte* target) {
  const int64_t bytes = Bytes == 0 ? row.pixel_bytes : Bytes;
#pragma GCC unroll 4
  for (int64_t x = 0; x < row.count; ++x) {
    std::memcpy(target + x * row.target_pitch, source + row.columns[x] * bytes, bytes);
  }
}

template <int... Sizes>
auto pick_row_of(int64_t pixel_bytes) {
  auto* chosen = pick_row<0>;
  ((chosen = pixel_bytes == Sizes ? pick_row<Sizes> : chosen), ...);
  return chosen;
}

void pick_pixels(const LaunchContext& context, const Tensor& source, const PlaneTaps& taps,
                 const Tensor& target) {
  constexpr int64_t kGrainBytes = 64 << 10;
  const int64_t element = size_of(source.dtype());
  const Strides& strides = target.strides();
  const RowPick row{taps.columns.first.data<int64_t>(), target.dim(2), target.dim(3) * element,
                    strides[2] * element};
  const auto pick = pick_row_of<1, 2, 3, 4, 6, 8, 12, 16, 32, 64>(row.pixel_bytes);
  const auto* const rows = taps.rows.first.data<int64_t>();
  const int64_t height = target.dim(1);
  const int64_t source_row_bytes = source.dim(2) * row.pixel_bytes;
  const int64_t row_bytes = row.count * row.pixel_bytes;
  // Small pixels are slow to pick, so a row that repeats is copied whole.
  const bool copies_repeats = row.target_pitch == row.pixel_bytes && row.pixel_bytes < 64;

  const auto pick_rows = [&](int64_t begin, int64_t end) {
    int64_t image = begin / height;
    for (int64_t item = begin, y = begin % height; item < end; ++item) {
      std::byte* const out =
          target.mutable_bytes() + (image * strides[0] + y * strides[1]) * element;
      if (copies_repeats && item > begin && y > 0 && rows[y] == rows[y - 1]) {
        std::memcpy(out, out - strides[1] * element, row_bytes);
      } else {
        pick(row, source.bytes() + (image * taps.rows.source_size + rows[y]) * source_row_bytes,
             out);
      }
      if (++y == height) {
        y = 0;
        ++image;
      }
    }
  };
  context.parallel_for(target.dim(0) * height, ceil_divide(kGrainBytes, row_bytes), pick_rows);
}

}  // namespace

REGISTER_HELPER(helpers::pick_pixels, cpu, pick_pixels);

}  // namespace ndops::cpu
