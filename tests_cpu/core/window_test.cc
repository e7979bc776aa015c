#include <limits>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

constexpr int64_t kMax = std::numeric_limits<int64_t>::max();

TEST(Window, Bounds) {
  EXPECT_EQ(dilated_bound(0, 5), 0);
  EXPECT_EQ(dilated_bound(1, kMax), 1);
  EXPECT_EQ(dilated_bound(4, 3), 10);
  EXPECT_EQ(dilated_bound(kMax, 1), kMax);
  EXPECT_TRUE(refuses([] { dilated_bound(2, kMax); }, "overflows"));
  EXPECT_TRUE(refuses([] { dilated_bound(kMax, 2); }, "overflows"));
  EXPECT_TRUE(refuses([] { dilated_bound(-1, 1); }, "cannot dilate"));
  EXPECT_TRUE(refuses([] { dilated_bound(1, 0); }, "cannot dilate"));

  EXPECT_EQ(strided_bound(7, 3, 2), 3);
  EXPECT_EQ(strided_bound(8, 3, 2), 3);
  EXPECT_EQ(strided_bound(3, 3, kMax), 1);
  EXPECT_EQ(strided_bound(2, 3, 2), 0);
  EXPECT_EQ(strided_bound(-kMax, 3, 2), 0);
  EXPECT_EQ(strided_bound(kMax, 1, 1), kMax);
  EXPECT_TRUE(refuses([] { strided_bound(3, 0, 1); }, "at least 1"));
  EXPECT_TRUE(refuses([] { strided_bound(3, 1, 0); }, "at least 1"));
}

TEST(Window, Constructors) {
  EXPECT_EQ(Window().rank(), 0);
  EXPECT_EQ(Window::of({3, 2}), Window({{.size = 3}, {.size = 2}}));
  const Window window =
      Window::of({3}, {2}).with_padding({4}, {-5}).with_base_dilation({6}).with_window_dilation(
          {7});
  EXPECT_EQ(window[0], (WindowDimension{3, 2, 4, -5, 6, 7, false}));
  EXPECT_EQ(window.with_symmetric_padding({1})[0], (WindowDimension{3, 2, 1, 1, 6, 7, false}));
  EXPECT_EQ(window.with_valid_padding()[0], (WindowDimension{3, 2, 0, 0, 6, 7, false}));
}

TEST(Window, RefusesWhatIsNotValid) {
  const Window window = Window::of({3});
  EXPECT_TRUE(refuses([] { Window::of({0}); }, "size"));
  EXPECT_TRUE(refuses([] { Window::of({1}, {-1}); }, "stride"));
  EXPECT_TRUE(refuses([] { Window::of({1}, {1, 1}); }, "rank 2"));
  EXPECT_TRUE(refuses([] { Window::of(Shape::filled(kMaxRank + 1, 1)); }, "rank limit"));
  EXPECT_TRUE(refuses([&] { window.with_base_dilation({0}); }, "base dilation"));
  EXPECT_TRUE(refuses([&] { window.with_window_dilation({0}); }, "window dilation"));
  EXPECT_TRUE(refuses([&] { window.with_window_dilation({kMax}); }, "overflows"));
  EXPECT_TRUE(refuses([&] { window.with_padding({1}, {}); }, "high padding"));
  EXPECT_TRUE(refuses([&] { window.with_same_padding({1, 2}); }, "rank 2"));
  EXPECT_TRUE(refuses([&] { window.with_ceil_mode({}); }, "rank 0"));
  EXPECT_TRUE(refuses([&] { window.output_shape({1, 2}); }, "rank 2"));
  EXPECT_TRUE(refuses([&] { window.output_shape({-1}); }, "-1"));
  EXPECT_TRUE(refuses([&] { window.with_base_dilation({kMax}).output_shape({3}); }, "overflows"));
  for (const Shape& ends : {Shape{kMax, -9}, Shape{-9, kMax}, Shape{-kMax, -kMax}}) {
    EXPECT_TRUE(
        refuses([&] { window.with_padding({ends[0]}, {ends[1]}).output_shape({3}); }, "overflows"));
  }
}

TEST(Window, OutputShape) {
  const Window window = Window::parse("size=3x2x9 stride=2x1x1 pad=1_1x0_-1x0_0 lhs_dilate=1x2x1");
  EXPECT_EQ(window.output_shape({7, 4, 8}), (Shape{4, 5, 0}));
  EXPECT_EQ(Window::parse("size=3 rhs_dilate=3").output_shape({8}), Shape{2});
  EXPECT_EQ(Window::parse("size=1 pad=1_1").output_shape({0}), Shape{2});
  EXPECT_EQ(Window::parse("size=1 pad=-9_0").output_shape({4}), Shape{0});
}

