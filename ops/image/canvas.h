#pragma once

#include <vector>

#include "core/sketch.h"
#include "ops/staging.h"

// What the ops that draw in pixel coordinates share.

namespace ndops {

inline constexpr std::string_view kCanvasDoc =
    "[height, width, channels] or [batch, height, width, channels], with 1, 3 or 4 channels.";

/// Ends a declaration, whose first input is `images`, with the input `colors` and the output
/// `canvas`.
void declare_canvas(OpBuilder& op);
/// The same, with first the inputs `classes` and `image_indices`, which have an entry for each
/// `item`.
void declare_items(OpBuilder& op, std::string_view item);

/// Checks the images and the colours, and sets the output. Returns the shape as [N, H, W, C].
Shape shape_canvas(ShapeContext& op);
/// Checks that each of the inputs that is given is [count].
void check_columns(const OpArguments& op, std::initializer_list<const char*> inputs, int64_t count);
/// Checks `classes` and `image_indices`.
void check_items(const OpArguments& op, int64_t count);
/// Checks an attribute that is a size in pixels, with 0 for automatic.
void check_pen_size(const OpArguments& op, std::string_view attribute);

/// A contiguous copy of an input on the host; empty if it is left out.
template <class T>
std::vector<T> host_values(const OpContext& op, std::string_view input) {
  if (!op.has_input(input)) return {};
  return dense_input_as(op, input, kDTypeOf<T>).to(Device{}, op.launch()).template to_vector<T>();
}

/// An op's images, with its colours and the classes and images of what it draws.
class Canvas {
 public:
  explicit Canvas(OpContext& op);
  Canvas(OpContext& op, int64_t items);

  int64_t height() const { return shape_[1]; }
  int64_t width() const { return shape_[2]; }
  /// The attribute, or if that is 0, one for each `per` pixels of the mean side and at least 1.
  int64_t pen_size(std::string_view attribute, int64_t per) const;

  const std::vector<Ink>& palette() const { return palette_; }
  const std::vector<int64_t>& images() const { return images_; }
  /// Without classes, an item's own number.
  int64_t class_of(int64_t item) const { return classes_.empty() ? item : classes_[item]; }
  const Ink& color_of(int64_t item) const { return palette_[class_of(item) % palette_.size()]; }

  Sketch& sketch() { return sketch_; }
  void take_pen(int64_t item) { sketch_.set_pen(images_[item], color_of(item)); }
  /// Writes in black or white on a plate of the item's colour.
  void write_on_plate(int64_t item, std::string_view text, Pixel corner, int64_t scale);

  /// Copies the images to the output and paints the sketch on it. Returns it as [N, H, W, C].
  Tensor paint() const;

 private:
  OpContext* op_;
  Shape shape_;
  float white_;
  std::vector<Ink> palette_;
  std::vector<int64_t> classes_;
  std::vector<int64_t> images_;
  Sketch sketch_;
};

}  // namespace ndops
