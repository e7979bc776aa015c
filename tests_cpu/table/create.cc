#include <limits>

#include "tests_cpu/table/literals.h"

namespace ndops::test {

OP_CASES(fill) {
  return {{{i64({2}, {1, 2})}, {{"value", 1.5}}, {f32({1, 2}, {1.5, 1.5})}},
          {{}, {{"shape", IntList{}}, {"value", -3}, {"dtype", "int32"}}, {i32({}, {-3})}}};
}

OP_CASES(fill_as) {
  return {{{numbered({2}), tensor_of(DType::float16, {1}, {7})}, {}, {i32({2}, {7, 7})}}};
}

OP_CASES(zeros_as) {
  return {{{numbered({2, 1})}, {}, {i32({2, 1}, {0, 0})}}};
}

OP_CASES(ones_as) {
  return {{{flags({2}, {0, 1})}, {}, {flags({2}, {1, 1})}}};
}

OP_CASES(range) {
  constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
  const auto byte = [](int8_t value) { return Tensor::scalar(value); };
  return {{{i32({}, {1}), i32({}, {4})}, {}, {numbered({3})}},
          {{i32({}, {1}), i32({}, {4}), i32({}, {-1})}, {}, {numbered({0})}},
          {{byte(100), byte(-128), byte(-100)}, {}, {Tensor::of<int8_t>({100, 0, -100})}},
          {{f32({}, {0}), f32({}, {0.3}), f32({}, {0.1})}, {}, {f32({3}, {0, 0.1, 0.2})}},
          {{Tensor::scalar(int64_t{1}), Tensor::scalar(kMax), Tensor::scalar(kMax - 2)},
           {},
           {Tensor::of<int64_t>({1, kMax - 1})}}};
}

OP_CASES(ragged_range) {
  return {{{i32({3}, {2, 5, 0}), i32({3}, {5, 5, 1}), i32({}, {2})},
           {},
           {i32({3}, {2, 4, 0}), i64({4}, {0, 2, 2, 3})}}};
}

OP_CASES(lin_space) {
  return {{{f32({}, {1}), f32({}, {-1}), i32({}, {5})}, {}, {f32({5}, {1, 0.5, 0, -0.5, -1})}},
          {{},
           {{"start", 2}, {"stop", 3}, {"count", 1}, {"dtype", "float16"}},
           {tensor_of(DType::float16, {1}, {2})}}};
}

OP_CASES(eye) {
  return {{{i32({}, {2}), i32({}, {3})}, {{"diagonal", 1}}, {f32({2, 3}, {0, 1, 0, 0, 0, 1})}},
          {{},
           {{"rows", 2}, {"batch_shape", 2}, {"dtype", "int32"}},
           {i32({2, 2, 2}, {1, 0, 0, 1, 1, 0, 0, 1})}},
          {{}, {{"rows", 1}, {"diagonal", -5}}, {f32({1, 1}, {0})}},
          {{}, {{"rows", 1}, {"diagonal", 5}}, {f32({1, 1}, {0})}}};
}

OP_CASES(tri) {
  return {{{i32({}, {3}), i32({}, {2})}, {{"diagonal", -1}}, {f32({3, 2}, {0, 0, 1, 0, 1, 1})}}};
}

OP_CASES(onehot) {
  return {{{i32({3}, {1, -1, 2})}, {{"depth", 2}}, {f32({3, 2}, {0, 1, 0, 0, 0, 0})}},
          {{i32({3}, {0, -1, -3}), i64({1}, {2})},
           {{"axis", 0}, {"on", 5}, {"off", -1}, {"wrap_negative", true}, {"dtype", "int32"}},
           {i32({2, 3}, {5, -1, -1, -1, 5, -1})}}};
}

OP_CASES(sequence_mask) {
  return {{{i32({3}, {1, 0, 2})}, {}, {flags({3, 2}, {1, 0, 0, 0, 1, 1})}},
          {{i32({}, {5})}, {{"steps", 2}, {"dtype", "float32"}}, {f32({2}, {1, 1})}}};
}

}  // namespace ndops::test
