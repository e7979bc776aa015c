#include <algorithm>
#include <string>

#include "ops/linalg/contraction.h"

namespace ndops {
namespace {

// A letter's label is its character. The axes of an ellipsis are -1 for the last, -2 before it...

constexpr std::string_view kEllipsis = "...";

int letter_count(std::string_view term) {
  return static_cast<int>(term.size() - std::ranges::count(term, '.'));
}

Labels labels_of(std::string_view term, int ellipsis_rank) {
  Labels labels;
  const size_t ellipsis = term.find(kEllipsis);
  for (size_t i = 0; i < term.size(); ++i) {
    const char letter = term[i];
    if (i == ellipsis) {
      for (int label = -ellipsis_rank; label < 0; ++label) labels.push_back(label);
      i += kEllipsis.size() - 1;
      continue;
    }
    REQUIRE_TRUE((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'),
                 "a term of the equation may hold only letters and one '...', got '{}'", term);
    labels.push_back(letter);
  }
  return labels;
}

std::string name_of(int64_t label) {
  return label < 0 ? std::string(kEllipsis) : std::string(1, static_cast<char>(label));
}

void add_operand(Contraction& contraction, std::string_view term, const Shape& shape) {
  const Labels labels = labels_of(term, shape.size() - letter_count(term));
  REQUIRE_TRUE(labels.size() == shape.size(), "the term '{}' does not fit the shape {}", term,
               shape);
  for (int axis = 0; axis < shape.size(); ++axis) {
    const auto first = static_cast<int>(std::ranges::find(labels, labels[axis]) - labels.begin());
    int64_t& size = contraction.sizes.try_emplace(labels[axis], 1).first->second;
    if (size == 1) size = shape[axis];
    const int64_t other = shape[first] != shape[axis] ? shape[first] : size;
    REQUIRE_TRUE(shape[first] == shape[axis] && (shape[axis] == size || shape[axis] == 1),
                 "'{}' stands for axes of the sizes {} and {}", name_of(labels[axis]), other,
                 shape[axis]);
  }
  contraction.operands.push_back(labels);
}

Contraction parse_equation(const OpArguments& op) {
  std::string equation = op.attr<std::string>("equation");
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string_view left = std::string_view(equation).substr(0, arrow);
  const int count = op.input_count("operands");
  REQUIRE_TRUE(std::ranges::count(left, ',') + 1 == count,
               "the equation '{}' does not have a term for each of the {} operands", equation,
               count);

  Contraction contraction;
  size_t start = 0;
  for (int i = 0; i < count; ++i) {
    const std::string_view term = left.substr(start, left.find(',', start) - start);
    add_operand(contraction, term, op.input("operands", i).shape);
    start += term.size() + 1;
  }

  const auto& sizes = contraction.sizes;
  if (arrow == std::string::npos) {
    for (const auto& [label, size] : sizes) {
      if (label < 0 || std::ranges::count(left, label) == 1) contraction.result.push_back(label);
    }
    return contraction;
  }
  const int ellipsis_rank = sizes.empty() ? 0 : static_cast<int>(-sizes.begin()->first);
  contraction.result = labels_of(std::string_view(equation).substr(arrow + 2), ellipsis_rank);
  for (const int64_t label : contraction.result) {
    REQUIRE_TRUE(sizes.contains(label), "the result's '{}' is in no operand", name_of(label));
    REQUIRE_TRUE(std::ranges::count(contraction.result, label) == 1, "the result repeats '{}'",
                 name_of(label));
  }
  return contraction;
}

}  // namespace

DECLARE_OP(einsum)
    .doc(
        "Multiplies tensors and sums over some axes, as NumPy's einsum does.\n\n"
        "The equation gives each axis a letter, as in `bij,bjk->bik`. Letters that the result "
        "lacks are summed over, one that a term repeats takes a diagonal, and `...` stands for any "
        "other axes. Axes of size 1 broadcast. Without `->`, the result has `...` and then the "
        "letters that occur once, in ASCII order. Integers wrap around.")
    .variadic_input("operands", "One for each term, all of one dtype.")
    .required_attr<std::string>("equation", "The operands' terms with commas, then the result's.")
    .output("result", "An axis for each letter of its term.");

DECLARE_TYPES(einsum) {
  declare_contraction(types);
  types.allow("operands", kNumbers).same("result", "operands");
}

DECLARE_SHAPE_FN(einsum) {
  const DType dtype = op.input("operands").dtype;
  for (int i = 1; i < op.input_count("operands"); ++i) {
    REQUIRE_TRUE(op.input("operands", i).dtype == dtype,
                 "the operands must have one dtype, got {} and {}", dtype,
                 op.input("operands", i).dtype);
  }
  const Contraction contraction = parse_equation(op);
  op.set_output("result", dtype, contraction.shape_of(contraction.result));
}

OP_IMPL(einsum) {
  std::vector<Tensor> operands(op.input_count("operands"));
  for (int i = 0; i < std::ssize(operands); ++i) operands[i] = op.input("operands", i);
  parse_equation(op).run(op.launch(), operands, op.output("result"));
}

}  // namespace ndops
