#include "helpers/elementwise/streaming.h"

#include <hwy/cache_control.h>

#include <algorithm>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ndops::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Only whole cache lines are streamed.
void stream_lines(const uint8_t* from, uint8_t* to, int64_t bytes) {
  constexpr int64_t kLine = 64;
  const hn::CappedTag<uint8_t, kLine> tag;
  const int64_t first = std::min<int64_t>(bytes, -reinterpret_cast<uintptr_t>(to) % kLine);
  const int64_t last = first + (bytes - first) / kLine * kLine;
  std::memcpy(to, from, first);
  for (int64_t i = first; i < last; i += hn::MaxLanes(tag)) {
    hn::Stream(hn::LoadU(tag, from + i), tag, to + i);
  }
  std::memcpy(to + last, from + last, bytes - last);
}

}  // namespace
}  // namespace ndops::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ndops::cpu {

HWY_EXPORT(stream_lines);

bool is_worth_streaming(const Tensor& output, int64_t run_bytes) {
  constexpr int64_t kShortestRun = 1024;
  if (run_bytes < kShortestRun || output.size_in_bytes() < kStreamedBytes ||
      output.dtype() == DType::string) {
    return false;
  }
#if HWY_ARCH_X86
  // On Intel's servers, ordinary stores with prefetches already keep up with a streaming copy.
  return __builtin_cpu_is("amd") != 0;
#else
  return false;
#endif
}

void RunWriter::stream(const void* from, void* to, int64_t bytes) {
  HWY_DYNAMIC_DISPATCH(stream_lines)(static_cast<const uint8_t*>(from), static_cast<uint8_t*>(to),
                                     bytes);
}

void RunWriter::finish_streaming() {
  hwy::FlushStream();
}

}  // namespace ndops::cpu
#endif
