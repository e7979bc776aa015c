// Evenly spaced numbers.

#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "core/convert_element.h"
#include "core/slots/create.h"
#include "core/slots/elementwise.h"
#include "ops/staging.h"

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

/// A start, a limit and a delta on the CPU, each of one element. Without a delta, it is 1.
using Ends = std::array<Tensor, 3>;

template <class Number>
Range read_range(const Ends& ends, Range (*make)(Number, Number, Number)) {
  std::array<Number, 3> numbers{0, 0, 1};
  for (size_t i = 0; i < ends.size() && ends[i].defined(); ++i) {
    dispatch<kNumbers>(ends[i].dtype(), [&]<class T>() {
      numbers[i] = convert_element<Number>(*ends[i].data<T>());
    });
  }
  return make(numbers[0], numbers[1], numbers[2]);
}

Range read_range(const Ends& ends) {
  const DType dtype = ends[0].dtype();
  if (kSignedIntegers.contains(dtype)) return read_range(ends, integer_range<int64_t>);
  if (kUnsignedIntegers.contains(dtype)) return read_range(ends, integer_range<uint64_t>);
  if (dtype == DType::float64) return read_range(ends, float_range<double>);
  return read_range(ends, float_range<float>);
}

Ends ends_on_host(const OpContext& op) {
  const auto on_host = [&](const char* name) { return op.input(name).to(Device{}, op.launch()); };
  return {on_host("start"), on_host("limit"), on_host("delta")};
}

void declare_ends(OpBuilder& types) {
  types.helper(helpers::progression).helper(helpers::convert);
  types.allow("start", kNumbers).same("limit", "start").same("delta", "start");
  types.same("result", "start");
}

int64_t ragged_rows(const OpArguments& op) {
  Shape rows{1};
  for (const char* name : {"start", "limit", "delta"}) {
    if (op.has_input(name)) rows = broadcast_shapes(rows, op.input(name).shape);
  }
  REQUIRE_TRUE(rows.size() == 1, "the inputs must be scalars or vectors, got the shape {}", rows);
  return rows[0];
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
    .output("result", "A vector of ceil((limit - start) / delta) numbers.");

DECLARE_TYPES(range) {
  declare_ends(types);
}

DECLARE_SHAPE_FN(range) {
  for (const char* name : {"start", "limit", "delta"}) {
    REQUIRE_TRUE(!op.has_input(name) || element_count(op.input(name).shape) == 1,
                 "{} must hold one element, got the shape {}", name, op.input(name).shape);
  }
  op.set_output("result", op.input("start").dtype, {kUnknownSize});
}

OP_IMPL(range) {
  const Range range = read_range(ends_on_host(op));
  write_numbers(op.launch(), range.numbers, op.allocate_output("result", {range.count}));
}

DECLARE_OP(ragged_range)
    .family("create")
    .doc("Makes a range for each row of its inputs, and joins them.")
    .input("start", "[rows], or one for all.")
    .input("limit", "[rows], or one for all.")
    .optional_input("delta", "[rows], or one for all. Without it, 1.")
    .output("result", "The ranges, one after another.")
    .output("splits", "[rows + 1]: where each range starts in result, and then its size.");

DECLARE_TYPES(ragged_range) {
  declare_ends(types);
  types.allow("splits", {DType::int64});
}

DECLARE_SHAPE_FN(ragged_range) {
  op.set_output("result", op.input("start").dtype, {kUnknownSize});
  op.set_output("splits", DType::int64, {checked_add(ragged_rows(op), 1)});
}

OP_IMPL(ragged_range) {
  const Tensor& splits = op.output("splits");
  const int64_t rows = splits.size() - 1;
  const Ends all = ends_on_host(op);
  const auto range_of = [&](int64_t row) {
    Ends ends = all;
    for (Tensor& end : ends) {
      if (end.defined()) end = end.broadcast_to({rows}).select(0, row);
    }
    return read_range(ends);
  };
  std::vector<int64_t> starts{0};
  for (int64_t row = 0; row < rows; ++row) {
    starts.push_back(checked_add(starts.back(), range_of(row).count));
  }
  splits.copy_from(Tensor::of(starts), op.launch());
  const Tensor& result = op.allocate_output("result", {starts.back()});
  for (int64_t row = 0; row < rows; ++row) {
    const Range range = range_of(row);
    write_numbers(op.launch(), range.numbers, result.slice(0, starts[row], range.count));
  }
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
