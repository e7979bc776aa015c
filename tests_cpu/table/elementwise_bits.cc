// Bits, casts and quantisation.

#include <cmath>

#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

/// The op on the int8 pairs (12, 10), (-127, 1) and (-128, 7).
std::vector<OpCase> on_byte_pairs(const std::vector<int8_t>& expected) {
  return {{{Tensor::of<int8_t>({12, -127, -128}), Tensor::of<int8_t>({10, 1, 7})},
           {},
           {Tensor::of(expected)}}};
}

std::vector<OpCase> cast_to(DType dtype) {
  return {{{Tensor::of<int8_t>({0, 99})}, {}, {tensor_of(dtype, {2}, {0, 99})}}};
}

}  // namespace

// clang-format off
OP_CASES(bitwise_and) { return on_byte_pairs({8, 1, 0}); }
OP_CASES(bitwise_or) { return on_byte_pairs({14, -127, -121}); }
OP_CASES(bitwise_xor) { return on_byte_pairs({6, -128, -121}); }
OP_CASES(shift_left) { return on_byte_pairs({0, 2, 0}); }
OP_CASES(shift_right) { return on_byte_pairs({0, -64, -1}); }
OP_CASES(rotate_left) { return on_byte_pairs({48, 3, 64}); }
OP_CASES(rotate_right) { return on_byte_pairs({3, -64, 1}); }

OP_CASES(to_float16) { return cast_to(DType::float16); }
OP_CASES(to_float32) { return cast_to(DType::float32); }
OP_CASES(to_float64) { return cast_to(DType::float64); }
OP_CASES(to_int32) { return cast_to(DType::int32); }
OP_CASES(to_int64) { return cast_to(DType::int64); }
OP_CASES(to_uint32) { return cast_to(DType::uint32); }
OP_CASES(to_uint64) { return cast_to(DType::uint64); }
// clang-format on

OP_CASES(bitwise_not) {
  return {{{Tensor::of<uint16_t>({0, 0xf00f})}, {}, {Tensor::of<uint16_t>({0xffff, 0x0ff0})}}};
}

OP_CASES(bit_count) {
  return {{{Tensor::of<int16_t>({0, 5, -1})}, {}, {Tensor::of<int16_t>({0, 2, 16})}}};
}

OP_CASES(cast_like) {
  return {{{Tensor::of<float>({1.5, -2.5}), Tensor::scalar(int16_t{0})},
           {},
           {Tensor::of<int16_t>({1, -2})}}};
}

OP_CASES(assign) {
  return {{{Tensor::of<float>({1, 2, 3}), Tensor::scalar(7)}, {}, {Tensor::of<float>({7, 7, 7})}}};
}

OP_CASES(bitcast) {
  const Tensor halves = Tensor::of<uint16_t>({0, 0x3f80, 0, 0xc000}, {2, 2});
  const Tensor floats = Tensor::of<float>({1, -2});
  return {{{floats}, {{"dtype", DType::uint32}}, {Tensor::of<uint32_t>({0x3f800000, 0xc0000000})}},
          {{floats}, {{"dtype", DType::uint16}}, {halves}},
          {{halves}, {{"dtype", DType::float32}}, {floats}}};
}

OP_CASES(quantize_linear) {
  const Tensor x = Tensor::of<float>({1, 3, 1000, -5, -1000, 8}, {2, 3});
  return {{{x, Tensor::scalar(2.0F)}, {}, {Tensor::of<uint8_t>({0, 2, 255, 0, 0, 4}, {2, 3})}},
          {{x, Tensor::of<float>({2, 4}), Tensor::of<int8_t>({1, -1})},
           {{"axis", 0}, {"dtype", DType::int8}},
           {Tensor::of<int8_t>({1, 3, 127, -2, -128, 1}, {2, 3})}},
          {{x, Tensor::of<float>({1, 100, 5, 2}, {2, 2})},
           {{"block_size", 2}, {"dtype", DType::int16}},
           {Tensor::of<int16_t>({1, 3, 10, -1, -200, 4}, {2, 3})}}};
}

OP_CASES(dequantize_linear) {
  const Tensor x = Tensor::of<uint8_t>({0, 3, 255, 1, 2, 4}, {2, 3});
  return {
      {{x, Tensor::scalar(0.5F), Tensor::scalar(uint8_t{3})},
       {},
       {Tensor::of<float>({-1.5, 0, 126, -1, -0.5, 0.5}, {2, 3})}},
      {{x, Tensor::of<float>({1, 2, 3})}, {}, {Tensor::of<float>({0, 6, 765, 1, 4, 12}, {2, 3})}},
      {{x, Tensor::of<float>({1, 2, 3, 4}, {2, 2}), Tensor::of<uint8_t>({1, 5, 0, 2}, {2, 2})},
       {{"block_size", 2}},
       {Tensor::of<float>({-1, 2, 500, 3, 6, 8}, {2, 3})}}};
}

OP_CASES(dynamic_quantize_linear) {
  const auto expect = [](const std::vector<uint8_t>& codes, float scale, uint8_t zero_point) {
    return std::vector{Tensor::of(codes), Tensor::scalar(scale), Tensor::scalar(zero_point)};
  };
  return {{{Tensor::of<float>({-110, 3, 400})}, {}, expect({0, 57, 255}, 2, 55)},
          {{Tensor::of<float>({-255, -5})}, {}, expect({0, 250}, 1, 255)},
          {{Tensor::of<float>({0, 0})}, {}, expect({0, 0}, 0, 0)}};
}

OP_CASES(argmax_n) {
  return {
      {{Tensor::of<float>({1, 5, 2}), Tensor::of<float>({2, 5, 1}), Tensor::of<float>({0, 4, 3})},
       {},
       {Tensor::of<int32_t>({1, 0, 2})}}};
}

OP_CASES(bits_hamming_distance) {
  return {{{Tensor::of<int8_t>({-1, 5}), Tensor::of<int8_t>({0, 6})},
           {},
           {Tensor::scalar(int64_t{10})}}};
}

OP_CASES(compare_and_bitpack) {
  return {{{Tensor::of<float>({3, 1, 0, 0, 0, 2, 0, 9}), Tensor::scalar(1.0F)},
           {},
           {Tensor::of<uint8_t>({0b10000101})}}};
}

OP_CASES(fake_quant) {
  const Tensor x = Tensor::of<float>({-9, -0.4F, 0.5, 9});
  const auto number = Tensor::scalar<float>;
  // Steps of 1, in a range that shifts to [-1, 2]; then three codes for [-2, 2].
  return {{{x, number(-0.75), number(2.25)}, {{"num_bits", 2}}, {Tensor::of<float>({-1, 0, 1, 2})}},
          {{x, number(-2), number(2)},
           {{"num_bits", 2}, {"narrow_range", true}},
           {Tensor::of<float>({-2, 0, 0, 2})}},
          {{x, number(0), number(0)}, {}, {Tensor::of<float>({0, 0, 0, 0})}}};
}

}  // namespace ndops::test
