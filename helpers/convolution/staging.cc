#include "helpers/convolution/staging.h"

#include "core/integer_math.h"
#include "core/slots/elementwise.h"
#include "helpers/elementwise/transpose.h"

namespace ndops::cpu {
namespace {

/// The one distance between the pixels along the axes from `first_axis` on, if they are evenly
/// spaced. A single pixel gives `otherwise`.
std::optional<int64_t> pixel_stride(const Tensor& tensor, int first_axis, int64_t otherwise) {
  int64_t stride = otherwise;
  int64_t pixels = 1;
  for (int axis = tensor.rank() - 2; axis >= first_axis; --axis) {
    if (tensor.shape()[axis] <= 1) continue;
    if (pixels == 1) stride = tensor.strides()[axis];
    if (tensor.strides()[axis] != stride * pixels) return std::nullopt;
    pixels *= tensor.shape()[axis];
  }
  return stride;
}

void assign(const LaunchContext& context, const Tensor& from, const Tensor& to) {
  if (from.dtype() == to.dtype()) return to.copy_from(from, context);
  if (to.is_contiguous()) return helpers::convert(context, from, to);
  to.copy_from(copy_as(context, from, to.dtype()), context);
}

}  // namespace

Tensor copy_as(const LaunchContext& context, const Tensor& tensor, DType dtype) {
  Tensor copy = Tensor::empty(dtype, tensor.shape());
  assign(context, tensor, copy);
  return copy;
}

template <class T>
bool is_rows(const Tensor& tensor) {
  if (!tensor.defined()) return true;
  if (tensor.dtype() != kDTypeOf<T>) return false;
  if (tensor.is_contiguous() || tensor.size() == 0) return true;
  const int64_t channels = tensor.dim(-1);
  return (channels == 1 || tensor.strides().back() == 1) &&
         pixel_stride(tensor, 0, channels).value_or(-1) >= channels;
}

template <class T>
Staged<T>::Staged(const Tensor& tensor, int64_t copies) : tensor_(tensor), copies_(copies) {
  if (!tensor.defined()) return;
  const int64_t channels = tensor.dim(-1) * copies;
  if (tensor.size() == 0) {
    rows_.stride = channels;
  } else if (copies == 1 && is_rows<T>(tensor)) {
    rows_ = {const_cast<T*>(tensor.data<T>()),
             pixel_stride(tensor, 0, channels).value_or(channels)};
  } else {
    scratch_ = Scratch<T>(checked_multiply(tensor.size(), copies));
    rows_ = {scratch_.data(), channels};
  }
}

template <class T>
blas::Rows<const T> Staged<T>::read(const LaunchContext& context) const {
  if (scratch_.size() > 0 && is_planes()) {
    move_planes(context, true);
  } else if (scratch_.size() > 0) {
    Shape shape = tensor_.shape();
    shape.push_back(1);
    const Tensor column = tensor_.reshape(shape);
    shape.back() = copies_;
    assign(context, copies_ == 1 ? tensor_ : column.broadcast_to(shape),
           Tensor::wrap(rows_.data, kDTypeOf<T>, copies_ == 1 ? tensor_.shape() : shape));
  }
  return {rows_.data, rows_.stride};
}

template <class T>
void Staged<T>::write_back(const LaunchContext& context) const {
  if (scratch_.size() == 0) return;
  if (is_planes()) return move_planes(context, false);
  assign(context, Tensor::wrap(rows_.data, kDTypeOf<T>, tensor_.shape()), tensor_);
}

/// Whether each channel of an image is one run of pixels, as in a channels-first tensor.
template <class T>
bool Staged<T>::is_planes() const {
  return copies_ == 1 && tensor_.dtype() == kDTypeOf<T> && pixel_stride(tensor_, 1, 1) == 1;
}

template <class T>
void Staged<T>::move_planes(const LaunchContext& context, bool to_rows) const {
  constexpr int64_t kGrainElements = 8 << 10;
  constexpr int64_t kPixelsEach = 64;
  const int64_t channels = tensor_.dim(-1);
  const int64_t pixels = tensor_.size() / channels / tensor_.dim(0);
  const int64_t pieces = ceil_divide(pixels, kPixelsEach);
  const int64_t plane_stride = tensor_.strides().back();
  T* const data = const_cast<T*>(tensor_.data<T>());
  context.parallel_for(
      tensor_.dim(0) * pieces, kGrainElements / (kPixelsEach * channels),
      [&](int64_t begin, int64_t end) {
        for (int64_t image = begin / pieces; image * pieces < end; ++image) {
          const int64_t first = std::max<int64_t>(begin - image * pieces, 0) * kPixelsEach;
          const int64_t count = std::min((end - image * pieces) * kPixelsEach, pixels) - first;
          T* const planes = data + image * tensor_.strides()[0] + first;
          T* const rows = rows_[image * pixels + first];
          if (to_rows) {
            transpose<T>({planes, plane_stride}, channels, count, {rows, channels});
          } else {
            transpose<T>({rows, channels}, count, channels, {planes, plane_stride});
          }
        }
      });
}

template bool is_rows<float>(const Tensor&);
template bool is_rows<double>(const Tensor&);
template class Staged<float>;
template class Staged<double>;

}  // namespace ndops::cpu