TEST(Window, SamePaddingIsTheLeastThatGivesEveryStep) {
  Random random(1);
  for (int turn = 0; turn < 500; ++turn) {
    const int64_t input = random.integer(0, 20);
    const Window window({{random.integer(1, 6), random.integer(1, 5), 9, 9, random.integer(1, 2),
                          random.integer(1, 3)}});
    const WindowDimension upper = window.with_same_padding({input})[0];
    const WindowDimension lower = window.with_same_padding({input}, SamePadding::lower)[0];
    const int64_t steps =
        (dilated_bound(input, upper.base_dilation) + upper.stride - 1) / upper.stride;
    EXPECT_EQ(upper.output_size(input), steps);
    EXPECT_EQ(upper.padding_low, (upper.padding_low + upper.padding_high) / 2);
    EXPECT_GE(upper.padding_low, 0);
    EXPECT_EQ(lower.padding_low, upper.padding_high);
    EXPECT_EQ(lower.padding_high, upper.padding_low);
    WindowDimension less = upper;
    EXPECT_TRUE(less.padding_high-- == 0 || less.output_size(input) < steps);
  }
}

TEST(Window, CeilMode) {
  const auto outputs = [](std::string_view window, int64_t input) {
    return Window::parse(window).with_ceil_mode({input}).output_shape({input})[0];
  };
  EXPECT_EQ(outputs("size=3 stride=2", 7), 3);
  EXPECT_EQ(outputs("size=3 stride=2", 8), 4);
  EXPECT_EQ(outputs("size=3 stride=2", 2), 1);
  EXPECT_EQ(outputs("size=3 stride=2", 1), 0);
  EXPECT_EQ(outputs("size=2 stride=2 rhs_dilate=2", 6), 3);
  // The extra window would start in the padding, or beyond the input.
  EXPECT_EQ(outputs("size=2 stride=2 pad=1_1", 5), 3);
  EXPECT_EQ(outputs("size=1 stride=3", 5), 2);
  EXPECT_EQ(outputs(fmt::format("size=2 stride={}", kMax), 5), 1);
}

TEST(Window, Predicates) {
  // The names of the predicates that hold.
  const auto traits = [](const std::string& fields) {
    const Window window = Window::parse(fields);
    std::string names;
    for (const auto& [holds, name] : {std::pair{window.has_stride(), "stride "},
                                      {window.has_padding(), "padding "},
                                      {!window.has_symmetric_padding(), "asymmetric "},
                                      {window.has_negative_padding(), "negative "},
                                      {window.has_base_dilation(), "base "},
                                      {window.has_window_dilation(), "window "},
                                      {window.has_dilation(), "dilation "},
                                      {window.has_reversal(), "reversal "},
                                      {!window.all_or_none_reversed(), "mixed "},
                                      {window.has_overlap(), "overlap "},
                                      {window[1].is_trivial(), "trivial "}}) {
      if (holds) names += name;
    }
    return names;
  };
  EXPECT_EQ(traits("size=1x1"), "trivial ");
  EXPECT_EQ(traits("size=1x2"), "overlap ");
  EXPECT_EQ(traits("size=1x1 stride=1x2"), "stride ");
  EXPECT_EQ(traits("size=1x2 stride=1x2"), "stride ");
  EXPECT_EQ(traits("size=1x2 stride=1x2 rhs_dilate=1x2"), "stride window dilation overlap ");
  EXPECT_EQ(traits("size=1x1 pad=0_0x1_1"), "padding ");
  EXPECT_EQ(traits("size=1x1 pad=0_0x0_-1"), "padding asymmetric negative ");
  EXPECT_EQ(traits("size=1x1 pad=0_0x-1_0"), "padding asymmetric negative ");
  EXPECT_EQ(traits("size=1x1 lhs_dilate=1x2"), "base dilation ");
  EXPECT_EQ(traits("size=1x1 rhs_reversal=0x1"), "reversal mixed trivial ");
  EXPECT_EQ(traits("size=1x1 rhs_reversal=1x1"), "reversal trivial ");
}

