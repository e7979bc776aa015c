#pragma once

#include <array>
#include <cstdint>

#include "core/box_overlap.h"
#include "ndops/attribute.h"

namespace ndops {

enum class BoxFormat : uint8_t { xyxy, yxyx, xywh, cxcywh };

template <>
struct Choices<BoxFormat> {
  static constexpr std::string_view kName = "BoxFormat";
  static constexpr std::array kValues{"xyxy", "yxyx", "xywh", "cxcywh"};
};

/// Lengths stay as they are between two formats that have them.
template <class T>
NDOPS_HOST_DEVICE std::array<T, 4> convert_box(std::array<T, 4> box, BoxFormat from, BoxFormat to) {
  if (from == to) return box;
  const T a = box[0];
  const T b = box[1];
  const T c = box[2];
  const T d = box[3];
  if (from == BoxFormat::xywh && to == BoxFormat::cxcywh) return {a + c / 2, b + d / 2, c, d};
  if (from == BoxFormat::cxcywh && to == BoxFormat::xywh) return {a - c / 2, b - d / 2, c, d};
  if (from == BoxFormat::yxyx) box = {b, a, d, c};
  if (from == BoxFormat::xywh) box = {a, b, a + c, b + d};
  if (from == BoxFormat::cxcywh) box = {a - c / 2, b - d / 2, a + c / 2, b + d / 2};
  if (to == BoxFormat::xyxy) return box;
  if (to == BoxFormat::yxyx) return {box[1], box[0], box[3], box[2]};
  if (to == BoxFormat::xywh) return {box[0], box[1], box[2] - box[0], box[3] - box[1]};
  return {(box[0] + box[2]) / 2, (box[1] + box[3]) / 2, box[2] - box[0], box[3] - box[1]};
}

/// Boxes of one format in memory.
struct BoxReader {
  const float* first;
  BoxFormat format;
  int64_t box_stride = 4;
  int64_t coordinate_stride = 1;

  /// As xyxy.
  NDOPS_HOST_DEVICE std::array<float, 4> corners(int64_t box) const {
    const float* const at = first + box * box_stride;
    return convert_box<float>(
        {at[0], at[coordinate_stride], at[2 * coordinate_stride], at[3 * coordinate_stride]},
        format, BoxFormat::xyxy);
  }
  NDOPS_HOST_DEVICE Extent extent(int64_t box) const {
    return Extent::of(corners(box).data(), false);
  }
};

}  // namespace ndops
