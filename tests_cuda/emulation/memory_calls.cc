// The runtime's calls that allocate, copy and fill.

#include <cstdlib>

#include "machine.h"

using namespace ndops::emulation;

namespace {

constexpr Fault kOutside{cudaErrorInvalidValue, "emulated: a range is not in the card's memory"};

bool holds_all(const EmulatedCard& card, std::initializer_list<Range> ranges) {
  return std::all_of(ranges.begin(), ranges.end(),
                     [&](Range range) { return range.bytes == 0 || card.memory.holds(range); });
}

}  // namespace

cudaError_t ndops::emulation::queue_library_call(cudaStream_t stream,
                                                 std::initializer_list<Range> ranges,
                                                 std::function<void()> work) {
  const auto lock = lock_machine();
  if (const Fault fault = check_stream(stream)) return report(fault);
  if (!holds_all(stream->card, ranges)) return report(kOutside);
  stream->push([&card = stream->card, used = std::vector(ranges), work = std::move(work)] {
    for (const Range& range : used) {
      if (holds_all(card, {range})) continue;
      return record(card, {cudaErrorIllegalAddress, "emulated: memory was freed before its use"});
    }
    work();
  });
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (properties->allocType != cudaMemAllocationTypePinned ||
      properties->location.type != cudaMemLocationTypeDevice) {
    return cudaErrorInvalidValue;
  }
  *pool = &card_at(properties->location.id).pool;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr attribute,
                                    void* /*value*/) {
  return attribute == cudaMemPoolAttrReleaseThreshold ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  const auto lock = lock_machine();
  if (attribute != cudaMemPoolAttrReservedMemCurrent) return cudaErrorInvalidValue;
  *static_cast<uint64_t*>(value) = pool->reserved_bytes;
  return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes) {
  const auto lock = lock_machine();
  pool->reserved_bytes = std::clamp(kept_bytes, pool->used_bytes, pool->reserved_bytes);
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void** block, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  const auto lock = lock_machine();
  if (const Fault fault = check_stream(stream)) return report(fault);
  EmulatedCard& card = stream->card;
  if (pool != &card.pool) return report({cudaErrorInvalidValue, "emulated: another card's pool"});
  const bool fits = bytes <= card.properties.totalGlobalMem - pool->used_bytes;
  std::byte* const start = fits ? card.memory.map(bytes) : nullptr;
  if (start == nullptr) return report({cudaErrorMemoryAllocation, "emulated: out of memory"});
  pool->used_bytes += bytes;
  pool->reserved_bytes = std::max(pool->reserved_bytes, pool->used_bytes);
  *block = start;
  // The block is the stream's only from here on: what another stream wrote sooner is lost.
  stream->push([&card, start, bytes] {
    if (card.memory.holds({start, bytes})) poison(start, start + bytes);
  });
  return cudaSuccess;
}

cudaError_t cudaFreeAsync(void* block, cudaStream_t stream) {
  const auto lock = lock_machine();
  if (const Fault fault = check_stream(stream)) return report(fault);
  if (!stream->card.memory.is_block(block)) return report(kOutside);
  stream->push([&card = stream->card, block] {
    if (!card.memory.is_block(block)) {
      return record(card, {cudaErrorInvalidValue, "emulated: a block was freed twice"});
    }
    card.pool.used_bytes -= card.memory.unmap(block);
  });
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** block, size_t bytes, unsigned /*flags*/) {
  *block = std::malloc(bytes);
  return *block != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return queue_library_call(stream,
                            {{target, kind == cudaMemcpyDeviceToHost ? 0 : bytes},
                             {source, kind == cudaMemcpyHostToDevice ? 0 : bytes}},
                            [=] { std::memcpy(target, source, bytes); });
}

cudaError_t cudaMemsetAsync(void* target, int byte, size_t bytes, cudaStream_t stream) {
  return queue_library_call(stream, {{target, bytes}}, [=] { std::memset(target, byte, bytes); });
}
