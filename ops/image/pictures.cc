#include "ops/image/pictures.h"
#include "ops/staging.h"

namespace ndops {

Tensor fill_color(const OpArguments& op, DType dtype, int64_t channels) {
  require_per_channel(op, "fill", channels);
  const FloatList& given = op.attr<FloatList>("fill");
  const Tensor color = as_dtype({}, Tensor::of(given), dtype);
  REQUIRE_TRUE(
      kFloats.contains(dtype) || as_dtype({}, color, DType::float64).to_vector<double>() == given,
      "fill is {}, which {} cannot hold", to_string(AttrValue(given)), dtype);
  return color.broadcast_to({channels});
}

}  // namespace ndops
