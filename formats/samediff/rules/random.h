#pragma once

#include <string_view>

namespace ndops::samediff {

/// ND4J's generator is not in its files. This placeholder stands in for it, in a graph that has a
/// rule of random.cc and no loop.
inline constexpr std::string_view kSeedPlaceholder = "random_seed";

}  // namespace ndops::samediff
