#pragma once

#include "ops/reduce/fold_axes.h"
#include "ops/staging.h"

// What ops share that give a float tensor "x" back as "result", rescaled.

namespace ndops {

/// Declares x, with `doc`, and the result.
inline OpBuilder norm_op(std::string_view name, std::string_view doc = "The values.") {
  OpBuilder builder = folding_op(name, "norm");
  builder.input("x", doc).output("result", "The shape of x.");
  builder.allow("x", kFloats).same("result", "x").in_place("x");
  return builder;
}

/// Stands for DECLARE_OP and DECLARE_TYPES.
#define DECLARE_NORM_OP(name, ...) \
  static OpBuilder ndops_op_##name = norm_op(#name __VA_OPT__(, ) __VA_ARGS__)

inline int norm_axis(const OpArguments& op) {
  return normalize_axis(op.attr<int64_t>("axis"), op.input("x").rank());
}

inline void set_result_like_x(ShapeContext& op) {
  op.set_output("result", op.input("x").dtype, op.input("x").shape);
}

/// Calls compute(x, result) with contiguous tensors of float32 or float64.
inline void run_widened(OpContext& op,
                        FunctionRef<void(const Tensor& x, const Tensor& result)> compute) {
  const DType dtype = folding_dtype(op.input("x").dtype());
  const Tensor x = as_dense(op.launch(), op.input("x"), dtype);
  fill_through(op.launch(), op.output("result"), dtype,
               [&](const Tensor& result) { compute(x, result); });
}

}  // namespace ndops
