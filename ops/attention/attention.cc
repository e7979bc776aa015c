#include "core/slots/attention.h"

#include <cmath>
#include <limits>

#include "core/slots/elementwise.h"
#include "ops/reduce/axes.h"
#include "ops/staging.h"

namespace ndops {
namespace {

Shape with_matrix(Shape batch, int64_t rows, int64_t columns) {
  batch.push_back(rows);
  batch.push_back(columns);
  return batch;
}

/// The sizes of a call.
struct Sizes {
  explicit Sizes(const OpArguments& op) {
    const TensorSpec& query = op.input("query");
    const TensorSpec& key = op.input("key");
    const TensorSpec& value = op.input("value");
    REQUIRE_TRUE(std::min({query.rank(), key.rank(), value.rank()}) >= 2 &&
                     query.dim(-1) == key.dim(-1) && key.dim(-2) == value.dim(-2),
                 "query, key and value must be [..., q, d], [..., k, d] and [..., k, dv], got the "
                 "shapes {}, {} and {}",
                 query.shape, key.shape, value.shape);
    queries = query.dim(-2);
    keys = key.dim(-2);
    const auto batch_of = [](Shape shape) {
      shape.resize(shape.size() - 2);
      return shape;
    };
    Shape shared = broadcast_shapes(batch_of(key.shape), batch_of(value.shape));
    if (query.rank() > 2 && !shared.empty() && shared.back() > 1 && query.dim(-3) > shared.back() &&
        query.dim(-3) % shared.back() == 0) {
      group = query.dim(-3) / shared.back();
      shared.back() = query.dim(-3);
    }
    batch = broadcast_shapes(batch_of(query.shape), shared);
  }

  /// A view of `tensor` with all batch axes. Grouped heads take two: the key's and the group.
  Tensor spread(const Tensor& tensor, int64_t rows, bool is_shared_by_group) const {
    Shape shape = with_matrix(batch, rows, tensor.dim(-1));
    if (group == 1) return tensor.shape() == shape ? tensor : tensor.broadcast_to(shape);
    const int heads = batch.size() - 1;
    Shape split = shape;
    split[heads] /= group;
    if (is_shared_by_group) shape = split;
    split.insert(heads + 1, is_shared_by_group ? 1 : group);
    Tensor view = (tensor.shape() == shape ? tensor : tensor.broadcast_to(shape)).reshape(split);
    if (!is_shared_by_group) return view;
    split[heads + 1] = group;
    return view.broadcast_to(split);
  }

