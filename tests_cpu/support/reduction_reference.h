#pragma once

#include <vector>

#include "tests_cpu/support/support.h"

namespace ndops::test {

/// For each result of a reduction over `axes`, the row-major positions of its elements.
inline std::vector<std::vector<int64_t>> groups_along(const Shape& shape, const IntList& axes) {
  Shape kept = shape;
  for (const int64_t axis : axes) kept[static_cast<int>(axis)] = 1;
  std::vector<std::vector<int64_t>> groups(element_count(kept));
  Shape index = Shape::filled(shape.size(), 0);
  for (int64_t position = 0; position < element_count(shape); ++position) {
    int64_t group = 0;
    for (int axis = 0; axis < shape.size(); ++axis)
      group = group * kept[axis] + index[axis] % kept[axis];
    groups[group].push_back(position);
    next_index(index, shape);
  }
  return groups;
}

using Line = std::vector<double>;

/// Applies `function` to each group of the elements of `x`. If `in_place` it gives a value for
/// each element, which takes that one's place; else the groups' results follow each other.
inline Line map_groups(const Tensor& x, const IntList& axes, bool in_place,
                       FunctionRef<Line(const Line&)> function) {
  const Line values = values_of(x);
  Line results(in_place ? values.size() : 0);
  for (const std::vector<int64_t>& group : groups_along(x.shape(), axes)) {
    Line line;
    line.reserve(group.size());
    for (const int64_t position : group) line.push_back(values[position]);
    const Line mapped = function(line);
    for (size_t i = 0; i < mapped.size(); ++i) {
      (in_place ? results[group[i]] : results.emplace_back()) = mapped[i];
    }
  }
  return results;
}

/// A shape of 1 to 4 axes and at most `most` elements, whose sizes straddle vectors and blocks.
inline Shape awkward_shape(Random& random, int64_t most) {
  while (true) {
    Shape shape = Shape::filled(static_cast<int>(random.integer(1, 4)), 0);
    for (int64_t& size : shape)
      size = random.pick<int64_t>({1, 2, 3, 7, 16, 33, 70, 200, 530, 8300});
    if (element_count(shape) <= most) return shape;
  }
}

/// Runs the op on the tested device in every configuration.
inline void expect_everywhere(std::string_view op, std::vector<Tensor> inputs,
                              const Attributes& attributes, const std::vector<Tensor>& expected,
                              double tolerance) {
  for (Tensor& input : inputs) input = input.to(tested_device());
  for_each_configuration([&](const LaunchContext& context) {
    const std::vector<Tensor> results = call(find_op(op), inputs, attributes, context);
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(matches(results[i], expected[i], tolerance))
          << op << " of " << to_string(inputs[0].spec()) << ", output " << i;
    }
  });
}

}  // namespace ndops::test
