#include <cmath>

#include "ndops/model.h"
#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

TEST(NormalizeImage, MatchesAPlainLoop) {
  Random random(1);
  for (int turn = 0; turn < 32; ++turn) {
    const int64_t channels = 1 + turn % 4;
    const int64_t side = turn < 4 ? 150 : 20;
    const Shape shape{2, random.integer(side / 2, side), random.integer(1, 2 * side), channels};
    const Tensor images = random.tensor(random.pick({DType::uint8, DType::float32}), shape, 0, 255);
    const FloatList mean = values_of(random.tensor(DType::float64, {channels}));
    const FloatList deviation = values_of(random.tensor(DType::float64, {channels}, 0.5, 1));
    const bool reverses = random.chance(0.5);
    const bool planar = random.chance(0.5);

    const std::vector<double> given = values_of(images);
    std::vector<double> values(given.size());
    for (size_t i = 0; i < values.size(); ++i) {
      const size_t c = i % channels;
      values[i] = (given[reverses ? i - c + channels - 1 - c : i] / 255 - mean[c]) / deviation[c];
    }
    const Tensor expected = tensor_of(DType::float32, shape, values);
    const Attributes attributes{{"mean", mean},
                                {"std", deviation},
                                {"reverse_channels", reverses},
                                {"data_format", planar ? "channels_first" : "channels_last"}};
    for_each_configuration([&](const LaunchContext& context) {
      EXPECT_TRUE(matches(call("normalize_image", {images}, attributes, context)[0],
                          planar ? expected.permute({0, 3, 1, 2}) : expected, 1e-6))
          << "turn " << turn;
    });
  }
}

TEST(Letterbox, HoldsTheResampledPhotoAndItsInverseFindsTheCorners) {
  Random random(2);
  for (int turn = 0; turn < 40; ++turn) {
    const int64_t height = random.integer(1, 90);
    const int64_t width = random.integer(1, 90);
    const Tensor photo =
        random.tensor(DType::uint8, {height, width, random.pick({1, 3, 4})}, 0, 255);
    const char* const like = random.pick({"pillow", "opencv"});
    const char* const method = random.pick({"nearest", "linear", "cubic"});
    const auto results =
        call("letterbox", {photo}, {{"size", IntList{48, 64}}, {"like", like}, {"method", method}});
    const std::vector<double> transform = values_of(results[1]);
    const int64_t columns = std::llrint(transform[0] * width);
    const int64_t rows = std::llrint(transform[1] * height);
    EXPECT_TRUE(rows == 48 || columns == 64);
    const int64_t left = (64 - columns) / 2;
    const int64_t top = (48 - rows) / 2;

    const Tensor expected = random.tensor(DType::uint8, results[0].shape(), 114, 114);
    expected.slice(0, top, rows)
        .slice(1, left, columns)
        .copy_from(call("resample", {photo},
                        {{"size", IntList{rows, columns}}, {"like", like}, {"method", method}})[0]);
    EXPECT_TRUE(matches(results[0], expected)) << "turn " << turn;
    const Tensor box = Tensor::of<int64_t>({left, top, left + columns, top + rows});
    EXPECT_TRUE(matches(call("unletterbox_boxes", {box, results[1]})[0],
                        tensor_of(DType::float32, {4}, {0, 0, 1.0 * width, 1.0 * height}), 1e-4));
  }
}

TEST(Letterbox, RefusesWhatItCannotDo) {
  const auto fit = [](const Shape& shape, Attributes attributes) {
    attributes.push_back({"size", IntList{8, 8}});
    call("letterbox", {Random(3).tensor(DType::uint8, shape, 0, 9)}, attributes);
  };
  EXPECT_TRUE(refuses([&] { fit({0, 4}, {}); }, "is empty"));
  EXPECT_TRUE(refuses([&] { fit({4, 4}, {{"stride", 3}}); }, "multiple of the stride"));
  EXPECT_TRUE(refuses([&] { fit({4, 4}, {{"fill", 256}}); }, "uint8 cannot hold"));
  EXPECT_TRUE(refuses([&] { fit({4, 4, 3}, {{"fill", FloatList{1, 2}}}); }, "3 channels"));
}

TEST(Preprocessing, LetsAModelAfterDecodingBePlannedChannelsLast) {
  Random random(4);
  for (const int64_t stride : {0, 4}) {
    Graph graph;
    const Value bytes = graph.placeholder("bytes", DType::uint8, {kUnknownSize});
    const Attributes fit{{"size", IntList{16, 16}}, {"stride", stride}};
    const Value boxed = graph.add("letterbox", Values{graph.op("decode_image", {bytes})}, fit)[0];
    const Tensor weights = random.tensor(DType::float32, {3, 3, 3, 4});
    const Attributes layer{{"data_format", "channels_first"}};
    const Value features =
        graph.op("conv2d", {graph.op("normalize_image", {boxed}), graph.constant(weights)}, layer);
    graph.add_output("features", graph.op("permute", {features}, {{"axes", "0,2,3,1"}}));
    const Model model(graph);

    for (const Shape& shape : {Shape{9, 30, 3}, Shape{40, 21, 3}}) {
      const Tensor photo = random.tensor(DType::uint8, shape, 0, 255);
      const Tensor file = call("encode_image", {photo}, {{"format", "png"}})[0];
      const Tensor input = call("normalize_image", {call("letterbox", {photo}, fit)[0]})[0];
      EXPECT_TRUE(matches(model.run({{"bytes", file}})[0],
                          call("conv2d", {input, weights}, layer)[0].permute({0, 2, 3, 1}), 1e-4));
      if (stride != 0) continue;
      const std::vector<NamedSpec> specs{{"bytes", file.spec()}};
      const auto counts = model.explain(specs).op_counts;
      EXPECT_TRUE(counts.contains("convolution"));
      EXPECT_FALSE(counts.contains("permute"));
    }
  }
}

}  // namespace
}  // namespace ndops::test
