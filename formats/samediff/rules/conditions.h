#pragma once

#include "formats/samediff/node.h"

namespace ndops::samediff {

/// The attribute of meets_condition and its kin for one of ND4J's numbered modes.
Attribute condition_named(double mode);

/// All their attributes. The float arguments are the number to compare with, and from `tolerance`
/// on the tolerance and the mode.
Attributes condition_of(const Node& node, int tolerance);

inline Value meets_condition(const Node& node, Value x, int tolerance) {
  return node.op("meets_condition", {x}, condition_of(node, tolerance));
}

}  // namespace ndops::samediff
