// Ops that read and write the diagonals of matrices, through strided views.

#include <algorithm>
#include <array>

#include "core/slots/elementwise.h"
#include "ops/shape/axes.h"
#include "ops/shape/view_op.h"
#include "ops/staging.h"

namespace ndops {

enum class DiagonalAlignment : uint8_t { right_left, left_right, left_left, right_right };

template <>
struct Choices<DiagonalAlignment> {
  static constexpr std::string_view kName = "DiagonalAlignment";
  static constexpr std::array kValues{"right_left", "left_right", "left_left", "right_right"};
};

namespace {

/// A view of one diagonal of each of the contiguous `matrices`.
Tensor diagonal_of(const Tensor& matrices, int64_t diagonal) {
  const int64_t rows = matrices.dim(-2);
  const int64_t columns = matrices.dim(-1);
  const int64_t row = std::max<int64_t>(-diagonal, 0);
  const int64_t column = std::max<int64_t>(diagonal, 0);
  const Shape flat =
      joined(sizes_between(matrices.shape(), 0, matrices.rank() - 2), {rows * columns});
  return matrices.reshape(flat).slice(-1, row * columns + column,
                                      std::min(rows - row, columns - column), columns + 1);
}

/// The attribute diagonals. Packed, a band is [..., count, longest], the highest diagonal first,
/// and without the axis count if that is 1.
struct Band {
  int64_t lowest = 0;
  int64_t highest = 0;

  explicit Band(const OpArguments& op) {
    const auto& given = op.attr<IntList>("diagonals");
    REQUIRE_TRUE((given.size() == 1 || given.size() == 2) && given.front() <= given.back(),
                 "diagonals must be one diagonal, or a lowest and a highest; got {}", Shape(given));
    lowest = given.front();
    highest = given.back();
  }

  int packed_axes() const { return lowest == highest ? 1 : 2; }

