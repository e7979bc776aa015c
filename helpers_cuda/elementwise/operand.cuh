#pragma once

#include <type_traits>

#include "helpers_cuda/kernels/divider.cuh"
#include "helpers_cuda/kernels/launch.cuh"
#include "helpers_cuda/kernels/pack.cuh"

namespace ndops::cuda {

/// How a T lies in memory: wrapped memory may hold any byte where a bool is expected.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

/// An input of an elementwise kernel, read in packs in the order of a contiguous output. It is at
/// most three loops: planes, rows and columns.
class Operand {
 public:
  Operand() = default;
  /// Broadcasts `input` to `output`. One that takes more loops, or is transposed, is replaced by a
  /// copy that does not.
  Operand(const LaunchContext& context, Tensor& input, const Tensor& output, int pack_size);

  /// The elements for the output's from `first` on, of which `count` exist; the rest repeat one.
  template <class T, int Size>
  __device__ Pack<T, Size> load(int64_t first, int64_t count) const {
    const T* data = static_cast<const T*>(data_);
    if (kind_ == Kind::dense && count >= Size) return Pack<T, Size>::load(data + first);

    auto [line, column] = columns_.divide(first);
    auto [plane, row] = rows_.divide(line);
    data += plane * plane_stride_ + row * row_stride_ + column * column_stride_;
    if (kind_ == Kind::packed_rows) return Pack<T, Size>::load(data);

    Pack<T, Size> pack;
#pragma unroll
    for (int i = 0; i < Size; ++i) pack[i] = *data;
    if (kind_ == Kind::uniform_packs) return pack;
#pragma unroll
    for (int i = 1; i < Size; ++i) {
      if (i >= count) break;
      data += column_stride_;
      if (++column == columns_.divisor()) {
        column = 0;
        data += next_row_;
        if (++row == rows_.divisor()) {
          row = 0;
          data += next_plane_;
        }
      }
      pack[i] = *data;
    }
    return pack;
  }

 private:
  enum class Kind : uint8_t {
    dense,          ///< Contiguous and aligned, with the output's shape.
    packed_rows,    ///< Each row is whole, aligned packs.
    uniform_packs,  ///< Each pack is one element, repeated.
    scattered,
  };

  const void* data_ = nullptr;
  Kind kind_ = Kind::scattered;
  Divider columns_;
  Divider rows_;
  int64_t column_stride_ = 0;
  int64_t row_stride_ = 0;
  int64_t plane_stride_ = 0;
  /// From past the end of one to the start of the next.
  int64_t next_row_ = 0;
  int64_t next_plane_ = 0;
};

}  // namespace ndops::cuda
