#include <limits>

#include "core/slots/sort.h"
#include "helpers_cuda/runtime/plugin.h"
#include "helpers_cuda/sort/sorting.h"

namespace ndops::cuda {
namespace {

void sort_rows(const LaunchContext& context, const Tensor& x, bool descending, const Tensor& values,
               const Tensor& indices) {
  // Up to here the network needs one launch, where the radix sort needs a dozen.
  constexpr int64_t kShortRow = 1024;
  const Sorting sorting{context, x, descending, values, indices};
  if (values.dim(1) <= kMostSelected && x.dim(1) > 2 * kMostSelected) return select_first(sorting);
  if (x.dim(1) > kShortRow && x.size() <= std::numeric_limits<int>::max()) {
    return sort_by_radix(sorting);
  }
  sort_by_network(sorting);
}

}  // namespace

REGISTER_CUDA_HELPER(helpers::sort_rows, sort_rows);

}  // namespace ndops::cuda
