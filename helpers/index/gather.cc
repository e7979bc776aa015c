// Gathers rows, by their size in bytes rather than by dtype.

#include "core/slots/gather.h"

#include <algorithm>
#include <cstring>
#include <string>

#include "core/counted.h"
#include "core/integer_math.h"
#include "helpers/elementwise/streaming.h"

namespace ndops::cpu {
namespace {

template <class Index>
void check_indices(const Index* indices, int64_t count, int64_t size) {
  // An index outside makes one of these negative. Unlike a comparison, that vectorises anywhere.
  uint64_t signs = 0;
  for (int64_t i = 0; i < count; ++i) {
    const auto index = static_cast<uint64_t>(int64_t{indices[i]});
    signs |= (size + index) | (size - 1 - index);
  }
  if (static_cast<int64_t>(signs) >= 0) return;
  const auto is_outside = [&](Index index) { return !is_inside(wrap_index(index, size), size); };
  refuse_index(*std::find_if(indices, indices + count, is_outside), size);
}

/// Copies rows of one table to consecutive rows of `to`.
template <class Index>
using RowCopier = void (*)(const std::byte* table, const Index* indices, int64_t count,
                           int64_t size, int64_t row_bytes, std::byte* to);

template <class Index, int RowBytes>
void copy_short_rows(const std::byte* table, const Index* indices, int64_t count, int64_t size,
                     int64_t /*row_bytes*/, std::byte* to) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * RowBytes, table + wrap_index(indices[i], size) * RowBytes, RowBytes);
  }
}

template <class Index, bool Streams>
void copy_long_rows(const std::byte* table, const Index* indices, int64_t count, int64_t size,
                    int64_t row_bytes, std::byte* to) {
  // The hardware cannot guess where a row starts, but follows it from there.
  constexpr int64_t kRowsAhead = 4;
  constexpr int64_t kCachedTableBytes = 32 << 10;
  const auto row = [&](int64_t i) { return table + wrap_index(indices[i], size) * row_bytes; };
  const int64_t prefetched = size * row_bytes > kCachedTableBytes ? count - kRowsAhead : 0;
  const RunWriter writer(Streams);
  for (int64_t i = 0; i < count; ++i) {
    if (i < prefetched) __builtin_prefetch(row(i + kRowsAhead));
    writer.copy(row(i), to + i * row_bytes, row_bytes);
  }
}

template <class Index>
void copy_string_rows(const std::byte* table, const Index* indices, int64_t count, int64_t size,
                      int64_t row_bytes, std::byte* to) {
  const int64_t width = row_bytes / int64_t{sizeof(std::string)};
  auto* target = reinterpret_cast<std::string*>(to);
  for (int64_t i = 0; i < count; ++i) {
    const auto* row =
        reinterpret_cast<const std::string*>(table) + wrap_index(indices[i], size) * width;
    for (int64_t k = 0; k < width; ++k) assign_text(*target++, row[k]);
  }
}

template <class Index>
RowCopier<Index> copier_for(const Tensor& result, int64_t row_bytes) {
  if (result.dtype() == DType::string) return copy_string_rows<Index>;
  switch (row_bytes) {
    case 1:
      return copy_short_rows<Index, 1>;
    case 2:
      return copy_short_rows<Index, 2>;
    case 4:
      return copy_short_rows<Index, 4>;
    case 8:
      return copy_short_rows<Index, 8>;
    case 12:
      return copy_short_rows<Index, 12>;
    case 16:
      return copy_short_rows<Index, 16>;
    default:
      return is_worth_streaming(result, row_bytes) ? copy_long_rows<Index, true>
                                                   : copy_long_rows<Index, false>;
  }
}

void gather(const LaunchContext& context, const Tensor& x, const Tensor& indices,
            const GatherSizes& sizes, IndexCheck check, const Tensor& result) {
  constexpr int64_t kGrainBytes = 64 << 10;
  const int64_t row_bytes = sizes.inner * size_of(x.dtype());
  std::byte* const out = result.mutable_bytes();
  dispatch<kIndices>(indices.dtype(), [&]<class Index>() {
    const Index* const all_indices = indices.data<Index>();
    if (check == IndexCheck::needed) check_indices(all_indices, indices.size(), sizes.size);
    const RowCopier<Index> copy_rows = copier_for<Index>(result, row_bytes);
    const auto copy_range = [&](int64_t row, int64_t end) {
      int64_t first = row % sizes.count;
      for (int64_t table = row / sizes.count; row < end; ++table, first = 0) {
        const int64_t batch = sizes.batches == 1 ? 0 : table / sizes.outer;
        const int64_t count = std::min(sizes.count - first, end - row);
        copy_rows(x.bytes() + table * sizes.size * row_bytes,
                  all_indices + batch * sizes.count + first, count, sizes.size, row_bytes,
                  out + row * row_bytes);
        row += count;
      }
    };
    context.parallel_for(result.size() / sizes.inner, ceil_divide(kGrainBytes, row_bytes),
                         copy_range);
  });
}

}  // namespace

REGISTER_HELPER(helpers::gather, cpu, gather);

}  // namespace ndops::cpu
