#include "ndops/model.h"
#include "tests_cpu/formats/onnx_builder.h"
#include "tests_cpu/support/support.h"

namespace ndops::test::onnx {
namespace {

using Samples = std::vector<double>;

/// Resizes one row by the node, which reads "x" and "amounts". The result must not depend on
/// whether the amounts are known at import.
Samples resized(const Samples& row, const std::string& resize, const Tensor& amounts, int opset) {
  const std::string rest = initializer("x", floats({1, 1, 1, std::ssize(row)}, row)) +
                           initializer("none", floats({0}, {})) + resize + outputs({"y"});
  const int type = amounts.dtype() == DType::int64 ? kInt64 : kFloat;
  const Model open(load(model(input("amounts", type, {"count"}) + rest, opset)));
  const Tensor y = run(initializer("amounts", amounts) + rest, opset)[0];
  EXPECT_TRUE(matches(open.run({{"amounts", amounts}})[0], y));
  return values_of(y);
}

Tensor scales(double last) {
  return floats({4}, {1, 1, 1, last});
}

TEST(OnnxImage, ResizeFollowsItsOpset) {
  const Samples ramp{0, 8, 16, 24};
  const std::string linear = text_attr("mode", "linear");
  const std::string corners = text_attr("coordinate_transformation_mode", "align_corners");
  const auto by_scales = [](const std::string& more) {
    return node("Resize", {"x", "", "amounts"}, {"y"}, more);
  };
  EXPECT_EQ(resized({0, 8}, node("Upsample", {"x", "amounts"}, {"y"}, linear), scales(2), 9),
            (Samples{0, 4, 8, 8}));
  EXPECT_EQ(resized(ramp, node("Resize", {"x", "amounts"}, {"y"}), scales(0.6), 10),
            (Samples{0, 16}));
  EXPECT_EQ(resized({0, 8}, node("Resize", {"x", "none", "none", "amounts"}, {"y"}, linear),
                    longs({4}, {1, 1, 1, 4}), 11),
            (Samples{0, 2, 6, 8}));
  EXPECT_EQ(resized(ramp, by_scales(""), scales(1), 13), ramp);
  EXPECT_EQ(resized(ramp, by_scales(linear + ints_attr("axes", {-1})), floats({1}, {0.5}), 18),
            (Samples{4, 20}));
  EXPECT_EQ(resized(ramp, by_scales(linear + corners), scales(0.625), 18), (Samples{0, 24}));
  EXPECT_EQ(resized(ramp, by_scales(linear + corners), scales(0.5), 19), (Samples{0, 24}));
  EXPECT_TRUE(refuses([&] { resized(ramp, by_scales(linear + corners), scales(0.625), 19); },
                      "fractional length"));
}

TEST(OnnxImage, ResizeToSizesEndsOnTheLastCornerWhateverTheirRatio) {
  const std::string resize = node("Resize", {"x", "", "", "amounts"}, {"y"},
                                  text_attr("coordinate_transformation_mode", "align_corners") +
                                      text_attr("nearest_mode", "floor"));
  Samples row{0};
  for (int length = 2; length <= 30; ++length) {
    row.push_back(length);
    for (const double size : {7, 15, 31}) {
      EXPECT_EQ(resized(row, resize, longs({4}, {1, 1, 1, size}), 19).back(), length);
    }
  }
}

TEST(OnnxImage, RoiAlignShiftsByHalfAPixelFromOpset16) {
  const std::string graph = initializer("x", floats({1, 1, 1, 3}, {0, 8, 16})) +
                            initializer("boxes", floats({1, 4}, {0.5, 0, 1.5, 1})) +
                            initializer("images", longs({1}, {0})) +
                            node("RoiAlign", {"x", "boxes", "images"}, {"y"}) + outputs({"y"});
  EXPECT_EQ(values_of(run(graph, 10)[0]), Samples{8});
  EXPECT_EQ(values_of(run(graph, 16)[0]), Samples{4});
}

TEST(OnnxImage, NonMaxSuppressionKeepsNothingWithoutALimitAndNoOverlapWithoutAThreshold) {
  const auto kept = [](const Names& names) {
    return run(initializer("boxes", floats({1, 2, 4}, {0, 0, 4, 4, 3, 3, 7, 7})) +
               initializer("scores", floats({1, 1, 2}, {-2, -1})) +
               initializer("most", longs({1}, {5})) + node("NonMaxSuppression", names, {"y"}) +
               outputs({"y"}))[0];
  };
  EXPECT_TRUE(matches(kept({"boxes", "scores"}), longs({0, 3}, {})));
  EXPECT_TRUE(matches(kept({"boxes", "scores", "most"}), longs({1, 3}, {0, 0, 1})));
}

}  // namespace
}  // namespace ndops::test::onnx
