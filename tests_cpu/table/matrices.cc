#include <cmath>
#include <numbers>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

constexpr double kRounding = 1e-5;

/// Two matrices, with the determinants -2 and 36.
Tensor two_matrices() {
  return f32({2, 2, 2}, {1, 2, 3, 4, 4, 2, 2, 10});
}

}  // namespace

OP_CASES(cholesky) {
  return {{{f32({2, 2}, {4, 99, 2, 10})}, {}, {f32({2, 2}, {2, 0, 1, 3})}, kRounding}};
}

OP_CASES(lu) {
  return {{{f32({3, 3}, {0, 0, 5, 4, 2, 0, 2, 3, 1})},
           {},
           {f32({3, 3}, {4, 2, 0, 0.5, 2, 1, 0, 0, 5}), i32({3}, {1, 2, 0})},
           kRounding}};
}

OP_CASES(qr) {
  const Tensor a = f32({2, 1}, {3, 4});
  return {{{a}, {}, {f32({2, 1}, {-0.6, -0.8}), f32({1, 1}, {-5})}, kRounding},
          {{a},
           {{"full_matrices", true}},
           {f32({2, 2}, {-0.6, -0.8, -0.8, 0.6}), f32({2, 1}, {-5, 0})},
           kRounding}};
}

OP_CASES(svd) {
  const Tensor swap = f32({2, 2}, {0, 1, 1, 0});
  return {{{f32({2, 2}, {2, 0, 0, 3})}, {}, {f32({2}, {3, 2}), swap, swap}, kRounding}};
}

OP_CASES(singular_values) {
  return {{{f32({2, 3}, {3, 2, 2, 2, 3, -2})}, {}, {f32({2}, {5, 3})}, kRounding}};
}

OP_CASES(matrix_determinant) {
  return {{{two_matrices()}, {}, {f32({2}, {-2, 36})}, kRounding},
          {{f32({0, 0}, {})}, {}, {f32({}, {1})}}};
}

OP_CASES(slogdet) {
  return {{{two_matrices()},
           {},
           {f32({2}, {-1, 1}), f32({2}, {std::numbers::ln2, std::log(36)})},
           kRounding}};
}

OP_CASES(log_matrix_determinant) {
  return {{{two_matrices()}, {}, {f32({2}, {std::numbers::ln2, std::log(36)})}, kRounding}};
}

OP_CASES(logdet) {
  return {{{two_matrices().select(0, 1)}, {}, {f32({}, {std::log(36)})}, kRounding}};
}

OP_CASES(solve) {
  const Tensor a = f32({2, 2}, {1, 2, 3, 4});
  return {{{a, f32({2, 2, 1}, {5, 11, 1, 3})}, {}, {f32({2, 2, 1}, {1, 2, 1, 0})}, kRounding},
          {{a, f32({2, 1}, {7, 10})}, {{"transpose", true}}, {f32({2, 1}, {1, 2})}, kRounding}};
}

OP_CASES(triangular_solve) {
  const std::vector<Tensor> inputs{f32({2, 2}, {1, 2, 3, 4}), f32({2, 1}, {1, 8})};
  return {{inputs, {}, {f32({2, 1}, {1, 1.25})}},
          {inputs, {{"lower", false}}, {f32({2, 1}, {-3, 2})}},
          {inputs, {{"transpose", true}}, {f32({2, 1}, {-5, 2})}}};
}

OP_CASES(matrix_inverse) {
  return {{{f32({2, 2}, {1, 2, 3, 4})}, {}, {f32({2, 2}, {-2, 1, 1.5, -0.5})}, kRounding}};
}

OP_CASES(lstsq) {
  const std::vector<Tensor> tall{f32({3, 1}, {1, 1, 1}), f32({3, 1}, {1, 2, 6})};
  return {{tall, {}, {f32({1, 1}, {3})}, kRounding},
          {tall, {{"l2", 6}}, {f32({1, 1}, {1})}, kRounding},
          {{f32({2, 2}, {1, 1, 1, 1}), f32({2, 1}, {1, 3})}, {}, {f32({2, 1}, {1, 1})}, kRounding}};
}

OP_CASES(einsum) {
  const Tensor a = f32({2, 2}, {1, 2, 3, 4});
  const auto equation = [](const char* text) {
    return Attributes{{"equation", std::string(text)}};
  };
  return {{{a}, equation("ji"), {f32({2, 2}, {1, 3, 2, 4})}},
          {{two_matrices()}, equation("...ii -> ...i"), {f32({2, 2}, {1, 4, 4, 10})}},
          {{a, a}, equation("ij,jk->ki"), {f32({2, 2}, {7, 15, 10, 22})}},
          {{a, a, f32({2}, {1, -1})}, equation("ij,ij,j->"), {f32({}, {-10})}}};
}

OP_CASES(tensormmul) {
  return {{{two_matrices(), f32({2, 2}, {1, 10, 100, 1000})},
           {{"axes_a", IntList{2, 1}}, {"axes_b", IntList{0, 1}}},
           {f32({2}, {4231, 10224})}}};
}

OP_CASES(trace) {
  return {{{two_matrices()}, {}, {f32({2}, {5, 14})}},
          {{i32({2, 3}, {1, 2, 3, 4, 5, 6})}, {}, {i32({}, {6})}}};
}

OP_CASES(cross) {
  return {{{f32({2, 3}, {1, 2, 3, 1, 0, 0}), f32({3}, {4, 5, 6})},
           {},
           {f32({2, 3}, {-3, 6, -3, 0, -6, 5})}}};
}

OP_CASES(matmul_integer) {
  const Tensor a = u8({2, 2}, {1, 2, 255, 0});
  return {{{a, a}, {}, {i32({2, 2}, {511, 2, 255, 510})}},
          {{a, a, u8({2}, {1, 255}), u8({2}, {0, 2})}, {}, {i32({2, 2}, {255, -2, -65025, 510})}}};
}

OP_CASES(convolution_integer) {
  return {{{u8({1, 2, 1}, {3, 255}), u8({2, 1, 2}, {1, 0, 2, 9}), u8({}, {1}), u8({2}, {0, 4})},
           {{"window", Window::parse("size=2 pad=1_0")}},
           {i32({1, 2, 2}, {4, 10, 510, 1262})}}};
}

}  // namespace ndops::test
