#include "helpers/image/ranking.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace ndops::cpu {

Ranking Ranking::of_scores(const float* scores, int64_t count, float threshold) {
  Ranking ranking(count);
  for (int64_t i = 0; i < count; ++i) {
    if (scores[i] > threshold) ranking.add_score(scores[i], i);
  }
  ranking.sort();
  return ranking;
}

void Ranking::sort() {
  constexpr int64_t kLeastForRadix = 48;
  const Entry* const first = entries_.data();
  if (size_ < kLeastForRadix) {
    for (Entry* entry = entries_.data(); entry < first + size_; ++entry) {
      std::rotate(std::ranges::upper_bound(entries_.data(), entry, entry->key, {}, &Entry::key),
                  entry, entry + 1);
    }
    return;
  }
  uint32_t varying = 0;
  for (int64_t i = 0; i < size_; ++i) varying |= first[i].key ^ first[0].key;
  Scratch<Entry> spare(entries_.size());
  for (int shift = 0; shift < 32; shift += 8) {
    if ((varying >> shift & 255U) == 0) continue;
    std::array<uint32_t, 256> next{};
    const auto place_of = [&](const Entry& entry) -> uint32_t& {
      return next[entry.key >> shift & 255U];
    };
    for (int64_t i = 0; i < size_; ++i) ++place_of(entries_[i]);
    std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
    for (int64_t i = 0; i < size_; ++i) spare[place_of(entries_[i])++] = entries_[i];
    std::swap(entries_, spare);
  }
}

}  // namespace ndops::cpu
