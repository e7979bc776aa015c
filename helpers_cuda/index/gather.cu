#include <optional>

#include "helpers_cuda/index/indices.cuh"
#include "helpers_cuda/kernels/divider.cuh"

namespace ndops::cuda {
namespace {

struct Rows {
  Divider words;
  Divider count;
  Divider outer;
  int64_t size;
};

/// A thread for each word of the result, so that writes and the reads within a row coalesce.
template <class Word>
__global__ void gather_words(const Word* __restrict__ x, Indices indices, Rows rows,
                             Word* __restrict__ result, int64_t words, Atomic64* first_bad) {
  for (const int64_t i : thread_items(words)) {
    const auto [row, word] = rows.words.divide(i);
    const auto [table, taken] = rows.count.divide(row);
    const int64_t position = rows.outer.divide(table).quotient * rows.count.divisor() + taken;
    const int64_t place = wrap_index(indices[position], rows.size);
    if (is_inside(place, rows.size)) {
      result[i] = x[(table * rows.size + place) * rows.words.divisor() + word];
    } else if (first_bad != nullptr) {
      atomicMin(first_bad, static_cast<Atomic64>(position));
    }
  }
}

void gather(const LaunchContext& context, const Tensor& x, const Tensor& indices,
            const GatherSizes& sizes, IndexCheck index_check, const Tensor& result) {
  std::optional<FirstBadIndex> bad;
  if (index_check == IndexCheck::needed) bad.emplace(context);
  const int64_t row_bytes = sizes.inner * size_of(x.dtype());
  const int64_t word = word_bytes(row_bytes, x, result);
  const Rows rows{Divider(row_bytes / word), Divider(sizes.count), Divider(sizes.outer),
                  sizes.size};
  const int64_t words = result.size_in_bytes() / word;
  dispatch_size<kPackBytes>(word, [&]<class Word>() {
    launch(context, thread_for_each(words), gather_words<Word>,
           reinterpret_cast<const Word*>(x.bytes()), Indices(indices), rows,
           reinterpret_cast<Word*>(result.mutable_bytes()), words, bad ? bad->data() : nullptr);
  });
  if (bad) bad->refuse_if_any(context, indices, [&](int64_t /*position*/) { return sizes.size; });
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::gather, gather);

}  // namespace ndops::cuda
