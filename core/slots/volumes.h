#pragma once

#include "core/host_device.h"
#include "core/slots/components.h"

namespace ndops {

/// Contiguous volumes as a stack of slices [slice, H, W], and which voxels of neighbouring slices
/// are joined. Few are compared, so one compiled form serves all dtypes.
class SliceStack {
 public:
  /// Neighbours differ in at most `axes` coordinates.
  SliceStack(const Tensor& slices, int64_t volume_depth, int axes)
      : count(slices.dim(0)),
        depth(volume_depth),
        height(slices.dim(1)),
        width(slices.dim(2)),
        bytes_(slices.bytes()),
        size_(slices.dtype() == DType::boolean ? 0 : size_of(slices.dtype())),
        axes_(axes) {
    if (!kFloats.contains(slices.dtype())) return;
    magnitude_ = ~uint64_t{0} >> (65 - 8 * size_);
    infinity_ = size_ == 8                          ? 0x7ff0000000000000
                : size_ == 4                        ? 0x7f800000
                : slices.dtype() == DType::bfloat16 ? 0x7f80
                                                    : 0x7c00;
  }

  /// How far along a row the neighbours in the slice before lie, `dy` rows away; -1 for none.
  NDOPS_HOST_DEVICE int reach(int dy) const {
    return (axes_ == 1 ? 0 : 1) - (dy != 0 && axes_ < 3 ? 1 : 0);
  }

  /// Of two voxels that are not zero.
  NDOPS_HOST_DEVICE bool are_equal(int64_t a, int64_t b) const {
    return bits(a) == bits(b) && (bits(a) & magnitude_) <= infinity_;
  }

  int64_t count;
  int64_t depth;
  int64_t height;
  int64_t width;

 private:
  NDOPS_HOST_DEVICE uint64_t bits(int64_t i) const {
    if (size_ == 1) return reinterpret_cast<const uint8_t*>(bytes_)[i];
    if (size_ == 2) return reinterpret_cast<const uint16_t*>(bytes_)[i];
    if (size_ == 4) return reinterpret_cast<const uint32_t*>(bytes_)[i];
    return size_ == 8 ? reinterpret_cast<const uint64_t*>(bytes_)[i] : 1;
  }

  const std::byte* bytes_;
  /// 0 for bool, whose true values are all the same.
  int64_t size_;
  int axes_;
  /// NaNs have a greater magnitude than infinity.
  uint64_t magnitude_ = 0;
  uint64_t infinity_ = 0;
};

namespace helpers {

/// `labels` holds the slices' own components, from 1 to `count` in raster order through the stack.
/// Joins those that touch across slices, and numbers them again in that order.
NDOPS_API inline constinit HelperSlot<void(const SliceStack& stack, int64_t count,
                                           const Tensor& labels)>
    join_slices{"join_slices", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
