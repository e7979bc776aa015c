#pragma once

#include <string_view>

namespace ndops::tensorflow {

/// Functions refer to a node's outputs by name, and graphs by position. This gives the position,
/// which is 0 for every op that has a single output or a single list of them.
int output_position(std::string_view op, std::string_view output);

}  // namespace ndops::tensorflow
