#include <limits>

#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

Tensor one_to_six(const Shape& shape, const std::vector<int32_t>& values = {1, 2, 3, 4, 5, 6}) {
  return Tensor::of(values, shape);
}

}  // namespace

OP_CASES(reshape) {
  return {
      {{one_to_six({2, 3})}, {{"shape", IntList{3, -1}}}, {one_to_six({3, 2})}},
      {{one_to_six({2, 3}), Tensor::of<int64_t>({6})}, {}, {one_to_six({6})}},
      {{one_to_six({2, 3})}, {{"shape", "0,1,-1"}, {"copy_zeros", true}}, {one_to_six({2, 1, 3})}},
      {{one_to_six({0, 3, 4}, {})}, {{"shape", "0,-1"}}, {one_to_six({0, 12}, {})}},
      {{one_to_six({1, 1}, {7})}, {{"shape", IntList{}}}, {one_to_six({}, {7})}}};
}

OP_CASES(expand_dims) {
  return {{{one_to_six({2, 3})}, {{"axes", "0,-1"}}, {one_to_six({1, 2, 3, 1})}},
          {{one_to_six({2, 3}), Tensor::scalar(1)}, {}, {one_to_six({2, 1, 3})}}};
}

OP_CASES(squeeze) {
  return {{{one_to_six({1, 6, 1})}, {}, {one_to_six({6})}},
          {{one_to_six({1, 6, 1})}, {{"axes", -1}}, {one_to_six({1, 6})}}};
}

OP_CASES(permute) {
  return {
      {{one_to_six({2, 3})}, {}, {one_to_six({3, 2}, {1, 4, 2, 5, 3, 6})}},
      {{one_to_six({1, 2, 3})}, {{"axes", "-1,0,1"}}, {one_to_six({3, 1, 2}, {1, 4, 2, 5, 3, 6})}}};
}

OP_CASES(strided_slice) {
  constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
  return {
      {{one_to_six({6})}, {{"begin", 1}, {"end", 99}, {"steps", 2}}, {one_to_six({3}, {2, 4, 6})}},
      {{one_to_six({2, 3})},
       {{"begin", -1}, {"end", kLowest}, {"steps", -1}, {"axes", 1}},
       {one_to_six({2, 3}, {3, 2, 1, 6, 5, 4})}},
      {{one_to_six({6})}, {{"begin", 4}, {"end", 0}, {"steps", kLowest}}, {one_to_six({1}, {5})}},
      {{one_to_six({2, 3})}, {{"begin", "1,2"}, {"end", "2,1"}}, {one_to_six({1, 0}, {})}}};
}

OP_CASES(broadcast_to) {
  return {{{one_to_six({2, 1}, {1, 2})},
           {{"shape", "1,2,3"}},
           {one_to_six({1, 2, 3}, {1, 1, 1, 2, 2, 2})}},
          {{one_to_six({2, 1}, {1, 2})},
           {{"shape", 2}, {"two_way", true}},
           {one_to_six({2, 2}, {1, 1, 2, 2})}}};
}

OP_CASES(concat) {
  return {{{one_to_six({2, 1}, {1, 4}), one_to_six({2, 0}, {}), one_to_six({2, 2}, {2, 3, 5, 6})},
           {{"axis", -1}},
           {one_to_six({2, 3})}}};
}

OP_CASES(unstack) {
  return {{{one_to_six({2, 3})},
           {{"axis", 1}},
           {one_to_six({2}, {1, 4}), one_to_six({2}, {2, 5}), one_to_six({2}, {3, 6})}},
          {{one_to_six({0, 3}, {})}, {}, {}}};
}

}  // namespace ndops::test
