#include <cmath>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

Tensor words(const std::vector<std::string>& texts) {
  return Tensor::of(texts);
}

/// The last of 12, 20, 30 meets 2 and then 3, and the first meets 4.
std::vector<OpCase> row_scatter(const std::vector<double>& expected) {
  return {{{i32({3}, {12, 20, 30}), i32({3}, {2, 0, -1}), i32({3}, {2, 4, 3})},
           {},
           {i32({3}, expected)}}};
}

/// The same, as tuples.
std::vector<OpCase> tuple_scatter(const std::vector<double>& expected) {
  std::vector<OpCase> cases = row_scatter(expected);
  cases[0].inputs[1] = cases[0].inputs[1].reshape({3, 1});
  return cases;
}

}  // namespace

OP_CASES(gather) {
  return {{{numbered({3, 2}), i32({2, 1}, {-1, 0})}, {}, {i32({2, 1, 2}, {5, 6, 1, 2})}},
          {{numbered({2, 3}), i64({}, {-2}), i32({}, {1})}, {}, {i32({2}, {2, 5})}},
          {{numbered({2, 3}), i64({2, 2}, {2, 0, 1, 1})},
           {{"axis", 1}, {"batch_dims", 1}},
           {i32({2, 2}, {3, 1, 5, 5})}},
          {{words({"a", "b"}), i32({3}, {1, 1, 0})}, {}, {words({"b", "b", "a"})}}};
}

OP_CASES(gather_elements) {
  return {
      {{numbered({2, 3}), i32({2, 2}, {2, 0, -2, 1})}, {{"axis", 1}}, {i32({2, 2}, {3, 1, 5, 5})}},
      {{numbered({2, 3}), i32({1, 2}, {1, 0})}, {}, {i32({1, 2}, {4, 2})}}};
}

OP_CASES(gather_nd) {
  return {{{numbered({2, 3}), i32({2, 2}, {1, -1, 0, 1})}, {}, {i32({2}, {6, 2})}},
          {{numbered({2, 2, 2}), i32({2, 1}, {1, 0})},
           {{"batch_dims", 1}},
           {i32({2, 2}, {3, 4, 5, 6})}},
          {{numbered({2}), i32({2, 0}, {})}, {}, {i32({2, 2}, {1, 2, 1, 2})}}};
}

OP_CASES(scatter_update) {
  return {row_scatter({4, 20, 3})[0],
          {{numbered({2, 2}), i32({2}, {1, 1}), i32({}, {10})},
           {{"reduction", "add"}},
           {i32({2, 2}, {1, 2, 23, 24})}},
          {{words({"a", "b"}), i32({}, {1}), words({"c"}).reshape({})}, {}, {words({"a", "c"})}}};
}

OP_CASES(scatter_add) {
  return row_scatter({16, 20, 35});
}

OP_CASES(scatter_sub) {
  return row_scatter({8, 20, 25});
}

OP_CASES(scatter_mul) {
  return row_scatter({48, 20, 180});
}

OP_CASES(scatter_div) {
  return row_scatter({3, 20, 5});
}

OP_CASES(scatter_max) {
  return {{{f32({3}, {1, 5, 2}), i32({3}, {0, 1, 2}), f32({3}, {3, 3, NAN})},
           {},
           {f32({3}, {3, 5, NAN})}}};
}

OP_CASES(scatter_min) {
  return row_scatter({4, 20, 2});
}

OP_CASES(scatter_nd_add) {
  return tuple_scatter({16, 20, 35});
}

OP_CASES(scatter_nd_sub) {
  return tuple_scatter({8, 20, 25});
}

OP_CASES(scatter_nd_update) {
  return {tuple_scatter({4, 20, 3})[0],
          {{numbered({2, 2}), i32({2}, {1, 0}), i32({}, {5})},
           {{"reduction", "multiply"}},
           {i32({2, 2}, {1, 2, 15, 4})}}};
}

OP_CASES(scatter_nd) {
  return {{{i32({2, 1}, {1, 1}), numbered({2, 2})},
           {{"shape", "3,2"}},
           {i32({3, 2}, {0, 0, 4, 6, 0, 0})}}};
}

OP_CASES(scatter_elements) {
  return {{{numbered({2, 3}), i32({2, 2}, {2, 0, 1, -2}), i32({2, 2}, {10, 20, 30, 40})},
           {{"axis", 1}, {"reduction", "add"}},
           {i32({2, 3}, {21, 2, 13, 4, 75, 6})}},
          {{numbered({2, 3}), i32({1, 2}, {1, 0}), i32({1, 2}, {8, 9})},
           {},
           {i32({2, 3}, {1, 9, 3, 8, 5, 6})}}};
}

OP_CASES(scatter_sequence) {
  const Tensor updates = i32({2, 2}, {7, 8, 9, 0});
  return {{{numbered({2, 3}), updates}, {{"axis", 1}}, {i32({2, 3}, {7, 8, 3, 9, 0, 6})}},
          {{numbered({2, 3}), updates, i64({2}, {1, 5})},
           {{"axis", 1}, {"circular", true}},
           {i32({2, 3}, {1, 7, 8, 0, 5, 9})}}};
}

OP_CASES(max_unpool) {
  return {{{f32({1, 2}, {5, 6}), i64({1, 2}, {1, 2})},
           {{"shape", "1,4"}},
           {f32({1, 4}, {0, 5, 6, 0})}}};
}

OP_CASES(nonzero) {
  return {{{f32({2, 3}, {0, NAN, -0.0, 2, 0, 0.5})}, {}, {i64({3, 2}, {0, 1, 1, 0, 1, 2})}},
          {{flags({}, {1})}, {}, {i64({1, 0}, {})}},
          {{flags({0, 2}, {})}, {}, {i64({0, 2}, {})}}};
}

