#include "core/slots/create.h"

namespace ndops::cpu {
namespace {

void progression(const LaunchContext& context, const Progression& numbers, const Tensor& result) {
  constexpr int64_t kGrain = 64 << 10;
  dispatch<kProgressionTypes>(result.dtype(), [&]<class T>() {
    T* const out = result.mutable_data<T>();
    context.parallel_for(result.size(), kGrain, [&](int64_t begin, int64_t end) {
      const Progression local = numbers;  // The stores could alias the original.
      for (int64_t i = begin; i < end; ++i) out[i] = local.at<T>(i);
    });
  });
}

}  // namespace

REGISTER_HELPER(helpers::progression, cpu, progression);

}  // namespace ndops::cpu
