#pragma once

#include <emulated_cub.h>

namespace cub {

struct DeviceReduce {
  /// CUB promises no order, so this takes the less likely one.
  template <class In, class Out, class Count, class Reduce, class Transform, class T>
  static cudaError_t TransformReduce(void* storage, size_t& bytes, const In* input, Out* output,
                                     Count count, Reduce reduce, Transform transform, T initial,
                                     cudaStream_t stream) {
    return ndops::emulation::queue_cub_call(storage, bytes, stream, {input, count * sizeof(In)},
                                            {output, sizeof(Out)}, [=] {
                                              T result = initial;
                                              for (Count i = count; i > 0; --i)
                                                result = reduce(transform(input[i - 1]), result);
                                              *output = result;
                                            });
  }
};

}  // namespace cub
