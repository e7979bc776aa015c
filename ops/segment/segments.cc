// Ops that combine the slices of a tensor that share an id.

#include "core/slots/segments.h"

#include <limits>

#include "ops/index/indices.h"
#include "ops/reduce/fold_axes.h"
#include "ops/staging.h"

namespace ndops {
namespace {

using helpers::SegmentDivisor;

Shape result_shape(const OpArguments& op, int64_t segments) {
  const Shape& x = op.input("x").shape;
  const Shape& ids = op.input("ids").shape;
  REQUIRE_TRUE(ids.size() <= x.size() && std::equal(ids.begin(), ids.end(), x.begin()),
               "the shape of x must start with that of ids, got {} and {}", x, ids);
  Shape shape(std::span(x.begin() + ids.size(), x.end()));
  shape.insert(0, segments);
  return shape;
}

OpBuilder segment_op(std::string_view name, DTypeSet dtypes, std::string_view ids_doc) {
  OpBuilder builder = folding_op(name, "segment");
  builder.input("x", "The slices to combine; its shape starts with that of ids.")
      .input("ids", ids_doc)
      .output("result", "[segments], followed by the shape of a slice.")
      .allow("x", dtypes)
      .allow("ids", kIndices)
      .same("result", "x")
      .helper(helpers::fold_segments);
  return builder;
}

OpBuilder sorted_op(std::string_view name, DTypeSet dtypes) {
  OpBuilder builder =
      segment_op(name, dtypes, "Each slice's segment, from 0. The greatest is the last segment.");
  builder.shape_function([](ShapeContext& op) {
    op.set_output("result", op.input("x").dtype, result_shape(op, kUnknownSize));
  });
  return builder;
}

OpBuilder unsorted_op(std::string_view name, DTypeSet dtypes) {
  OpBuilder builder =
      segment_op(name, dtypes, "Each slice's segment. A negative id drops the slice.");
  builder.required_attr<int64_t>("segments", "The number of segments; every id must be below it.")
      .attribute_input("segments")
      .shape_function([](ShapeContext& op) {
        const int64_t segments = op.attr<int64_t>("segments");
        REQUIRE_TRUE(segments >= 0, "segments must not be negative, got {}", segments);
        op.set_output("result", op.input("x").dtype, result_shape(op, segments));
      });
  return builder;
}

void fold_into(OpContext& op, const helpers::SegmentFolding& folding, double of_nothing,
               const Tensor& result) {
  const LaunchContext& context = op.launch();
  const Tensor& x = op.input("x");
  if (result.size() == 0) return;
  const DType dtype = folding_dtype(x.dtype());
  const int64_t width = result.size() / result.dim(0);
  fill_through(context, result, dtype, [&](const Tensor& totals) {
    totals.copy_from(as_dense({}, scalar_of(x.dtype(), of_nothing), dtype), context);
    if (x.size() == 0) return;
    helpers::fold_segments(
        context, folding, as_dense(context, x, dtype).reshape({x.size() / width, width}),
        as_dense(context, op.input("ids"), DType::int64), totals.reshape({result.dim(0), width}));
  });
}

void run_sorted(OpContext& op, const helpers::SegmentFolding& folding, double of_nothing = 0) {
  const Bounds ids = bounds_of(op.launch(), op.input("ids"));
  REQUIRE_TRUE(ids.lowest >= 0, "ids must not be negative, got {}", ids.lowest);
  fold_into(op, folding, of_nothing,
            op.allocate_output("result", result_shape(op, checked_add(ids.highest, 1))));
}

void run_unsorted(OpContext& op, const helpers::SegmentFolding& folding, double of_nothing = 0) {
  const int64_t segments = op.attr<int64_t>("segments");
  const int64_t greatest = bounds_of(op.launch(), op.input("ids")).highest;
  REQUIRE_TRUE(greatest < segments, "the id {} is not below the {} segments", greatest, segments);
  fold_into(op, folding, of_nothing, op.output("result"));
}

/// A number that scalar_of() makes the dtype's highest finite value; and its negative the lowest.
double highest_of(DType dtype) {
  if (dtype == DType::float16) return 65504;
  if (dtype == DType::bfloat16) return 0x1.fep127;
  return dtype == DType::float32 ? std::numeric_limits<float>::max()
                                 : std::numeric_limits<double>::max();
}

}  // namespace

/// These stand for DECLARE_OP, DECLARE_TYPES and DECLARE_SHAPE_FN.
#define DECLARE_SORTED(name, dtypes) static OpBuilder ndops_op_##name = sorted_op(#name, dtypes)
#define DECLARE_UNSORTED(name, dtypes) static OpBuilder ndops_op_##name = unsorted_op(#name, dtypes)

DECLARE_SORTED(segment_sum, kNumbers)
    .doc("Adds up the slices of each segment. An empty one gives 0.");
OP_IMPL(segment_sum) {
  run_sorted(op, {Fold::sum});
}

DECLARE_SORTED(segment_mean, kNumbers)
    .doc("Averages the slices of each segment. An empty one gives 0.");
OP_IMPL(segment_mean) {
  run_sorted(op, {Fold::sum, SegmentDivisor::count});
}

DECLARE_SORTED(segment_prod, kNumbers)
    .doc("Multiplies the slices of each segment. An empty one gives 1.");
OP_IMPL(segment_prod) {
  run_sorted(op, {Fold::product}, 1);
}

DECLARE_SORTED(segment_max, kNumbers)
    .doc("Takes the maximum of each segment's slices. An empty one gives 0.");
OP_IMPL(segment_max) {
  run_sorted(op, {Fold::max});
}

DECLARE_SORTED(segment_min, kNumbers)
    .doc("Takes the minimum of each segment's slices. An empty one gives 0.");
OP_IMPL(segment_min) {
  run_sorted(op, {Fold::min});
}

DECLARE_UNSORTED(unsorted_segment_sum, kNumbers)
    .doc("Adds up the slices of a given number of segments. An empty one gives 0.");
OP_IMPL(unsorted_segment_sum) {
  run_unsorted(op, {Fold::sum});
}

DECLARE_UNSORTED(unsorted_segment_mean, kNumbers)
    .doc("Averages the slices of a given number of segments. An empty one gives 0.");
OP_IMPL(unsorted_segment_mean) {
  run_unsorted(op, {Fold::sum, SegmentDivisor::count});
}

DECLARE_UNSORTED(unsorted_segment_sqrt_n, kFloats)
    .doc("Divides each segment's sum by the root of its number of slices. An empty one gives 0.");
OP_IMPL(unsorted_segment_sqrt_n) {
  run_unsorted(op, {Fold::sum, SegmentDivisor::root_of_count});
}

DECLARE_UNSORTED(unsorted_segment_prod, kNumbers)
    .doc("Multiplies the slices of a given number of segments. An empty one gives 1.");
OP_IMPL(unsorted_segment_prod) {
  run_unsorted(op, {Fold::product}, 1);
}

DECLARE_UNSORTED(unsorted_segment_max, kNumbers)
    .doc(
        "Takes the maximum of a given number of segments. An empty one gives the lowest finite "
        "value.");
OP_IMPL(unsorted_segment_max) {
  run_unsorted(op, {Fold::max}, -highest_of(op.input("x").dtype()));
}

DECLARE_UNSORTED(unsorted_segment_min, kNumbers)
    .doc(
        "Takes the minimum of a given number of segments. An empty one gives the highest finite "
        "value.");
OP_IMPL(unsorted_segment_min) {
  run_unsorted(op, {Fold::min}, highest_of(op.input("x").dtype()));
}

}  // namespace ndops
