#include "core/slots/drawing.h"

#include <algorithm>

#include "core/allocator.h"
#include "helpers/components/label_runs.h"

namespace ndops::cpu {
namespace {

void paint_patches(const LaunchContext& /*context*/, std::span<const Patch> patches,
                   const Tensor& canvas) {
  const int64_t height = canvas.dim(1);
  const int64_t channels = canvas.dim(3);
  const int64_t pitch = canvas.dim(2) * channels;
  dispatch<kCanvasTypes>(canvas.dtype(), [&]<class T>() {
    T* const pixels = canvas.mutable_data<T>();
    for (const Patch& patch : patches) {
      T* const first = pixels + (patch.image * height + patch.top) * pitch + patch.left * channels;
      const int64_t length = patch.columns * channels;
      for (int64_t c = 0; c < channels; ++c) {
        const T value = convert_element<T>(patch.color[c]);
        for (int64_t i = c; i < length; i += channels) first[i] = value;
      }
      for (int64_t row = 1; row < patch.rows; ++row)
        std::copy_n(first, length, first + row * pitch);
    }
  });
}

/// A colour repeats in so many channels for any number of them, and they fill whole vectors.
constexpr int64_t kPeriod = 48;

template <class T>
void tint_run(T* __restrict channels, int64_t count, const float* __restrict repeated,
              float opacity) {
  for (; count >= kPeriod; channels += kPeriod, count -= kPeriod) {
    for (int64_t i = 0; i < kPeriod; ++i) channels[i] = tinted(channels[i], repeated[i], opacity);
  }
  for (int64_t i = 0; i < count; ++i) channels[i] = tinted(channels[i], repeated[i], opacity);
}

void tint_labels(const LaunchContext& context, const Tensor& labels, const Tensor& colors,
                 float opacity, const Tensor& canvas) {
  const int64_t width = canvas.dim(2);
  const int64_t channels = canvas.dim(3);
  const int64_t count = colors.dim(0);
  const Scratch<float> repeated(count * kPeriod);
  for (int64_t i = 0; i < repeated.size(); ++i) {
    repeated[i] = colors.data<float>()[i / kPeriod * 4 + i % channels];
  }
  dispatch<kCanvasTypes>(canvas.dtype(), [&]<class T>() {
    T* const pixels = canvas.mutable_data<T>();
    dispatch<kIndices>(labels.dtype(), [&]<class Label>() {
      for_each_row(context, labels.size() / width, width, [&](int64_t row) {
        for_each_run(labels.data<Label>() + row * width, width,
                     [&](Label label, int64_t begin, int64_t end) {
                       if (label < 0) return;
                       tint_run(pixels + (row * width + begin) * channels, (end - begin) * channels,
                                &repeated[(label - 1) % count * kPeriod], opacity);
                     });
      });
    });
  });
}

void number_masks(const LaunchContext& context, const Tensor& masks, const Tensor& images,
                  const Tensor& labels) {
  const int64_t height = labels.dim(1);
  const int64_t width = labels.dim(2);
  const auto* const bytes = reinterpret_cast<const uint8_t*>(masks.bytes());
  const int64_t* const owners = images.data<int64_t>();
  for_each_row(context, labels.dim(0) * height, width, [&](int64_t row) {
    const int64_t image = row / height;
    int32_t* const numbers = labels.mutable_data<int32_t>() + row * width;
    std::fill_n(numbers, width, 0);
    for (int64_t mask = masks.dim(0) - 1; mask >= 0; --mask) {
      if (owners[mask] != image) continue;
      for_each_run(bytes + (mask * height + row % height) * width, width,
                   [&](uint8_t /*value*/, int64_t begin, int64_t end) {
                     std::fill(numbers + begin, numbers + end, static_cast<int32_t>(mask + 1));
                   });
    }
  });
}

}  // namespace

REGISTER_HELPER(helpers::paint_patches, cpu, paint_patches);
REGISTER_HELPER(helpers::tint_labels, cpu, tint_labels);
REGISTER_HELPER(helpers::number_masks, cpu, number_masks);

}  // namespace ndops::cpu
