#include "ops/linalg/contraction.h"
#include "ops/linalg/matrices.h"
#include "ops/staging.h"

namespace ndops {
namespace {

/// The axes of a are labelled 0, 1, ..., and those of b that pair with none carry on from there.
Contraction paired_axes(const OpArguments& op) {
  const Shape& a = op.input("a").shape;
  const Shape& b = op.input("b").shape;
  const auto& axes_a = op.attr<IntList>("axes_a");
  const auto& axes_b = op.attr<IntList>("axes_b");
  REQUIRE_TRUE(axes_a.size() == axes_b.size(), "axes_a has {} axes, but axes_b has {}",
               axes_a.size(), axes_b.size());
  constexpr int64_t kUnpaired = -1;
  Labels left;
  Labels right = Labels::filled(b.size(), kUnpaired);
  for (size_t i = 0; i < axes_a.size(); ++i) {
    const int axis_a = normalize_axis(axes_a[i], a.size());
    const int axis_b = normalize_axis(axes_b[i], b.size());
    REQUIRE_TRUE(right[axis_b] == kUnpaired && std::ranges::count(right, axis_a) == 0,
                 "axis {} of a or axis {} of b is given twice", axis_a, axis_b);
    REQUIRE_TRUE(a[axis_a] == b[axis_b], "axis {} of {} and axis {} of {} differ in size", axis_a,
                 a, axis_b, b);
    right[axis_b] = axis_a;
  }
  Contraction contraction;
  for (int axis = 0; axis < a.size(); ++axis) {
    left.push_back(axis);
    contraction.sizes[axis] = a[axis];
    if (std::ranges::count(right, axis) == 0) contraction.result.push_back(axis);
  }
  for (int axis = 0; axis < b.size(); ++axis) {
    if (right[axis] != kUnpaired) continue;
    right[axis] = a.size() + axis;
    contraction.sizes[right[axis]] = b[axis];
    contraction.result.push_back(right[axis]);
  }
  contraction.operands = {left, right};
  return contraction;
}

}  // namespace

DECLARE_OP(tensormmul)
    .alias("tensordot")
    .doc("Multiplies two tensors and sums over pairs of axes, as NumPy's tensordot does.")
    .input("a", "Any shape.")
    .input("b", "Any shape.")
    .required_attr<IntList>("axes_a", "The axes of a to sum over; none gives the outer product.")
    .required_attr<IntList>("axes_b", "The axis of b, of the same size, that goes with each.")
    .attribute_input("axes_a")
    .attribute_input("axes_b")
    .output("result", "The other axes of a, and then those of b.");

DECLARE_TYPES(tensormmul) {
  declare_contraction(types);
  types.allow("a", kNumbers).same("b", "a").same("result", "a");
}

DECLARE_SHAPE_FN(tensormmul) {
  const Contraction contraction = paired_axes(op);
  op.set_output("result", op.input("a").dtype, contraction.shape_of(contraction.result));
}

OP_IMPL(tensormmul) {
  paired_axes(op).run(op.launch(), {op.input("a"), op.input("b")}, op.output("result"));
}

DECLARE_OP(trace)
    .family("linalg")
    .doc("Sums each matrix's main diagonal.")
    .input("a", "[batch..., m, n].")
    .output("result", "[batch...].")
    .composed_of({"einsum"});

DECLARE_TYPES(trace) {
  types.allow("a", kNumbers).same("result", "a");
}

DECLARE_SHAPE_FN(trace) {
  op.set_output("result", op.input("a").dtype, Matrices(op, "a").batch);
}

OP_IMPL(trace) {
  const int64_t side = Matrices(op, "a").shorter_side();
  call("einsum", {op.input("a").slice(-2, 0, side).slice(-1, 0, side)},
       {{"equation", std::string("...ii")}}, op.launch(), {op.output("result")});
}

DECLARE_OP(cross)
    .family("linalg")
    .doc("Takes the cross products of vectors in three dimensions.")
    .input("a", "[batch..., 3].")
    .input("b", "[batch..., 3]. The batch axes broadcast together.")
    .output("result", "[batch..., 3].")
    .composed_of({"multiply", "subtract", "cast"});

DECLARE_TYPES(cross) {
  types.allow("a", kNumbers).same("b", "a").same("result", "a");
}

DECLARE_SHAPE_FN(cross) {
  const Shape& a = op.input("a").shape;
  const Shape& b = op.input("b").shape;
  REQUIRE_TRUE(!a.empty() && !b.empty() && a.back() == 3 && b.back() == 3,
               "a and b must have a last axis of size 3, got the shapes {} and {}", a, b);
  op.set_output("result", op.input("a").dtype, broadcast_shapes(a, b));
}

OP_IMPL(cross) {
  const Tensor a = widened(op.launch(), op.input("a"));
  const Tensor b = widened(op.launch(), op.input("b"));
  const auto product = [&](int i, int k) {
    return call("multiply", {a.select(-1, i % 3), b.select(-1, k % 3)}, {}, op.launch())[0];
  };
  compute_widened(op, {"result"}, [&](std::span<const Tensor> results) {
    for (int i = 0; i < 3; ++i) {
      call("subtract", {product(i + 1, i + 2), product(i + 2, i + 1)}, {}, op.launch(),
           {results[0].select(-1, i)});
    }
  });
}

}  // namespace ndops
