#pragma once

#include "core/enclosing_rect.h"
#include "core/slots/components.h"

// What is done with components once they are labelled.

namespace ndops {

/// A label's row of ComponentStats::boxes.
struct LabelBox {
  int32_t top;
  int32_t left;
  int32_t bottom;
  int32_t right;

  NDOPS_HOST_DEVICE int64_t rows() const { return int64_t{bottom} - top + 1; }
};

/// Contiguous int32 labels [N, H, W] and their ComponentStats.
struct Regions {
  Regions(const Tensor& label_tensor, const ComponentStats& stats)
      : labels(label_tensor.data<int32_t>()),
        batch(label_tensor.dim(0)),
        height(label_tensor.dim(1)),
        width(label_tensor.dim(2)),
        count(stats.areas.size()),
        boxes(reinterpret_cast<const LabelBox*>(stats.boxes.data<int32_t>())),
        areas(stats.areas.data<int64_t>()),
        images(stats.images.data<int32_t>()) {}

  /// Whether `label` can be in row `y` of its image. Only background fails, unless another thread
  /// has changed the labels since they were measured.
  NDOPS_HOST_DEVICE bool holds(int32_t label, int64_t y) const {
    return label > 0 && label <= count && y >= boxes[label - 1].top && y <= boxes[label - 1].bottom;
  }

  const int32_t* labels;
  int64_t batch;
  int64_t height;
  int64_t width;
  int64_t count;
  const LabelBox* boxes;
  const int64_t* areas;
  const int32_t* images;
};

/// What becomes of each component of a mask.
struct Cleaning {
  enum class Kind : uint8_t { keep_by_area, keep_largest, fill_holes };

  /// A component's fate is one of these, or else the index of the pixel whose value it takes.
  static constexpr int64_t kKeep = -1;
  static constexpr int64_t kErase = -2;

  Kind kind;
  int64_t min_area = 0;
  int64_t max_area = INT64_MAX;

  /// Rises with the area, and falls with the label among equals.
  NDOPS_HOST_DEVICE static uint64_t rank_of(const Regions& regions, int64_t index) {
    return static_cast<uint64_t>(regions.areas[index]) << 32 | (UINT32_MAX - index);
  }

  /// `highest_rank` is that of the component's image, and matters only for keep_largest.
  NDOPS_HOST_DEVICE int64_t fate_of(const Regions& regions, int64_t index,
                                    uint64_t highest_rank) const {
    if (kind == Kind::keep_largest) return rank_of(regions, index) == highest_rank ? kKeep : kErase;
    const bool fits = regions.areas[index] >= min_area && regions.areas[index] <= max_area;
    if (kind == Kind::keep_by_area) return fits ? kKeep : kErase;
    const LabelBox box = regions.boxes[index];
    if (!fits || box.top == 0 || box.left == 0 || box.bottom == regions.height - 1 ||
        box.right == regions.width - 1) {
      return kKeep;
    }
    int64_t first = (regions.images[index] * regions.height + box.top) * regions.width + box.left;
    while (regions.labels[first] != index + 1) ++first;
    return first - regions.width;
  }
};

/// Calls function<T>() with the unsigned integer that is as large as `dtype`.
template <class Function>
void dispatch_by_size(DType dtype, const Function& function) {
  const int64_t size = size_of(dtype);
  dispatch<kUnsignedIntegers>(size == 1   ? DType::uint8
                              : size == 2 ? DType::uint16
                              : size == 4 ? DType::uint32
                                          : DType::uint64,
                              function);
}

namespace helpers {

/// `masks` and `cleaned` are contiguous and shaped as the labels, with fewer than 2^32 pixels an
/// image. Every label up to the count has pixels.
NDOPS_API inline constinit HelperSlot<void(const Tensor& masks, const Regions& regions,
                                           const Cleaning& cleaning, const Tensor& cleaned)>
    clean_components{"clean_components", InCudaPlugin{}};

/// There is at least one label.
NDOPS_API inline constinit HelperSlot<void(const Regions& regions, const RectWriter& writer)>
    enclose_regions{"enclose_regions", InCudaPlugin{}};

/// `points` is contiguous float64 [point, 2]. `offsets` is a checked int64 [set + 1] on the host.
NDOPS_API inline constinit HelperSlot<void(const Tensor& points, const Tensor& offsets,
                                           const RectWriter& writer)>
    enclose_points{"enclose_points", InCudaPlugin{}};

/// `values` is shaped as the labels, and `means` has one for each of at least one label.
NDOPS_API inline constinit HelperSlot<void(const Regions& regions, const float* values,
                                           float* means)>
    component_means{"component_means", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
