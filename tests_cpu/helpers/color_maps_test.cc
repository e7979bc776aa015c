#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

TEST(ColorMaps, GoThereAndBackOnManyPixels) {
  Random random(1);
  for (const DType dtype : {DType::float32, DType::float64}) {
    const Tensor rgb = random.tensor(dtype, {20011, 3}, 0, 1);
    for_each_configuration([&](const LaunchContext& context) {
      for (const std::string space : {"hsv", "yuv", "yiq"}) {
        const Tensor there = call("rgb_to_" + space, {rgb}, {}, context)[0];
        EXPECT_TRUE(matches(call(space + "_to_rgb", {there}, {}, context)[0], rgb, 1e-4)) << space;
      }
      // A third of a turn hands each channel's value to the next.
      const Tensor turned = call("adjust_hue", {rgb}, {{"delta", 1.0 / 3}}, context)[0];
      EXPECT_TRUE(matches(turned.slice(1, 1, 2), rgb.slice(1, 0, 2), 1e-5));
      EXPECT_TRUE(
          matches(call("adjust_saturation", {rgb}, {{"factor", 1}}, context)[0], rgb, 1e-5));
    });
  }
}

}  // namespace
}  // namespace ndops::test
