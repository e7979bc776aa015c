#include "helpers/convolution/tap_finder.h"

#include <algorithm>
#include <numeric>

namespace ndops::cpu {

using blas::kTileRows;

namespace {

/// Writes the input index under each tap at output `position`, or -1 in padding and holes.
void find_sources(const Axis& axis, int64_t position, int64_t* sources) {
  const WindowDimension& window = axis.window;
  int64_t place = position * window.stride - window.padding_low;
  for (int64_t k = 0; k < window.size; ++k, place += window.window_dilation) {
    int64_t index = place;
    if (window.base_dilation == 2) {  // The usual one, spared a slow division.
      index = place % 2 == 0 ? place / 2 : -1;
    } else if (window.base_dilation > 2) {
      index = place % window.base_dilation == 0 ? place / window.base_dilation : -1;
    }
    sources[k] = index >= 0 && index < axis.inputs ? index : -1;
  }
}

/// Whether each output reads its own pixel and no other.
bool passes_through(const Axis& axis) {
  const WindowDimension& window = axis.window;
  return window.size == 1 && window.stride == 1 && window.padding_low == 0 &&
         window.base_dilation == 1 && axis.inputs == axis.outputs;
}

}  // namespace

template <class T>
TapFinder<T>::TapFinder(const Images<T>& images, int64_t channels, bool joins_columns)
    : x_(images.x.data),
      batch_(images.geometry.batch),
      axes_(images.geometry.axes),
      pixel_stride_(images.x.stride),
      joins_columns_(joins_columns) {
  if (std::ranges::all_of(axes_, passes_through)) {
    // As one long row, whose tiles never wrap.
    const int64_t pixels = pixel_count();
    batch_ = 1;
    axes_ = {Axis{}, Axis{}, Axis{{}, pixels, pixels}};
  }
  const WindowDimension& across = axes_[2].window;
  window_rows_ = axes_[0].window.size * axes_[1].window.size;
  tap_count_ = window_rows_ * (joins_columns ? 1 : across.size);
  tap_size_ = channels * (joins_columns ? across.size : 1);
  column_period_ = std::min(across.base_dilation / std::gcd(across.base_dilation, across.stride),
                            axes_[2].outputs);
  period_stride_ = column_period_ * across.stride / across.base_dilation * pixel_stride_;
  zeros_ = Scratch<T>(tap_size_);
  std::fill_n(zeros_.data(), tap_size_, T{0});
}

template <class T>
Part TapFinder<T>::inputs_new_to(Part outputs) const {
  const auto& [deep, down, across] = axes_;
  if (down.window.size < down.window.stride || across.window.size < across.window.stride)
    return {0, 0};
  const int64_t inputs = batch_ * deep.inputs * down.inputs * across.inputs;
  const double ratio = static_cast<double>(inputs) / static_cast<double>(pixel_count());
  const int64_t reach =
      (down.window.size - 1) * down.window.window_dilation - down.window.padding_low;
  const int64_t lead =
      std::clamp<int64_t>(reach / down.window.base_dilation, 0, down.inputs) * across.inputs;
  const auto input_of = [&](int64_t output) {
    return std::min(static_cast<int64_t>(static_cast<double>(output) * ratio) + lead, inputs);
  };
  return {input_of(outputs.begin), input_of(outputs.end)};
}

template <class T>
typename TapFinder<T>::Block TapFinder<T>::make_block(Carver& room, int64_t pixels) const {
  const int64_t tiles = ceil_divide(pixels, kTileRows);
  return {room.take<blas::RowTile<T>>(tiles),
          room.take<blas::Tap<T>>(checked_multiply(tiles, tap_count_)),
          room.take<T>(joins_columns_ ? pixels * tap_count_ * tap_size_ : 0),
          room.take<int64_t>(window_rows_ + axes_[0].window.size + axes_[1].window.size +
                             axes_[2].window.size)};
}

/// Writes the offset in x of the input row under each row of the window, or -1.
template <class T>
void TapFinder<T>::find_window_rows(int64_t output_row, int64_t* rows, int64_t* scratch) const {
  const auto& [deep, down, across] = axes_;
  int64_t* const planes = scratch;
  int64_t* const lines = scratch + deep.window.size;
  const int64_t output_plane = output_row / down.outputs;
  const int64_t image = output_plane / deep.outputs;
  find_sources(deep, output_plane % deep.outputs, planes);
  find_sources(down, output_row % down.outputs, lines);
  for (const int64_t plane : std::span(planes, deep.window.size)) {
    for (const int64_t line : std::span(lines, down.window.size)) {
      const int64_t row = (image * deep.inputs + plane) * down.inputs + line;
      *rows++ = plane < 0 || line < 0 ? -1 : row * across.inputs * pixel_stride_;
    }
  }
}

// With a period of 3, the columns of a row of 7 are visited as 0, 3, 6, 1, 4, 2, 5.

template <class T>
int64_t TapFinder<T>::next_column(int64_t column) const {
  const int64_t next = column + column_period_;
  return next < axes_[2].outputs ? next : column % column_period_ + 1;
}

template <class T>
int64_t TapFinder<T>::column_at(int64_t place) const {
  for (int64_t first = 0;; ++first) {
    const int64_t count = ceil_divide(axes_[2].outputs - first, column_period_);
    if (place < count) return first + place * column_period_;
    place -= count;
  }
}

template <class T>
const T* TapFinder<T>::joined_tap(const T* row, int64_t first_column, T*& edge) const {
  const int64_t first = first_column * pixel_stride_;
  const int64_t row_size = axes_[2].inputs * pixel_stride_;
  if (first >= 0 && first + tap_size_ <= row_size) return row + first;
  for (int64_t i = 0; i < tap_size_; ++i) {
    edge[i] = first + i >= 0 && first + i < row_size ? row[first + i] : 0;
  }
  return std::exchange(edge, edge + tap_size_);
}

template <class T>
void TapFinder<T>::mark_empty_taps(blas::Tap<T>* taps, int rows) const {
  for (blas::Tap<T>& tap : std::span(taps, tap_count_)) {
    std::fill(tap.begin() + rows, tap.end(), zeros_.data());
    if (std::all_of(tap.begin(), tap.end(), [&](const T* row) { return row == zeros_.data(); })) {
      tap[0] = nullptr;
    }
  }
}

/// Whether `count` columns from `column` on, a period apart, exist, and their windows see neither
/// side.
template <class T>
bool TapFinder<T>::is_interior(int64_t column, int count) const {
  const auto& [window, inputs, outputs] = axes_[2];
  const int64_t last_column = column + (count - 1) * column_period_;
  const int64_t end =
      last_column * window.stride - window.padding_low + (window.size - 1) * window.window_dilation;
  return last_column < outputs && column * window.stride >= window.padding_low &&
         end < inputs * window.base_dilation;
}

/// The usual tile, whose `count` rows are evenly spaced. The rows that it lacks repeat its last.
template <class T>
void TapFinder<T>::find_interior(int64_t column, std::span<const int64_t> rows, int count,
                                 int64_t* columns, blas::Tap<T>* taps) const {
  find_sources(axes_[2], column, columns);
  for (const int64_t row : rows) {
    for (const int64_t source : std::span(columns, joins_columns_ ? 1 : axes_[2].window.size)) {
      blas::Tap<T>& tap = *taps++;
      if ((row | source) < 0) {
        tap[0] = nullptr;
        continue;
      }
      const T* const origin = x_ + row + source * pixel_stride_;
      for (int r = 0; r < kTileRows; ++r) tap[r] = origin + std::min(r, count - 1) * period_stride_;
    }
  }
}

template <class T>
std::span<const blas::RowTile<T>> TapFinder<T>::find(int64_t begin, int64_t end,
                                                     const Block& block) const {
  const Axis& across = axes_[2];
  const int64_t window_columns = across.window.size;
  const int64_t pixel_stride = pixel_stride_;
  int64_t* const columns = block.sources;
  const std::span<int64_t> rows(columns + window_columns, window_rows_);
  const T* const zeros = zeros_.data();
  T* edge = block.edges;

  int64_t output_row = begin / across.outputs;
  int64_t place = begin % across.outputs;
  int64_t column = column_at(place);
  find_window_rows(output_row, rows.data(), rows.data() + rows.size());
  // Whether the last tile was interior, and the next one follows it in its row.
  bool follows = false;
  const auto wrap_at_row_end = [&] {
    if (place < across.outputs) return;
    place = column = 0;
    follows = false;
    find_window_rows(++output_row, rows.data(), rows.data() + rows.size());
  };

  // Tiles of nearly equal height: one with a row or two would wait on its own sums.
  const int64_t tile_count = ceil_divide(end - begin, kTileRows);
  const int64_t short_rows = (end - begin) / tile_count;
  const int64_t tall_tiles = (end - begin) % tile_count;
  blas::Tap<T>* free_taps = block.taps;
  for (int64_t t = 0; t < tile_count; ++t) {
    blas::RowTile<T>& tile = block.tiles[t];
    tile.rows = static_cast<int>(short_rows + (t < tall_tiles ? 1 : 0));
    wrap_at_row_end();
    const bool interior = is_interior(column, tile.rows);
    blas::Tap<T>* const taps = free_taps;
    if (interior && follows && block.tiles[t - 1].rows == tile.rows) {
      tile.taps = block.tiles[t - 1].taps;
      tile.tap_offset = block.tiles[t - 1].tap_offset + tile.rows * period_stride_;
    } else {
      tile.taps = taps;
      tile.tap_offset = 0;
      free_taps += tap_count_;
      if (interior) find_interior(column, rows, tile.rows, columns, taps);
    }
    follows = interior;
    if (interior) {
      for (int r = 0; r < kTileRows; ++r) {
        tile.targets[r] = output_row * across.outputs + column + r * column_period_;
      }
      const int64_t last = column + (tile.rows - 1) * column_period_;
      place += tile.rows;
      column = next_column(last);
      follows = column == last + column_period_;
      continue;
    }
    for (int r = 0; r < tile.rows; ++r, ++place) {
      wrap_at_row_end();
      tile.targets[r] = output_row * across.outputs + column;
      blas::Tap<T>* tap = taps;
      if (joins_columns_) {
        const int64_t first = column * across.window.stride - across.window.padding_low;
        for (const int64_t row : rows)
          (*tap++)[r] = row < 0 ? zeros : joined_tap(x_ + row, first, edge);
      } else {
        find_sources(across, column, columns);
        for (const int64_t row : rows) {
#pragma GCC unroll 1
          for (const int64_t source : std::span(columns, window_columns)) {
            (*tap++)[r] = (row | source) < 0 ? zeros : x_ + row + source * pixel_stride;
          }
        }
      }
      column = next_column(column);
    }
    mark_empty_taps(taps, tile.rows);
  }
  return {block.tiles, static_cast<size_t>(tile_count)};
}

template class TapFinder<float>;
template class TapFinder<double>;

}  // namespace ndops::cpu
