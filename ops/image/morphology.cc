#include "core/slots/morphology.h"

#include <algorithm>
#include <cmath>

#include "core/slots/window.h"
#include "ops/image/pictures.h"
#include "ops/staging.h"

namespace ndops {
namespace {

enum class ElementShape : uint8_t { rectangle, cross, ellipse };

}  // namespace

template <>
struct Choices<ElementShape> {
  static constexpr std::string_view kName = "ElementShape";
  static constexpr std::array kValues{"rectangle", "cross", "ellipse"};
};

namespace {

/// A structuring element. Its anchor is at half its height and width, rounded down.
struct Element {
  int64_t height;
  int64_t width;
  std::vector<ElementRun> runs{};

  void add(int64_t row, int64_t begin, int64_t end) {
    runs.push_back({static_cast<int32_t>(row - height / 2), static_cast<int32_t>(begin - width / 2),
                    static_cast<int32_t>(end - begin)});
  }
  bool is_rectangle() const {
    return std::ssize(runs) == height &&
           std::ranges::all_of(runs, [&](const ElementRun& run) { return run.length == width; });
  }
};

/// OpenCV's getStructuringElement.
Element named_element(ElementShape shape, int64_t height, int64_t width) {
  Element element{height, width};
  const int64_t middle_row = height / 2;
  const int64_t middle = width / 2;
  for (int64_t row = 0; row < height; ++row) {
    int64_t reach = shape == ElementShape::cross && row != middle_row ? 0 : middle;
    if (shape == ElementShape::ellipse) {
      const auto squared = static_cast<double>(middle_row * middle_row);
      const auto rise = static_cast<double>(row - middle_row);
      const double share = height > 1 ? std::sqrt((squared - rise * rise) * (1 / squared)) : 0;
      reach = std::llrint(static_cast<double>(middle) * share);
    }
    element.add(row, middle - reach, std::min(middle + reach + 1, width));
  }
  return element;
}

Element given_element(const LaunchContext& context, const Tensor& points) {
  const Tensor dense = as_dtype(context, points, DType::boolean).to({}, context).contiguous();
  Element element{points.dim(0), points.dim(1)};
  for (int64_t row = 0; row < element.height; ++row) {
    const bool* const first = dense.data<bool>() + row * element.width;
    const bool* const last = first + element.width;
    for (const bool* begin = std::find(first, last, true); begin != last;) {
      const bool* const end = std::find(begin, last, false);
      element.add(row, begin - first, end - first);
      begin = std::find(end, last, true);
    }
  }
  REQUIRE_TRUE(!element.runs.empty(), "element must have a point that is not zero");
  return element;
}

Element element_of(const OpContext& op) {
  const IntList& size = op.attr<IntList>("size");
  Element element = op.has_input("element")
                        ? given_element(op.launch(), op.input("element"))
                        : named_element(op.attr<ElementShape>("shape"), size.front(), size.back());
  std::ranges::stable_sort(element.runs, {}, &ElementRun::length);
  return element;
}

/// A rectangle that is applied several times is one larger rectangle.
Window morphology_window(const Element& element, int64_t iterations, const Shape& images) {
  const auto side = [&](int64_t size, int64_t length) {
    const int64_t before = std::min(size / 2 * iterations, length);
    const int64_t after = std::min((size - 1) / 2 * iterations, length);
    return WindowDimension{
        .size = before + after + 1, .padding_low = before, .padding_high = after};
  };
  return Window({{}, side(element.height, images[1]), side(element.width, images[2]), {}});
}

/// Applies each of the steps in turn, `iterations` times.
void run_morphology(OpContext& op, std::initializer_list<Reducer> steps) {
  const LaunchContext& context = op.launch();
  const Element element = element_of(op);
  const int64_t iterations = op.attr<int64_t>("iterations");
  const int64_t turns = element.is_rectangle() ? 1 : iterations;
  const DType given = op.input("image").dtype();
  const DType dtype = size_of(given) == 1 ? DType::uint8 : DType::float32;
  compute_result_as(op, dtype, [&](const Tensor& result) {
    Tensor current = as_batch(context, dense_input_as(op, "image", dtype));
    const int64_t passes = std::ssize(steps) * turns;
    for (int64_t pass = 0; pass < passes; ++pass) {
      const Reducer reducer = steps.begin()[pass / turns];
      const Tensor next = pass + 1 == passes
                              ? result.reshape(current.shape())
                              : Tensor::empty(dtype, current.shape(), context.device);
      if (element.is_rectangle()) {
        helpers::reduce_window(context, current, reducer,
                               morphology_window(element, iterations, current.shape()), next);
      } else {
        helpers::element_extremes(context, current, element.runs, reducer == Reducer::max, next);
      }
      current = next;
    }
  });
}

void declare_morphology(OpBuilder& op) {
  constexpr DTypeSet kTypes{DType::boolean, DType::uint8,    DType::uint16, DType::int16,
                            DType::float16, DType::bfloat16, DType::float32};
  op.family("image")
      .input("image", kImageDoc)
      .optional_input("element",
                      "[height, width], whose points that are not zero replace size and shape. It "
                      "is anchored at half its sides, rounded down, and is never mirrored. On a "
                      "card, reading it waits for the work before.")
      .attr("size", IntList{3}, "The element's height and width, or one for both.")
      .attr("shape", ElementShape::rectangle, "As in OpenCV's getStructuringElement.")
      .attr("iterations", 1, "How many times each step is applied.")
      .output("result", "The shape and dtype of image.")
      .helper(helpers::reduce_window)
      .helper(helpers::element_extremes)
      .helper(helpers::convert)
      .allow("image", kTypes)
      .allow("element", kNumbersAndBool)
      .same("result", "image");
}

void infer_morphology(ShapeContext& op) {
  constexpr int64_t kLargest = 32767;
  const TensorSpec& image = op.input("image");
  height_axis(image);
  const bool is_given = op.has_input("element");
  const Shape size = is_given ? op.input("element").shape : Shape(op.attr<IntList>("size"));
  REQUIRE_TRUE(!is_given || size.size() == 2, "element must have rank 2, got shape {}", size);
  REQUIRE_TRUE(size.size() == 1 || size.size() == 2, "size must hold 1 or 2 numbers, got {}", size);
  for (const int64_t side : size) {
    REQUIRE_TRUE(side >= 1 && side <= kLargest, "the element's sides must be from 1 to {}, got {}",
                 kLargest, size);
  }
  const int64_t iterations = op.attr<int64_t>("iterations");
  REQUIRE_TRUE(iterations >= 1 && iterations <= kLargest, "iterations must be from 1 to {}, got {}",
               kLargest, iterations);
  op.set_output("result", image.dtype, image.shape);
}

}  // namespace

DECLARE_OP(erode).doc(
    "Takes the least sample under a structuring element, which shrinks what is bright.\n\n"
    "As in OpenCV, what lies outside the picture takes no part. NaN propagates.");
DECLARE_TYPES(erode) {
  declare_morphology(types);
}
DECLARE_SHAPE_FN(erode) {
  infer_morphology(op);
}
OP_IMPL(erode) {
  run_morphology(op, {Reducer::min});
}

DECLARE_OP(dilate).doc(
    "Takes the greatest sample under a structuring element, which grows what is bright.\n\n"
    "As in OpenCV, what lies outside the picture takes no part. NaN propagates.");
DECLARE_TYPES(dilate) {
  declare_morphology(types);
}
DECLARE_SHAPE_FN(dilate) {
  infer_morphology(op);
}
OP_IMPL(dilate) {
  run_morphology(op, {Reducer::max});
}

DECLARE_OP(morphological_open).doc("Erodes and then dilates, which removes small bright specks.");
DECLARE_TYPES(morphological_open) {
  declare_morphology(types);
}
DECLARE_SHAPE_FN(morphological_open) {
  infer_morphology(op);
}
OP_IMPL(morphological_open) {
  run_morphology(op, {Reducer::min, Reducer::max});
}

DECLARE_OP(morphological_close).doc("Dilates and then erodes, which fills small dark gaps.");
DECLARE_TYPES(morphological_close) {
  declare_morphology(types);
}
DECLARE_SHAPE_FN(morphological_close) {
  infer_morphology(op);
}
OP_IMPL(morphological_close) {
  run_morphology(op, {Reducer::max, Reducer::min});
}

}  // namespace ndops
