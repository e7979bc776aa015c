#include "formats/samediff/rules/conditions.h"

namespace ndops::samediff {

Attribute condition_named(double mode) {
  return {"condition", choice_numbered("meets_condition", "condition", mode)};
}

Attributes condition_of(const Node& node, int tolerance) {
  return {condition_named(node.float_arg(tolerance + 1)),
          {"value", node.float_arg(0)},
          {"epsilon", node.float_arg(tolerance)}};
}

}  // namespace ndops::samediff
