#include <algorithm>
#include <cmath>
#include <set>

#include "tests_cpu/table/on_tested_device.h"
#include "tests_cpu/table/pictures.h"

namespace ndops::test {
namespace {

Tensor blank(const Shape& shape, DType dtype = DType::uint8) {
  return tensor_of(dtype, shape, std::vector<double>(element_count(shape)));
}

Tensor grey(const Shape& shape, std::string_view rows) {
  return picture(DType::uint8, shape, rows);
}

Tensor inks() {
  return f32({2, 1}, {1, 2});
}

/// The label "T" on a plate of 2, whose white ink is 255.
Tensor plate_with_t(std::string_view below) {
  const std::string rows =
      "2222222 2999992 2229222 2229222 2229222 2229222 2229222 2229222 2222222 "
      "2222222 2222222 " +
      std::string(below);
  std::vector<double> values = values_of(grey({13, 7, 1}, rows));
  std::ranges::replace(values, 9, 255);
  return tensor_of(DType::uint8, {13, 7, 1}, values);
}

}  // namespace

OP_CASES(draw_detections) {
  const Shape batch{2, 3, 5, 1};
  return {
      {{blank(batch), f32({4, 4}, {0, 0, 2.9, 2, 1, 0.5, 5, 3, -4, 1, 1, 9, NAN, 0, 1, 1}),
        Tensor(), i32({4}, {0, 3, 1, 0}), i32({4}, {0, 0, 1, 1}), inks()},
       {{"show_labels", false}},
       {grey(batch, "11122 121.2 11122   ..... 22... .2...")}},
      {{blank({13, 7, 1}), i32({1, 4}, {1, 11, 2, 1}), Tensor(), i32({1}, {1}), Tensor(), inks()},
       {{"class_names", "cat, T"}, {"format", "xywh"}},
       {plate_with_t(".222... .222...")}},
      {{blank({1, 1, 4}), f32({1, 4}, {0, 0, 0, 0})},
       {},
       {tensor_of(DType::uint8, {1, 1, 4}, {255, 59, 59, 255})}},
      {{blank(batch), f32({0, 4}, {}), f32({0}, {})}, {}, {blank(batch)}}};
}

OP_CASES(draw_text) {
  const Tensor origin = i32({1, 2}, {0, 0});
  return {{{blank({13, 7, 1}), Tensor::of<uint8_t>({'T', 0, 'x'}, {1, 3}), origin, i32({1}, {1}),
            Tensor(), inks()},
           {{"background", true}},
           {plate_with_t("....... .......")}},
          // Two bytes are one unknown character, and the top of an L follows its box.
          {{blank({3, 9, 1}), Tensor::of<std::string>({"\xc3\xa9L"}), origin, Tensor(), Tensor(),
            inks()},
           {},
           {grey({3, 9, 1}, "......... .11111.1. .1...1.1.")}}};
}

OP_CASES(draw_polygons) {
  const Shape shape{4, 5, 1};
  const Tensor triangle = f32({1, 3, 2}, {0, 0, 2.6, 0, 0, 3.4});
  const auto drawn = [&](const Attributes& attributes, std::string_view rows) {
    return OpCase{{blank(shape), triangle, Tensor(), Tensor(), Tensor(), inks()},
                  attributes,
                  {grey(shape, rows)}};
  };
  return {drawn({}, "1111. 1.1.. 11... 1...."),
          drawn({{"closed", false}}, "1111. ..1.. .1... 1...."),
          drawn({{"filled", true}}, "1111. 111.. 11... 1...."),
          {{blank(shape), f32({4, 2}, {3, 0, -1e30, 1, 1e30, 1, NAN, 3}), i32({4}, {0, 1, 3, 4}),
            Tensor(), Tensor(), inks()},
           {{"thickness", 2}},
           {grey(shape, "...11 22211 22222 .....")}}};
}

OP_CASES(overlay_masks) {
  const Shape batch{2, 1, 3, 1};
  return {{{grey(batch, "999 555"), picture(DType::boolean, {3, 1, 3}, "1.. 11. .1."),
            i32({3}, {1, 0, 0}), i32({3}, {0, 0, 1}), inks()},
           {},
           {grey(batch, "659 535")}},
          {{f32({1, 2, 1}, {0.5, 0.5}), grey({1, 2}, ".7")},
           {{"opacity", 0.25}},
           {f32({1, 2, 1}, {0.5, 0.625})}}};
}

OP_CASES(overlay_labels) {
  return {{{grey({1, 5, 1}, "99999"), i64({1, 5}, {0, 1, 2, 3, -1}), inks()},
           {},
           {grey({1, 5, 1}, "95659")}}};
}

namespace {

TEST(Drawing, LaysOutlinesAsAPlainLoopDoes) {
  Random random(1);
  for (int turn = 0; turn < 12; ++turn) {
    const Shape shape{2, random.pick({1, 30, 90}), random.pick({1, 41, 130}),
                      random.pick({1, 3, 4})};
    const DType dtype = random.pick({DType::uint8, DType::float16, DType::float32});
    const int64_t count = random.pick({1, 40});
    const int64_t thickness = random.pick({1, 3, 100});
    const Tensor images = random.tensor(dtype, shape, 0, 255);
    const Tensor boxes = random.tensor(DType::int32, {count, 4}, -20, 150);
    const Tensor owners = random.tensor(DType::int32, {count}, 0, 1);
    const Tensor colors = random.tensor(DType::int32, {count, 4}, 0, 255);
    std::vector<double> wanted = values_of(images);
    for (int64_t i = 0; i < images.size(); ++i) {
      const int64_t x = i / shape[3] % shape[2];
      const int64_t row = i / shape[3] / shape[2];
      const int64_t y = row % shape[1];
      for (int64_t k = count - 1; k >= 0; --k) {
        const int32_t* const box = boxes.data<int32_t>() + 4 * k;
        const int64_t depth =
            std::min({x - box[0], y - box[1], box[2] - (box[2] == shape[2] ? 1 : 0) - x,
                      box[3] - (box[3] == shape[1] ? 1 : 0) - y});
        if (owners.data<int32_t>()[k] == row / shape[1] && depth >= 0 && depth < thickness) {
          wanted[i] = colors.data<int32_t>()[4 * k + i % shape[3]];
        }
      }
    }
    expect_everywhere("draw_detections", {{images, boxes, Tensor(), Tensor(), owners, colors},
                                          {{"thickness", thickness}},
                                          {tensor_of(dtype, shape, wanted)}});
  }
}

TEST(Drawing, LinesTakeTheNearestPixelOfEachStepWhereverTheyEnd) {
  Random random(2);
  constexpr int64_t kSide = 24;
  for (int turn = 0; turn < 150; ++turn) {
    const Tensor ends = random.tensor(DType::int64, {2, 2}, -15, kSide + 15);
    const int64_t* const at = ends.data<int64_t>();
    const int64_t steps = std::max(std::abs(at[2] - at[0]), std::abs(at[3] - at[1]));
    if (steps % 2 == 0) continue;  // Some pixels could tie.
    std::vector<double> wanted(kSide * kSide);
    for (int64_t step = 0; step <= steps; ++step) {
      const double share = static_cast<double>(step) / static_cast<double>(steps);
      const int64_t x = at[0] + std::lround(share * static_cast<double>(at[2] - at[0]));
      const int64_t y = at[1] + std::lround(share * static_cast<double>(at[3] - at[1]));
      if (std::min(x, y) >= 0 && std::max(x, y) < kSide) wanted[y * kSide + x] = 1;
    }
    expect_everywhere(
        "draw_polygons",
        {{blank({kSide, kSide, 1}, DType::float32), ends}, {}, {f32({kSide, kSide, 1}, wanted)}});
  }
}

TEST(Drawing, TintsAsAPlainLoopDoes) {
  Random random(3);
  for (const int64_t channels : {1, 3, 4}) {
    const Shape shape{tested_device().is_cpu() ? 500 : 9, 301, channels};
    const int64_t area = shape[0] * shape[1];
    const Tensor images = random.tensor(DType::uint8, shape, 0, 255);
    const Tensor colors = random.tensor(DType::uint8, {3, 4}, 0, 255);
    std::vector<double> masks(3 * area);
    for (size_t i = 1; i < masks.size(); ++i)
      masks[i] = random.chance(0.02) ? 1 - masks[i - 1] : masks[i - 1];
    std::vector<double> wanted = values_of(images);
    for (int64_t i = 0; i < images.size(); ++i) {
      int64_t mask = 0;
      while (mask < 3 && masks[mask * area + i / channels] == 0) ++mask;
      if (mask == 3) continue;
      wanted[i] =
          std::round(0.75 * wanted[i] + 0.25 * colors.data<uint8_t>()[4 * mask + i % channels]);
    }
    expect_everywhere("overlay_masks",
                      {{images, flags({3, shape[0], shape[1]}, masks), Tensor(), Tensor(), colors},
                       {{"opacity", 0.25}},
                       {tensor_of(DType::uint8, shape, wanted)}});
  }
}

TEST(Drawing, HasAnotherGlyphForEachCharacter) {
  std::set<std::vector<double>> glyphs;
  for (uint8_t character = ' '; character < 128; ++character) {
    glyphs.insert(
        values_of(call("draw_text", {blank({11, 7, 1}), Tensor::of<uint8_t>({character}, {1, 1}),
                                     i32({1, 2}, {0, 0})})[0]));
  }
  EXPECT_EQ(glyphs.size(), 96U);
}

TEST(Drawing, LabelsShowTheNameOrNumberAndTheScore) {
  const Tensor images = blank({30, 90, 3});
  const Tensor box = i32({1, 4}, {5, 11, 60, 25});
  for (const auto& [names, text] : std::map<std::string, std::string>{
           {"", "1 0.88"}, {"a,dog", "dog 0.88"}, {"a\r\nb, c\r\n", "b, c 0.88"}}) {
    const Tensor label = i32({1}, {1});
    const Tensor outlined =
        call("draw_detections", {images, box, Tensor(), label}, {{"show_labels", false}})[0];
    expect_everywhere(
        "draw_detections",
        {{images, box, f32({1}, {0.879}), label},
         {{"class_names", names}},
         call("draw_text", {outlined, Tensor::of<std::string>({text}), i32({1, 2}, {5, 0}), label},
              {{"background", true}})});
  }
}

TEST(Drawing, RefusesWhatHasNoPlaceOrColour) {
  const Tensor images = blank({2, 3, 3, 1});
  const Tensor box = f32({1, 4}, {0, 0, 1, 1});
  const auto drawing = [&](const Tensor& classes, const Tensor& owners) {
    return [=] { call("draw_detections", {images, box, Tensor(), classes, owners}); };
  };
  EXPECT_TRUE(refuses(drawing({}, {}), "needs image_indices"));
  EXPECT_TRUE(refuses(drawing({}, i32({1}, {2})), "from 0 to 1, got 2"));
  EXPECT_TRUE(refuses(drawing(i32({1}, {-1}), i32({1}, {0})), "must not be negative"));
  EXPECT_TRUE(refuses(
      [&] { call("draw_polygons", {blank({3, 3, 1}), box.reshape({2, 2}), i32({3}, {0, 3, 2})}); },
      "never fall"));
}

}  // namespace
}  // namespace ndops::test
