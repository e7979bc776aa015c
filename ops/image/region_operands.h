#pragma once

#include <limits>
#include "ops/staging.h"

// Inputs that are masks, labels or sets of points.

namespace ndops {

/// [H, W] or [N, H, W] as the latter.
inline Shape mask_batch_shape(const OpArguments& op, std::string_view input) {
  Shape shape = op.input(input).shape;
  REQUIRE_TRUE(shape.size() == 2 || shape.size() == 3,
               "{} must have rank 2 or 3 ([H, W] or [N, H, W]), got shape {}", input, shape);
  for (const int64_t size : shape) {
    REQUIRE_TRUE(size <= std::numeric_limits<int32_t>::max(),
                 "each dimension of {} must be below 2^31, got shape {}", input, shape);
  }
  if (shape.size() == 2) shape.insert(0, 1);
  return shape;
}

inline Tensor mask_batch(const OpContext& op, std::string_view input) {
  return op.contiguous_input(input).reshape(mask_batch_shape(op, input));
}

inline constexpr std::string_view kPointsDoc =
    "[set, point, 2], or [point, 2] for one set or with offsets: x and y.";
inline constexpr std::string_view kOffsetsDoc =
    "[set + 1]: where each set starts among the points, and where the last ends, as find_contours "
    "gives them.";

/// Checks the inputs `points` and `offsets`, and returns the number of sets.
inline int64_t point_set_count(const OpArguments& op) {
  const TensorSpec& points = op.input("points");
  REQUIRE_TRUE((points.rank() == 2 || points.rank() == 3) && points.dim(-1) == 2,
               "points must be [point, 2] or [set, point, 2], got shape {}", points.shape);
  if (!op.has_input("offsets")) return points.rank() == 3 ? points.dim(0) : 1;
  const TensorSpec& offsets = op.input("offsets");
  REQUIRE_TRUE(points.rank() == 2 && offsets.rank() == 1 && offsets.dim(0) > 0,
               "offsets must be [set + 1] and points then [point, 2], got shapes {} and {}",
               offsets.shape, points.shape);
  return offsets.dim(0) - 1;
}

/// The sets' offsets as int64 [set + 1] on the host, checked.
inline Tensor point_set_offsets(const OpContext& op) {
  const Tensor& points = op.input("points");
  const int64_t sets = point_set_count(op);
  Tensor offsets = Tensor::empty(DType::int64, {sets + 1});
  int64_t* const at = offsets.mutable_data<int64_t>();
  if (!op.has_input("offsets")) {
    for (int64_t set = 0; set <= sets; ++set) at[set] = set * points.dim(-2);
    return offsets;
  }
  offsets.copy_from(dense_input_as(op, "offsets", DType::int64), op.launch());
  REQUIRE_TRUE(at[0] == 0 && at[sets] == points.dim(0) && std::is_sorted(at, at + sets + 1),
               "offsets must go from 0 to the number of points, {}, and never fall", points.dim(0));
  return offsets;
}

}  // namespace ndops
