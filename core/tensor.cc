#include "ndops/tensor.h"

#include <cstdlib>
#include <utility>

#include "core/storage.h"
#include "core/strides.h"

namespace ndops {
namespace {

/// The addresses of a non-empty tensor's lowest byte and of the one after its highest.
std::pair<uintptr_t, uintptr_t> address_range(const Tensor& tensor) {
  int64_t lowest = 0;
  int64_t highest = 0;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const int64_t reach = (tensor.shape()[axis] - 1) * tensor.strides()[axis];
    (reach < 0 ? lowest : highest) += reach;
  }
  const auto origin = reinterpret_cast<uintptr_t>(tensor.bytes());
  const int64_t element = size_of(tensor.dtype());
  return {origin + lowest * element, origin + (highest + 1) * element};
}

}  // namespace

std::string to_string(const TensorSpec& spec) {
  return fmt::format("{}{}", spec.dtype, spec.shape);
}

Tensor::Tensor(std::shared_ptr<Storage> storage, TensorSpec spec, Device device, Access access)
    : storage_(std::move(storage)),
      data_(storage_->data()),
      spec_(std::move(spec)),
      strides_(contiguous_strides(spec_.shape)),
      size_(element_count(spec_.shape)),
      device_(device),
      writable_(access == Access::read_write) {}

Tensor Tensor::empty(DType dtype, const Shape& shape, Device device) {
  require_available(device);
  const int64_t count = element_count(shape);
  if (device.is_cpu()) {
    return {std::make_shared<Storage>(dtype, count), {dtype, shape}, device, Access::read_write};
  }
  if (dtype == DType::string) {
    fail(ErrorCode::unsupported, "strings live on the CPU only, not on {}", device);
  }
  const int64_t bytes = checked_multiply(count, size_of(dtype));
  return {std::make_shared<Storage>(stream_for(device), bytes),
          {dtype, shape},
          device,
          Access::read_write};
}

Tensor Tensor::wrap(void* data, DType dtype, const Shape& shape, Access access,
                    std::function<void()> release) {
  REQUIRE_TRUE(dtype != DType::string, "strings cannot be wrapped; copy them into a tensor");
  const int64_t bytes = checked_multiply(element_count(shape), size_of(dtype));
  REQUIRE_TRUE(data != nullptr || bytes == 0, "the memory to wrap is null");
  REQUIRE_TRUE(reinterpret_cast<uintptr_t>(data) % size_of(dtype) == 0,
               "memory for {} must be aligned to {} bytes", dtype, size_of(dtype));
  return {std::make_shared<Storage>(data, std::move(release)), {dtype, shape}, Device{}, access};
}

std::byte* Tensor::mutable_bytes() const {
  REQUIRE_TRUE(writable_, "the tensor is read-only or a broadcast view, so it cannot be written");
  return data_;
}

void Tensor::require_dtype(DType dtype) const {
  REQUIRE_TRUE(defined(), "the tensor is undefined");
  REQUIRE_TRUE(dtype == spec_.dtype, "the tensor holds {}, not {}", spec_.dtype, dtype);
}

Tensor Tensor::view(Shape shape, Strides strides, int64_t offset) const {
  REQUIRE_TRUE(defined(), "the tensor is undefined");
  Tensor result = *this;
  result.size_ = element_count(shape);
  // Keeps size_in_bytes() meaningful for a huge broadcast view.
  checked_multiply(result.size_, size_of(dtype()));
  result.contiguous_ = true;
  if (result.size_ == 0) {
    strides = contiguous_strides(shape);
  } else {
    result.data_ += offset * size_of(dtype());
    int64_t dense_stride = 1;
    for (int axis = shape.size() - 1; axis >= 0; dense_stride *= shape[axis--]) {
      // An axis of one has no neighbours; one fixed stride for it makes equal views compare equal.
      if (shape[axis] == 1) strides[axis] = dense_stride;
      if (strides[axis] != dense_stride) result.contiguous_ = false;
      if (strides[axis] == 0) result.writable_ = false;
    }
  }
  result.spec_.shape = std::move(shape);
  result.strides_ = std::move(strides);
  return result;
}

Tensor Tensor::permute(const Shape& axes) const {
  Shape new_shape;
  Strides new_strides;
  for (const int64_t axis : normalize_permutation(axes, rank())) {
    new_shape.push_back(shape()[axis]);
    new_strides.push_back(strides_[axis]);
  }
  return view(std::move(new_shape), std::move(new_strides), 0);
}

Tensor Tensor::slice(int axis, int64_t start, int64_t count, int64_t step) const {
  axis = normalize_axis(axis, rank());
  const int64_t extent = shape()[axis];
  const auto inside = [&](int64_t index) { return index >= 0 && index < extent; };
  REQUIRE_TRUE(step != 0, "a slice's step must not be 0");
  REQUIRE_TRUE(count == 0 || (count > 0 && inside(start) &&
                              inside(checked_add(start, checked_multiply(count - 1, step)))),
               "{} indices from {} in steps of {} do not fit axis {} of the shape {}", count, start,
               step, axis, shape());
  Shape new_shape = shape();
  Strides new_strides = strides_;
  new_shape[axis] = count;
  if (count > 1) new_strides[axis] *= step;
  return view(std::move(new_shape), std::move(new_strides), count > 0 ? start * strides_[axis] : 0);
}

Tensor Tensor::select(int axis, int64_t index) const {
  axis = normalize_axis(axis, rank());
  REQUIRE_TRUE(index >= 0 && index < shape()[axis], "index {} is outside axis {} of the shape {}",
               index, axis, shape());
  Shape new_shape = shape();
  Strides new_strides = strides_;
  new_shape.erase(axis);
  new_strides.erase(axis);
  return view(std::move(new_shape), std::move(new_strides), index * strides_[axis]);
}

Tensor Tensor::broadcast_to(const Shape& shape) const {
  require_broadcasts_to(spec_.shape, shape);
  Strides new_strides = Strides::filled(shape.size(), 0);
  for (int axis = 0; axis < rank(); ++axis) {
    if (spec_.shape[axis] != 1) new_strides[shape.size() - rank() + axis] = strides_[axis];
  }
  return view(shape, std::move(new_strides), 0);
}

Tensor Tensor::reshape(const Shape& shape, const LaunchContext& context) const {
  REQUIRE_TRUE(element_count(shape) == size_, "the {} elements of the shape {} do not fill {}",
               size_, spec_.shape, shape);
  if (contiguous_) return view(shape, contiguous_strides(shape), 0);
  if (auto new_strides = reshaped_strides(spec_.shape, strides_, shape)) {
    return view(shape, std::move(*new_strides), 0);
  }
  return clone(context).reshape(shape);
}

Tensor Tensor::contiguous(const LaunchContext& context) const {
  return contiguous_ ? *this : clone(context);
}

bool Tensor::overlaps(const Tensor& other) const {
  if (size_ == 0 || other.size_ == 0 || device_ != other.device_) return false;
  const auto [begin, end] = address_range(*this);
  const auto [other_begin, other_end] = address_range(other);
  return begin < other_end && other_begin < end;
}

bool Tensor::is_same_view(const Tensor& other) const {
  return data_ == other.data_ && device_ == other.device_ && spec_ == other.spec_ &&
         strides_ == other.strides_;
}

}  // namespace ndops
