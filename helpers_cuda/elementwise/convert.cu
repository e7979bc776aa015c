#include "core/slots/elementwise.h"
#include "helpers_cuda/elementwise/operand.cuh"
#include "helpers_cuda/kernels/convert.cuh"

namespace ndops::cuda {
namespace {

template <class From, class To>
constexpr int kConvertPackSize = kPackBytes / std::max(sizeof(From), sizeof(To));

template <class From, class To>
__global__ void convert_packs(Operand source, void* target, int64_t size) {
  constexpr int kSize = kConvertPackSize<From, To>;
  for (const int64_t pack : thread_items(ceil_divide(size, kSize))) {
    const int64_t first = pack * kSize;
    const auto values = source.load<Stored<From>, kSize>(first, size - first);
    Pack<Stored<To>, kSize> results;
#pragma unroll
    for (int i = 0; i < kSize; ++i) results[i] = convert_on_card<To>(static_cast<From>(values[i]));
    results.store_some(static_cast<Stored<To>*>(target) + first, size - first);
  }
}

/// Integers wrap, so between them the target's sign makes no difference and one kernel serves both.
template <class From, class To>
using Written =
    std::conditional_t<kIntegers.contains(kDTypeOf<From>) && kIntegers.contains(kDTypeOf<To>),
                       Bits<sizeof(To)>, To>;

void convert(const LaunchContext& context, const Tensor& source, const Tensor& target) {
  if (target.size() == 0) return;
  void (*kernel)(Operand, void*, int64_t) = nullptr;
  int pack_size = 0;
  dispatch<kNumbersAndBool>(source.dtype(), [&]<class From>() {
    dispatch<kNumbersAndBool>(target.dtype(), [&]<class To>() {
      kernel = convert_packs<From, Written<From, To>>;
      pack_size = kConvertPackSize<From, To>;
    });
  });
  Tensor values = source;
  launch(context, thread_for_each(ceil_divide(target.size(), pack_size)), kernel,
         Operand(context, values, target, pack_size), target.mutable_bytes(), target.size());
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::convert, convert);

}  // namespace ndops::cuda
