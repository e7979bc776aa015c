#pragma once

#include "formats/samediff/node.h"

namespace ndops::samediff {

/// Where x meets the condition that three of a legacy op's float arguments spell: the first is the
/// number to compare with, the one at `tolerance` is the tolerance, and the next is the mode.
Value meets_condition(const Node& node, Value x, int tolerance);

}  // namespace ndops::samediff
