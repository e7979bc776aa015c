// Warps, colour conversions, thresholds and morphology.

#include <cmath>

#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

OP_CASES(warp_affine) {
  const Tensor image = u8({2, 3}, {10, 20, 30, 40, 50, 60});
  const Tensor half_right = f32({2, 3}, {1, 0, 0.5, 0, 1, 0});
  const Tensor row = tensor_of(DType::uint16, {1, 3}, {1, 2, 3});
  const auto bordered = [&](const char* border, const std::vector<double>& expected) {
    return OpCase{{row, i32({2, 3}, {1, 0, 2, 0, 1, 0}), i64({2}, {1, 7})},
                  {{"border", border}, {"fill", 9}},
                  {tensor_of(DType::uint16, {1, 7}, expected)}};
  };
  return {{{image, half_right}, {{"fill", 100}}, {u8({2, 3}, {55, 15, 25, 70, 45, 55})}},
          {{image, half_right}, {{"inverse", true}}, {u8({2, 3}, {15, 25, 15, 45, 55, 30})}},
          // A transposition, and a matrix without an inverse.
          {{image, f32({2, 2, 3}, {0, 1, 0, 1, 0, 0, 1, 1, 0, 1, 1, 0})},
           {{"size", IntList{3, 2}}, {"method", "nearest"}, {"border", "edge"}, {"fill", 7}},
           {u8({2, 3, 2, 1}, {10, 40, 20, 50, 30, 60, 7, 7, 7, 7, 7, 7})}},
          {{f32({1, 4}, {0, 32, 0, 0}), half_right},
           {{"method", "cubic"}},
           {f32({1, 4}, {-3, 19, 19, -3})}},
          bordered("constant", {9, 9, 1, 2, 3, 9, 9}),
          bordered("reflect", {3, 2, 1, 2, 3, 2, 1}),
          bordered("symmetric", {2, 1, 1, 2, 3, 3, 2}),
          bordered("edge", {1, 1, 1, 2, 3, 3, 3}),
          bordered("wrap", {2, 3, 1, 2, 3, 1, 2})};
}

OP_CASES(warp_perspective) {
  const Tensor ramps = f32({2, 1, 4, 1}, {0, 10, 20, 30, 5, 5, 5, 5});
  // Takes x to 4 x / (x + 1), and the next one to x / (2 - x), which is not finite at 2.
  return {{{ramps, f32({3, 3}, {4, 0, 0, 0, 1, 0, 1, 0, 1})},
           {{"inverse", true}},
           {f32({2, 1, 4, 1}, {0, 20, 80.0 / 3, 30, 5, 5, 5, 5})},
           1e-4},
          {{ramps, f32({3, 3}, {2, 0, 0, 0, 2, 0, 1, 0, 1})},
           {{"border", "edge"}, {"fill", -1}},
           {f32({2, 1, 4, 1}, {0, 10, -1, 0, 5, 5, -1, 5})},
           1e-4}};
}

OP_CASES(perspective_transform) {
  const Tensor square = i32({4, 2}, {0, 0, 1, 0, 1, 1, 0, 1});
  const double nan = std::nan("");
  return {{{square, f32({4, 2}, {5, 7, 7, 7, 7, 10, 5, 10})},
           {},
           {tensor_of(DType::float64, {3, 3}, {2, 0, 5, 0, 3, 7, 0, 0, 1})},
           1e-12},
          {{square, f32({2, 4, 2}, {0, 0, 2, 0, 2, 1, 0, 2, 0, 0, 1, 1, 2, 2, 0, 5})},
           {},
           {tensor_of(DType::float64, {2, 3, 3},
                      {4, 0, 0, 0, 2, 0, 1, 0, 1, nan, nan, nan, nan, nan, nan, nan, nan, nan})},
           1e-12}};
}

