#include <cstring>

#include "core/slots/drawing.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

struct Painting {
  const Patch* patches;
  int64_t count;
  int64_t height;
  int64_t width;
  /// For each pixel, the number from 1 of the last patch that has it.
  int* owners;

  /// Calls visit(patch, pixel) for this thread's share, with a warp a patch.
  template <class Visit>
  __device__ void for_each_pixel(const Visit& visit) const {
    for (const int64_t item : thread_items(count * kWarpSize)) {
      const auto index = static_cast<int>(item / kWarpSize);
      const Patch& patch = patches[index];
      const int64_t corner = (patch.image * height + patch.top) * width + patch.left;
      const int columns = patch.columns;
      const int pixels = patch.rows * columns;
      for (int i = lane_in_warp(); i < pixels; i += kWarpSize) {
        visit(index, corner + i / columns * width + i % columns);
      }
    }
  }
};

__global__ void claim_pixels(Painting painting) {
  painting.for_each_pixel(
      [&](int index, int64_t pixel) { atomicMax(painting.owners + pixel, index + 1); });
}

template <class T>
__global__ void paint_pixels(Painting painting, int channels, T* canvas) {
  painting.for_each_pixel([&](int index, int64_t pixel) {
    if (painting.owners[pixel] != index + 1) return;
    for (int c = 0; c < channels; ++c) {
      canvas[pixel * channels + c] = convert_element<T>(painting.patches[index].color[c]);
    }
  });
}

void paint_patches(const LaunchContext& context, std::span<const Patch> patches,
                   const Tensor& canvas) {
  const int64_t count = std::ssize(patches);
  if (count >= INT32_MAX) {
    fail(ErrorCode::unsupported, "a card draws fewer than 2^31 strokes at once, got {}", count);
  }
  const Tensor bytes = Tensor::empty(DType::uint8, {static_cast<int64_t>(patches.size_bytes())});
  std::memcpy(bytes.mutable_bytes(), patches.data(), patches.size_bytes());
  const Tensor uploaded = bytes.to(context.device, context);
  const auto channels = static_cast<int>(canvas.dim(3));
  const DeviceScratch<int> owners(context, canvas.size() / channels);
  owners.fill_bytes(context, 0);
  const Painting painting{reinterpret_cast<const Patch*>(uploaded.bytes()), count, canvas.dim(1),
                          canvas.dim(2), owners.data()};
  const Grid grid = thread_for_each(count * kWarpSize);
  launch(context, grid, claim_pixels, painting);
  dispatch<kCanvasTypes>(canvas.dtype(), [&]<class T>() {
    launch(context, grid, paint_pixels<T>, painting, channels, canvas.mutable_data<T>());
  });
}

template <class T, class Label>
__global__ void tint_channels(const Label* __restrict__ labels, const float* __restrict__ colors,
                              Divider color_count, float opacity, Divider channels, int64_t size,
                              T* __restrict__ canvas) {
  for (const int64_t i : thread_items(size)) {
    const auto [pixel, channel] = channels.divide(i);
    const Label label = labels[pixel];
    if (label < 1) continue;
    canvas[i] =
        tinted(canvas[i], colors[color_count.divide(label - 1).remainder * 4 + channel], opacity);
  }
}

void tint_labels(const LaunchContext& context, const Tensor& labels, const Tensor& colors,
                 float opacity, const Tensor& canvas) {
  dispatch<kCanvasTypes>(canvas.dtype(), [&]<class T>() {
    dispatch<kIndices>(labels.dtype(), [&]<class Label>() {
      launch(context, thread_for_each(canvas.size()), tint_channels<T, Label>, labels.data<Label>(),
             colors.data<float>(), Divider(colors.dim(0)), opacity, Divider(canvas.dim(3)),
             canvas.size(), canvas.mutable_data<T>());
    });
  });
}

__global__ void find_first_masks(const uint8_t* __restrict__ masks,
                                 const int64_t* __restrict__ images, int64_t count, Divider area,
                                 int64_t size, int32_t* __restrict__ labels) {
  for (const int64_t i : thread_items(size)) {
    const auto [image, pixel] = area.divide(i);
    int32_t label = 0;
    for (int64_t mask = count - 1; mask >= 0; --mask) {
      if (images[mask] == image && masks[mask * area.divisor() + pixel] != 0) {
        label = static_cast<int32_t>(mask + 1);
      }
    }
    labels[i] = label;
  }
}

void number_masks(const LaunchContext& context, const Tensor& masks, const Tensor& images,
                  const Tensor& labels) {
  launch(context, thread_for_each(labels.size()), find_first_masks,
         reinterpret_cast<const uint8_t*>(masks.bytes()), images.data<int64_t>(), masks.dim(0),
         Divider(labels.dim(1) * labels.dim(2)), labels.size(), labels.mutable_data<int32_t>());
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::paint_patches, paint_patches);
REGISTER_CUDA_HELPER(helpers::tint_labels, tint_labels);
REGISTER_CUDA_HELPER(helpers::number_masks, number_masks);

}  // namespace ndops::cuda