  Shape packed_shape(const Shape& matrices) const {
    const int rank = matrices.size();
    REQUIRE_TRUE(rank >= 2, "x must be [..., rows, columns], got the shape {}", matrices);
    const int64_t rows = matrices[rank - 2];
    const int64_t columns = matrices[rank - 1];
    REQUIRE_TRUE((lowest == 0 || lowest > -rows) && (highest == 0 || highest < columns),
                 "the diagonals {} to {} are not all in a matrix of {} by {}", lowest, highest,
                 rows, columns);
    Shape shape = sizes_between(matrices, 0, rank - 2);
    if (lowest != highest) shape.push_back(checked_add(checked_add(highest, -lowest), 1));
    shape.push_back(
        std::min(rows + std::min<int64_t>(highest, 0), columns - std::max<int64_t>(lowest, 0)));
    return shape;
  }
};

/// Calls visit(a diagonal of the contiguous `matrices`, its place in `packed`) for the whole band.
void for_each_diagonal(const OpArguments& op, const Tensor& matrices, const Tensor& packed,
                       FunctionRef<void(const Tensor&, const Tensor&)> visit) {
  const Band band(op);
  const auto& alignment = op.attr<std::string>("alignment");
  for (int64_t diagonal = band.lowest; diagonal <= band.highest; ++diagonal) {
    const Tensor line = diagonal_of(matrices, diagonal);
    const Tensor row =
        band.packed_axes() == 1 ? packed : packed.select(-2, band.highest - diagonal);
    const bool is_left = diagonal > 0 ? alignment.starts_with("left") : alignment.ends_with("left");
    visit(line, row.slice(-1, is_left ? 0 : row.dim(-1) - line.dim(-1), line.dim(-1)));
  }
}

void write_diagonals(OpContext& op, const Tensor& packed) {
  for_each_diagonal(op, op.output("result"), packed, [&](const Tensor& line, const Tensor& values) {
    line.copy_from(values, op.launch());
  });
}

void declare_band(OpBuilder& types) {
  types.family("index")
      .attr("diagonals", IntList{0},
            "One diagonal, or the lowest and the highest of a band. 0 is the main one, and 1 lies "
            "above it. A band is packed as [..., diagonal, longest length], the highest first.")
      .attr("alignment", DiagonalAlignment::right_left,
            "To which end of their rows a band's short diagonals are packed: those above the main "
            "one, then those below.")
      .attribute_input("diagonals")
      .helper(helpers::copy);
  allow_any_dtype(types);
}

void require_one_fill(const OpArguments& op) {
  REQUIRE_TRUE(!op.has_input("fill") || element_count(op.input("fill").shape) == 1,
               "fill must hold one element, got the shape {}", op.input("fill").shape);
}

void fill_result(OpContext& op) {
  const Tensor& result = op.output("result");
  result.copy_from(
      op.has_input("fill") ? op.input("fill").reshape({}) : scalar_of(result.dtype(), 0),
      op.launch());
}

/// The main diagonal of a contiguous tensor whose axes are `half` twice over.
Tensor diagonal_of_square(const Tensor& square, const Shape& half) {
  const int64_t size = element_count(half);
  return diagonal_of(square.reshape({size, size}), 0).reshape(half);
}

}  // namespace

DECLARE_OP(matrix_diag)
    .doc("Makes matrices from their diagonals.")
    .input("x", "[..., length] for one diagonal, or a packed band.")
    .optional_input("fill", "One element: the value off the diagonals. Without it, zero.")
    .attr("rows", -1, "-1 means as few as fit, or as many as columns if that is -1 too.")
    .attr("columns", -1, "Likewise.")
    .output("result", "[..., rows, columns].");

DECLARE_TYPES(matrix_diag) {
  declare_band(types);
  types.same("fill", "x").attribute_input("rows").attribute_input("columns");
}

DECLARE_SHAPE_FN(matrix_diag) {
  const TensorSpec& x = op.input("x");
  const Band band(op);
  require_one_fill(op);
  REQUIRE_TRUE(x.rank() >= band.packed_axes(), "x must have rank {} or more, got the shape {}",
               band.packed_axes(), x.shape);
  const int64_t least_rows =
      checked_add(x.dim(-1), checked_multiply(std::min<int64_t>(band.highest, 0), -1));
  const int64_t least_columns = checked_add(x.dim(-1), std::max<int64_t>(band.lowest, 0));
  auto rows = op.attr<int64_t>("rows");
  auto columns = op.attr<int64_t>("columns");
  if (rows == -1 && columns == -1) rows = columns = std::max(least_rows, least_columns);
  const Shape shape =
      joined(sizes_between(x.shape, 0, x.rank() - band.packed_axes()),
             {rows == -1 ? least_rows : rows, columns == -1 ? least_columns : columns});
  element_count(shape);
  REQUIRE_TRUE(band.packed_shape(shape) == x.shape,
               "the diagonals of {} pack into the shape {}, but x is {}", shape,
               band.packed_shape(shape), x.shape);
  op.set_output("result", x.dtype, shape);
}

OP_IMPL(matrix_diag) {
  fill_result(op);
  write_diagonals(op, op.input("x"));
}

DECLARE_OP(matrix_diag_part)
    .doc("Takes a diagonal, or a band of them, from matrices.")
    .input("x", "[..., rows, columns].")
    .optional_input("fill", "One element: what pads a band's short diagonals. Without it, zero.")
    .output("result", "[..., length] for one diagonal, or the packed band.");

DECLARE_TYPES(matrix_diag_part) {
  declare_band(types);
  types.same("fill", "x");
}

DECLARE_SHAPE_FN(matrix_diag_part) {
  require_one_fill(op);
  op.set_output("result", op.input("x").dtype, Band(op).packed_shape(op.input("x").shape));
}

OP_IMPL(matrix_diag_part) {
  if (Band(op).packed_axes() == 2) fill_result(op);
  for_each_diagonal(
      op, op.contiguous_input("x"), op.output("result"),
      [&](const Tensor& line, const Tensor& row) { row.copy_from(line, op.launch()); });
}

DECLARE_OP(matrix_set_diag)
    .alias("MatrixSetDiag")
    .doc("Replaces a diagonal, or a band of them, in matrices.")
    .input("x", "[..., rows, columns].")
    .input("values", "[..., length] for one diagonal, or a packed band.")
    .output("result", "The shape of x.")
    .in_place("x");

DECLARE_TYPES(matrix_set_diag) {
  declare_band(types);
  types.same("values", "x");
}

DECLARE_SHAPE_FN(matrix_set_diag) {
  const TensorSpec& x = op.input("x");
  const Shape packed = Band(op).packed_shape(x.shape);
  REQUIRE_TRUE(op.input("values").shape == packed, "values must have the shape {}, got {}", packed,
               op.input("values").shape);
  op.set_output("result", x.dtype, x.shape);
}

OP_IMPL(matrix_set_diag) {
  op.output("result").copy_from(op.input("x"), op.launch());
  write_diagonals(op, op.input("values"));
}

DECLARE_OP(diag)
    .alias("MatrixDiag")
    .family("index")
    .doc("Puts a whole tensor on a diagonal: `result[i..., i...] = x[i...]`, with zeros elsewhere.")
    .input("x", "The values. For a batch of vectors, use matrix_diag.")
    .output("result", "The shape of x, twice over.")
    .helper(helpers::copy);

DECLARE_TYPES(diag) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(diag) {
  const TensorSpec& x = op.input("x");
  op.set_output("result", x.dtype, joined(x.shape, x.shape));
}

OP_IMPL(diag) {
  const Tensor& x = op.input("x");
  op.output("result").copy_from(scalar_of(x.dtype(), 0), op.launch());
  diagonal_of_square(op.output("result"), x.shape()).copy_from(x, op.launch());
}

DECLARE_OP(diag_part)
    .alias("DiagPart")
    .family("index")
    .doc("Undoes diag: `result[i...] = x[i..., i...]`.")
    .input("x", "The values, whose second half of axes repeats the first.")
    .output("result", "The first half of the shape of x.")
    .helper(helpers::copy);

DECLARE_TYPES(diag_part) {
  allow_any_dtype(types);
}

DECLARE_SHAPE_FN(diag_part) {
  const TensorSpec& x = op.input("x");
  const Shape half = sizes_between(x.shape, 0, x.rank() / 2);
  REQUIRE_TRUE(joined(half, half) == x.shape, "the two halves of the shape {} must be equal",
               x.shape);
  op.set_output("result", x.dtype, half);
}

OP_IMPL(diag_part) {
  const Tensor& result = op.output("result");
  result.copy_from(diagonal_of_square(op.contiguous_input("x"), result.shape()), op.launch());
}

}  // namespace ndops
