#include "core/left_out_ops.h"

#include <algorithm>

namespace ndops {

/// A selective build links a generated definition, which takes the place of this one.
[[gnu::weak]] std::span<const std::string_view> left_out_names() {
  return {};
}

bool is_left_out(std::string_view name) {
  return std::ranges::binary_search(left_out_names(), name);
}

LeftOutOp::LeftOutOp(std::string_view name)
    : Error(ErrorCode::unsupported,
            fmt::format("this build leaves out the op {}; add it to NDOPS_OPS", name)) {}

}  // namespace ndops