TEST(Window, Text) {
  const std::string full =
      "size=3x4 stride=2x1 pad=1_5x0_-1 lhs_dilate=1x2 rhs_dilate=6x7 rhs_reversal=0x1";
  const Window window({{3, 2, 1, 5, 1, 6, false}, {4, 1, 0, -1, 2, 7, true}});
  EXPECT_EQ(Window::parse(full), window);
  EXPECT_EQ(to_string(window), full);
  EXPECT_EQ(to_string(window[0]), "size=3 stride=2 pad=1_5 rhs_dilate=6");
  EXPECT_EQ(to_string(Window::of({1, 1})), "size=1x1");
  EXPECT_EQ(to_string(Window()), "");
  EXPECT_EQ(Window::parse(" "), Window());
  EXPECT_EQ(Window::parse(" {stride=2\t size=3} "), Window::of({3}, {2}));

  Random random(2);
  for (int turn = 0; turn < 200; ++turn) {
    std::vector<WindowDimension> dimensions(random.integer(0, 3));
    const auto number = [&] { return random.pick<int64_t>({1, 1, 1, 1 << 30}); };
    for (WindowDimension& d : dimensions) {
      d = {number(), number(), 1 - number(), number() - 1, number(), number(), random.chance(0.3)};
    }
    EXPECT_EQ(Window::parse(to_string(Window(dimensions))), Window(dimensions));
  }
}

TEST(Window, RefusesMalformedText) {
  for (const auto& bad : {std::pair{"3x3", "field=values"},
                          {"size=", "field=values"},
                          {"size=1=2", "field=values"},
                          {"size=2 step=1", "step"},
                          {"size=2 size=2", "twice"},
                          {"stride=2", "no size"},
                          {"size=2x2 stride=1", "dimensions"},
                          {"size=2x", "one number"},
                          {"size=2_2", "one number"},
                          {"size=2 pad=1", "low_high"},
                          {"size=1.5", "integer"},
                          {"size=9223372036854775808", "integer"},
                          {"size=2 rhs_reversal=2", "0 or 1"},
                          {"size=-1", "at least 1"}}) {
    EXPECT_TRUE(refuses([&] { Window::parse(bad.first); }, bad.second)) << bad.first;
  }
}

TEST(Padding, ConstructorsAndPredicates) {
  const Padding symmetric = Padding::symmetric({1, -2});
  EXPECT_EQ(symmetric, Padding({{1, 1, 0}, {-2, -2, 0}}));
  EXPECT_TRUE(symmetric.is_symmetric());
  EXPECT_FALSE(symmetric.has_interior());
  const Padding other({{0, 0, 0}, {1, 2, 3}});
  EXPECT_FALSE(other.is_symmetric());
  EXPECT_TRUE(other.has_interior());
  EXPECT_TRUE(refuses([] { const Padding bad({{0, 0, -1}}); }, "interior"));
  EXPECT_TRUE(refuses([] { Padding::symmetric(Shape::filled(kMaxRank + 1, 0)); }, "rank limit"));
}

TEST(Padding, OutputShape) {
  EXPECT_EQ(Padding::parse("1_2x-1_0_2x1_1_5x-2_-1").output_shape({3, 3, 0, 3}),
            (Shape{6, 6, 2, 0}));
  EXPECT_TRUE(refuses([] { Padding::parse("-2_-2").output_shape({3}); }, "crops"));
  EXPECT_TRUE(refuses([] { Padding::parse("1_1").output_shape({3, 3}); }, "rank 2"));
  for (const PaddingDimension huge :
       {PaddingDimension{kMax, -9, 0}, {-9, kMax, 0}, {0, 0, kMax}, {0, 0, kMax / 2}}) {
    EXPECT_TRUE(refuses([&] { Padding({huge}).output_shape({3}); }, "overflows"));
  }
}

TEST(Padding, Text) {
  EXPECT_EQ(Padding::parse(" 1_2x0_-1_3 "), Padding({{1, 2, 0}, {0, -1, 3}}));
  for (const std::string text : {"", "0_0", "1_2x-3_4", "1_2_0x0_-1_3"}) {
    EXPECT_EQ(to_string(Padding::parse(text)), text);
  }
  for (const std::string text : {"1", "1_2_3_4", "1_1x"}) {
    EXPECT_TRUE(refuses([&] { Padding::parse(text); }, "low_high")) << text;
  }
  EXPECT_TRUE(refuses([] { Padding::parse("1_a"); }, "integer"));
}

}  // namespace
}  // namespace ndops::test
