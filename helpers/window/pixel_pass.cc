#include "helpers/window/pixel_pass.h"

#include <algorithm>
#include <array>

namespace ndops::cpu {
namespace {

/// Beyond this, reducing rows and then columns is less work than visiting each tap.
constexpr int64_t kMaxTaps = 25;
constexpr int64_t kLeastPixelBytes = 64;
constexpr int64_t kGrainBytes = 32 << 10;

}  // namespace

bool try_pixel_pass(const LaunchContext& context, const RowKernels& kernels, const Tensor& x,
                    std::span<const AxisWindow> axes, const Tensor& result) {
  if (x.rank() != 4 || x.size() == 0) return false;
  const AxisWindow& rows = axes[1];
  const AxisWindow& columns = axes[2];
  const int64_t element = kernels.element_bytes;
  const int64_t pixel_bytes = x.dim(3) * element;
  if (!axes[0].dimension().is_trivial() || !axes[3].dimension().is_trivial() ||
      x.strides()[3] != 1 || result.strides()[3] != 1 || pixel_bytes < kLeastPixelBytes ||
      rows.max_taps() > kMaxTaps / std::max<int64_t>(columns.max_taps(), 1)) {
    return false;
  }
  std::byte* const out = result.mutable_bytes();
  const auto offset_in = [&](const Tensor& tensor, int64_t image, int64_t row, int64_t column) {
    const Strides& strides = tensor.strides();
    return (image * strides[0] + row * strides[1] + column * strides[2]) * element;
  };
  const auto reduce_row = [&](int64_t image, int64_t row) {
    const WindowTaps down = rows.taps(row);
    for (int64_t column = 0; column < columns.output_size();) {
      const WindowTaps across = columns.taps(column);
      std::array<const std::byte*, kMaxTaps> sources;
      size_t count = 0;
      for (int64_t i = 0; i < down.count; ++i) {
        for (int64_t j = 0; j < across.count; ++j) {
          sources[count++] = x.bytes() + offset_in(x, image, down.first + i * rows.step(),
                                                   across.first + j * columns.step());
        }
      }
      const int64_t alike = columns.alike_from(column).size();
      kernels.combine(
          std::span(sources).first(count), out + offset_in(result, image, row, column),
          {pixel_bytes, alike, alike > 1 ? offset_in(x, 0, 0, columns.dimension().stride) : 0,
           offset_in(result, 0, 0, 1)});
      column += alike;
    }
  };
  context.parallel_for(x.dim(0) * rows.output_size(), kGrainBytes / (x.dim(2) * pixel_bytes),
                       [&](int64_t begin, int64_t end) {
                         for (int64_t line = begin; line < end; ++line) {
                           reduce_row(line / rows.output_size(), line % rows.output_size());
                         }
                       });
  return true;
}

}  // namespace ndops::cpu
