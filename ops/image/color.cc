#include "core/slots/elementwise.h"
#include "core/slots/image.h"
#include "ndops/op.h"

namespace ndops {

DECLARE_OP(rgb_to_grayscale)
    .alias("rgb_to_grs")
    .family("image")
    .doc(
        "Converts colour to grey by the ITU-R BT.601 weights.\n\n"
        "Integers are rounded as in Pillow. Floats are 0.2989 R + 0.587 G + 0.114 B, as in "
        "TensorFlow and libnd4j. Alpha is dropped, and a grey image is copied.")
    .input("images", "[..., channels], with 1, 3 or 4 channels.", Layout::hwc)
    .output("gray", "[..., 1].", Layout::hwc)
    .helper(helpers::rgb_to_gray)
    .helper(helpers::copy);

DECLARE_TYPES(rgb_to_grayscale) {
  types.allow("images", kColorTypes).same("gray", "images");
}

DECLARE_SHAPE_FN(rgb_to_grayscale) {
  Shape shape = op.input("images").shape;
  REQUIRE_TRUE(!shape.empty() && (shape.back() == 1 || shape.back() == 3 || shape.back() == 4),
               "images must have 1, 3 or 4 channels in their last dimension, got shape {}", shape);
  shape.back() = 1;
  op.set_output("gray", op.input("images").dtype, shape);
}

OP_IMPL(rgb_to_grayscale) {
  if (op.input("images").dim(-1) == 1) {
    op.output("gray").copy_from(op.input("images"), op.launch());
  } else {
    helpers::rgb_to_gray(op.launch(), op.contiguous_input("images"), op.output("gray"));
  }
}

}  // namespace ndops
