#include "cli/picture_input.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/tensor_files.h"
#include "ndops/call.h"

namespace ndops::cli {
namespace {

bool may_count_channels(int64_t size) {
  return size == 1 || size == 3 || size == 4;
}

}  // namespace

PictureInput::PictureInput(Placeholder placeholder, PictureOptions options)
    : placeholder_(std::move(placeholder)), options_(std::move(options)) {
  const std::string& name = placeholder_.name;
  const ValueType& type = placeholder_.type;
  if (type.shape) rank_ = static_cast<int>(type.shape->size());
  takes_file_ = rank_ == 1 && type.dtype == DType::uint8;
  takes_floats_ = type.dtype && kFloats.contains(*type.dtype);
  if (takes_file_) {
    REQUIRE_TRUE(!options_.any(),
                 "the input '{}' takes a file's bytes, so --size, --mean and --std do not apply",
                 name);
    return;
  }
  REQUIRE_TRUE(rank_ == -1 || (rank_ >= 2 && rank_ <= 4),
               "the input '{}' is {}, but a picture has two to four axes", name, type);
  REQUIRE_TRUE(takes_floats_ || !options_.normalizes(),
               "--mean and --std are for floats, but the input '{}' is {}", name, type);
  const auto is_finite = [](double value) { return std::isfinite(value); };
  REQUIRE_TRUE(std::ranges::all_of(options_.mean, is_finite) &&
                   std::ranges::all_of(options_.deviation, is_finite) &&
                   std::ranges::count(options_.deviation, 0.0) == 0,
               "--mean and --std must be finite, and --std cannot be 0");

  if (type.shape) {
    const Shape& shape = *type.shape;
    channels_first_ =
        rank_ > 2 && may_count_channels(shape[rank_ - 3]) && !may_count_channels(shape[rank_ - 1]);
    const int rows = rank_ == 2 || channels_first_ ? rank_ - 2 : rank_ - 3;
    height_ = shape[rows];
    width_ = shape[rows + 1];
    channels_ = rank_ == 2 ? 1 : shape[channels_first_ ? rank_ - 3 : rank_ - 1];
    REQUIRE_TRUE(channels_ == kUnknownSize || may_count_channels(channels_),
                 "the input '{}' is {}, but a picture has 1, 3 or 4 channels", name, type);
  }
  if (options_.size.empty()) return;
  const int64_t height = options_.size.front();
  const int64_t width = options_.size.back();
  REQUIRE_TRUE(
      (height_ == kUnknownSize || height_ == height) && (width_ == kUnknownSize || width_ == width),
      "--size is {},{}, but the input '{}' is {}", height, width, name, type);
  height_ = height;
  width_ = width;
}

Tensor PictureInput::convert(const Tensor& bytes, const std::string& path) const {
  if (takes_file_) return bytes;
  return blaming_file(path, [&] {
    Tensor image = resized(decode_picture(bytes, channels_ == kUnknownSize ? 0 : channels_));
    if (takes_floats_) image = normalized(image);
    if (rank_ == 2 || (rank_ == -1 && image.dim(2) == 1)) return image.select(2, 0);
    if (channels_first_) image = image.permute({2, 0, 1}).contiguous();
    return rank_ == 4 ? image.reshape({1, image.dim(0), image.dim(1), image.dim(2)}) : image;
  });
}

Tensor PictureInput::resized(const Tensor& image) const {
  const IntList size{height_ == kUnknownSize ? image.dim(0) : height_,
                     width_ == kUnknownSize ? image.dim(1) : width_};
  if (size == IntList{image.dim(0), image.dim(1)}) return image;
  return call("resample", {image}, {{"size", size}})[0];
}

Tensor PictureInput::normalized(const Tensor& image) const {
  for (const auto* values : {&options_.mean, &options_.deviation}) {
    REQUIRE_TRUE(values->size() <= 1 || std::ssize(*values) == image.dim(2),
                 "--mean and --std take one number or one a channel, but got {} for {} channels",
                 values->size(), image.dim(2));
  }
  Attributes attributes{{"scale", 1.0 / (image.dtype() == DType::uint8 ? 255 : 65535)},
                        {"data_format", std::string("channels_last")},
                        {"dtype", placeholder_.type.dtype.value_or(DType::float32)}};
  if (!options_.mean.empty()) attributes.push_back({"mean", options_.mean});
  if (!options_.deviation.empty()) attributes.push_back({"std", options_.deviation});
  return call("normalize_image", {image}, attributes)[0].select(0, 0);
}

}  // namespace ndops::cli
