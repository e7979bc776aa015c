#include <limits>

#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

Tensor ints(const Shape& shape, const std::vector<int32_t>& values = {1, 2, 3, 4, 5, 6}) {
  return Tensor::of(values, shape);
}

}  // namespace

OP_CASES(reshape) {
  return {{{ints({2, 3})}, {{"shape", IntList{3, -1}}}, {ints({3, 2})}},
          {{ints({2, 3}), Tensor::of<int64_t>({6})}, {}, {ints({6})}},
          {{ints({2, 3})}, {{"shape", "0,1,-1"}, {"copy_zeros", true}}, {ints({2, 1, 3})}},
          {{ints({0, 3, 4}, {})}, {{"shape", "0,-1"}}, {ints({0, 12}, {})}},
          {{ints({1, 1}, {7})}, {{"shape", IntList{}}}, {ints({}, {7})}}};
}

OP_CASES(expand_dims) {
  return {{{ints({2, 3})}, {{"axes", "0,-1"}}, {ints({1, 2, 3, 1})}},
          {{ints({2, 3}), Tensor::scalar(1)}, {}, {ints({2, 1, 3})}}};
}

OP_CASES(squeeze) {
  return {{{ints({1, 6, 1})}, {}, {ints({6})}},
          {{ints({1, 6, 1})}, {{"axes", -1}}, {ints({1, 6})}}};
}

OP_CASES(permute) {
  return {{{ints({2, 3})}, {}, {ints({3, 2}, {1, 4, 2, 5, 3, 6})}},
          {{ints({1, 2, 3})}, {{"axes", "-1,0,1"}}, {ints({3, 1, 2}, {1, 4, 2, 5, 3, 6})}}};
}

OP_CASES(strided_slice) {
  constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
  return {{{ints({6})}, {{"begin", 1}, {"end", 99}, {"steps", 2}}, {ints({3}, {2, 4, 6})}},
          {{ints({2, 3})},
           {{"begin", -1}, {"end", kLowest}, {"steps", -1}, {"axes", 1}},
           {ints({2, 3}, {3, 2, 1, 6, 5, 4})}},
          {{ints({6})}, {{"begin", 4}, {"end", 0}, {"steps", kLowest}}, {ints({1}, {5})}},
          {{ints({2, 3})}, {{"begin", "1,2"}, {"end", "2,1"}}, {ints({1, 0}, {})}}};
}

OP_CASES(broadcast_to) {
  return {
      {{ints({2, 1}, {1, 2})}, {{"shape", "1,2,3"}}, {ints({1, 2, 3}, {1, 1, 1, 2, 2, 2})}},
      {{ints({2, 1}, {1, 2})}, {{"shape", 2}, {"two_way", true}}, {ints({2, 2}, {1, 1, 2, 2})}}};
}

OP_CASES(concat) {
  return {{{ints({2, 1}, {1, 4}), ints({2, 0}, {}), ints({2, 2}, {2, 3, 5, 6})},
           {{"axis", -1}},
           {ints({2, 3})}}};
}

OP_CASES(unstack) {
  return {
      {{ints({2, 3})}, {{"axis", 1}}, {ints({2}, {1, 4}), ints({2}, {2, 5}), ints({2}, {3, 6})}},
      {{ints({0, 3}, {})}, {}, {}}};
}

}  // namespace ndops::test
