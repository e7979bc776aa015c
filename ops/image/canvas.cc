#include "ops/image/canvas.h"

#include <algorithm>

#include "core/luma.h"

namespace ndops {
namespace {

constexpr int64_t kLargestPen = 4096;

/// Neighbours differ in hue, and all are bright enough to show on a photo.
constexpr std::array<uint32_t, 20> kPalette{0xff3b3b, 0x1fd65f, 0x2f7bff, 0xffd21f, 0xe03bff,
                                            0x19e0e0, 0xff8a1f, 0x8a4dff, 0xb4f02d, 0xff6fb0,
                                            0x0e9f8a, 0xc77b3a, 0x8fc7ff, 0xc4184f, 0x9dffc2,
                                            0x4a3fd1, 0xffc39b, 0x6f9a16, 0xd9b3ff, 0x0b87b8};

Shape canvas_shape(const OpArguments& op) {
  Shape shape = op.input("images").shape;
  if (shape.size() == 3) shape.insert(0, 1);
  REQUIRE_TRUE(shape.size() == 4 && (shape[3] == 1 || shape[3] == 3 || shape[3] == 4),
               "images must be [H, W, C] or [N, H, W, C] with 1, 3 or 4 channels, got shape {}",
               op.input("images").shape);
  REQUIRE_TRUE(std::max(shape[1], shape[2]) < kFarthestPixel,
               "each side of images must be below {}, got shape {}", kFarthestPixel, shape);
  return shape;
}

std::vector<Ink> palette_of(const OpContext& op, int64_t channels, float white) {
  std::vector<Ink> palette;
  const std::vector<float> given = host_values<float>(op, "colors");
  for (size_t first = 0; first < given.size(); first += op.input("colors").dim(1)) {
    Ink& color = palette.emplace_back();
    for (int64_t c = 0; c < channels; ++c) {
      const float value = given[first + c];
      color[c] =
          white == 1 ? value : static_cast<float>(convert_element<uint8_t>(std::round(value)));
    }
  }
  if (!palette.empty()) return palette;
  if (channels == 1) return {Ink{white}};
  for (const uint32_t rgb : kPalette) {
    const auto part = [&](int shift) {
      return static_cast<float>(rgb >> shift & 255U) * white / 255;
    };
    palette.push_back({part(16), part(8), part(0), white});
  }
  return palette;
}

}  // namespace

void declare_canvas(OpBuilder& op) {
  op.family("image")
      .optional_input(
          "colors",
          "[color, at least channels], used in turn; from 0 to 255 for uint8 images and "
          "to 1 for others. If absent or empty: twenty built-in colours, or white on "
          "one channel.")
      .output("canvas", "The images with the drawing on them.", Layout::nhwc)
      .in_place("images")
      .helper(helpers::paint_patches)
      .helper(helpers::convert)
      .helper(helpers::copy)
      .allow("images", kCanvasTypes)
      .allow("colors", kNumbers)
      .same("canvas", "images");
}

void declare_items(OpBuilder& op, std::string_view item) {
  op.optional_input(
        "classes",
        fmt::format("[{}]: which colour each gets. If absent, each gets the next.", item))
      .optional_input(
          "image_indices",
          fmt::format("[{}]: which image each is in. A batch of several needs them.", item))
      .allow("classes", kIntegers)
      .allow("image_indices", kIntegers);
  declare_canvas(op);
}

Shape shape_canvas(ShapeContext& op) {
  Shape shape = canvas_shape(op);
  if (op.has_input("colors") && element_count(op.input("colors").shape) > 0) {
    const TensorSpec& colors = op.input("colors");
    REQUIRE_TRUE(colors.rank() == 2 && colors.dim(1) >= shape[3],
                 "colors must be [color, at least {}], got shape {}", shape[3], colors.shape);
  }
  op.set_output("canvas", op.input("images").dtype, op.input("images").shape);
  return shape;
}

void check_columns(const OpArguments& op, std::initializer_list<const char*> inputs,
                   int64_t count) {
  for (const char* name : inputs) {
    REQUIRE_TRUE(!op.has_input(name) || op.input(name).shape == Shape{count},
                 "{} must have shape [{}], got {}", name, count, op.input(name).shape);
  }
}

void check_items(const OpArguments& op, int64_t count) {
  check_columns(op, {"classes", "image_indices"}, count);
  REQUIRE_TRUE(count == 0 || op.has_input("image_indices") || canvas_shape(op)[0] <= 1,
               "a batch of {} images needs image_indices", canvas_shape(op)[0]);
}

void check_pen_size(const OpArguments& op, std::string_view attribute) {
  const auto size = op.attr<int64_t>(attribute);
  REQUIRE_TRUE(size >= 0 && size <= kLargestPen, "{} must be from 0 to {}, got {}", attribute,
               kLargestPen, size);
}

Canvas::Canvas(OpContext& op)
    : op_(&op),
      shape_(canvas_shape(op)),
      white_(op.input("images").dtype() == DType::uint8 ? 255 : 1),
      palette_(palette_of(op, shape_[3], white_)),
      sketch_(height(), width()) {}

Canvas::Canvas(OpContext& op, int64_t items) : Canvas(op) {
  classes_ = host_values<int64_t>(op, "classes");
  images_ = host_values<int64_t>(op, "image_indices");
  images_.resize(items);
  for (const int64_t label : classes_) {
    REQUIRE_TRUE(label >= 0, "classes must not be negative, got {}", label);
  }
  for (const int64_t image : images_) {
    REQUIRE_TRUE(image >= 0 && image < shape_[0], "image_indices must be from 0 to {}, got {}",
                 shape_[0] - 1, image);
  }
}

int64_t Canvas::pen_size(std::string_view attribute, int64_t per) const {
  const auto given = op_->attr<int64_t>(attribute);
  return given > 0 ? given
                   : std::clamp<int64_t>((height() + width() + per) / (2 * per), 1, kLargestPen);
}

void Canvas::write_on_plate(int64_t item, std::string_view text, Pixel corner, int64_t scale) {
  take_pen(item);
  sketch_.fill(Sketch::text_box(text, corner, scale));
  const Ink& plate = color_of(item);
  const float brightness = shape_[3] == 1 ? plate[0] : luma(plate[0], plate[1], plate[2]);
  const float ink = brightness > 0.55F * white_ ? 0 : white_;
  sketch_.set_pen(images_[item], {ink, ink, ink, white_});
  sketch_.write(text, corner, scale);
}

Tensor Canvas::paint() const {
  const Tensor& output = op_->output("canvas");
  output.copy_from(op_->input("images"), op_->launch());
  Tensor batch = output.reshape(shape_);
  if (!sketch_.patches().empty()) helpers::paint_patches(op_->launch(), sketch_.patches(), batch);
  return batch;
}

}  // namespace ndops
