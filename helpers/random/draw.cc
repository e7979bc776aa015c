#include "core/integer_math.h"
#include "core/slots/random.h"

namespace ndops::cpu {
namespace {

void draw(const LaunchContext& context, const Draw& draw, const Tensor& parameters,
          const Tensor& result) {
  constexpr int64_t kGrain = 2 << 10;
  const double* const given = parameters.defined() ? parameters.data<double>() : nullptr;
  dispatch<kDrawnTypes>(result.dtype(), [&]<class T>() {
    const int64_t size = result.size();
    T* const out = result.mutable_data<T>();
    context.parallel_for(ceil_divide(size, int64_t{draw.group_size<T>()}), kGrain,
                         [&](int64_t begin, int64_t end) {
                           const Draw local = draw;  // The stores could alias the original.
                           for (int64_t group = begin; group < end; ++group) {
                             draw_group(local, group, given, parameters.size(), out, size);
                           }
                         });
  });
}

}  // namespace

REGISTER_HELPER(helpers::draw, cpu, draw);

}  // namespace ndops::cpu