OP_CASES(boolean_mask) {
  return {{{numbered({2, 3}), flags({2}, {0, 1})}, {{"axis", -1}}, {i32({2, 1}, {2, 5})}},
          {{numbered({2, 2, 1}), flags({2, 2}, {1, 0, 0, 1})}, {}, {i32({2, 1}, {1, 4})}}};
}

OP_CASES(unique) {
  const Tensor x = f32({6}, {2, NAN, -0.0, 2, 0, NAN});
  return {{{x},
           {},
           {f32({3}, {2, NAN, 0}), i64({6}, {0, 1, 2, 0, 2, 1}), i64({3}, {2, 2, 2}),
            i64({3}, {0, 1, 2})}},
          {{x},
           {{"sorted", true}, {"equal_nan", false}, {"dtype", "int32"}},
           {f32({4}, {0, 2, NAN, NAN}), i32({6}, {1, 2, 0, 1, 0, 3}), i32({4}, {2, 2, 1, 1}),
            i32({4}, {2, 0, 1, 5})}},
          {{i32({2, 3}, {1, 1, 1, 4, -3, 4})},
           {{"axis", 1}, {"sorted", true}},
           {i32({2, 2}, {1, 1, -3, 4}), i64({3}, {1, 0, 1}), i64({2}, {1, 2}), i64({2}, {1, 0})}},
          {{words({"b", "a", "b"})},
           {{"sorted", true}},
           {words({"a", "b"}), i64({3}, {1, 0, 1}), i64({2}, {1, 2}), i64({2}, {1, 0})}}};
}

OP_CASES(listdiff) {
  return {{{i32({5}, {4, 1, 3, 4, 2}), i32({3}, {3, 9, 1})},
           {},
           {i32({3}, {4, 4, 2}), i64({3}, {0, 3, 4})}}};
}

OP_CASES(invert_permutation) {
  return {{{i32({4}, {2, 0, 3, 1})}, {}, {i32({4}, {1, 3, 0, 2})}}};
}

OP_CASES(dynamic_partition) {
  return {{{numbered({3, 2}), i32({3}, {2, 0, 2})},
           {{"count", 3}},
           {i32({1, 2}, {3, 4}), numbered({0, 2}), i32({2, 2}, {1, 2, 5, 6})}}};
}

OP_CASES(dynamic_stitch) {
  return {{{i32({3}, {2, 0, 2}), numbered({3, 2})}, {}, {i32({3, 2}, {3, 4, 0, 0, 5, 6})}}};
}

OP_CASES(confusion_matrix) {
  const Tensor labels = i32({3}, {0, 1, 1});
  const Tensor predictions = i32({3}, {0, 0, 0});
  return {{{labels, predictions}, {}, {i64({2, 2}, {1, 0, 2, 0})}},
          {{labels, predictions, f32({3}, {0.5, 1, 2})},
           {{"classes", 3}, {"dtype", "float32"}},
           {f32({3, 3}, {0.5, 0, 0, 3, 0, 0, 0, 0, 0})}}};
}

OP_CASES(triu) {
  return {{{numbered({2, 3}), i64({}, {1})}, {}, {i32({2, 3}, {0, 2, 3, 0, 0, 6})}},
          {{numbered({2, 1})}, {{"diagonal", -7}}, {numbered({2, 1})}}};
}

OP_CASES(tril) {
  return {{{numbered({2, 2, 2})}, {}, {i32({2, 2, 2}, {1, 0, 3, 4, 5, 0, 7, 8})}}};
}

OP_CASES(matrix_band_part) {
  return {{{numbered({3, 3})},
           {{"lower", 1}, {"upper", 0}},
           {i32({3, 3}, {1, 0, 0, 4, 5, 0, 0, 8, 9})}},
          {{numbered({3, 3})},
           {{"lower", -1}, {"upper", 1}},
           {i32({3, 3}, {1, 2, 0, 4, 5, 6, 7, 8, 9})}}};
}

OP_CASES(diag) {
  return {{{numbered({2})}, {}, {i32({2, 2}, {1, 0, 0, 2})}},
          {{numbered({2, 1})}, {}, {i32({2, 1, 2, 1}, {1, 0, 0, 2})}}};
}

OP_CASES(diag_part) {
  return {{{numbered({2, 2, 2, 2})}, {}, {i32({2, 2}, {1, 6, 11, 16})}}};
}

OP_CASES(matrix_diag) {
  return {{{numbered({2, 2})}, {}, {i32({2, 2, 2}, {1, 0, 0, 2, 3, 0, 0, 4})}},
          {{numbered({2}), i32({}, {9})},
           {{"diagonals", -1}, {"rows", 3}},
           {i32({3, 2}, {9, 9, 1, 9, 9, 2})}},
          {{numbered({3, 2})}, {{"diagonals", "-1,1"}}, {i32({2, 2}, {3, 2, 5, 4})}}};
}

OP_CASES(matrix_diag_part) {
  return {{{numbered({2, 3})}, {{"diagonals", 1}}, {i32({2}, {2, 6})}},
          {{numbered({2, 2}), i32({}, {9})},
           {{"diagonals", "-1,1"}, {"alignment", "left_right"}},
           {i32({3, 2}, {2, 9, 1, 4, 9, 3})}}};
}

OP_CASES(matrix_set_diag) {
  return {{{numbered({2, 3}), i32({2}, {8, 9})}, {}, {i32({2, 3}, {8, 2, 3, 4, 9, 6})}},
          {{numbered({2, 2}), i32({2, 2}, {5, 6, 7, 8})},
           {{"diagonals", "0,1"}, {"alignment", "left_left"}},
           {i32({2, 2}, {7, 5, 3, 8})}}};
}

}  // namespace ndops::test
