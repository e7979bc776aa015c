#pragma once

#include "core/box_format.h"
#include "ndops/function_ref.h"
#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops {

/// Which candidates select_detections keeps.
struct DetectionRule {
  /// Its limit is for each image.
  Suppression suppression;
  bool multi_label = false;
  bool across_classes = false;
};

/// The float32 boxes [image, box, 4] and scores [image, box, class] of a detector, with any
/// strides: most detectors give them as parts of one tensor, and many transposed.
struct DetectorOutput {
  DetectorOutput(const Tensor& box_tensor, const Tensor& score_tensor, BoxFormat format)
      : images(score_tensor.dim(0)),
        count(score_tensor.dim(1)),
        classes(score_tensor.dim(2)),
        first_boxes{box_tensor.data<float>(), format, box_tensor.strides()[1],
                    box_tensor.strides()[2]},
        boxes_image_stride(box_tensor.strides()[0]),
        first_score(score_tensor.data<float>()),
        image_stride(score_tensor.strides()[0]),
        box_stride(score_tensor.strides()[1]),
        class_stride(score_tensor.strides()[2]) {}

  NDOPS_HOST_DEVICE BoxReader boxes(int64_t image) const {
    BoxReader reader = first_boxes;
    reader.first += image * boxes_image_stride;
    return reader;
  }
  NDOPS_HOST_DEVICE const float& score(int64_t image, int64_t box, int64_t label) const {
    return first_score[image * image_stride + box * box_stride + label * class_stride];
  }

  int64_t images;
  int64_t count;
  int64_t classes;
  BoxReader first_boxes;
  int64_t boxes_image_stride;
  const float* first_score;
  int64_t image_stride;
  int64_t box_stride;
  int64_t class_stride;
};

/// The outputs of select_detections, with a row a detection.
struct Detections {
  float* boxes;
  float* scores;
  int32_t* classes;
  int32_t* images;
  int32_t* indices;

  NDOPS_HOST_DEVICE void write(int64_t row, const DetectorOutput& from, int64_t image, int64_t box,
                               int64_t label) const {
    const std::array<float, 4> corners = from.boxes(image).corners(box);
    for (int i = 0; i < 4; ++i) boxes[4 * row + i] = corners[i];
    scores[row] = from.score(image, box, label);
    classes[row] = static_cast<int32_t>(label);
    images[row] = static_cast<int32_t>(image);
    indices[row] = static_cast<int32_t>(box);
  }
};

/// Boxes that only suppress others with the same two ids. A null array stands for zeros.
struct GroupedBoxes {
  BoxReader boxes;
  const float* scores;
  const int64_t* classes;
  const int64_t* images;
  int64_t count;
};

namespace helpers {

/// Both are contiguous [..., 4] of float32 or float64, and may be the same tensor.
NDOPS_API inline constinit HelperSlot<void(const Tensor& boxes, BoxFormat from, BoxFormat to,
                                           const Tensor& converted)>
    convert_boxes{"convert_boxes", InCudaPlugin{}};

/// [batch, n, 4] and [batch, m, 4] give [batch, n, m]: all contiguous float32 and not empty.
NDOPS_API inline constinit HelperSlot<void(const Tensor& boxes, const Tensor& others,
                                           BoxFormat format, const Tensor& overlaps)>
    box_iou{"box_iou", InCudaPlugin{}};

/// Returns an int32 vector. There are from 1 to 2^31 - 1 boxes, and the limit is for all together.
NDOPS_API inline constinit HelperSlot<Tensor(const GroupedBoxes& all, const Suppression& rule)>
    suppress_groups{"suppress_groups", InCudaPlugin{}};

/// There are from 1 to 2^31 - 1 scores an image. `allocate` is told the number of detections.
NDOPS_API inline constinit HelperSlot<void(const DetectorOutput& output, const DetectionRule& rule,
                                           FunctionRef<Detections(int64_t count)> allocate)>
    select_detections{"select_detections", InCudaPlugin{}};

}  // namespace helpers
}  // namespace ndops
