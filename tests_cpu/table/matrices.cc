#include <cmath>
#include <numbers>

#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

constexpr double kRounding = 1e-5;

Tensor floats(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::float32, shape, values);
}
Tensor ints(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::int32, shape, values);
}
Tensor bytes(const Shape& shape, const std::vector<double>& values) {
  return tensor_of(DType::uint8, shape, values);
}

/// Two matrices, with the determinants -2 and 36.
Tensor two_matrices() {
  return floats({2, 2, 2}, {1, 2, 3, 4, 4, 2, 2, 10});
}

}  // namespace

OP_CASES(cholesky) {
  return {{{floats({2, 2}, {4, 99, 2, 10})}, {}, {floats({2, 2}, {2, 0, 1, 3})}, kRounding}};
}

OP_CASES(lu) {
  return {{{floats({3, 3}, {0, 0, 5, 4, 2, 0, 2, 3, 1})},
           {},
           {floats({3, 3}, {4, 2, 0, 0.5, 2, 1, 0, 0, 5}), ints({3}, {1, 2, 0})},
           kRounding}};
}

OP_CASES(qr) {
  const Tensor a = floats({2, 1}, {3, 4});
  return {{{a}, {}, {floats({2, 1}, {-0.6, -0.8}), floats({1, 1}, {-5})}, kRounding},
          {{a},
           {{"full_matrices", true}},
           {floats({2, 2}, {-0.6, -0.8, -0.8, 0.6}), floats({2, 1}, {-5, 0})},
           kRounding}};
}

OP_CASES(svd) {
  const Tensor swap = floats({2, 2}, {0, 1, 1, 0});
  return {{{floats({2, 2}, {2, 0, 0, 3})}, {}, {floats({2}, {3, 2}), swap, swap}, kRounding}};
}

OP_CASES(singular_values) {
  return {{{floats({2, 3}, {3, 2, 2, 2, 3, -2})}, {}, {floats({2}, {5, 3})}, kRounding}};
}

OP_CASES(matrix_determinant) {
  return {{{two_matrices()}, {}, {floats({2}, {-2, 36})}, kRounding},
          {{floats({0, 0}, {})}, {}, {floats({}, {1})}}};
}

OP_CASES(slogdet) {
  return {{{two_matrices()},
           {},
           {floats({2}, {-1, 1}), floats({2}, {std::numbers::ln2, std::log(36)})},
           kRounding}};
}

OP_CASES(log_matrix_determinant) {
  return {{{two_matrices()}, {}, {floats({2}, {std::numbers::ln2, std::log(36)})}, kRounding}};
}

OP_CASES(logdet) {
  return {{{two_matrices().select(0, 1)}, {}, {floats({}, {std::log(36)})}, kRounding}};
}

OP_CASES(solve) {
  const Tensor a = floats({2, 2}, {1, 2, 3, 4});
  return {
      {{a, floats({2, 2, 1}, {5, 11, 1, 3})}, {}, {floats({2, 2, 1}, {1, 2, 1, 0})}, kRounding},
      {{a, floats({2, 1}, {7, 10})}, {{"transpose", true}}, {floats({2, 1}, {1, 2})}, kRounding}};
}

OP_CASES(triangular_solve) {
  const std::vector<Tensor> inputs{floats({2, 2}, {1, 2, 3, 4}), floats({2, 1}, {1, 8})};
  return {{inputs, {}, {floats({2, 1}, {1, 1.25})}},
          {inputs, {{"lower", false}}, {floats({2, 1}, {-3, 2})}},
          {inputs, {{"transpose", true}}, {floats({2, 1}, {-5, 2})}}};
}

OP_CASES(matrix_inverse) {
  return {{{floats({2, 2}, {1, 2, 3, 4})}, {}, {floats({2, 2}, {-2, 1, 1.5, -0.5})}, kRounding}};
}

OP_CASES(lstsq) {
  const std::vector<Tensor> tall{floats({3, 1}, {1, 1, 1}), floats({3, 1}, {1, 2, 6})};
  return {{tall, {}, {floats({1, 1}, {3})}, kRounding},
          {tall, {{"l2", 6}}, {floats({1, 1}, {1})}, kRounding},
          {{floats({2, 2}, {1, 1, 1, 1}), floats({2, 1}, {1, 3})},
           {},
           {floats({2, 1}, {1, 1})},
           kRounding}};
}

OP_CASES(einsum) {
  const Tensor a = floats({2, 2}, {1, 2, 3, 4});
  const auto equation = [](const char* text) {
    return Attributes{{"equation", std::string(text)}};
  };
  return {{{a}, equation("ji"), {floats({2, 2}, {1, 3, 2, 4})}},
          {{two_matrices()}, equation("...ii -> ...i"), {floats({2, 2}, {1, 4, 4, 10})}},
          {{a, a}, equation("ij,jk->ki"), {floats({2, 2}, {7, 15, 10, 22})}},
          {{a, a, floats({2}, {1, -1})}, equation("ij,ij,j->"), {floats({}, {-10})}}};
}

OP_CASES(tensormmul) {
  return {{{two_matrices(), floats({2, 2}, {1, 10, 100, 1000})},
           {{"axes_a", IntList{2, 1}}, {"axes_b", IntList{0, 1}}},
           {floats({2}, {4231, 10224})}}};
}

OP_CASES(trace) {
  return {{{two_matrices()}, {}, {floats({2}, {5, 14})}},
          {{ints({2, 3}, {1, 2, 3, 4, 5, 6})}, {}, {ints({}, {6})}}};
}

OP_CASES(cross) {
  return {{{floats({2, 3}, {1, 2, 3, 1, 0, 0}), floats({3}, {4, 5, 6})},
           {},
           {floats({2, 3}, {-3, 6, -3, 0, -6, 5})}}};
}

OP_CASES(matmul_integer) {
  const Tensor a = bytes({2, 2}, {1, 2, 255, 0});
  return {{{a, a}, {}, {ints({2, 2}, {511, 2, 255, 510})}},
          {{a, a, bytes({2}, {1, 255}), bytes({2}, {0, 2})},
           {},
           {ints({2, 2}, {255, -2, -65025, 510})}}};
}

OP_CASES(convolution_integer) {
  return {{{bytes({1, 2, 1}, {3, 255}), bytes({2, 1, 2}, {1, 0, 2, 9}), bytes({}, {1}),
            bytes({2}, {0, 4})},
           {{"window", Window::parse("size=2 pad=1_0")}},
           {ints({1, 2, 2}, {4, 10, 510, 1262})}}};
}

}  // namespace ndops::test
