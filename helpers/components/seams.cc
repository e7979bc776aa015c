#include "helpers/components/seams.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/allocator.h"

namespace ndops::cpu {
namespace {

int64_t find_root(int64_t* parents, int64_t node) {
  while (parents[node] != node) node = parents[node] = parents[parents[node]];
  return node;
}

}  // namespace

void index_seam_components(Strip& strip, Numbering& numbering) {
  const auto for_each_mention = [&](const auto& visit) {
    for (SeamContact& contact : strip.contacts_above) visit(contact.component);
    for (uint32_t& component : strip.last_row) visit(component);
  };
  if (strip.contacts_above.empty() && strip.last_row.empty()) return;

  // A bit set with running counts sorts them and finds their places in linear time.
  struct Group {
    uint64_t members = 0;
    uint32_t before = 0;
  };
  std::vector<Group> groups(strip.component_count / 64 + 1);
  const auto bit = [](uint32_t component) { return uint64_t{1} << (component % 64); };
  for_each_mention([&](uint32_t component) { groups[component / 64].members |= bit(component); });
  for (size_t g = 0; g < groups.size(); ++g) {
    groups[g].before = static_cast<uint32_t>(numbering.at_seams.size());
    for (uint64_t left = groups[g].members; left != 0; left &= left - 1) {
      numbering.at_seams.push_back(static_cast<uint32_t>(g * 64 + std::countr_zero(left)));
    }
  }
  for_each_mention([&](uint32_t& component) {
    const Group& group = groups[component / 64];
    component = group.before + std::popcount(group.members & (bit(component) - 1));
  });
}

int64_t merge_seams(std::span<const Strip> strips, bool per_image,
                    std::span<Numbering> numberings) {
  // A node for each component at a seam, in raster order, so that the lower root always wins.
  int64_t node_count = 0;
  for (const Numbering& numbering : numberings) node_count += std::ssize(numbering.at_seams);
  const Scratch<int64_t> parents(node_count);
  std::iota(parents.data(), parents.data() + node_count, int64_t{0});

  int64_t first_node = 0;
  for (size_t s = 1; s < strips.size(); ++s) {
    const int64_t first_node_above = first_node;
    first_node += std::ssize(numberings[s - 1].at_seams);
    for (const auto [run_above, component] : strips[s].contacts_above) {
      // The two strips read that row separately, and disagree if the caller changed it meanwhile.
      REQUIRE_TRUE(run_above < strips[s - 1].last_row.size(), "images changed during the call");
      const int64_t a =
          find_root(parents.data(), first_node_above + strips[s - 1].last_row[run_above]);
      const int64_t b = find_root(parents.data(), first_node + component);
      parents[std::max(a, b)] = std::min(a, b);
    }
  }

  // Parents precede their children, so one pass can replace each parent with a label.
  int64_t* const labels = parents.data();
  int64_t node = 0;
  int64_t next_label = 1;
  int64_t highest = 0;
  for (size_t s = 0; s < strips.size(); ++s) {
    Numbering& numbering = numberings[s];
    if (per_image && !strips[s].has_seam_above) next_label = 1;
    numbering.first_label = next_label;
    for (const uint32_t component : numbering.at_seams) {
      if (parents[node] == node) {
        labels[node] = next_label + component - std::ssize(numbering.merged);
      } else {
        labels[node] = labels[parents[node]];
        numbering.merged.push_back({component, labels[node]});
      }
      ++node;
    }
    next_label += strips[s].component_count - std::ssize(numbering.merged);
    highest = std::max(highest, next_label - 1);
  }
  return highest;
}

}  // namespace ndops::cpu
