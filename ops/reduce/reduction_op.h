#pragma once

#include "ops/reduce/axes.h"
#include "ops/reduce/steps.h"

// What the ops that reduce some axes of an input x have in common.

namespace ndops {

inline constexpr std::string_view kReducedShapeDoc =
    "The shape of x without the axes, or with 1 for each.";

/// Declares x and the attributes that choose the axes. Unless `second` is empty, an input y with
/// that doc follows x.
OpBuilder reduction_inputs(std::string_view name, DTypeSet dtypes, std::string_view second = {});

enum class Gives : uint8_t { same, boolean, int64 };

/// The same with the output result and the shape function.
OpBuilder reduction(std::string_view name, DTypeSet dtypes, Gives gives = Gives::same);

AxisSet axes_of(const OpArguments& op);
/// The number of elements that meet in each result.
int64_t count_of(const OpArguments& op);
Shape shape_after_reduction(const OpArguments& op);

/// Runs the op `name` on `values` along the axes of `op`, which stay with size 1.
Tensor reduced_like(const OpContext& op, std::string_view name, const Tensor& values);

/// `values`, of the shape of x, with one last axis in place of the axes of `op`.
Tensor reduced_axes_as_one(const OpContext& op, const Tensor& values);

}  // namespace ndops

/// Stands for DECLARE_OP, DECLARE_TYPES and DECLARE_SHAPE_FN.
#define DECLARE_REDUCTION(name, ...) \
  static OpBuilder ndops_op_##name = reduction(#name, __VA_ARGS__)
