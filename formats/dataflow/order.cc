#include "formats/dataflow/order.h"

#include <algorithm>
#include <queue>

namespace ndops::dataflow {
namespace {

/// Follows unmet needs until they come round, and returns a node on that cycle.
int node_on_cycle(int node_count, const std::vector<std::vector<int>>& needs,
                  const std::vector<int>& unmet) {
  const auto is_stuck = [&](int step) { return unmet[step] > 0; };
  int step = std::ranges::find_if(unmet, [](int count) { return count > 0; }) - unmet.begin();
  std::vector<bool> seen(needs.size());
  while (!seen[step] || step >= node_count) {
    seen[step] = true;
    step = *std::ranges::find_if(needs[step], is_stuck);
  }
  return step;
}

}  // namespace

Order dependency_order(const std::vector<Node>& nodes, const std::vector<std::vector<int>>& needs,
                       const std::map<int, int>& family_of) {
  std::map<int, int> members_to_come;
  for (const auto& [step, family] : family_of) ++members_to_come[family];

  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  std::map<int, std::vector<int>> held;  // By family.
  std::queue<int> complete_families;
  const auto release = [&](int step) {
    const auto family = family_of.find(step);
    if (family == family_of.end()) return ready.push(step);
    held[family->second].push_back(step);
    if (--members_to_come[family->second] == 0) complete_families.push(family->second);
  };

  std::vector<int> unmet(needs.size());
  std::vector<std::vector<int>> users(needs.size());
  for (int step = 0; step < std::ssize(needs); ++step) {
    unmet[step] = std::ssize(needs[step]);
    for (const int need : needs[step]) users[need].push_back(step);
    if (unmet[step] == 0) release(step);
  }

  Order order;
  const auto take = [&](int step) {
    order.steps.push_back(step);
    for (const int user : users[step]) {
      if (--unmet[user] == 0) release(user);
    }
  };
  while (!ready.empty() || !held.empty()) {
    if (!ready.empty()) {
      const int step = ready.top();
      ready.pop();
      take(step);
      continue;
    }
    const int family = complete_families.empty() ? held.begin()->first : complete_families.front();
    if (!complete_families.empty()) complete_families.pop();
    const std::vector<int> group = std::move(held.extract(family).mapped());
    for (const int step : group) {
      order.groups[step] = group[0];
      take(step);
    }
  }
  REQUIRE_TRUE(order.steps.size() == needs.size(), "{} depends on itself, and not through a loop",
               nodes[node_on_cycle(std::ssize(nodes), needs, unmet)].label);
  return order;
}

}  // namespace ndops::dataflow
