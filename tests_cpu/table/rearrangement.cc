#include "tests_cpu/table/literals.h"

namespace ndops::test {

OP_CASES(shape_of) {
  return {
      {{numbered({2, 0, 3})}, {}, {i64({3}, {2, 0, 3})}},
      {{numbered({2, 1, 3})}, {{"begin", -2}, {"end", 9}, {"dtype", "int32"}}, {i32({2}, {1, 3})}},
      {{numbered({2, 3})}, {{"begin", 2}, {"end", 1}}, {i64({0}, {})}}};
}

OP_CASES(rank) {
  return {{{numbered({2, 0, 3})}, {}, {i64({}, {3})}}};
}

OP_CASES(size) {
  return {{{numbered({2, 3})}, {}, {i64({}, {6})}},
          {{numbered({})}, {{"dtype", "int32"}}, {i32({}, {1})}}};
}

OP_CASES(size_at) {
  return {{{numbered({2, 3}), i32({1, 1}, {-1})}, {}, {i64({}, {3})}}};
}

OP_CASES(broadcast_dynamic_shape) {
  return {{{i32({3}, {2, 1, 0}), i32({2}, {5, 1})}, {}, {i64({3}, {2, 5, 0})}}};
}

OP_CASES(reshape_as) {
  return {{{numbered({2, 2}), flags({4}, {0, 0, 0, 0})}, {}, {numbered({4})}}};
}

OP_CASES(flatten_2d) {
  return {{{numbered({2, 1, 3})}, {{"axis", -1}}, {numbered({2, 3})}},
          {{numbered({2, 3})}, {{"axis", 2}}, {numbered({6, 1})}}};
}

OP_CASES(stack) {
  return {{{i32({2}, {1, 3}), i32({2}, {2, 4})}, {{"axis", -1}}, {numbered({2, 2})}}};
}

OP_CASES(split) {
  return {
      {{numbered({2, 2})}, {{"count", 2}, {"axis", 1}}, {i32({2, 1}, {1, 3}), i32({2, 1}, {2, 4})}},
      {{numbered({4}), i64({3}, {1, -1, 0})},
       {},
       {numbered({1}), i32({3}, {2, 3, 4}), numbered({0})}},
      {{numbered({5})},
       {{"count", 3}, {"uneven", true}},
       {numbered({2}), i32({2}, {3, 4}), i32({1}, {5})}}};
}

OP_CASES(slice) {
  return {{{numbered({2, 3})}, {{"begin", "1,1"}, {"size", "1,-1"}}, {i32({1, 2}, {5, 6})}}};
}

OP_CASES(masked_slice) {
  // x[-1, ..., None, ::-2], x[None, :1] and x[..., 1].
  return {{{numbered({2, 2, 3})},
           {{"begin", "-1,0,0,0"},
            {"end", "0,0,0,0"},
            {"steps", "1,1,1,-2"},
            {"shrink_axis_mask", 1},
            {"ellipsis_mask", 2},
            {"new_axis_mask", 4},
            {"begin_mask", 8},
            {"end_mask", 8}},
           {i32({2, 1, 2}, {9, 7, 12, 10})}},
          {{numbered({2, 3}), i32({2}, {5, 5}), i32({2}, {0, 1})},
           {{"new_axis_mask", 1}, {"shrink_axis_mask", 1}, {"begin_mask", 2}},
           {numbered({1, 1, 3})}},
          {{numbered({2, 3})},
           {{"begin", "0,1"}, {"end", "0,2"}, {"ellipsis_mask", 1}, {"shrink_axis_mask", 2}},
           {i32({2}, {2, 5})}}};
}

OP_CASES(reverse) {
  return {{{numbered({2, 3})}, {{"axes", -1}}, {i32({2, 3}, {3, 2, 1, 6, 5, 4})}},
          {{numbered({2})}, {{"axes", IntList{}}}, {numbered({2})}}};
}

OP_CASES(reverse_sequence) {
  return {{{numbered({3, 3}), i32({3}, {2, 0, 3})}, {}, {i32({3, 3}, {2, 1, 3, 4, 5, 6, 9, 8, 7})}},
          {{numbered({2, 2}), i32({2}, {1, 2})},
           {{"sequence_axis", 0}, {"batch_axis", 1}},
           {i32({2, 2}, {1, 4, 3, 2})}}};
}

OP_CASES(tile) {
  return {{{numbered({2, 2})}, {{"repeats", "1,2"}}, {i32({2, 4}, {1, 2, 1, 2, 3, 4, 3, 4})}},
          {{numbered({1, 2}), i64({2}, {2, 1})}, {}, {i32({2, 2}, {1, 2, 1, 2})}}};
}

OP_CASES(repeat) {
  return {{{numbered({2, 2})}, {{"repeats", 2}}, {i32({4, 2}, {1, 2, 1, 2, 3, 4, 3, 4})}},
          {{numbered({2, 3})},
           {{"repeats", "2,0,1"}, {"axis", -1}},
           {i32({2, 3}, {1, 1, 3, 4, 4, 6})}}};
}

OP_CASES(roll) {
  return {{{numbered({2, 3})},
           {{"shifts", "1,-5,1"}, {"axes", "0,1,-1"}},
           {i32({2, 3}, {5, 6, 4, 2, 3, 1})}},
          {{numbered({2, 2})}, {{"shifts", 1}}, {i32({2, 2}, {4, 1, 2, 3})}}};
}

OP_CASES(meshgrid) {
  return {{{numbered({3}), i32({2}, {7, 8})},
           {},
           {i32({2, 3}, {1, 2, 3, 1, 2, 3}), i32({2, 3}, {7, 7, 7, 8, 8, 8})}},
          {{numbered({2}), i32({1}, {7})},
           {{"cartesian", false}},
           {numbered({2, 1}), i32({2, 1}, {7, 7})}}};
}

OP_CASES(mirror_pad) {
  return {
      {{numbered({3}), i32({1, 2}, {2, 1})}, {}, {i32({6}, {3, 2, 1, 2, 3, 2})}},
      {{numbered({3})}, {{"padding", "2_1"}, {"symmetric", true}}, {i32({6}, {2, 1, 1, 2, 3, 3})}}};
}

namespace {

/// With the deep tensor as the input.
std::vector<OpCase> depth_cases() {
  return {{{numbered({1, 1, 2, 4})},
           {{"block_size", 2}},
           {i32({1, 2, 4, 1}, {1, 2, 5, 6, 3, 4, 7, 8})}},
          {{numbered({1, 1, 1, 8})},
           {{"block_size", 2}, {"order", "crd"}},
           {i32({1, 2, 2, 2}, {1, 5, 2, 6, 3, 7, 4, 8})}},
          {{numbered({1, 8, 1, 1})},
           {{"block_size", 2}, {"data_format", "channels_first"}},
           {i32({1, 2, 2, 2}, {1, 3, 5, 7, 2, 4, 6, 8})}}};
}

}  // namespace

OP_CASES(depth_to_space) {
  return depth_cases();
}

OP_CASES(space_to_depth) {
  std::vector<OpCase> cases = depth_cases();
  for (OpCase& record : cases) std::swap(record.inputs, record.expected);
  return cases;
}

OP_CASES(space_to_batch) {
  return {{{numbered({2, 3})},
           {{"block_shape", 2}, {"padding", "1_0"}},
           {i32({4, 2}, {0, 2, 0, 5, 1, 3, 4, 6})}},
          {{numbered({1, 2, 4, 1})},
           {{"block_shape", 2}, {"padding", "0_0x0_0"}},
           {i32({4, 1, 2, 1}, {1, 3, 2, 4, 5, 7, 6, 8})}}};
}

OP_CASES(batch_to_space) {
  return {
      {{i32({4, 2}, {0, 2, 0, 5, 1, 3, 4, 6})},
       {{"block_shape", 2}, {"crops", "1_0"}},
       {numbered({2, 3})}},
      {{i32({4, 1, 2, 1}, {1, 3, 2, 4, 5, 7, 6, 8}), i32({2}, {2, 2}), i32({2, 2}, {0, 0, 0, 0})},
       {},
       {numbered({1, 2, 4, 1})}}};
}

}  // namespace ndops::test
