#pragma once

#include <cstdint>
#include <string_view>

#include "ndops/limits.h"

namespace ndops {

inline constexpr int kLimitCount = static_cast<int>(Limit::loop_turns) + 1;
/// Some ops view their input with a few more axes than it has.
inline constexpr int kLeastRankLimit = 8;

/// Refuses with "<what> is <amount>, above the limit ...", unless `amount` is within the limit.
void require_within(Limit limit, int64_t amount, std::string_view what);

}  // namespace ndops
