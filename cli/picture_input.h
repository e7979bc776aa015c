#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ndops/graph.h"

namespace ndops::cli {

/// --size, --mean and --std. Each is empty if it was not given.
struct PictureOptions {
  std::vector<int64_t> size;
  std::vector<double> mean;
  std::vector<double> deviation;

  bool normalizes() const { return !mean.empty() || !deviation.empty(); }
  bool any() const { return !size.empty() || normalizes(); }
};

/// How a picture becomes the tensor that one input of a model takes. See docs/cli.md.
class PictureInput {
 public:
  /// Refuses options that cannot apply to the placeholder.
  PictureInput(Placeholder placeholder, PictureOptions options);

  /// From the content of the file at `path`, which errors name.
  Tensor convert(const Tensor& bytes, const std::string& path) const;

 private:
  Tensor resized(const Tensor& image) const;
  Tensor normalized(const Tensor& image) const;

  Placeholder placeholder_;
  PictureOptions options_;
  /// -1 if it is unknown.
  int rank_ = -1;
  bool takes_file_ = false;
  bool takes_floats_ = false;
  bool channels_first_ = false;
  int64_t height_ = kUnknownSize;
  int64_t width_ = kUnknownSize;
  int64_t channels_ = kUnknownSize;
};

}  // namespace ndops::cli
