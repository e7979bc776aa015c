// Finds the bright objects in a photo and outlines them: find_objects PHOTO OUT.png

#include <fmt/ranges.h>
#include <ndops/call.h>
#include <ndops/file.h>

#include <algorithm>
#include <array>
#include <cstdio>

using namespace ndops;

namespace {

/// An object stands out from the background by this many times the photo's average.
constexpr double kContrast = 1.25;
/// Anything that covers less of the photo is a speck.
constexpr double kMinShare = 0.002;

Tensor reduce_window(const Tensor& x, const char* reducer, const Window& window) {
  return call("reduce_window", {x}, {{"reducer", reducer}, {"window", window}})[0];
}

/// The pixels that stand out from the background, however unevenly that is lit.
Tensor foreground(const Tensor& gray) {
  // The darkest and then the brightest of each window erases whatever is smaller than the window.
  const int64_t side = std::min(gray.dim(0), gray.dim(1)) / 3 | 1;
  const Window window = Window::of({side, side}).with_same_padding(gray.shape());
  const Tensor background = reduce_window(reduce_window(gray, "min", window), "max", window);
  const Tensor difference = call("subtract", {gray, background})[0];
  const Tensor relief = call("cast", {difference}, {{"dtype", DType::float32}})[0];
  const Tensor total = reduce_window(relief, "sum", Window::of(gray.shape()));
  const Tensor factor = Tensor::scalar(static_cast<float>(kContrast / gray.size()));
  return call("greater", {relief, call("multiply", {total, factor})[0]})[0];
}

void outline(const char* photo_file, const char* result_file) {
  const Tensor photo = call("decode_image", {read_file(photo_file)})[0];
  const Tensor gray = call("rgb_to_grayscale", {photo})[0].select(-1, 0);
  const Tensor labels = call("connected_components", {foreground(gray)}, {{"connectivity", 8}})[0];
  const std::vector<Tensor> stats = call("component_stats", {labels});
  const std::vector<int32_t> all_boxes = stats[0].to_vector<int32_t>();
  const std::vector<int64_t> areas = stats[1].to_vector<int64_t>();
  std::vector<int32_t> boxes;
  for (size_t i = 0; i < all_boxes.size(); ++i) {
    if (areas[i / 4] >= kMinShare * gray.size()) boxes.push_back(all_boxes[i]);
  }
  const int64_t count = std::ssize(boxes) / 4;

  const Tensor batch = photo.reshape({1, photo.dim(0), photo.dim(1), photo.dim(2)});
  const Tensor outlines = call("normalize_boxes", {Tensor::of(boxes, {1, count, 4}), batch})[0];
  const Tensor canvas = call("draw_bounding_boxes", {batch, outlines}, {{"thickness", 2}})[0];
  write_files(std::array{FileContent{result_file, call("encode_image", {canvas})[0]}});

  fmt::print("Found {} objects (top, left, bottom, right):\n", count);
  for (int64_t i = 0; i < count; ++i) fmt::print("{}\n", std::span(boxes).subspan(4 * i, 4));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: find_objects PHOTO OUT.png\n", stderr);
    return 2;
  }
  try {
    outline(argv[1], argv[2]);
    return 0;
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
