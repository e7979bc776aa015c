#include <algorithm>
#include <vector>

#include "core/slots/detections.h"
#include "helpers/image/kept_boxes.h"
#include "helpers/image/ranking.h"

namespace ndops::cpu {
namespace {

/// The places in `best_first`, with each group's together and in their order.
Ranking places_by_group(const GroupedBoxes& all, const Ranking& best_first) {
  Ranking places(best_first.size());
  for (int64_t i = 0; i < best_first.size(); ++i) places.add(0, i);
  for (const int64_t* ids : {all.classes, all.images}) {
    if (ids == nullptr) continue;
    uint64_t varying = 0;
    for (int64_t i = 0; i < all.count; ++i) varying |= ids[i] ^ ids[0];
    for (int shift = 0; shift < 64 && varying >> shift != 0; shift += 32) {
      for (int64_t i = 0; i < places.size(); ++i) {
        places.set_key(i, static_cast<uint32_t>(ids[best_first[places[i]]] >> shift));
      }
      places.sort();
    }
  }
  return places;
}

Tensor suppress_groups(const LaunchContext& context, const GroupedBoxes& all,
                       const Suppression& rule) {
  const Ranking best_first = Ranking::of_scores(all.scores, all.count, rule.score_threshold);
  const Ranking places = places_by_group(all, best_first);
  const int64_t count = places.size();
  const auto box_at = [&](int64_t i) { return best_first[places[i]]; };
  const auto changes = [&](const int64_t* ids, int64_t i) {
    return ids != nullptr && ids[box_at(i)] != ids[box_at(i - 1)];
  };
  std::vector<int64_t> starts;
  for (int64_t i = 0; i <= count; ++i) {
    if (i == 0 || i == count || changes(all.classes, i) || changes(all.images, i)) {
      starts.push_back(i);
    }
  }

  constexpr int64_t kGrainBoxes = 1024;
  const int64_t groups = std::ssize(starts) - 1;
  const Scratch<bool> is_kept(count);
  context.parallel_for(
      groups, 1 + kGrainBoxes * groups / (count + 1), [&](int64_t begin, int64_t end) {
        for (int64_t group = begin; group < end; ++group) {
          KeptBoxes kept(std::min(rule.limit, starts[group + 1] - starts[group]),
                         rule.overlap_threshold);
          for (int64_t i = starts[group]; i < starts[group + 1]; ++i) {
            is_kept[places[i]] = !kept.is_full() && kept.admit(all.boxes.extent(box_at(i)));
          }
        }
      });

  const int64_t size =
      std::min(rule.limit, std::count(is_kept.data(), is_kept.data() + count, true));
  Tensor picks = Tensor::empty(DType::int32, {size});
  int32_t* const pick = picks.mutable_data<int32_t>();
  for (int64_t place = 0, next = 0; next < size; ++place) {
    pick[next] = best_first[place];
    next += is_kept[place] ? 1 : 0;
  }
  return picks;
}

}  // namespace

REGISTER_HELPER(helpers::suppress_groups, cpu, suppress_groups);

}  // namespace ndops::cpu
