#include <algorithm>

#include "core/allocator.h"
#include "core/integer_math.h"
#include "core/slots/detections.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

/// `sides` is [4, count]: the others' tops, lefts, bottoms and rights.
HWY_FLATTEN void overlaps_of_one(const Extent box, const float* HWY_RESTRICT sides, int64_t count,
                                 float* HWY_RESTRICT overlaps) {
  for (int64_t i = 0; i < count; ++i) {
    overlaps[i] =
        overlap_of(box, {sides[i], sides[count + i], sides[2 * count + i], sides[3 * count + i]});
  }
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {
namespace {

HWY_EXPORT(overlaps_of_one);

constexpr int64_t kGrainBoxes = 16 << 10;

void box_iou(const LaunchContext& context, const Tensor& boxes, const Tensor& others,
             BoxFormat format, const Tensor& overlaps) {
  const int64_t n = boxes.dim(1);
  const int64_t m = others.dim(1);
  const BoxReader rows{boxes.data<float>(), format};
  const BoxReader columns{others.data<float>(), format};
  const Scratch<float> sides(others.size());
  for (int64_t list = 0; list < others.dim(0); ++list) {
    for (int64_t i = 0; i < m; ++i) {
      const Extent box = columns.extent(list * m + i);
      float* const at = sides.data() + list * 4 * m + i;
      at[0] = box.top;
      at[m] = box.left;
      at[2 * m] = box.bottom;
      at[3 * m] = box.right;
    }
  }
  float* const result = overlaps.mutable_data<float>();
  const auto measure = HWY_DYNAMIC_DISPATCH(overlaps_of_one);
  context.parallel_for(boxes.dim(0) * n, ceil_divide(2 * kGrainBoxes, m),
                       [&](int64_t begin, int64_t end) {
                         for (int64_t row = begin; row < end; ++row) {
                           measure(rows.extent(row), &sides[row / n * 4 * m], m, result + row * m);
                         }
                       });
}

void convert_boxes(const LaunchContext& context, const Tensor& boxes, BoxFormat from, BoxFormat to,
                   const Tensor& converted) {
  dispatch<DTypeSet{DType::float32, DType::float64}>(boxes.dtype(), [&]<class T>() {
    const T* const source = boxes.data<T>();
    T* const target = converted.mutable_data<T>();
    context.parallel_for(boxes.size() / 4, kGrainBoxes, [=](int64_t begin, int64_t end) {
      for (int64_t i = 4 * begin; i < 4 * end; i += 4) {
        const std::array<T, 4> box =
            convert_box<T>({source[i], source[i + 1], source[i + 2], source[i + 3]}, from, to);
        for (int k = 0; k < 4; ++k) target[i + k] = box[k];
      }
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::box_iou, cpu, box_iou);
REGISTER_HELPER(helpers::convert_boxes, cpu, convert_boxes);

}  // namespace ndops::cpu
#endif
