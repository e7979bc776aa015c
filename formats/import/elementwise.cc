#include "formats/import/elementwise.h"

namespace ndops::importer {

Value aligned_at(const Emitter& emitter, Value y, Value x, int64_t axis) {
  const std::optional<int> x_rank = emitter.known_rank(x);
  const std::optional<int> y_rank = emitter.known_rank(y);
  if (y_rank == 0 || (x_rank && y_rank && *x_rank - *y_rank <= axis)) return y;

  const Value spare = emitter.op("subtract", {emitter.op("rank", {x}), emitter.op("rank", {y})});
  const Value count = emitter.op("relu", {emitter.op("subtract", {spare, emitter.integer(axis)})});
  const Value sizes = emitter.op("shape_of", {y});
  const Value ones = emitter.op("fill", {count}, {{"value", 1.0}, {"dtype", emitter.dtype(sizes)}});
  return emitter.op("reshape", {y, emitter.op("concat", {sizes, ones})});
}

Value folded(const Emitter& emitter, std::string_view op, const Values& operands) {
  REQUIRE_TRUE(!operands.empty() && operands[0].defined(), "it has no input");
  Value result = operands[0];
  for (size_t i = 1; i < operands.size(); ++i) result = emitter.op(op, {result, operands[i]});
  return result;
}

}  // namespace ndops::importer
