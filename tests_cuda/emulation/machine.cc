// Cards, errors, streams and events.

#include "machine.h"

#include <array>
#include <cstdlib>
#include <limits>
#include <map>
#include <thread>
#include <utility>

#include "block.h"

namespace ndops::emulation {
namespace {

/// Not thread_local, which is where shared memory lives.
struct HostThread {
  EmulatedCard* card = &card_at(0);
  Fault last_fault{};
  cudaError_t unread = cudaSuccess;
};

HostThread& host_thread() {
  static auto* const threads = new std::map<std::thread::id, HostThread>;
  return (*threads)[std::this_thread::get_id()];
}

cudaError_t finish(EmulatedCard& card, Queue* stream, size_t count) {
  if (stream != nullptr) stream->run_until(count);
  return report(std::exchange(card.fault, {}));
}

}  // namespace

std::unique_lock<std::mutex> lock_machine() {
  static std::mutex mutex;
  return std::unique_lock(mutex);
}

EmulatedCard& card_at(int index) {
  constexpr size_t kShared = 48 << 10;
  constexpr int kMostBlocks = std::numeric_limits<int>::max();
  // On the second card, small tensors already take kernels past the grid's limit.
  static auto* const cards = new std::array<EmulatedCard, kCardCount>{
      EmulatedCard{{"emulated card (no GPU)",
                    size_t{16} << 30,
                    kShared,
                    kMaxBlockThreads,
                    {kMostBlocks, 1, 1},
                    9,
                    0,
                    4}},
      EmulatedCard{{"emulated card with a grid of 3 blocks (no GPU)",
                    size_t{256} << 20,
                    kShared,
                    kMaxBlockThreads,
                    {3, 1, 1},
                    7,
                    5,
                    1}}};
  return (*cards)[index];
}

EmulatedCard*& current_card() {
  return host_thread().card;
}

void Queue::push(std::function<void()> work) {
  // Memory is freed in its turn too, so the backlog must be bounded.
  constexpr size_t kMostPending = 256;
  if (pending.size() >= kMostPending) run_until(end());
  pending.push_back(std::move(work));
}

void Queue::run_until(size_t count) {
  static int depth = 0;
  if (started >= count) return;
  if (depth++ == 0) card.memory.set_accessible(true);
  while (started < count) {
    const std::function<void()> work = std::move(pending.front());
    pending.pop_front();
    ++started;
    work();
  }
  if (--depth == 0) card.memory.set_accessible(false);
}

cudaError_t report(Fault fault) {
  if (fault) {
    host_thread().last_fault = fault;
    host_thread().unread = fault.status;
  }
  return fault.status;
}

Fault check_stream(cudaStream_t stream) {
  if (stream != nullptr && &stream->card == current_card()) return {};
  return {cudaErrorInvalidResourceHandle, "emulated: the stream is not one of the current card's"};
}

void record(EmulatedCard& card, Fault fault) {
  if (!card.fault) card.fault = fault;
}

}  // namespace ndops::emulation

using namespace ndops::emulation;

cudaError_t cudaDriverGetVersion(int* version) {
  const char* given = std::getenv("NDOPS_EMULATED_DRIVER");
  *version = given != nullptr ? static_cast<int>(std::strtol(given, nullptr, 10)) : CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  const auto lock = lock_machine();
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver < CUDART_VERSION) return report({cudaErrorInsufficientDriver, "emulated: old driver"});
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && *visible == '\0')
    return report({cudaErrorNoDevice, "emulated: no card"});
  *count = kCardCount;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  const auto lock = lock_machine();
  if (device < 0 || device >= kCardCount) {
    return report({cudaErrorInvalidDevice, "emulated: no such card"});
  }
  current_card() = &card_at(device);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (device < 0 || device >= kCardCount) return cudaErrorInvalidDevice;
  *properties = card_at(device).properties;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  const auto lock = lock_machine();
  for (Queue* stream : current_card()->streams) stream->run_until(stream->end());
  return finish(*current_card(), nullptr, 0);
}

cudaError_t cudaGetLastError() {
  const auto lock = lock_machine();
  return std::exchange(host_thread().unread, cudaSuccess);
}

const char* cudaGetErrorString(cudaError_t status) {
  const auto lock = lock_machine();
  const Fault& last = host_thread().last_fault;
  return last.status == status ? last.text : "emulated: an argument is invalid";
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const auto lock = lock_machine();
  *stream = current_card()->streams.emplace_back(new Queue{*current_card()});
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto lock = lock_machine();
  return finish(stream->card, stream, stream->end());
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const auto lock = lock_machine();
  if (&event->card != &stream->card) {
    return report({cudaErrorInvalidValue, "emulated: waits across cards are not emulated"});
  }
  if (event->stream != nullptr) {
    stream->push([other = event->stream, count = event->position] { other->run_until(count); });
  }
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  const auto lock = lock_machine();
  *event = new Event{*current_card()};
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const auto lock = lock_machine();
  if (&event->card != &stream->card) {
    return report({cudaErrorInvalidResourceHandle, "emulated: the event is another card's"});
  }
  event->stream = stream;
  event->position = stream->end();
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const auto lock = lock_machine();
  return finish(event->card, event->stream, event->position);
}
