// Evenly spaced numbers.

#include <cmath>
#include <limits>

#include "core/convert_element.h"
#include "core/slots/create.h"
#include "core/slots/elementwise.h"
#include "ops/window/regions.h"

namespace ndops {
namespace {

constexpr int64_t kMostNumbers = std::numeric_limits<int64_t>::max();

struct Range {
  Progression numbers;
  int64_t count;
};

/// Integer is int64_t or uint64_t. Distances are unsigned, so that none overflows.
template <class Integer>
Range integer_range(Integer start, Integer limit, Integer delta) {
  REQUIRE_TRUE(delta != 0, "delta must not be 0");
  const auto bits = [](Integer value) { return static_cast<uint64_t>(value); };
  const Progression numbers{bits(start), bits(delta)};
  if (delta > 0 ? limit <= start : limit >= start) return {numbers, 0};
  const uint64_t distance = delta > 0 ? bits(limit) - bits(start) : bits(start) - bits(limit);
  const uint64_t steps = (distance - 1) / (delta > 0 ? bits(delta) : -bits(delta));
  REQUIRE_TRUE(steps < uint64_t{kMostNumbers}, "there are too many numbers from {} to {}", start,
               limit);
  return {numbers, static_cast<int64_t>(steps + 1)};
}

/// The count is rounded as the values are, so that 0 to 0.3 by 0.1 in float32 leaves 0.3 out.
template <class Float>
Range float_range(Float start, Float limit, Float delta) {
  REQUIRE_TRUE(delta != 0, "delta must not be 0");
  const Float count = std::ceil((limit - start) / delta);
  REQUIRE_TRUE(std::isfinite(delta) && count < static_cast<Float>(kMostNumbers),
               "the numbers from {} to {} in steps of {} cannot be counted", start, limit, delta);
  return {{.start = start, .step = delta}, count > 0 ? static_cast<int64_t>(count) : 0};
}

/// The one element of an input, or 1 if it is left out.
template <class Number>
Number read_number(const OpContext& op, std::string_view name) {
  if (!op.has_input(name)) return 1;
  const Tensor host = op.input(name).to(Device{}, op.launch());
  Number number{};
  dispatch<kNumbers>(host.dtype(),
                     [&]<class T>() { number = convert_element<Number>(*host.data<T>()); });
  return number;
}

template <class Number>
Range read_range(const OpContext& op, Range (*make)(Number, Number, Number)) {
  return make(read_number<Number>(op, "start"), read_number<Number>(op, "limit"),
              read_number<Number>(op, "delta"));
}

Range read_range(const OpContext& op) {
  const DType dtype = op.input("start").dtype();
  if (kSignedIntegers.contains(dtype)) return read_range(op, integer_range<int64_t>);
  if (kUnsignedIntegers.contains(dtype)) return read_range(op, integer_range<uint64_t>);
  if (dtype == DType::float64) return read_range(op, float_range<double>);
  return read_range(op, float_range<float>);
}

void write_numbers(const LaunchContext& context, const Progression& numbers, const Tensor& result) {
  if (result.size() == 0) return;
  if (kProgressionTypes.contains(result.dtype()))
    return helpers::progression(context, numbers, result);
  const DType dtype = kFloats.contains(result.dtype()) ? DType::float64 : DType::int64;
  const Tensor wide = Tensor::empty(dtype, result.shape(), result.device());
  helpers::progression(context, numbers, wide);
  helpers::convert(context, wide, result);
}

}  // namespace

DECLARE_OP(range)
    .family("create")
    .doc(
        "Counts from start towards limit, which is left out.\n\n"
        "Element k is start + k * delta: exact for integers, and rounded once for floats. If delta "
        "leads away from limit, the result is empty.")
    .input("start", "One element: the first number.")
    .input("limit", "One element.")
    .optional_input("delta", "One element, not 0. Without it, 1.")
    .output("result", "A vector of ceil((limit - start) / delta) numbers.")
    .helper(helpers::progression)
    .helper(helpers::convert);

DECLARE_TYPES(range) {
  types.allow("start", kNumbers).same("limit", "start").same("delta", "start");
  types.same("result", "start");
}

DECLARE_SHAPE_FN(range) {
  for (const char* name : {"start", "limit", "delta"}) {
    REQUIRE_TRUE(!op.has_input(name) || element_count(op.input(name).shape) == 1,
                 "{} must hold one element, got the shape {}", name, op.input(name).shape);
  }
  op.set_output("result", op.input("start").dtype, {kUnknownSize});
}

OP_IMPL(range) {
  const Range range = read_range(op);
  write_numbers(op.launch(), range.numbers, op.allocate_output("result", {range.count}));
}

DECLARE_OP(lin_space)
    .family("create")
    .doc("Spaces numbers evenly from start to stop, both included.")
    .required_attr<double>("start", "The first number.")
    .required_attr<double>("stop", "The last number, if there are two or more.")
    .required_attr<int64_t>("count", "How many numbers.")
    .attr("dtype", DType::float32, "The result's dtype, a float.")
    .attribute_input("start")
    .attribute_input("stop")
    .attribute_input("count")
    .output("result", "[count].")
    .helper(helpers::progression)
    .helper(helpers::convert)
    .helper(helpers::copy);

DECLARE_TYPES(lin_space) {
  types.allow("result", kFloats);
}

DECLARE_SHAPE_FN(lin_space) {
  const auto count = op.attr<int64_t>("count");
  REQUIRE_TRUE(count >= 0, "count must not be negative, got {}", count);
  op.set_output("result", op.attr<DType>("dtype"), {count});
}

OP_IMPL(lin_space) {
  const Tensor& result = op.output("result");
  const auto start = op.attr<double>("start");
  const auto stop = op.attr<double>("stop");
  const int64_t last = result.size() - 1;
  const double step = last > 0 ? (stop - start) / static_cast<double>(last) : 0;
  write_numbers(op.launch(), {.start = start, .step = step}, result);
  if (last > 0) result.select(0, last).copy_from(scalar_of(result.dtype(), stop), op.launch());
}

}  // namespace ndops
