#include "cli/profile.h"

#include <algorithm>
#include <map>

#include "cli/text.h"

namespace ndops::cli {
namespace {

/// Billions a second, or nothing for an amount that is not counted.
std::string rate(int64_t amount, double milliseconds) {
  if (amount == 0 || milliseconds <= 0) return {};
  return fmt::format("{:.1f}", static_cast<double>(amount) / milliseconds / 1e6);
}

void print_row(const NodeProfile& entry, double total_ms, std::string_view rest) {
  fmt::print("{:9.3f} {:5.1f} {:>8} {:>6}  {:<14} {}\n", entry.duration_ms,
             total_ms > 0 ? 100 * entry.duration_ms / total_ms : 0,
             rate(entry.flops, entry.duration_ms), rate(entry.bytes, entry.duration_ms), entry.op,
             rest);
}

}  // namespace

Profile fastest_profile(int count, FunctionRef<Profile()> run) {
  Profile best = run();
  for (int turn = 1; turn < count; ++turn) {
    const Profile next = run();
    for (size_t i = 0; i < std::min(best.size(), next.size()); ++i) {
      best[i].duration_ms = std::min(best[i].duration_ms, next[i].duration_ms);
    }
  }
  return best;
}

void print_profile(const Profile& profile) {
  NodeProfile all{.op = "all"};
  std::map<std::string, std::pair<NodeProfile, int>> by_op;
  for (const NodeProfile& entry : profile) {
    auto& [sum, count] = by_op[entry.op];
    sum.op = entry.op;
    ++count;
    for (NodeProfile* total : {&sum, &all}) {
      total->duration_ms += entry.duration_ms;
      total->flops += entry.flops;
      total->bytes += entry.bytes;
    }
  }
  fmt::print("{:>9} {:>5} {:>8} {:>6}  {:<14} {:<14} {:<28} {}\n", "ms", "%", "GFLOP/s", "GB/s",
             "op", "algorithm", "result", "node");
  for (const NodeProfile& entry : profile) {
    print_row(entry, all.duration_ms,
              fmt::format("{:<14} {:<28} {}", entry.algorithm, to_string(entry.result),
                          printable(entry.label)));
  }
  fmt::print("\n");
  for (const auto& [op, total] : by_op) {
    print_row(total.first, all.duration_ms, counted(total.second, "node"));
  }
  print_row(all, all.duration_ms, counted(std::ssize(profile), "node"));
}

std::string chrome_trace(const Profile& profile) {
  std::string events;
  for (const NodeProfile& entry : profile) {
    events += fmt::format(
        R"({}{{"name": {}, "cat": "{}", "ph": "X", "pid": 1, "tid": 1, "ts": {:.3f}, "dur": {:.3f}, )"
        R"("args": {{"node": {}, "algorithm": {}, "result": "{}", "flops": {}, "bytes": {}}}}})",
        events.empty() ? "" : ",\n", json_string(entry.op), entry.device, 1e3 * entry.start_ms,
        1e3 * entry.duration_ms, json_string(entry.label), json_string(entry.algorithm),
        entry.result, entry.flops, entry.bytes);
  }
  return fmt::format("{{\"traceEvents\": [\n{}\n]}}\n", events);
}

}  // namespace ndops::cli
