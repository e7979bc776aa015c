// Gathers and scatters single elements within each row, which stays in cache meanwhile.

#include <cstring>

#include "core/slots/gather.h"
#include "core/slots/shortcuts.h"
#include "helpers/elementwise/streaming.h"
#include "helpers/prefetch.h"
#include "helpers/reduce/lines.h"

namespace ndops::cpu {
namespace {

constexpr int64_t kBytes = 4;

/// For each row of `result`, calls start(row, out), and then move(row, out, place, at) for each of
/// its indices. `out` is where the row is made, `place` the index and `at` its own position in the
/// row, both in bytes of elements. Once a cache line, ahead(row, out, at) may prefetch.
template <class Start, class Ahead, class Move>
void for_each_index(const LaunchContext& context, const Tensor& x, const Tensor& indices,
                    const Tensor& result, const Start& start, const Ahead& ahead,
                    const Move& move) {
  constexpr int64_t kLine = 16;
  const int64_t size = x.dim(1);
  const int64_t count = indices.dim(1);
  dispatch<kIndices>(indices.dtype(), [&]<class Index>() {
    const Index* const all = indices.data<Index>();
    // By value, since the stores could alias whatever is captured by reference.
    const auto run_row = [=](int64_t row, std::byte* out) {
      const auto visit = [&](int64_t i) {
        int64_t place = all[row * count + i];
        if (!is_inside(place, size)) [[unlikely]] {
          if (!is_inside(wrap_index(place, size), size)) refuse_index(place, size);
          place += size;
        }
        move(row, out, place * kBytes, i * kBytes);
      };
      start(row, out);
      int64_t i = 0;
      for (; i + kLine <= count; i += kLine) {
        prefetch<kLine * sizeof(Index)>(all + row * count + i);
        ahead(row, out, i * kBytes);
#pragma GCC unroll 16
        for (int64_t k = 0; k < kLine; ++k) visit(i + k);
      }
      for (; i < count; ++i) visit(i);
    };
    context.parallel_for(x.dim(0), ceil_divide(kGrainElements, std::max(count, size / 4)),
                         [&](int64_t begin, int64_t end) {
                           write_rows<std::byte>(result, result.dim(1), begin, end, run_row);
                         });
  });
}

void gather_in_rows(const LaunchContext& context, const Tensor& x, const Tensor& indices,
                    const Tensor& result) {
  const std::byte* const in = x.bytes();
  const int64_t row_bytes = x.dim(1) * kBytes;
  for_each_index(
      context, x, indices, result, [](int64_t /*row*/, std::byte* /*out*/) {},
      [=](int64_t row, std::byte* out, int64_t at) {
        prefetch<64>(in, (row + 1) * row_bytes + std::min(at, row_bytes));
        prefetch<64>(out + at);
      },
      [=](int64_t row, std::byte* out, int64_t place, int64_t at) {
        std::memcpy(out + at, in + row * row_bytes + place, kBytes);
      });
}

void scatter_in_rows(const LaunchContext& context, const Tensor& x, const Tensor& indices,
                     const Tensor& updates, const Tensor& result) {
  const std::byte* const initial = x.bytes();
  const std::byte* const in = updates.bytes();
  const int64_t row_bytes = x.dim(1) * kBytes;
  const int64_t update_bytes = indices.dim(1) * kBytes;
  for_each_index(
      context, x, indices, result,
      [=](int64_t row, std::byte* out) { std::memcpy(out, initial + row * row_bytes, row_bytes); },
      [=](int64_t row, std::byte* out, int64_t at) {
        const int64_t next = row_bytes + std::min(at, row_bytes);
        prefetch<64>(initial + row * row_bytes, next);
        prefetch<64>(out, next);
        prefetch<64>(in + row * update_bytes + at);
      },
      [=](int64_t row, std::byte* out, int64_t place, int64_t at) {
        std::memcpy(out + place, in + row * update_bytes + at, kBytes);
      });
}

}  // namespace

REGISTER_HELPER(helpers::gather_in_rows, cpu, gather_in_rows);
REGISTER_HELPER(helpers::scatter_in_rows, cpu, scatter_in_rows);

}  // namespace ndops::cpu
