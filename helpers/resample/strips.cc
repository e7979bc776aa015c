#include "helpers/resample/strips.h"

#include <algorithm>
#include <cstring>

#include "core/integer_math.h"

namespace ndops::cpu {
namespace {

/// Walks the elements of a strip's output, and knows where the first tap of each lies.
struct Cursor {
  const int64_t* first;
  int64_t origin;
  int64_t channels;
  int64_t column;
  int64_t channel = 0;

  int64_t source() const { return (first[column] - origin) * channels + channel; }
  void advance() {
    if (++channel == channels) {
      channel = 0;
      ++column;
    }
  }
};

}  // namespace

std::vector<Strip> cut_into_strips(const Taps& columns, int64_t pixels) {
  // Neighbouring strips both read a window's width, which must stay a small part of each.
  const int64_t longer = std::max(columns.size(), columns.source_size);
  const int64_t wanted = ceil_divide(longer, std::max(pixels, 4 * columns.width()));
  int64_t step = ceil_divide(columns.size(), wanted);
  // The kernels' main loops take 64 elements a turn.
  if (step >= 64) step = round_up(step, 64);
  const auto* const first = columns.first.data<int64_t>();
  std::vector<Strip> strips;
  strips.reserve(wanted);
  for (int64_t x = 0; x < columns.size(); x += step) {
    const int64_t count = std::min(step, columns.size() - x);
    const auto [low, high] = std::minmax_element(first + x, first + x + count);
    strips.push_back({x, count, *low, *high - *low + columns.width()});
  }
  return strips;
}

LaneTables::LaneTables(const Taps& columns, const Tensor& weights, std::span<const Strip> strips,
                       int64_t channels, int lanes)
    : taps_(columns.width()), channels_(channels) {
  const auto* const first = columns.first.data<int64_t>();
  for (const Strip& strip : strips) group_strip(first, strip, lanes);

  const int64_t table_size = (taps_ + 1) * lanes;
  tables_ = Scratch<int32_t>(checked_multiply(std::ssize(groups_), table_size));
  const std::byte* const all_weights = weights.bytes();
  const int64_t taps = taps_;
  int32_t* table = tables_.data();
  for (size_t s = 0; s < strips.size(); ++s) {
    Cursor cursor{first, strips[s].source_first, channels, strips[s].first};
    for (int64_t g = ends_[s]; g < ends_[s + 1]; ++g) {
      LaneGroup& group = groups_[g];
      const int64_t end = g + 1 < ends_[s + 1] ? groups_[g + 1].target : strips[s].count * channels;
      const int64_t used = end - group.target;
      if (used < lanes) std::fill_n(table, table_size, 0);
      for (int64_t lane = 0; lane < used; ++lane, cursor.advance()) {
        table[lane] = static_cast<int32_t>(cursor.source() - group.source);
        for (int64_t tap = 0; tap < taps; ++tap) {
          std::memcpy(table + (tap + 1) * lanes + lane,
                      all_weights + (cursor.column * taps + tap) * sizeof(int32_t),
                      sizeof(int32_t));
        }
      }
      // Blurs and whole ratios repeat one table, which then stays in the first cache.
      const bool repeats = table != tables_.data() && std::equal(table - table_size, table, table);
      if (!repeats) table += table_size;
      group.table = table - table_size - tables_.data();
    }
  }
}

void LaneTables::group_strip(const int64_t* first, const Strip& strip, int lanes) {
  Cursor cursor{first, strip.source_first, channels_, strip.first};
  const int64_t elements = strip.count * channels_;
  for (int64_t element = 0; element < elements;) {
    const int64_t start = element;
    int64_t low = cursor.source();
    int64_t high = low;
    for (; element < std::min(elements, start + lanes); ++element, cursor.advance()) {
      const int64_t source = cursor.source();
      if (std::max(high, source) - std::min(low, source) >= lanes) break;
      low = std::min(low, source);
      high = std::max(high, source);
    }
    groups_.push_back({static_cast<int32_t>(low), static_cast<int32_t>(start), 0});
  }
  ends_.push_back(std::ssize(groups_));
}

}  // namespace ndops::cpu
