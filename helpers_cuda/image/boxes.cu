// Later boxes cover earlier ones, so a pixel belongs to the highest box whose outline has it. A
// block settles that for a tile in shared memory and then writes each such pixel once.

#include <limits>

#include "core/box_geometry.h"
#include "core/slots/image.h"
#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"

namespace ndops::cuda {
namespace {

constexpr int kTileSide = 64;
constexpr int kTilePixels = kTileSide * kTileSide;
constexpr int kUncovered = -1;

struct Drawing {
  int64_t height;
  int64_t width;
  int channels;
  int64_t boxes_per_image;
  int64_t box_count;
  int64_t thickness;
  Divider tiles_down;
  Divider tiles_across;
  int64_t tiles;
};

template <class T>
__global__ void prepare_boxes(Drawing drawing, const float* corners, Palette palette,
                              PixelBox* boxes, T* colors) {
  for (const int64_t box : thread_items(drawing.box_count)) {
    boxes[box] = unit_to_pixel_box(corners + 4 * box, drawing.height, drawing.width);
    for (int c = 0; c < drawing.channels && box < drawing.boxes_per_image; ++c) {
      colors[box * drawing.channels + c] = palette.channel_of<T>(box, c, drawing.channels);
    }
  }
}

/// The part of `area` in `tile`, counted from the tile's corner.
__device__ PixelBox within(const PixelBox& area, const PixelBox& tile) {
  return {std::max(area.top, tile.top) - tile.top, std::max(area.left, tile.left) - tile.left,
          std::min(area.bottom, tile.bottom) - tile.top,
          std::min(area.right, tile.right) - tile.left};
}

__device__ bool crosses(const PixelBox& box, int64_t thickness, const PixelBox& tile) {
  if (within(box, tile).is_empty()) return false;
  return tile.top < box.top + thickness || tile.bottom > box.bottom - thickness ||
         tile.left < box.left + thickness || tile.right > box.right - thickness;
}

/// A whole warp claims the pixels of one outline.
__device__ void claim(const PixelBox& box, int number, int64_t thickness, const PixelBox& tile,
                      int* owners) {
#pragma unroll
  for (int side = 0; side < 4; ++side) {
    const PixelBox area = within(box.edge(side, thickness), tile);
    if (area.is_empty()) continue;
    const auto columns = static_cast<int>(area.right - area.left + 1);
    const auto pixels = static_cast<int>(area.bottom - area.top + 1) * columns;
    int* const corner = owners + area.top * kTileSide + area.left;
    for (int i = lane_in_warp(); i < pixels; i += kWarpSize) {
      atomicMax(corner + i / columns * kTileSide + i % columns, number);
    }
  }
}

template <class T>
__global__ void draw_tiles(Drawing drawing, const PixelBox* __restrict__ all_boxes,
                           const T* __restrict__ colors, T* __restrict__ canvas) {
  __shared__ int owners[kTilePixels];
  for (const int64_t index : block_items(drawing.tiles)) {
    const auto [band, across] = drawing.tiles_across.divide(index);
    const auto [image, down] = drawing.tiles_down.divide(band);
    const PixelBox tile{down * kTileSide, across * kTileSide,
                        std::min((down + 1) * kTileSide, drawing.height) - 1,
                        std::min((across + 1) * kTileSide, drawing.width) - 1};
    const PixelBox* const boxes = all_boxes + image * drawing.boxes_per_image;
    // A thread clears the entries that it read in the last turn, so that needs no barrier.
    for (int i = thread_in_block(); i < kTilePixels; i += kBlockThreads) owners[i] = kUncovered;
    __syncthreads();

    for (int64_t first = warp_in_block() * kWarpSize; first < drawing.boxes_per_image;
         first += kBlockThreads) {
      const int64_t own = first + lane_in_warp();
      const bool hit =
          own < drawing.boxes_per_image && crosses(boxes[own], drawing.thickness, tile);
      for (unsigned hits = __ballot_sync(kAllLanes, hit); hits != 0; hits &= hits - 1) {
        const int number = static_cast<int>(first) + lowest_bit(hits);
        claim(boxes[number], number, drawing.thickness, tile, owners);
      }
    }
    __syncthreads();

    for (int i = thread_in_block(); i < kTilePixels; i += kBlockThreads) {
      if (owners[i] == kUncovered) continue;
      const int64_t row = image * drawing.height + tile.top + i / kTileSide;
      T* const pixel =
          canvas + (row * drawing.width + tile.left + i % kTileSide) * drawing.channels;
      const T* const color = colors + int64_t{owners[i]} * drawing.channels;
      for (int c = 0; c < drawing.channels; ++c) pixel[c] = color[c];
    }
  }
}

void draw_bounding_boxes(const LaunchContext& context, const Tensor& images, const Tensor& boxes,
                         const Tensor& colors, int64_t thickness, const Tensor& canvas) {
  if (boxes.dim(1) > std::numeric_limits<int>::max()) {
    fail(ErrorCode::unsupported, "a card draws fewer than 2^31 boxes an image, got {}",
         boxes.dim(1));
  }
  canvas.copy_from(images, context);
  if (boxes.size() == 0) return;
  const int64_t down = ceil_divide(images.dim(1), kTileSide);
  const int64_t across = ceil_divide(images.dim(2), kTileSide);
  const Drawing drawing{.height = images.dim(1),
                        .width = images.dim(2),
                        .channels = static_cast<int>(images.dim(3)),
                        .boxes_per_image = boxes.dim(1),
                        .box_count = boxes.size() / 4,
                        .thickness = std::min(thickness, 2 * kFarOutside),
                        .tiles_down = Divider(down),
                        .tiles_across = Divider(across),
                        .tiles = images.dim(0) * down * across};
  const DeviceScratch<PixelBox> pixel_boxes(context, drawing.box_count);
  dispatch<kCanvasTypes>(images.dtype(), [&]<class T>() {
    const DeviceScratch<T> box_colors(context, drawing.boxes_per_image * drawing.channels);
    launch(context, thread_for_each(drawing.box_count), prepare_boxes<T>, drawing,
           boxes.data<float>(), Palette::of(colors), pixel_boxes.data(), box_colors.data());
    launch(context, {drawing.tiles}, draw_tiles<T>, drawing, pixel_boxes.data(), box_colors.data(),
           canvas.mutable_data<T>());
  });
}

template <class Index>
__global__ void normalize(const Index* __restrict__ pixels, int64_t height, int64_t width,
                          float* __restrict__ corners, int64_t count) {
  for (const int64_t box : thread_items(count)) {
    pixel_to_unit_box(pixels + 4 * box, height, width, corners + 4 * box);
  }
}

void normalize_boxes(const LaunchContext& context, const Tensor& pixel_boxes, int64_t height,
                     int64_t width, const Tensor& unit_boxes) {
  const int64_t count = pixel_boxes.size() / 4;
  dispatch<kIndices>(pixel_boxes.dtype(), [&]<class Index>() {
    launch(context, thread_for_each(count), normalize<Index>, pixel_boxes.data<Index>(), height,
           width, unit_boxes.mutable_data<float>(), count);
  });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::draw_bounding_boxes, draw_bounding_boxes);
REGISTER_CUDA_HELPER(helpers::normalize_boxes, normalize_boxes);

}  // namespace ndops::cuda