OP_CASES(crop_quads) {
  const Tensor image = u8({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  const Attributes size{{"size", IntList{2, 2}}};
  // Upright, turned a quarter, and flat.
  const Tensor quads =
      i32({3, 4, 2}, {1, 1, 3, 1, 3, 3, 1, 3, 2, 0, 2, 2, 0, 2, 0, 0, 0, 0, 1, 0, 2, 0, 0, 0});
  return {{{image, quads}, size, {u8({3, 2, 2, 1}, {5, 6, 8, 9, 3, 6, 2, 5, 0, 0, 0, 0})}},
          {{image, f32({0, 4, 2}, {})}, size, {u8({0, 2, 2, 1}, {})}}};
}

OP_CASES(convert_color) {
  const Tensor colors = u8({1, 3, 3}, {255, 0, 0, 0, 0, 255, 255, 255, 255});
  const auto both_ways = [&](const char* space, const std::vector<double>& values) {
    const Tensor converted = u8({1, 3, 3}, values);
    return std::array{OpCase{{colors}, {{"target", space}}, {converted}},
                      OpCase{{converted}, {{"source", space}, {"target", "rgb"}}, {colors}, 2}};
  };
  std::vector<OpCase> cases{{{colors}, {{"target", "gray"}}, {u8({1, 3, 1}, {76, 29, 255})}},
                            {{u8({1, 2}, {3, 4})},
                             {{"source", "gray"}, {"target", "rgba"}},
                             {u8({1, 2, 4}, {3, 3, 3, 255, 4, 4, 4, 255})}},
                            {{f32({1, 1, 1, 4}, {1, 2, 3, 4})},
                             {{"source", "bgra"}, {"target", "rgba"}},
                             {f32({1, 1, 1, 4}, {3, 2, 1, 4})}},
                            {{f32({1, 1, 3}, {0, 0.25, 0.5})},
                             {{"target", "hsv"}},
                             {f32({1, 1, 3}, {210, 1, 0.5})},
                             1e-4},
                            {{f32({1, 1, 3}, {1, 0, 0})},
                             {{"target", "lab"}},
                             {f32({1, 1, 3}, {53.24, 80.09, 67.20})},
                             0.01}};
  for (const auto& pair : {both_ways("bgr", {0, 0, 255, 255, 0, 0, 255, 255, 255}),
                           both_ways("hsv", {0, 255, 255, 120, 255, 255, 0, 0, 255}),
                           both_ways("ycbcr", {76, 85, 255, 29, 255, 107, 255, 128, 128}),
                           both_ways("ycrcb", {76, 255, 85, 29, 107, 255, 255, 128, 128}),
                           both_ways("lab", {136, 208, 195, 82, 207, 20, 255, 128, 128})}) {
    cases.insert(cases.end(), pair.begin(), pair.end());
  }
  return cases;
}

OP_CASES(join_alpha) {
  const Tensor image = u8({1, 2, 3}, {1, 2, 3, 4, 5, 6});
  return {
      {{image, flags({1, 2}, {1, 0})}, {}, {u8({1, 2, 4}, {1, 2, 3, 255, 4, 5, 6, 0})}},
      {{image, f32({1, 2, 1}, {0.5, 7})}, {}, {u8({1, 2, 4}, {1, 2, 3, 128, 4, 5, 6, 255})}},
      {{u8({1, 1, 4}, {1, 2, 3, 4}), u8({1, 1}, {9})}, {}, {u8({1, 1, 4}, {1, 2, 3, 9})}},
      {{f32({1, 1}, {0.5}), u8({1, 1}, {51})}, {}, {f32({1, 1, 4}, {0.5, 0.5, 0.5, 0.2})}, 1e-7}};
}

OP_CASES(alpha_composite) {
  const Tensor front = u8({3, 4}, {255, 0, 100, 51, 1, 2, 3, 255, 1, 2, 3, 0});
  return {{{u8({3}, {0, 255, 200}), front}, {}, {u8({3, 3}, {51, 204, 180, 1, 2, 3, 0, 255, 200})}},
          {{u8({3, 4}, {0, 90, 10, 51, 9, 9, 9, 9, 5, 6, 7, 0}), front},
           {},
           {u8({3, 4}, {142, 40, 60, 92, 1, 2, 3, 255, 5, 6, 7, 0})}},
          {{f32({4}, {0, 0.75, 0, 0.5}), f32({4}, {0.75, 0, 0, 0.5})},
           {},
           {f32({4}, {0.5, 0.25, 0, 0.75})},
           1e-6}};
}

OP_CASES(threshold) {
  const Tensor bytes = u8({4}, {0, 5, 6, 255});
  const auto at = [&](double level, const char* mode, const std::vector<double>& expected) {
    return OpCase{{bytes}, {{"level", level}, {"mode", mode}}, {u8({4}, expected)}};
  };
  return {at(5.9, "binary", {0, 0, 255, 255}),
          at(5, "inverted", {255, 255, 0, 0}),
          at(5, "truncate", {0, 5, 5, 5}),
          at(5, "to_zero", {0, 0, 6, 255}),
          at(5, "to_zero_inverted", {0, 5, 0, 0}),
          at(-0.5, "binary", {255, 255, 255, 255}),
          at(-9, "truncate", {0, 0, 0, 0}),
          at(300, "truncate", {0, 5, 6, 255}),
          {{f32({3}, {0.3, 0.31, std::nan("")}), f32({}, {0.3})},
           {{"max_value", 1}},
           {f32({3}, {0, 1, 0})}},
          {{i32({2}, {-3, -1})}, {{"level", -1.5}, {"mode", "truncate"}}, {i32({2}, {-3, -2})}}};
}

OP_CASES(threshold_otsu) {
  return {{{u8({2, 3}, {10, 12, 200, 11, 190, 210})},
           {},
           {u8({2, 3}, {0, 0, 255, 0, 255, 255}), i32({}, {12})}},
          {{u8({2, 1, 3, 1}, {1, 8, 9, 7, 7, 7})},
           {{"mode", "inverted"}, {"max_value", 1}},
           {u8({2, 1, 3, 1}, {1, 0, 0, 0, 0, 0}), i32({2}, {1, 0})}}};
}

OP_CASES(threshold_adaptive) {
  // The means are 10, 20, 20 and 20; with Gaussian weights, those of the last case are 0.5 and 1.5.
  const Tensor row = u8({1, 4}, {10, 10, 40, 10});
  return {{{row}, {{"size", 3}}, {u8({1, 4}, {0, 0, 255, 0})}},
          {{row}, {{"size", 3}, {"offset", 0.5}}, {u8({1, 4}, {255, 0, 255, 0})}},
          {{row}, {{"size", 3}, {"inverted", true}, {"max_value", 1}}, {u8({1, 4}, {1, 1, 0, 1})}},
          {{u8({1, 2}, {0, 2})},
           {{"size", 3}, {"method", "gaussian"}, {"offset", 1}},
           {u8({1, 2}, {255, 255})}}};
}

OP_CASES(erode) {
  const Tensor image = u8({3, 3}, {1, 2, 3, 4, 5, 6, 7, 8, 9});
  return {{{image}, {}, {u8({3, 3}, {1, 1, 2, 1, 1, 2, 4, 4, 5})}},
          {{image}, {{"shape", "cross"}}, {u8({3, 3}, {1, 1, 2, 1, 2, 3, 4, 5, 6})}},
          {{image, flags({1, 3}, {0, 0, 1})}, {}, {u8({3, 3}, {2, 3, 255, 5, 6, 255, 8, 9, 255})}}};
}

OP_CASES(dilate) {
  const Tensor dot = flags({3, 4}, {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  const double nan = std::nan("");
  return {{{dot},
           {{"shape", "ellipse"}, {"iterations", 2}},
           {flags({3, 4}, {1, 1, 1, 0, 1, 1, 0, 0, 1, 0, 0, 0})}},
          {{dot},
           {{"size", IntList{1, 2}}, {"iterations", 2}},
           {flags({3, 4}, {1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0})}},
          {{f32({1, 4}, {nan, 1, 2, -3})}, {{"shape", "cross"}}, {f32({1, 4}, {nan, nan, 2, 2})}}};
}

OP_CASES(morphological_open) {
  return {{{u8({1, 7}, {0, 9, 0, 5, 6, 7, 0})}, {}, {u8({1, 7}, {0, 0, 0, 5, 5, 5, 0})}}};
}

OP_CASES(morphological_close) {
  return {{{u8({1, 7}, {9, 0, 8, 1, 2, 3, 9})},
           {{"shape", "cross"}},
           {u8({1, 7}, {9, 8, 8, 3, 3, 3, 9})}}};
}

}  // namespace
}  // namespace ndops::test
