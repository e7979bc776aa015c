#pragma once

#include "core/slots/create.h"

namespace ndops {

/// The int64 vector start, start + step, ... on the context's device.
inline Tensor counting(const LaunchContext& context, int64_t count, int64_t start = 0,
                       int64_t step = 1) {
  Tensor numbers = Tensor::empty(DType::int64, {count}, context.device);
  helpers::progression(context, {static_cast<uint64_t>(start), static_cast<uint64_t>(step)},
                       numbers);
  return numbers;
}

}  // namespace ndops
