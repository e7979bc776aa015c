#include <limits>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

Tensor with_ties() {
  return Tensor::of<int32_t>({3, -1, 3, 0, 5, -2}, {2, 3});
}

}  // namespace

OP_CASES(sort) {
  return {{{with_ties()}, {{"axis", 0}}, {Tensor::of<int32_t>({0, -1, -2, 3, 5, 3}, {2, 3})}},
          {{Tensor::of<float>({1, -kNan, -2})},
           {{"descending", true}},
           {Tensor::of<float>({kNan, 1, -2})}}};
}
OP_CASES(argsort) {
  return {
      {{with_ties()}, {{"descending", true}}, {Tensor::of<int64_t>({0, 2, 1, 1, 0, 2}, {2, 3})}},
      {{Tensor::of<double>({0.0, -0.0, -1})},
       {{"dtype", DType::int32}},
       {Tensor::of<int32_t>({2, 0, 1})}}};
}
OP_CASES(top_k) {
  return {{{with_ties(), Tensor::scalar<int64_t>(2)},
           {},
           {Tensor::of<int32_t>({3, 3, 5, 0}, {2, 2}), Tensor::of<int64_t>({0, 2, 1, 0}, {2, 2})}},
          {{Tensor::of<uint64_t>({1ULL << 63, 7})},
           {{"largest", false}},
           {Tensor::of<uint64_t>({7}), Tensor::of<int64_t>({1})}}};
}
OP_CASES(nth_element) {
  return {{{with_ties()}, {{"n", 1}}, {Tensor::of<int32_t>({3, 0})}},
          {{with_ties()},
           {{"n", 0}, {"axis", 0}, {"descending", true}},
           {Tensor::of<int32_t>({3, 5, 3})}}};
}
OP_CASES(in_top_k) {
  return {
      {{Tensor::of<float>({1, 1, 1, 2, 5, kNan, 1, 2}, {4, 2}), Tensor::of<int32_t>({1, 0, 0, -1})},
       {{"k", 1}},
       {Tensor::of<bool>({true, false, false, false})}}};
}

}  // namespace ndops::test
