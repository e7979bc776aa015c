#include "core/slots/matrix_root.h"

#include "ops/linalg/matrices.h"
#include "ops/staging.h"

namespace ndops {

DECLARE_OP(sqrtm)
    .doc(
        "Gives each matrix's principal square root, whose eigenvalues have no negative real "
        "part.\n\nIt refuses a matrix for which that is not real or does not exist, such as one "
        "with a negative eigenvalue. One that holds NaN or an infinity gives NaN.")
    .input("a", "[batch..., n, n].")
    .output("root", "The shape of a.")
    .helper(helpers::matrix_root);

DECLARE_TYPES(sqrtm) {
  declare_lapack_types(types, {"root"});
}

DECLARE_SHAPE_FN(sqrtm) {
  Matrices::square(op, "a");
  op.set_output("root", op.input("a").dtype, op.input("a").shape);
}

OP_IMPL(sqrtm) {
  compute_widened(op, {"root"}, [&](std::span<const Tensor> results) {
    helpers::matrix_root(op.launch(), widened(op.launch(), op.input("a")), results[0]);
  });
}

}  // namespace ndops