  Shape batch;
  int64_t queries;
  int64_t keys;
  /// The query heads that share a key's head.
  int64_t group = 1;
};

/// `tensor` if it has `dtype` and its rows are contiguous, else a copy.
Tensor with_dense_rows(const LaunchContext& context, const Tensor& tensor, DType dtype) {
  const bool fits =
      tensor.dtype() == dtype && (tensor.dim(-1) == 1 || tensor.strides().back() == 1);
  return fits ? tensor : as_dense(context, tensor, dtype);
}

/// What to add to the scores, with a full last axis.
Tensor additive_mask(const LaunchContext& context, Tensor mask, int64_t keys, DType dtype) {
  if (mask.dtype() == DType::boolean) {
    const auto scalar = [&](double value) {
      return scalar_of(dtype, value).to(context.device, context);
    };
    mask = call("select", {mask, scalar(0), scalar(-std::numeric_limits<double>::infinity())}, {},
                context)[0];
  }
  return with_dense_rows(context, mask.broadcast_to(broadcast_shapes(mask.shape(), {keys})), dtype);
}

helpers::Scoring scoring_of(const OpContext& op, const Sizes& sizes) {
  const double scale = op.attr<double>("scale");
  const int64_t offset = op.attr<bool>("causal") ? op.attr<int64_t>("causal_offset") : sizes.keys;
  return {.scale = op.attr<bool>("divide_by_root_depth")
                       ? scale / std::sqrt(static_cast<double>(op.input("query").dim(-1)))
                       : scale,
          .softcap = op.attr<double>("softcap"),
          .causal_offset = std::clamp(offset, -sizes.queries, sizes.keys),
          .zero_masked_rows = op.attr<bool>("zero_masked_rows")};
}

}  // namespace

DECLARE_OP(attention)
    .family("attention")
    .doc(
        "Computes softmax(query @ key^T * scale + mask) @ value, without storing the scores on "
        "the CPU.\n\n"
        "The batch axes broadcast together. Heads, the last of them, may also be grouped: if "
        "query has n times as many as key and value, each run of n shares one. Views whose last "
        "axis is contiguous are read where they lie. 16-bit floats are worked out in float32.")
    .input("query", "[batch..., q, d].")
    .input("key", "[batch..., k, d].")
    .input("value", "[batch..., k, dv].")
    .optional_input("mask",
                    "Broadcasts to [batch..., q, k]. Floats are added to the scores; of bools, "
                    "false adds minus infinity.")
    .attr("scale", 1.0, "The factor of the products.")
    .attr("divide_by_root_depth", false, "Whether to divide scale by sqrt(d), as is usual.")
    .attr("softcap", 0.0,
          "If positive, each scaled product s becomes softcap * tanh(s / softcap) before the mask.")
    .attr("causal", false, "Whether query i sees only the keys up to i + causal_offset.")
    .attr("causal_offset", 0, "The number of keys that come before the first query's own.")
    .attribute_input("causal_offset")
    .attr("zero_masked_rows", false,
          "Whether a query whose scores are all minus infinity gives zeros, instead of NaN.")
    .output("result", "[batch..., q, dv].")
    .any_strides("result")
    .helper(helpers::attention)
    .helper(helpers::convert)
    .composed_of({"select"});

DECLARE_TYPES(attention) {
  types.allow("query", kFloats).same("key", "query").same("value", "query").same("result", "query");
  types.allow("mask", kFloats | DTypeSet{DType::boolean});
}

DECLARE_SHAPE_FN(attention) {
  const Sizes sizes(op);
  REQUIRE_TRUE(op.input("query").dim(-1) > 0, "query and key must have a depth, got the shape {}",
               op.input("query").shape);
  REQUIRE_TRUE(op.attr<double>("softcap") >= 0, "softcap must not be negative, got {}",
               op.attr<double>("softcap"));
  require_input_broadcasts(op, "mask", with_matrix(sizes.batch, sizes.queries, sizes.keys));
  op.set_output("result", op.input("query").dtype,
                with_matrix(sizes.batch, sizes.queries, op.input("value").dim(-1)));
}

OP_IMPL(attention) {
  const LaunchContext& context = op.launch();
  const Sizes sizes(op);
  const Tensor& output = op.output("result");
  if (sizes.keys == 0) return output.copy_from(scalar_of(output.dtype(), 0), context);

  const DType dtype = folding_dtype(output.dtype());
  const auto operand = [&](std::string_view name, int64_t rows) {
    return sizes.spread(with_dense_rows(context, op.input(name), dtype), rows, name != "query");
  };
  helpers::AttentionTensors tensors{operand("query", sizes.queries),
                                    operand("key", sizes.keys),
                                    operand("value", sizes.keys),
                                    {},
                                    {}};
  if (op.has_input("mask")) {
    tensors.mask = sizes.spread(additive_mask(context, op.input("mask"), sizes.keys, dtype),
                                sizes.queries, false);
  }
  const auto attend = [&](const Tensor& result) {
    tensors.result = sizes.spread(result, sizes.queries, false);
    helpers::attention(context, tensors, scoring_of(op, sizes));
  };
  output.dtype() == dtype ? attend(output) : fill_through(context, output, dtype, attend);
}

}  // namespace ndops
