#include <algorithm>
#include <cmath>

#include "tests_cpu/support/support.h"

namespace ndops::test {
namespace {

/// [batch, channels, height, width], interpolated bilinearly among zeros.
class Planes {
 public:
  explicit Planes(const Tensor& x) : shape_(x.shape()), values_(values_of(x)) {}

  double at(int64_t image, int64_t channel, double y, double x) const {
    double sum = 0;
    for (const double row : {std::floor(y), std::floor(y) + 1}) {
      for (const double column : {std::floor(x), std::floor(x) + 1}) {
        if (row < 0 || row > last(2) || column < 0 || column > last(3)) continue;
        const int64_t line = (image * shape_[1] + channel) * shape_[2] + static_cast<int64_t>(row);
        sum += (1 - std::abs(y - row)) * (1 - std::abs(x - column)) *
               values_[line * shape_[3] + static_cast<int64_t>(column)];
      }
    }
    return sum;
  }

  double last(int axis) const { return static_cast<double>(shape_[axis] - 1); }

 private:
  Shape shape_;
  std::vector<double> values_;
};

Tensor random_planes(Random& random, DType dtype) {
  return random.tensor(
      dtype, {2, random.pick({1, 3, 16, 18, 82}), random.integer(1, 9), random.integer(1, 9)});
}

void expect_samples(std::string_view op, const std::vector<Tensor>& inputs,
                    const Attributes& attributes, const Shape& shape,
                    FunctionRef<double(const Shape&)> value_at) {
  std::vector<double> values;
  Shape at = Shape::filled(shape.size(), 0);
  do {
    values.push_back(value_at(at));
  } while (next_index(at, shape));
  const Tensor expected = tensor_of(inputs[0].dtype(), shape, values);
  for_each_configuration([&](const LaunchContext& context) {
    EXPECT_TRUE(matches(call(find_op(op), inputs, attributes, context)[0], expected, 1e-4));
  });
}

TEST(GridSample, InterpolatesEveryChannelAtEveryPoint) {
  Random random(1);
  for (int turn = 0; turn < 15; ++turn) {
    const Tensor x = random_planes(random, random.pick({DType::float32, DType::float64}));
    const int64_t count = random.pick({1, 20, 300});
    const Tensor grid = random.tensor(DType::float32, {2, count, 2}, -1.5, 1.5);
    const Planes planes(x);
    const std::vector<double> places = values_of(grid);
    expect_samples("grid_sample", {x, grid}, {{"align_corners", true}}, {2, x.dim(1), count},
                   [&](const Shape& at) {
                     const double* const place = &places[(at[0] * count + at[2]) * 2];
                     return planes.at(at[0], at[1], (place[1] + 1) / 2 * planes.last(2),
                                      (place[0] + 1) / 2 * planes.last(3));
                   });
  }
}

TEST(RoiAlign, AveragesAllSamplesOfBoxesThatLeaveTheImage) {
  Random random(2);
  for (int turn = 0; turn < 10; ++turn) {
    const Tensor x = random_planes(random, DType::float64);
    std::vector<double> boxes(12);
    for (size_t i = 0; i < boxes.size(); ++i) boxes[i] = random.real(0, 40) - (i % 4 < 2 ? 39 : -2);
    const Planes planes(x);
    const auto samples = [&](const Shape& at, int axis) {
      const double start = boxes[at[0] * 4 + 3 - axis];
      const double bin = (boxes[at[0] * 4 + 5 - axis] - start) / 2;
      std::vector<double> places(static_cast<size_t>(std::ceil(bin)));
      for (size_t k = 0; k < places.size(); ++k) {
        const double part = (static_cast<double>(k) + 0.5) / std::ceil(bin);
        const double place = start - 0.5 + (static_cast<double>(at[axis]) + part) * bin;
        const bool is_near = place >= -1 && place <= planes.last(axis) + 1;
        places[k] = is_near ? std::clamp(place, 0.0, planes.last(axis)) : -9;
      }
      return places;
    };
    expect_samples("roi_align", {x, Tensor::of(boxes, {3, 4}), Tensor::of<int32_t>({0, 1, 0})},
                   {{"size", 2}}, {3, x.dim(1), 2, 2}, [&](const Shape& at) {
                     const std::vector<double> rows = samples(at, 2);
                     const std::vector<double> columns = samples(at, 3);
                     double sum = 0;
                     for (const double row : rows) {
                       for (const double column : columns) {
                         sum += planes.at(at[0] % 2, at[1], row, column);
                       }
                     }
                     return sum / static_cast<double>(rows.size() * columns.size());
                   });
  }
}

TEST(DeformableConv2d, IsAConvolutionWhenTheOffsetsAreZero) {
  Random random(3);
  const Tensor x = random.tensor(DType::float32, {2, 36, 9, 8});
  const Tensor weights = random.tensor(DType::float32, {6, 18, 3, 2});
  Attributes shared{{"groups", 2},
                    {"strides", IntList{2, 1}},
                    {"dilations", IntList{1, 2}},
                    {"padding", IntList{1, 0, 2, 1}}};
  Attributes plain = shared;
  plain.insert(plain.end(), {{"data_format", "channels_first"}, {"weight_format", "oihw"}});
  const Tensor expected = call("conv2d", {x, weights}, plain)[0];
  const Tensor offsets =
      random.tensor(DType::float32, {2, 36, expected.dim(2), expected.dim(3)}, 0, 0);
  shared.push_back({"offset_groups", 3});
  EXPECT_TRUE(matches(call("deformable_conv2d", {x, weights, offsets}, shared)[0], expected, 1e-4));
}

TEST(PointSampling, TakesWildCoordinatesAsOutside) {
  const Tensor ones = Random(1).tensor(DType::float32, {1, 1, 3, 3}, 1, 1);
  const Tensor index = Tensor::of<int32_t>({0});
  for (const float wild : {NAN, INFINITY, -INFINITY, 3e38F, -1e20F}) {
    const auto value_of = [](const std::vector<Tensor>& results) {
      return values_of(results[0])[0];
    };
    const Tensor grid = Tensor::of<float>({wild, 0}, {1, 1, 2});
    const Tensor box = Tensor::of<float>({0, 0, wild, wild}, {1, 4});
    EXPECT_EQ(value_of(call("grid_sample", {ones, grid})), 0);
    EXPECT_EQ(value_of(call("grid_sample", {ones, grid}, {{"padding", "reflection"}})), 1);
    EXPECT_EQ(value_of(call("crop_and_resize", {ones, box, index}, {{"size", 1}})), 0);
    EXPECT_NEAR(value_of(call("roi_align", {ones, box, index}, {{"size", 1}})), 0, 1e-9);
  }
  const Tensor box = Tensor::of<float>({0, 0, 1, 1}, {1, 4});
  EXPECT_TRUE(
      refuses([&] { call("roi_align", {ones, box, Tensor::of<int32_t>({1})}, {{"size", 1}}); },
              "there are 1 images"));
}

}  // namespace
}  // namespace ndops::test
