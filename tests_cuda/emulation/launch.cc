#include <link.h>

#include <span>

#include "block.h"
#include "machine.h"

namespace ndops::emulation {
namespace {

/// Its address tells this module's thread-local storage from that of others.
thread_local std::byte landmark;

/// Poisons this module's thread-local storage, which holds every __shared__ variable.
void poison_shared_memory() {
  const auto visit = [](dl_phdr_info* module, size_t /*size*/, void* known) {
    auto* const storage = static_cast<std::byte*>(module->dlpi_tls_data);
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type == PT_TLS && storage != nullptr && known >= storage &&
          known < storage + segment.p_memsz) {
        poison(storage, storage + segment.p_memsz);
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &landmark);
}

Fault run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  poison_shared_memory();
  gridDim = config.gridDim;
  blockDim = config.blockDim;
  const Shuffle order(gridDim.x);
  for (unsigned i = 0; i < gridDim.x; ++i) {
    blockIdx = dim3(order[i], 0, 0);
    if (const Fault fault = run_block(thread)) return fault;
  }
  return {};
}

bool is_within(dim3 size, int limit) {
  return size.x >= 1 && size.x <= static_cast<unsigned>(limit) && size.y == 1 && size.z == 1;
}

}  // namespace

cudaError_t queue_kernel(const cudaLaunchConfig_t& config,
                         std::initializer_list<const void*> pointers,
                         std::function<void()> thread) {
  const auto lock = lock_machine();
  if (const Fault fault = check_stream(config.stream)) return report(fault);
  EmulatedCard& card = config.stream->card;
  if (!is_within(config.gridDim, card.properties.maxGridSize[0]) ||
      !is_within(config.blockDim, card.properties.maxThreadsPerBlock) ||
      config.dynamicSmemBytes > card.properties.sharedMemPerBlock) {
    return report(
        {cudaErrorInvalidConfiguration, "emulated: a launch is beyond the card's limits"});
  }
  for (const void* pointer : pointers) {
    if (pointer == nullptr || card.memory.holds({pointer, 0})) continue;
    return report({cudaErrorIllegalAddress, "emulated: an argument points outside the card"});
  }
  config.stream->push([&card, config, thread = std::move(thread)] {
    record(card, run_grid(config, thread));
    record(card, card.memory.check_margins());
  });
  return cudaSuccess;
}

}  // namespace ndops::emulation
