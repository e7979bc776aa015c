#include "core/loop_nest.h"

#include <algorithm>
#include <cstdlib>

namespace ndops {
namespace {

/// Whether `outer` just carries on where `inner` ends, for every operand.
bool continues(const Loop& outer, const Loop& inner) {
  for (int k = 0; k < kMaxOperands; ++k) {
    if (outer.strides[k] != inner.strides[k] * inner.count) return false;
  }
  return true;
}

}  // namespace

LoopNest make_loop_nest(std::span<const Tensor* const> operands) {
  const Shape& shape = operands[0]->shape();
  LoopNest loops;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    Loop loop{shape[axis], {}};
    for (size_t k = 0; k < operands.size(); ++k) {
      const Tensor& operand = *operands[k];
      const int own_axis = axis - shape.size() + operand.rank();
      if (own_axis >= 0 && operand.shape()[own_axis] != 1) {
        loop.strides[k] = operand.strides()[own_axis];
      }
    }
    int place = loops.size();
    while (place > 0 && std::abs(loops[place - 1].strides[0]) < std::abs(loop.strides[0])) --place;
    loops.insert(place, loop);
  }
  for (int i = loops.size() - 1; i > 0; --i) {
    if (continues(loops[i - 1], loops[i])) {
      loops[i].count *= loops[i - 1].count;
      loops.erase(i - 1);
    }
  }
  return loops;
}

}  // namespace ndops
