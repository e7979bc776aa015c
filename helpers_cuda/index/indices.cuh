#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>

#include "core/slots/gather.h"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {

/// Contiguous int32 or int64 indices. A branch that all threads share costs less than a second copy
/// of each kernel.
class Indices {
 public:
  explicit Indices(const Tensor& indices)
      : data_(indices.bytes()), wide_(indices.dtype() == DType::int64) {}

  __device__ int64_t operator[](int64_t at) const {
    return wide_ ? static_cast<const int64_t*>(data_)[at] : static_cast<const int32_t*>(data_)[at];
  }

 private:
  const void* data_;
  bool wide_;
};

/// Where kernels note, with atomicMin, the position of the first index that is out of range.
class FirstBadIndex {
 public:
  explicit FirstBadIndex(const LaunchContext& context) : position_(context, 1) {
    position_.fill_bytes(context, 0xff);
  }

  Atomic64* data() const { return position_.data(); }

  /// Waits for the kernels. size_at(position) is the size of the axis that an index is for.
  template <class SizeAt>
  void refuse_if_any(const LaunchContext& context, const Tensor& indices,
                     const SizeAt& size_at) const {
    const auto position = static_cast<int64_t>(position_.read(context));
    if (position < 0) return;
    const Tensor index = indices.reshape({indices.size()}).select(0, position).to({}, context);
    refuse_index(index.dtype() == DType::int64 ? *index.data<int64_t>() : *index.data<int32_t>(),
                 size_at(position));
  }

 private:
  DeviceScratch<Atomic64> position_;
};

/// The widest word, up to a pack, in which rows of both tensors can move.
inline int64_t word_bytes(int64_t row_bytes, const Tensor& source, const Tensor& target) {
  const uintptr_t bits = static_cast<uintptr_t>(row_bytes | kPackBytes) |
                         reinterpret_cast<uintptr_t>(source.bytes()) |
                         reinterpret_cast<uintptr_t>(target.bytes());
  return int64_t{1} << std::countr_zero(bits);
}

}  // namespace ndops::cuda
