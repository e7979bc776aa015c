// Ops that read the elements that indices name.

#include <algorithm>

#include "core/slots/shortcuts.h"
#include "ops/index/indices.h"

namespace ndops {
namespace {

void declare_gathering(OpBuilder& types) {
  uses_index_helpers(types);
  types.allow("x", kAllDTypes).allow("indices", kIndexTypes).same("result", "x");
}

/// The attribute batch_dims, which may be at most `most`.
int batch_dims(const OpArguments& op, int most) {
  const auto given = op.attr<int64_t>("batch_dims");
  if (given == 0 && most >= 0) return 0;
  const Shape& x = op.input("x").shape;
  const Shape& indices = op.input("indices").shape;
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
  Shape shape = sizes_between(x.shape, 0, axis);
  for (int i = batch_dims(op, axis); i < indices.rank(); ++i) shape.push_back(indices.shape[i]);
  for (int i = axis + 1; i < x.rank(); ++i) shape.push_back(x.shape[i]);
  op.set_output("result", x.dtype, std::move(shape));
}

OP_IMPL(gather) {
  const Tensor& x = op.input("x");
  const Tensor indices = dense_indices(op);
  const Tensor& result = op.output("result");
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  if (indices.size() == 1 && x.device().is_cpu()) {
    // One slice of a view, as attention takes of its permuted projections, needs no dense x.
    const int64_t index = bounds_of(op.launch(), indices).lowest;
    const int64_t place = wrap_index(index, x.dim(axis));
    if (!is_inside(place, x.dim(axis))) refuse_index(index, x.dim(axis));
    const Tensor part = x.select(axis, place);
    return result.reshape(part.shape()).copy_from(part, op.launch());
  }
  gather_into(op.launch(), x, axis, indices, IndexCheck::needed, result, batch_dims(op, axis));
}

DECLARE_OP(gather_elements)
    .alias("take_along_axis")
    .family("index")
    .doc("Takes single elements along an axis: for axis 1, `x[i][indices[i][j]]`.")
    .input("x", "The values.")
    .input("indices",
           "Of x's rank, and no larger along the other axes. A negative one counts from the end.")
    .attr("axis", 0, "A negative one counts from the end.")
    .output("result", "The shape of indices.");

DECLARE_TYPES(gather_elements) {
  declare_gathering(types);
}

DECLARE_SHAPE_FN(gather_elements) {
  const ElementIndices checked(op);
  op.set_output("result", op.input("x").dtype, op.input("indices").shape);
}

OP_IMPL(gather_elements) {
  const ElementIndices indices(op);
  const LaunchContext& context = op.launch();
  const Tensor x = indices.reach(op.input("x")).contiguous(context);
  if (helpers::gather_in_rows.serves(context.device.type) && indices.stay_in_rows(x)) {
    return helpers::gather_in_rows(context, as_rows(context, x),
                                   as_rows(context, dense_indices(op)),
                                   as_rows(context, op.output("result")));
  }
  gather_into(op.launch(), x.reshape({x.size()}), 0, indices.places(op), IndexCheck::done,
              op.output("result"));
}

DECLARE_OP(gather_nd)
    .family("index")
    .doc("Takes the elements or slices that tuples of indices name.")
    .input("x", "The values.")
    .input("indices",
           "[..., depth]: tuples that index the first depth axes of x past batch_dims. A negative "
           "index counts from the end.")
    .attr("batch_dims", 0,
          "How many leading axes x and indices share, so that each item has indices of its own.")
    .output("result", "The shape of indices without depth, then the axes of x that are left.");

DECLARE_TYPES(gather_nd) {
  declare_gathering(types);
}

DECLARE_SHAPE_FN(gather_nd) {
  const TensorSpec& x = op.input("x");
  const TensorSpec& indices = op.input("indices");
  tuple_depth(indices.shape, x.rank());
  const int batch = batch_dims(op, std::min(x.rank(), indices.rank() - 1));
  const int depth = tuple_depth(indices.shape, x.rank() - batch);
  op.set_output("result", x.dtype,
                joined(sizes_between(indices.shape, 0, indices.rank() - 1),
                       sizes_between(x.shape, batch + depth, x.rank())));
}

OP_IMPL(gather_nd) {
  const Tensor x = op.contiguous_input("x");
  const Tensor indices = dense_indices(op);
  const int batch = batch_dims(op, x.rank());
  const int end = batch + static_cast<int>(indices.dim(-1));
  const Shape layout{count_between(x.shape(), 0, batch),
                     count_between(indices.shape(), batch, indices.rank() - 1), 1};
  const Tensor places = locate(op.launch(), indices, layout, sizes_between(x.shape(), batch, end));
  const Shape rows{count_between(x.shape(), 0, end), count_between(x.shape(), end, x.rank())};
  gather_into(op.launch(), x.reshape(rows), 0, places, IndexCheck::done, op.output("result"));
}

}  // namespace ndops
