#include "core/limits.h"

#include <array>
#include <atomic>
#include <limits>
#include <string>
#include <vector>

#include "core/text.h"
#include "ndops/shape.h"

namespace ndops {
namespace {

struct LimitSetting {
  std::string_view name;
  std::atomic<int64_t> value;
  int64_t least;
  int64_t most;
};

constexpr int64_t kUnbounded = std::numeric_limits<int64_t>::max();
/// Running and destroying sub-graphs recurses, on a stack that may be a JVM thread's.
constexpr int kDeepestNesting = 32;

constinit std::array<LimitSetting, kLimitCount> limit_settings{{
    {"rank", kMaxRank, kLeastRankLimit, kMaxRank},
    {"pixels", int64_t{1} << 28, 1, kUnbounded},
    {"nodes", 2'000'000, 1, 1'000'000'000},  // They are numbered in 32 bits.
    {"nesting", kDeepestNesting, 0, kDeepestNesting},
    {"loop_turns", 100'000'000, 0, kUnbounded},
}};

LimitSetting& setting_of(Limit limit) {
  const auto number = static_cast<int>(limit);
  REQUIRE_TRUE(number < kLimitCount, "{} is not a limit", number);
  return limit_settings[number];
}

}  // namespace

int64_t get_limit(Limit limit) {
  return setting_of(limit).value.load(std::memory_order_relaxed);
}

void set_limit(Limit limit, int64_t value) {
  LimitSetting& setting = setting_of(limit);
  REQUIRE_TRUE(value >= setting.least && value <= setting.most,
               "the limit '{}' must be from {} to {}, got {}", setting.name, setting.least,
               setting.most, value);
  setting.value.store(value, std::memory_order_relaxed);
}

std::string_view to_string(Limit limit) {
  return setting_of(limit).name;
}

Limit parse_limit(std::string_view name) {
  std::vector<std::string> names;
  for (const LimitSetting& setting : limit_settings) {
    if (setting.name == name) return static_cast<Limit>(names.size());
    names.emplace_back(setting.name);
  }
  fail(ErrorCode::invalid_argument, "a limit is {}, not '{}'", list_in_words(names, "or"), name);
}

void require_within(Limit limit, int64_t amount, std::string_view what) {
  if (const int64_t most = get_limit(limit); amount > most) {
    fail(ErrorCode::limit_exceeded, "{} is {}, above the limit '{}' of {}", what, amount,
         to_string(limit), most);
  }
}

}  // namespace ndops
