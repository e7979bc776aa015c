#include <cmath>
#include <numbers>

#include "tests_cpu/table/pictures.h"

namespace ndops::test {
namespace {

Tensor mask(std::string_view rows) {
  return picture(DType::uint8, {3, 5}, rows);
}

}  // namespace

OP_CASES(filter_components) {
  const Tensor given = mask("77..7 ..7.7 5.5.7");
  return {{{given}, {{"min_area", 2}}, {mask("77..7 ....7 ....7")}},
          {{given}, {{"min_area", 3}, {"connectivity", 8}}, {mask("77..7 ..7.7 ....7")}},
          {{given}, {{"max_area", 1}}, {mask("..... ..7.. 5.5..")}}};
}

OP_CASES(keep_largest_component) {
  const Tensor given = mask("77..7 ..7.7 5.5.7");
  return {{{given}, {}, {mask("....7 ....7 ....7")}},
          {{given}, {{"connectivity", 8}}, {mask("77... ..7.. .....")}},
          {{picture(DType::float32, {3, 1, 4}, "1.11 .... 2.2.")},
           {},
           {picture(DType::float32, {3, 1, 4}, "..11 .... 2...")}}};
}

OP_CASES(fill_holes) {
  const Tensor given = mask(".9955 9.9.5 99955");
  return {{{given}, {}, {mask(".9955 99955 99955")}},
          {{given}, {{"connectivity", 8}}, {mask(".9955 9.955 99955")}},
          {{picture(DType::boolean, {1, 3, 6}, "111111 1..1.1 111111")},
           {{"max_area", 1}},
           {picture(DType::boolean, {1, 3, 6}, "111111 1..111 111111")}}};
}

OP_CASES(min_area_rects) {
  constexpr double kRoot = std::numbers::sqrt2;
  return {{{mask("1.444 .1444 3.1..")},
           {},
           {f32({4, 5}, {1, 1, 2 * kRoot, 0, 45, NAN, NAN, NAN, NAN, NAN,  //
                         0, 2, 0,         0, 0,  3,   0.5, 2,   1,   0}),
            f32({4, 4, 2}, {0, 0, 2, 2, 2, 2, 0, 0, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN,
                            0, 2, 0, 2, 0, 2, 0, 2, 2,   0,   4,   0,   4,   1,   2,   1}),
            i32({4}, {0, -1, 0, 0})},
           1e-6},
          // The area is 2 and the perimeter 6, so each side moves by 1 and then by 0.5.
          {{picture(DType::int32, {2, 2, 3}, "... ... 111 111")},
           {{"unclip", 3}, {"margin", 0.5}},
           {f32({1, 5}, {1, 0.5, 5, 4, 0}),
            f32({1, 4, 2}, {-1.5, -1.5, 3.5, -1.5, 3.5, 2.5, -1.5, 2.5}), i32({1}, {1})}},
          {{mask("..... ..... .....")}, {}, {f32({0, 5}, {}), f32({0, 4, 2}, {}), i32({0}, {})}}};
}

OP_CASES(min_area_rects_of_points) {
  // The sides are (8, 6) and (-3, 4).
  const Tensor corners = f32({1, 4, 2}, {0, 0, 8, 6, 5, 10, -3, 4});
  const Tensor rect = f32({1, 5}, {2.5, 5, 10, 5, std::atan(0.75) * 180 / std::numbers::pi});
  const auto nans = [](const Shape& shape) {
    return f32(shape, std::vector<double>(element_count(shape), NAN));
  };
  return {{{i32({6, 2}, {5, 10, 2, 5, 0, 0, -3, 4, 8, 6, 0, 0})}, {}, {rect, corners}, 1e-5},
          {{corners}, {}, {rect, corners}, 1e-5},
          {{f32({3, 2}, {1, 2, NAN, 0, INFINITY, 1}), i32({4}, {0, 2, 2, 3})},
           {},
           {nans({3, 5}), nans({3, 4, 2})}}};
}

OP_CASES(component_means) {
  return {{{mask("11..3 ..1.3 ....3"), mask("12993 99694 99998")}, {}, {f32({3}, {3, NAN, 5})}},
          {{mask("..... ..... ....."), mask("12993 99694 99998")}, {}, {f32({0}, {})}}};
}

OP_CASES(find_contours) {
  const Tensor ring = mask("111.. 1.1.7 111..");
  return {
      {{ring},
       {},
       {i32({9, 2}, {4, 1, 0, 0, 0, 2, 2, 2, 2, 0, 0, 1, 1, 0, 2, 1, 1, 2}), i64({4}, {0, 1, 5, 9}),
        i64({3}, {-1, -1, 1}), flags({3}, {0, 0, 1}), i32({3}, {0, 0, 0})}},
      {{ring},
       {{"outer_only", true}},
       {i32({5, 2}, {4, 1, 0, 0, 0, 2, 2, 2, 2, 0}), i64({3}, {0, 1, 5}), i64({2}, {-1, -1}),
        flags({2}, {0, 0}), i32({2}, {0, 0})}},
      {{picture(DType::float32, {3, 1, 3}, "..1 ... 123")},
       {{"simplify", false}},
       {i32({5, 2}, {2, 0, 0, 0, 1, 0, 2, 0, 1, 0}), i64({3}, {0, 1, 5}), i64({2}, {-1, -1}),
        flags({2}, {0, 0}), i32({2}, {0, 2})}},
      {{mask("..... ..... .....")},
       {},
       {i32({0, 2}, {}), i64({1}, {0}), i64({0}, {}), flags({0}, {}), i32({0}, {})}}};
}

OP_CASES(connected_components_3d) {
  const auto volume = [](std::string_view rows) { return picture(DType::int32, {3, 2, 3}, rows); };
  const Tensor given = volume("7.. ..5   .7. ..5   ... 7.4");
  return {{{given}, {}, {volume("1.. ..2   .3. ..2   ... 4.5")}},
          {{given}, {{"connectivity", 18}}, {volume("1.. ..2   .1. ..2   ... 3.4")}},
          {{given}, {{"connectivity", 26}}, {volume("1.. ..2   .1. ..2   ... 1.3")}},
          {{f32({2, 2, 1, 2}, {NAN, INFINITY, NAN, INFINITY, 0, INFINITY, 0, 0})},
           {{"dtype", DType::int64}},
           {i64({2, 2, 1, 2}, {1, 2, 3, 2, 0, 4, 0, 0})}}};
}

OP_CASES(ctc_greedy_decode) {
  // The best classes are 1, 1, 0, 1, 2.
  const Tensor scores = picture(DType::float32, {1, 5, 3}, "142 .5. 611 .3. 127");
  return {
      {{scores},
       {},
       {i32({1, 5}, {1, 1, 2, -1, -1}), i32({1}, {3}), f32({1, 5}, {4, 3, 7, 0, 0}),
        f32({1}, {25})}},
      {{scores, i32({1}, {3})},
       {{"blank", -1}, {"merge_repeated", false}},
       {i32({1, 5}, {1, 1, 0, -1, -1}), i32({1}, {3}), f32({1, 5}, {4, 5, 6, 0, 0}),
        f32({1}, {15})}},
      {{f32({1, 0, 3}, {})}, {}, {i32({1, 0}, {}), i32({1}, {0}), f32({1, 0}, {}), f32({1}, {0})}}};
}

}  // namespace ndops::test
