// Labelling as a blocked union-find: label strips independently, merge along their seams, paint.

#include <algorithm>
#include <limits>
#include <string_view>
#include <unordered_map>

#include "core/slots/components.h"
#include "helpers/components/padded_rows.h"
#include "helpers/components/seams.h"
#include "helpers/components/strip.h"

namespace ndops::cpu {
namespace {

/// Less is labelled before a second thread has started.
constexpr int64_t kGrainPixels = 32 << 10;

/// Equal strings as equal numbers, and the empty string as 0.
Tensor number_strings(const Tensor& images) {
  Tensor numbers = Tensor::empty(DType::int64, images.shape());
  std::unordered_map<std::string_view, int64_t> known{{"", 0}};
  std::transform(images.data<std::string>(), images.data<std::string>() + images.size(),
                 numbers.mutable_data<int64_t>(), [&](const std::string& text) {
                   return known.try_emplace(text, std::ssize(known)).first->second;
                 });
  return numbers;
}

int64_t strips_per_image(const Shape& shape, int threads) {
  // Several strips a thread even out unequal work, but each seam is merged serially.
  constexpr int64_t kStripsPerThread = 4;
  constexpr int64_t kMinRows = 8;
  // Keeps a strip's runs near the core between their passes, and numbered within 32 bits.
  constexpr int64_t kMaxPixels = 2 << 20;
  const int64_t height = shape[1];
  const int64_t pixels = height * shape[2];
  const int64_t for_threads = threads == 1 ? 1 : ceil_divide(threads * kStripsPerThread, shape[0]);
  const int64_t wanted =
      std::max(std::min(for_threads, pixels / kGrainPixels), pixels / kMaxPixels);
  const int64_t needed = ceil_divide(height, std::numeric_limits<int32_t>::max() / shape[2]);
  return std::max(std::min(wanted, height / kMinRows), needed);
}

/// The runs live in the strip's own part of `labels`, which is free until it is painted.
std::vector<Strip> cut_into_strips(const Tensor& labels, int threads, RunWord* words) {
  const int64_t height = labels.dim(1);
  const int64_t width = labels.dim(2);
  const int64_t per_image = strips_per_image(labels.shape(), threads);
  std::byte* const pixels = labels.mutable_bytes();
  const int64_t row_bytes = width * size_of(labels.dtype());
  std::vector<Strip> strips(labels.dim(0) * per_image);
  for (int64_t s = 0; s < std::ssize(strips); ++s) {
    Strip& strip = strips[s];
    const int64_t part = s % per_image;
    const int64_t top = part * height / per_image;
    strip.first_row = s / per_image * height + top;
    strip.rows = (part + 1) * height / per_image - top;
    strip.has_seam_above = part > 0;
    strip.has_seam_below = part + 1 < per_image;
    strip.words = words + strip.first_row * ceil_divide(width, kWordPixels);
    strip.runs = reinterpret_cast<uint32_t*>(pixels + strip.first_row * row_bytes);
  }
  return strips;
}

template <class Label>
void paint_strips(std::span<const Strip> strips, std::span<const Numbering> numberings,
                  const Tensor& labels) {
  uint32_t most_components = 0;
  for (const Strip& strip : strips)
    most_components = std::max(most_components, strip.component_count);
  const Scratch<Label> component_labels(most_components);
  const Scratch<Label> row_labels(labels.dim(2) + kRowLabelSlack);
  for (size_t s = 0; s < strips.size(); ++s) {
    list_labels(numberings[s], strips[s].component_count, component_labels.data());
    paint_strip(strips[s], component_labels.data(), row_labels.data(), labels);
  }
}

void connected_components(const LaunchContext& context, const Tensor& given_images,
                          LabelingOptions options, const Tensor& labels) {
  const Tensor images =
      given_images.dtype() == DType::string ? number_strings(given_images) : given_images;
  const Scratch<RunWord> words(images.dim(0) * images.dim(1) *
                               ceil_divide(images.dim(2), kWordPixels));
  std::vector<Strip> strips = cut_into_strips(labels, context.thread_count(), words.data());
  std::vector<Numbering> numberings(strips.size());
  const int64_t strip_count = std::ssize(strips);
  const int64_t grain = ceil_divide(kGrainPixels, images.size() / strip_count);

  context.parallel_for(strip_count, grain, [&](int64_t begin, int64_t end) {
    for (int64_t s = begin; s < end; ++s) {
      label_strip(images, options.diagonals, strips[s]);
      index_seam_components(strips[s], numberings[s]);
    }
  });
  const int64_t highest = merge_seams(strips, options.per_image, numberings);
  require_labels_fit(highest, labels.dtype());
  dispatch<kIndices>(labels.dtype(), [&]<class Label>() {
    context.parallel_for(strip_count, grain, [&](int64_t begin, int64_t end) {
      paint_strips<Label>(std::span(strips).subspan(begin, end - begin),
                          std::span(numberings).subspan(begin, end - begin), labels);
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::connected_components, cpu, connected_components);

}  // namespace ndops::cpu
