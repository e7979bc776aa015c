// Ops on batches of sequences, each with a length or a start of its own.

#include <algorithm>

#include "ops/index/indices.h"

namespace ndops {
namespace {

void require_one_an_item(const OpArguments& op, std::string_view name, int64_t items) {
  REQUIRE_TRUE(op.input(name).shape == Shape{items}, "{} must have the shape [{}], got {}", name,
               items, op.input(name).shape);
}

}  // namespace

DECLARE_OP(reverse_sequence)
    .family("shape")
    .doc("Reverses the start of each sequence of a batch, and leaves the rest in place.")
    .input("x", "The values.")
    .input("lengths", "[batch]: how many steps to reverse, from 0 to all.")
    .attr("sequence_axis", 1, "The axis of the steps.")
    .attr("batch_axis", 0, "The axis of the batch.")
    .output("result", "The shape of x.");

DECLARE_TYPES(reverse_sequence) {
  uses_index_helpers(types)
      .allow("x", kAllDTypes)
      .allow("lengths", kIndexTypes)
      .same("result", "x");
}

DECLARE_SHAPE_FN(reverse_sequence) {
  const TensorSpec& x = op.input("x");
  const auto batch_axis = op.attr<int64_t>("batch_axis");
  mark_axes({op.attr<int64_t>("sequence_axis"), batch_axis}, x.rank());
  require_one_an_item(op, "lengths", x.dim(batch_axis));
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(reverse_sequence) {
  const auto axis = static_cast<int>(op.attr<int64_t>("sequence_axis"));
  const auto batch_axis = static_cast<int>(op.attr<int64_t>("batch_axis"));
  const int64_t steps = op.input("x").dim(axis);
  const Tensor lengths = integers_on_host(op.launch(), op.input("lengths"));
  for (int64_t item = 0; item < lengths.size(); ++item) {
    const int64_t length = lengths.data<int64_t>()[item];
    REQUIRE_TRUE(length >= 0 && length <= steps, "lengths must be from 0 to {}, got {}", steps,
                 length);
    const Tensor from = op.input("x").slice(batch_axis, item, 1);
    const Tensor to = op.output("result").slice(batch_axis, item, 1);
    to.slice(axis, 0, length).copy_from(from.slice(axis, length - 1, length, -1), op.launch());
    to.slice(axis, length, steps - length)
        .copy_from(from.slice(axis, length, steps - length), op.launch());
  }
}

DECLARE_OP(scatter_sequence)
    .family("index")
    .doc("Writes a run of steps into each sequence of a batch, as into a cache of keys and values.")
    .input("x", "[batch, ...]: the sequences.")
    .input("updates", "The shape of x, but with as many steps or fewer.")
    .optional_input("starts", "[batch]: the step at which each run goes. Without it, 0.")
    .attr("axis", -2, "The axis of the steps, which is not the first.")
    .attr("circular", false, "Whether steps past the end wrap around, instead of being refused.")
    .output("result", "A copy of x with the updates.")
    .in_place("x");

DECLARE_TYPES(scatter_sequence) {
  uses_index_helpers(types).allow("x", kAllDTypes).allow("starts", kIndexTypes);
  types.same("updates", "x").same("result", "x");
}

DECLARE_SHAPE_FN(scatter_sequence) {
  const TensorSpec& x = op.input("x");
  const Shape& updates = op.input("updates").shape;
  const int axis = normalize_axis(op.attr<int64_t>("axis"), x.rank());
  REQUIRE_TRUE(axis > 0, "axis must not be that of the batch");
  Shape fitting = x.shape;
  if (updates.size() == x.rank()) fitting[axis] = std::min(x.shape[axis], updates[axis]);
  REQUIRE_TRUE(updates == fitting,
               "updates {} may differ from x {} only by fewer steps along axis {}", updates,
               x.shape, axis);
  if (op.has_input("starts")) require_one_an_item(op, "starts", x.shape[0]);
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(scatter_sequence) {
  const Tensor& result = op.output("result");
  const auto axis = static_cast<int>(op.attr<int64_t>("axis"));
  const int64_t steps = result.dim(axis);
  const int64_t run = op.input("updates").dim(axis);
  IntList starts = op.has_input("starts")
                       ? integers_on_host(op.launch(), op.input("starts")).to_vector<int64_t>()
                       : IntList(result.dim(0));
  for (const int64_t start : starts) {
    REQUIRE_TRUE(op.attr<bool>("circular") || (start >= 0 && start <= steps - run),
                 "{} steps from {} do not fit a sequence of {}", run, start, steps);
  }
  result.copy_from(op.input("x"), op.launch());
  for (int64_t item = 0; item < result.dim(0); ++item) {
    const int64_t start = wrap_index(starts[item] % steps, steps);
    const int64_t before_end = std::min(run, steps - start);
    const int64_t wrapped = run - before_end;
    const Tensor from = op.input("updates").slice(0, item, 1);
    const Tensor to = result.slice(0, item, 1);
    to.slice(axis, start, before_end).copy_from(from.slice(axis, 0, before_end), op.launch());
    to.slice(axis, 0, wrapped).copy_from(from.slice(axis, before_end, wrapped), op.launch());
  }
}

}  // namespace ndops
