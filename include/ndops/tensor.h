#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ndops/device.h"
#include "ndops/dtype.h"
#include "ndops/launch_context.h"
#include "ndops/shape.h"

namespace ndops {

/// All that a shape function knows of a tensor.
struct TensorSpec {
  DType dtype = DType::float32;
  Shape shape{};

  int rank() const { return shape.size(); }
  /// The size along `axis`; a negative one counts from the end.
  int64_t dim(int axis) const { return shape[normalize_axis(axis, rank())]; }
  friend bool operator==(const TensorSpec&, const TensorSpec&) = default;
};

/// "float32[2, 3]".
NDOPS_API std::string to_string(const TensorSpec& spec);

enum class Access : uint8_t { read_write, read_only };

class Storage;

/// A dtype, a shape and strides over shared storage on one device.
///
/// Copying a Tensor, like taking a view, shares the elements, and they live as long as any tensor
/// does. As with std::span, `const` applies to the handle and not to the elements.
class NDOPS_API Tensor {
 public:
  /// No tensor: stands for an optional input that is left out.
  Tensor() = default;

  /// A contiguous tensor whose elements are not yet set (strings are empty).
  static Tensor empty(DType dtype, const Shape& shape, Device device = {});

  /// A contiguous CPU tensor with a copy of `values`, in row-major order.
  template <class T>
  static Tensor of(const std::vector<T>& values, const Shape& shape) {
    REQUIRE_TRUE(std::ssize(values) == element_count(shape), "{} values do not fill the shape {}",
                 values.size(), shape);
    Tensor result = empty(kDTypeOf<T>, shape);
    std::copy(values.begin(), values.end(), result.mutable_data<T>());
    return result;
  }
  template <class T>
  static Tensor of(const std::vector<T>& values) {
    return of(values, {std::ssize(values)});
  }
  template <class T>
  static Tensor scalar(const T& value) {
    return of(std::vector<T>{value}, {});
  }

  /// A contiguous CPU tensor over the caller's memory, which must be aligned to the element size.
  /// `release` runs once the last view is gone, on whichever thread drops it; not if this throws.
  static Tensor wrap(void* data, DType dtype, const Shape& shape,
                     Access access = Access::read_write, std::function<void()> release = {});

  bool defined() const { return storage_ != nullptr; }
  const TensorSpec& spec() const { return spec_; }
  DType dtype() const { return spec_.dtype; }
  const Shape& shape() const { return spec_.shape; }
  const Strides& strides() const { return strides_; }
  int rank() const { return spec_.rank(); }
  int64_t dim(int axis) const { return spec_.dim(axis); }
  /// The number of elements.
  int64_t size() const { return size_; }
  int64_t size_in_bytes() const { return size_ * size_of(dtype()); }
  Device device() const { return device_; }
  /// Whether the elements lie in row-major order without gaps.
  bool is_contiguous() const { return contiguous_; }
  /// False for wrapped read-only memory and for broadcast views, whose elements coincide.
  bool is_writable() const { return writable_; }

  /// The element at index (0, ..., 0), in the device's memory. The typed forms check the dtype,
  /// and the mutable ones that the tensor is writable.
  const std::byte* bytes() const { return data_; }
  std::byte* mutable_bytes() const;
  template <class T>
  const T* data() const {
    require_dtype(kDTypeOf<T>);
    return reinterpret_cast<const T*>(bytes());
  }
  template <class T>
  T* mutable_data() const {
    require_dtype(kDTypeOf<T>);
    return reinterpret_cast<T*>(mutable_bytes());
  }

  /// A copy of the elements in row-major order.
  template <class T>
  std::vector<T> to_vector() const {
    const Tensor dense = to(Device{}).contiguous();
    const T* first = dense.data<T>();
    return std::vector<T>(first, first + size_);
  }

  // Views. Axes may be negative, counting from the end.

  /// Axis k of the result is axis axes[k] of this tensor.
  Tensor permute(const Shape& axes) const;
  /// `count` indices along `axis`: start, start + step, ... A negative step walks backwards.
  Tensor slice(int axis, int64_t start, int64_t count, int64_t step = 1) const;
  /// The tensor at `index` along `axis`, which is dropped.
  Tensor select(int axis, int64_t index) const;
  Tensor broadcast_to(const Shape& shape) const;
  /// The same elements in the same row-major order: a view where the strides allow, else a copy.
  Tensor reshape(const Shape& shape, const LaunchContext& context = {}) const;

  /// This tensor if it is contiguous, else a contiguous copy.
  Tensor contiguous(const LaunchContext& context = {}) const;
  /// A contiguous copy.
  Tensor clone(const LaunchContext& context = {}) const;
  /// This tensor if it is on `device` or undefined, else a contiguous copy there.
  Tensor to(Device device, const LaunchContext& context = {}) const;
  /// Overwrites the elements with those of `source`, which has this dtype, broadcasts to this
  /// shape, and may overlap this tensor or be on another device.
  void copy_from(const Tensor& source, const LaunchContext& context = {}) const;

  /// Whether the two may share an element: true whenever their address ranges intersect.
  bool overlaps(const Tensor& other) const;
  /// Whether the two hold the very same elements in the same places.
  bool is_same_view(const Tensor& other) const;

 private:
  friend class DeviceBlock;

  Tensor(std::shared_ptr<Storage> storage, TensorSpec spec, Device device, Access access);
  /// The caller ensures that the view stays inside the storage.
  Tensor view(Shape shape, Strides strides, int64_t offset) const;
  void require_dtype(DType dtype) const;

  std::shared_ptr<Storage> storage_;
  std::byte* data_ = nullptr;
  TensorSpec spec_;
  Strides strides_;
  int64_t size_ = 0;
  Device device_;
  bool contiguous_ = true;
  bool writable_ = false;
};

}  // namespace ndops

template <>
struct fmt::formatter<ndops::TensorSpec> : ndops::detail::ToStringFormatter<ndops::TensorSpec> {};
