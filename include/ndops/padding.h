#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ndops/error.h"
#include "ndops/shape.h"

namespace ndops {

/// The elements added along one axis. Interior padding comes first, then the edges.
struct PaddingDimension {
  int64_t low = 0;  ///< A negative edge crops.
  int64_t high = 0;
  int64_t interior = 0;  ///< Between each two neighbours; never negative.

  friend bool operator==(const PaddingDimension&, const PaddingDimension&) = default;
};

/// What the pad op adds: a PaddingDimension an axis. Immutable, and valid once constructed.
class NDOPS_API Padding {
 public:
  Padding() = default;
  explicit Padding(std::vector<PaddingDimension> dimensions);

  /// amounts[k] elements at both ends of axis k.
  static Padding symmetric(const Shape& amounts);

  /// Reads XLA's text form, low_high or low_high_interior for each axis: `1_1x0_-1_2`.
  static Padding parse(std::string_view text);

  int rank() const { return static_cast<int>(dimensions_.size()); }
  std::span<const PaddingDimension> dimensions() const { return dimensions_; }
  const PaddingDimension& operator[](int axis) const { return dimensions_[axis]; }

  /// Whether low equals high along every axis.
  bool is_symmetric() const;
  bool has_interior() const;
  /// The padded shape. Refuses cropping more than there is.
  Shape output_shape(const Shape& input) const;

  friend bool operator==(const Padding&, const Padding&) = default;

 private:
  std::vector<PaddingDimension> dimensions_;
};

/// The text form that Padding::parse reads.
NDOPS_API std::string to_string(const Padding& padding);

}  // namespace ndops

template <>
struct fmt::formatter<ndops::Padding> : ndops::detail::ToStringFormatter<ndops::Padding> {};
