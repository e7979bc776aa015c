#include "ops/index/indices.h"

#include <algorithm>

#include "core/slots/create.h"
#include "core/slots/elementwise.h"
#include "core/slots/selection.h"
#include "ops/staging.h"

namespace ndops {
namespace {

/// The one of kScatterTypes that holds every value of `dtype`.
DType reducing_dtype(DType dtype) {
  if (kScatterTypes.contains(dtype)) return dtype;
  return kFloats.contains(dtype) ? DType::float32 : DType::int64;
}

}  // namespace

OpBuilder& uses_index_helpers(OpBuilder& builder) {
  builder.helper(helpers::copy).helper(helpers::convert).helper(helpers::progression);
  return builder.helper(helpers::gather)
      .helper(helpers::locate)
      .helper(helpers::scatter)
      .helper(helpers::nonzero);
}

Tensor dense_indices(const OpContext& op, std::string_view name) {
  const Tensor& indices = op.input(name);
  return as_dense(op.launch(), indices,
                  indices.dtype() == DType::int32 ? DType::int32 : DType::int64);
}

Tensor integers_on_host(const LaunchContext& context, const Tensor& integers) {
  return as_dense(context, integers, DType::int64).to(Device{}, context);
}

Bounds bounds_of(const LaunchContext& context, const Tensor& integers) {
  if (integers.size() == 0) return {};
  const Tensor host = integers_on_host(context, integers);
  const auto [lowest, highest] = std::ranges::minmax(std::span(host.data<int64_t>(), host.size()));
  return {lowest, highest};
}

void gather_into(const LaunchContext& context, const Tensor& x, int axis, const Tensor& indices,
                 IndexCheck check, const Tensor& result, int batch_dims) {
  if (result.size() == 0) return;
  const int64_t batches = count_between(x.shape(), 0, batch_dims);
  const GatherSizes sizes{.batches = batches,
                          .outer = count_between(x.shape(), batch_dims, axis),
                          .size = x.dim(axis),
                          .count = indices.size() / batches,
                          .inner = count_between(x.shape(), axis + 1, x.rank())};
  if (x.is_contiguous()) return helpers::gather(context, x, indices, sizes, check, result);
  helpers::gather(context, x.clone(context), indices, sizes, check, result);
}

Tensor gathered(const LaunchContext& context, const Tensor& x, int axis, const Tensor& indices) {
  Shape shape = x.shape();
  shape[axis] = indices.size();
  Tensor result = Tensor::empty(x.dtype(), shape, context.device);
  gather_into(context, x, axis, indices, IndexCheck::done, result);
  return result;
}

Tensor locate(const LaunchContext& context, const Tensor& indices, const Shape& layout,
              const Shape& sizes) {
  Tensor places = Tensor::empty(DType::int64, {element_count(layout)}, context.device);
  IndexTuples tuples{layout[1], layout[2], sizes.size(), {}};
  std::ranges::copy(sizes, tuples.sizes.begin());
  if (places.size() > 0) helpers::locate(context, indices, tuples, places);
  return places;
}

void scatter_into(const LaunchContext& context, const Tensor& places, const Tensor& updates,
                  ScatterReduction reduction, const Tensor& target) {
  if (updates.size() == 0) return;
  if (reduction == ScatterReduction::none) {
    return helpers::scatter(context, places, updates.contiguous(context), reduction, target);
  }
  const DType dtype = reducing_dtype(target.dtype());
  const Tensor wide = as_dense(context, target, dtype);
  helpers::scatter(context, places, as_dense(context, updates, dtype), reduction, wide);
  if (dtype != target.dtype()) convert_into(context, wide, target);
}

Tensor true_positions(const LaunchContext& context, const Tensor& mask) {
  if (mask.size() == 0) return Tensor::empty(DType::int64, {0}, context.device);
  Tensor positions;
  helpers::nonzero(context, mask.contiguous(context).reshape({mask.size()}), [&](int64_t count) {
    positions = Tensor::empty(DType::int64, {count}, context.device);
    return positions.reshape({count, 1});
  });
  return positions;
}

ElementIndices::ElementIndices(const OpArguments& op)
    : axis_(normalize_axis(op.attr<int64_t>("axis"), op.input("x").rank())),
      shape_(op.input("indices").shape) {
  const Shape& x = op.input("x").shape;
  bool fits = shape_.size() == x.size();
  for (int axis = 0; fits && axis < x.size(); ++axis)
    fits = axis == axis_ || shape_[axis] <= x[axis];
  REQUIRE_TRUE(fits, "indices {} must have the rank of x {}, and be no larger but along axis {}",
               shape_, x, axis_);
}

Tensor ElementIndices::reach(Tensor tensor) const {
  for (int axis = 0; axis < shape_.size(); ++axis) {
    if (axis != axis_) tensor = tensor.slice(axis, 0, shape_[axis]);
  }
  return tensor;
}

Tensor ElementIndices::places(const OpContext& op) const {
  const Shape layout{count_between(shape_, 0, axis_), shape_[axis_],
                     count_between(shape_, axis_ + 1, shape_.size())};
  return locate(op.launch(), dense_indices(op), layout, {op.input("x").dim(axis_)});
}

bool ElementIndices::stay_in_rows(const Tensor& x) const {
  // Each row goes to one thread, so a single one is better shared out the general way.
  const int64_t rows = count_between(shape_, 0, axis_);
  return size_of(x.dtype()) == 4 && axis_ == x.rank() - 1 && rows > 1 && shape_.back() > 0 &&
         x.size() > 0 && x.size() == rows * x.dim(-1);
}

Tensor as_rows(const LaunchContext& context, const Tensor& tensor) {
  return tensor.contiguous(context).reshape({tensor.size() / tensor.dim(-1), tensor.dim(-1)});
}

int tuple_depth(const Shape& indices, int most) {
  REQUIRE_TRUE(!indices.empty() && indices.back() <= most,
               "indices must end in an axis of at most {} coordinates, got the shape {}", most,
               indices);
  return static_cast<int>(indices.back());
}

}  // namespace ndops
