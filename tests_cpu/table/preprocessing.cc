#include "tests_cpu/table/literals.h"

namespace ndops::test {
namespace {

OP_CASES(letterbox) {
  const Tensor wide = u8({2, 4}, {0, 4, 8, 12, 8, 12, 16, 20});
  return {
      {{wide},
       {{"size", IntList{4, 2}}},
       {u8({4, 2}, {114, 114, 6, 14, 114, 114, 114, 114}), f32({6}, {0.5, 0.5, 0, 1, 4, 2})}},
      {{wide},
       {{"size", IntList{4, 2}}, {"stride", 2}, {"centered", false}, {"fill", 1}},
       {u8({2, 2}, {6, 14, 1, 1}), f32({6}, {0.5, 0.5, 0, 0, 4, 2})}},
      {{wide},
       {{"size", IntList{2, 2}}, {"keep_aspect", false}},
       {u8({2, 2}, {2, 10, 10, 18}), f32({6}, {0.5, 1, 0, 0, 4, 2})}},
      {{f32({2, 1, 1, 2}, {1, 2, 3, 4})},
       {{"size", IntList{2, 3}}, {"enlarge", false}, {"fill", FloatList{7, 8}}},
       {f32({2, 2, 3, 2}, {7, 8, 1, 2, 7, 8, 7, 8, 7, 8, 7, 8, 7, 8, 3, 4, 7, 8, 7, 8, 7, 8, 7, 8}),
        f32({6}, {1, 1, 1, 0, 1, 1})}},
      {{u8({1, 1, 2}, {200, 255}), i64({2}, {2, 3})},
       {{"like", "pillow"}, {"fill", 0}},
       {u8({2, 3, 2}, {200, 255, 200, 255, 0, 0, 200, 255, 200, 255, 0, 0}),
        f32({6}, {2, 2, 0, 0, 1, 1})}}};
}

OP_CASES(unletterbox_boxes) {
  const Tensor transform = f32({6}, {0.5, 0.25, 10, 20, 100, 80});
  return {{{f32({2, 5}, {11, 21, 20, 30, 0.75, 0, 0, 70, 50, -3}), transform},
           {},
           {f32({2, 5}, {2, 4, 20, 40, 0.75, 0, 0, 100, 80, -3})}},
          {{f32({0, 4}, {}), transform}, {}, {f32({0, 4}, {})}}};
}

OP_CASES(unletterbox_points) {
  const Tensor transform = f32({6}, {0.5, 0.25, 10, 20, 100, 80});
  return {{{i32({1, 2, 2}, {11, 21, 0, 99}), transform}, {}, {f32({1, 2, 2}, {2, 4, 0, 80})}},
          {{f32({3}, {20, 30, -1}), transform}, {}, {f32({3}, {20, 40, -1})}}};
}

OP_CASES(normalize_image) {
  const Tensor photo = u8({1, 2, 3}, {0, 51, 102, 153, 204, 255});
  return {{{photo}, {}, {f32({1, 3, 1, 2}, {0, 0.6, 0.2, 0.8, 0.4, 1})}, 1e-6},
          {{photo},
           {{"scale", 1},
            {"mean", FloatList{100, 50, 0}},
            {"std", FloatList{1, 2, 4}},
            {"reverse_channels", true},
            {"data_format", "channels_last"}},
           {f32({1, 1, 2, 3}, {2, 0.5, 0, 155, 77, 38.25})}},
          {{f32({2, 1}, {1, 3})},
           {{"scale", 2}, {"mean", 1}, {"dtype", DType::float16}},
           {tensor_of(DType::float16, {1, 1, 2, 1}, {1, 5})}}};
}

}  // namespace
}  // namespace ndops::test
