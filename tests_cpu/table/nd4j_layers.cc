// The expected values of waves are what ND4J 1.0.0-M2.1 gives.

#include "tests_cpu/table/waves.h"

namespace ndops::test {

OP_CASES(sru_cell) {
  return {{{wave(1, {1, 2}), wave(2, {1, 2}), wave(3, {2, 6}), wave(4, {4})},
           {},
           {doubles({1, 2}, {0.575394, 0.037441}), doubles({1, 2}, {0.517260, -0.531121})},
           kSixDecimals}};
}
OP_CASES(sru) {
  return {{{wave(1, {1, 2, 2}), wave(2, {6, 2}), wave(3, {4}), wave(4, {1, 2}), wave(5, {1, 2})},
           {},
           {doubles({1, 2, 2}, {-0.662659, -0.431935, -0.075396, 0.129863}),
            doubles({1, 2, 2}, {-0.643657, -0.486004, 0.117130, 0.221531})},
           kSixDecimals}};
}
// From the formula, in NumPy. ND4J reads its column-major product of x as if it were row-major.
OP_CASES(sru_bi) {
  return {{{wave(1, {2, 1, 4}), wave(2, {4, 12}), wave(3, {8}), wave(4, {1, 4}), wave(5, {1, 4})},
           {},
           {doubles({2, 1, 4}, {-0.32154, 0.107234, -0.136147, -0.043434, -0.404065, -0.023578,
                                -0.070358, -0.178067}),
            doubles({2, 1, 4}, {-0.404826, -0.131559, 0.299053, 0.194671, -0.286287, -0.018849,
                                0.542077, 0.26718})},
           kSixDecimals}};
}
OP_CASES(gru) {
  return {{{wave(1, {2, 1, 3}), wave(2, {1, 2}), wave(3, {3, 6}), wave(4, {2, 6}), wave(5, {6})},
           {},
           {doubles({2, 1, 2}, {0.632480, -0.360132, 0.487540, 0.602886})},
           kSixDecimals}};
}
OP_CASES(lstm_cell) {
  return {{{wave(1, {1, 3}), wave(2, {1, 1}), wave(3, {1, 2}), wave(4, {3, 8}), wave(5, {1, 8}),
            wave(6, {6}), wave(7, {2, 1}), wave(8, {8})},
           {{"cell_clip", 0.4}, {"projection_clip", 0.1}, {"forget_bias", 1.0}},
           {doubles({1, 1}, {-0.1}), doubles({1, 2}, {-0.144395, -0.4})},
           kSixDecimals}};
}
OP_CASES(lstm) {
  return {{{wave(1, {2, 1, 3}), wave(2, {1, 1}), wave(3, {1, 2}), wave(4, {3, 8}), wave(5, {1, 8}),
            wave(6, {6}), wave(7, {2, 1}), wave(8, {8})},
           {{"forget_bias", 1.0}},
           {doubles({2, 1, 1}, {-0.237811, -0.125039}),
            doubles({2, 1, 2}, {-0.144395, -0.999660, 0.163306, -0.921797})},
           kSixDecimals},
          {{wave(1, {2, 1, 3}),
            wave(2, {1, 2}),
            wave(3, {1, 2}),
            wave(4, {3, 8}),
            wave(5, {2, 8}),
            {},
            {},
            wave(8, {8})},
           {},
           {doubles({2, 1, 2}, {-0.173561, -0.472925, 0.036775, -0.408874}),
            doubles({2, 1, 2}, {-0.210160, -0.925717, 0.079147, -0.763438})},
           kSixDecimals}};
}
// The first step of lstm's second case.
OP_CASES(lstm_layer_cell) {
  return {{{wave(1, {1, 3}), wave(4, {3, 8}), wave(5, {2, 8}), wave(8, {8}), wave(2, {1, 2}),
            wave(3, {1, 2})},
           {},
           {doubles({1, 2}, {-0.173561, -0.472925}), doubles({1, 2}, {-0.210160, -0.925717})},
           kSixDecimals}};
}
OP_CASES(static_rnn) {
  return {{{wave(1, {2, 2, 3}), wave(2, {3, 1}), wave(3, {1, 1}), wave(4, {2}), wave(5, {2, 1}),
            i32({2}, {2, 1})},
           {},
           {doubles({2, 2, 1}, {-0.167158, -0.955109, -0.995838, 0}),
            doubles({2, 1}, {-0.995838, -0.955109})},
           kSixDecimals}};
}
OP_CASES(dynamic_rnn) {
  return {{{wave(1, {1, 3, 2}), wave(2, {2, 2}), wave(3, {2, 2}), wave(4, {4})},
           {},
           {doubles({1, 3, 2}, {0.520328, -0.350385, -0.500538, -0.617100, 0.746673, -0.722786}),
            doubles({1, 2}, {0.746673, -0.722786})},
           kSixDecimals}};
}
OP_CASES(static_bidirectional_rnn) {
  return {{{wave(1, {2, 2, 3}), wave(2, {3, 1}), wave(3, {1, 1}), wave(4, {2}), wave(5, {3, 2}),
            wave(6, {2, 2}), wave(7, {4}), wave(8, {2, 1}), wave(9, {2, 2}), i32({2}, {2, 1})},
           {},
           {doubles({2, 2, 3}, {0.105803, -0.007867, -0.810888, -0.962768, 0.753215, -0.935721,
                                -0.995505, 0.280812, 0.934159, 0, 0, 0}),
            doubles({2, 1}, {-0.995505, -0.962768}),
            doubles({2, 2}, {-0.007867, -0.810888, 0.753215, -0.935721})},
           kSixDecimals}};
}
OP_CASES(dynamic_bidirectional_rnn) {
  return {{{wave(1, {2, 2, 3}), wave(2, {3, 1}), wave(3, {1, 1}), wave(4, {2}), wave(5, {3, 1}),
            wave(6, {1, 1}), wave(7, {2}), wave(8, {2, 1}), wave(9, {2, 1}), i32({2}, {2, 1})},
           {},
           {doubles({2, 2, 1}, {0.105803, -0.958668, -0.995959, 0}),
            doubles({2, 2, 1}, {-0.370672, 0.937805, 0.997877, 0}),
            doubles({2, 1}, {-0.958668, -0.995959}), doubles({2, 1}, {-0.370672, 0.997877})},
           kSixDecimals}};
}

OP_CASES(dot_product_attention) {
  return {{{wave(1, {1, 2, 2}), wave(2, {1, 2, 3}), wave(3, {1, 2, 3}), flags({1, 3}, {1, 0, 1})},
           {},
           {doubles({1, 2, 2}, {0.128334, 0.130670, 0.009594, 0.185094}),
            doubles({1, 3, 2}, {0.479611, 0.574715, 0, 0, 0.520389, 0.425285})},
           kSixDecimals}};
}
OP_CASES(multi_head_dot_product_attention) {
  return {{{wave(1, {1, 2, 1}), wave(2, {1, 2, 3}), wave(3, {1, 2, 3}), wave(4, {2, 2, 2}),
            wave(5, {2, 2, 2}), wave(6, {2, 2, 2}), wave(7, {4, 3})},
           {},
           {doubles({1, 3, 1}, {0.481924, -0.248000, -0.418017}),
            doubles({1, 2, 3, 1}, {0.611139, 0.131731, 0.257129, 0.335053, 0.145198, 0.519749})},
           kSixDecimals}};
}

OP_CASES(fused_batch_norm) {
  const Tensor zero = f32({1}, {0});
  return {{{wave(1, {1, 2, 1, 2}), wave(2, {2}), wave(3, {2})},
           {{"epsilon", 0.01}},
           {doubles({1, 2, 1, 2}, {1.044813, -1.503353, -0.762573, -0.496494}),
            doubles({2}, {-0.055066, 0.122609}), doubles({2}, {1.607555, 0.185771})},
           kSixDecimals},
          {{f32({1, 2}, {1, 5}), f32({1}, {3}), f32({1}, {10}), f32({1}, {1}), f32({1}, {3})},
           {{"axis", 0}, {"epsilon", 1.0}},
           {f32({1, 2}, {10, 16}), zero, zero},
           1e-5}};
}
OP_CASES(relu_layer) {
  return {{{f32({1, 2}, {1, 2}), f32({2, 2}, {1, -1, 2, -2}), f32({2}, {1, 1})},
           {{"cutoff", 0.5}},
           {f32({1, 2}, {6, 0.5})}}};
}
OP_CASES(batched_gemm) {
  const Tensor row = f32({1, 2}, {1, 2});
  const Tensor square = f32({2, 2}, {1, 2, 3, 4});
  return {{{f32({2}, {1, 10}), row, square, square, square},
           {},
           {f32({1, 2}, {7, 10}), f32({2, 2}, {70, 100, 150, 220})}},
          {{f32({}, {2}), square, row},
           {{"transpose_a", true}, {"transpose_b", true}},
           {f32({2, 1}, {14, 20})}}};
}
OP_CASES(sqrtm) {
  return {{{doubles({2, 2}, {1, 2, 3, 9})},
           {},
           {doubles({2, 2}, {0.744561, 0.545056, 0.817584, 2.924786})},
           kSixDecimals},
          // One with complex eigenvalues, and one that is singular.
          {{f32({2, 2, 2}, {0, -2, 2, 0, 2, 2, 2, 2})},
           {},
           {f32({2, 2, 2}, {1, -1, 1, 1, 1, 1, 1, 1})},
           1e-6}};
}

}  // namespace ndops::test
