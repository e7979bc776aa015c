// Ops that read the elements that indices name.

#include "ops/index/indices.h"

namespace ndops {
namespace {

void declare_gathering(OpBuilder& types) {
  types.helper(helpers::gather).helper(helpers::convert).helper(helpers::copy);
  types.allow("x", kAllDTypes).allow("indices", kIndexTypes).same("result", "x");
}

/// The attribute batch_dims, which may be at most `most`.
int batch_dims(const OpArguments& op, int most) {
  const Shape& x = op.input("x").shape;
  const Shape& indices = op.input("indices").shape;
  const auto given = op.attr<int64_t>("batch_dims");
  const int64_t count = given < 0 ? given + indices.size() : given;
  REQUIRE_TRUE(count >= 0 && count <= std::min(most, indices.size()),
               "batch_dims {} leaves nothing to index in x {} with indices {}", given, x, indices);
  REQUIRE_TRUE(sizes_between(x, 0, count) == sizes_between(indices, 0, count),
               "x {} and indices {} must agree in their first {} axes", x, indices, count);
  return static_cast<int>(count);
}

}  // namespace

DECLARE_OP(gather)
    .alias("embedding_lookup")
    .family("index")
    .doc("Takes the slices along an axis that indices name, such as the rows of an embedding.")
    .input("x", "The values.")
    .input("indices", "Of any shape. A negative one counts from the end; one outside is refused.")
    .attr("axis", 0, "A negative one counts from the end.")
    .attr("batch_dims", 0,
          "How many leading axes x and indices share, so that each item has indices of its own.")
    .attribute_input("axis")
    .output("result", "The shape of x, with that of indices past batch_dims in place of the axis.");

DECLARE_TYPES(gather) {
  declare_gathering(types);
}

DECLARE_SHAPE_FN(gather) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& indices = op.input("indices");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  const Shape taken = sizes_between(indices.shape, batch_dims(op, axis), indices.rank());
  op.set_output("result", x.dtype,
                joined(joined(sizes_between(x.shape, 0, axis), taken),
                       sizes_between(x.shape, axis + 1, x.rank())));
}

OP_IMPL(gather) {
  const Tensor& x = op.input("x");
  const Tensor indices = dense_indices(op);
  const Tensor& result = op.output("result");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  if (indices.size() == 1 && x.device().is_cpu()) {
    // One slice of a view, as attention takes of its permuted projections, needs no dense x.
    const int64_t index =
        indices.dtype() == DType::int64 ? *indices.data<int64_t>() : *indices.data<int32_t>();
    const int64_t place = wrap_index(index, x.dim(axis));
    if (!is_inside(place, x.dim(axis))) refuse_index(index, x.dim(axis));
    const Tensor part = x.select(axis, place);
    return result.reshape(part.shape()).copy_from(part, op.launch());
  }
  gather_into(op.launch(), x, axis, indices, IndexCheck::needed, result, batch_dims(op, axis));
}

}  // namespace ndops
