#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"

namespace ndops {

DECLARE_OP(sparse_to_dense)
    .alias("compat_sparse_to_dense")
    .family("index")
    .doc("Makes a tensor that has values at some places, and one value at all the others.")
    .input("indices",
           "[count, rank], or as many in a vector: the places. Of equal ones the last counts.")
    .input("values", "[count].")
    .optional_input("background", "A scalar; zero or the empty string if it is left out.")
    .required_attr<IntList>("shape", "The result's shape.")
    .attribute_input("shape")
    .output("result", "Of that shape.")
    .composed_of({"scatter_nd_update"});

DECLARE_TYPES(sparse_to_dense) {
  types.allow("indices", kIndexTypes).allow("values", kAllDTypes);
  types.same("background", "values").same("result", "values");
}

DECLARE_SHAPE_FN(sparse_to_dense) {
  const Shape shape(op.attr<IntList>("shape"));
  const Shape& indices = op.input("indices").shape;
  const TensorSpec& values = op.input("values");
  element_count(shape);
  REQUIRE_TRUE(values.rank() == 1, "values must be a vector, got shape {}", values.shape);
  const Shape tuples{values.dim(0), shape.size()};
  REQUIRE_TRUE(indices == tuples || indices == Shape{element_count(tuples)},
               "indices must have the shape {}, or as many in a vector, got {}", tuples, indices);
  require_input_broadcasts(op, "background", {});
  op.set_output("result", values.dtype, shape);
}

OP_IMPL(sparse_to_dense) {
  const Steps run(op);
  const Tensor& result = op.output("result");
  const Tensor& values = op.input("values");
  const Tensor background =
      op.has_input("background") ? op.input("background") : run.number(0, values.dtype());
  run("scatter_nd_update",
      {background.broadcast_to(result.shape()),
       op.input("indices").reshape({values.size(), result.rank()}, op.launch()), values},
      {}, result);
}

}  // namespace ndops
