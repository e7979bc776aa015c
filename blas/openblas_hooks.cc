// What makes a single-threaded OpenBLAS fit to run inside a JVM. The linker sends its calls of
// blas_memory_alloc, blas_memory_free and getenv to the __wrap_ functions here.
//
// - Built without USE_LOCKING, as Debian's is, it hands out its working buffers with no lock, so
//   concurrent calls can share one and give wrong products. When the system refuses a buffer it
//   retries for ever, and past a fixed number of callers it prints. We supply the buffers.
// - It picks kernels by the processor's model number, and so runs its slowest on one that is newer
//   than itself. We pick them by the processor's features.

#include <strings.h>
#include <sys/mman.h>

#include <cstring>
#include <mutex>
#include <utility>

#include "blas/openblas.h"
#include "ndops/error.h"

namespace ndops::blas {
namespace {

/// OpenBLAS's BUFFER_SIZE, and its slack. This is address space: a call touches only as much as
/// its packed panels need, so it is not counted in the memory budget.
constexpr size_t kBufferBytes = (size_t{128} << 20) + 4096;

/// An idle buffer holds the address of the next.
std::mutex idle_mutex;
void* idle_buffers = nullptr;

thread_local void* current_buffer = nullptr;

void* take_buffer() {
  if (const std::lock_guard lock(idle_mutex); idle_buffers != nullptr) {
    return std::exchange(idle_buffers, *static_cast<void**>(idle_buffers));
  }
  void* const buffer = mmap(nullptr, kBufferBytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (buffer == MAP_FAILED) {
    fail(ErrorCode::out_of_memory, "the system refused {} bytes of address space for OpenBLAS",
         kBufferBytes);
  }
  return buffer;
}

void give_back(void* buffer) {
  const std::lock_guard lock(idle_mutex);
  *static_cast<void**>(buffer) = std::exchange(idle_buffers, buffer);
}

/// The best kernels that the processor runs, or lesser ones if `wanted` names them.
const char* choose_kernels(const char* wanted) {
#ifdef __x86_64__
  const auto wants = [&](const char* name) {
    return wanted != nullptr && strcasecmp(wanted, name) == 0;
  };
  if (wants("Prescott")) return "Prescott";
  __builtin_cpu_init();  // This runs while the library loads.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return "Prescott";
  const bool has_avx512 = __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
  return has_avx512 && !wants("Haswell") ? "SkylakeX" : "Haswell";
#else
  return wanted;
#endif
}

}  // namespace

OpenBlas::OpenBlas() : outer_buffer_(std::exchange(current_buffer, take_buffer())) {}

OpenBlas::~OpenBlas() {
  give_back(std::exchange(current_buffer, outer_buffer_));
}

// NOLINTBEGIN(readability-identifier-naming): the linker sets these names.
extern "C" {

void* __wrap_blas_memory_alloc(int /*position*/) {
  return current_buffer;
}

void __wrap_blas_memory_free(void* /*buffer*/) {}

const char* __real_getenv(const char* name);

/// Other OPENBLAS_ settings are meant for other copies, and could make this one print.
const char* __wrap_getenv(const char* name) {
  if (std::strcmp(name, "OPENBLAS_CORETYPE") == 0) return choose_kernels(__real_getenv(name));
  return std::string_view(name).starts_with("OPENBLAS_") ? nullptr : __real_getenv(name);
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace ndops::blas
