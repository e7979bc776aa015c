#include "formats/samediff/rules/conditions.h"

#include <array>

namespace ndops::samediff {

Value meets_condition(const Node& node, Value x, int tolerance) {
  // What is tested: x, its magnitude, or its distance from the number.
  enum Subject : uint8_t { kValue, kMagnitude, kDistance, kAlone };
  struct Test {
    std::string_view op;
    Subject subject;
    bool is_negated = false;
  };
  static constexpr auto kModes = std::to_array<Test>({{"less_equal", kDistance},
                                                      {"greater", kDistance},
                                                      {"less", kValue},
                                                      {"greater", kValue},
                                                      {"less_equal", kValue},
                                                      {"greater_equal", kValue},
                                                      {"less", kMagnitude},
                                                      {"greater", kMagnitude},
                                                      {"is_inf", kAlone},
                                                      {"is_nan", kAlone},
                                                      {"equal", kValue},
                                                      {"not_equal", kValue},
                                                      {"greater_equal", kMagnitude},
                                                      {"less_equal", kMagnitude},
                                                      {"is_finite", kAlone},
                                                      {"is_finite", kAlone, true}});
  const double mode = node.float_arg(tolerance + 1);
  if (!(mode >= 0 && mode < kModes.size())) unsupported("the condition {} is not supported", mode);
  const auto [op, subject, is_negated] = kModes[static_cast<size_t>(mode)];

  if (!kFloats.contains(node.dtype(x))) x = node.cast(x, DType::float64);
  Value limit = node.scalar_like(node.float_arg(0), x);
  if (subject == kDistance) {
    x = node.op("subtract", {x, limit});
    limit = node.scalar_like(node.float_arg(tolerance), x);
  }
  if (subject == kDistance || subject == kMagnitude) x = node.op("abs", {x});
  const Value result = node.op(op, subject == kAlone ? Values{x} : Values{x, limit});
  return is_negated ? node.op("boolean_not", {result}) : result;
}

}  // namespace ndops::samediff
