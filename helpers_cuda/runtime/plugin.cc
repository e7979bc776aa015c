#include "helpers_cuda/runtime/plugin.h"

#include <utility>

#include "helpers_cuda/runtime/card.h"
#include "helpers_cuda/runtime/check.h"
#include "ndops/runtime.h"

namespace ndops::cuda {
namespace {

constinit const Registration* registrations = nullptr;

int count_cards() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "ask for the driver's version");
  if (driver == 0) fail(ErrorCode::unsupported, "no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    fail(ErrorCode::unsupported, "the NVIDIA driver is for CUDA {}.{}, but the plug-in needs {}",
         driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  }
  if (status != cudaErrorNoDevice) check(status, "count the cards");
  if (count == 0) fail(ErrorCode::unsupported, "the NVIDIA driver sees no card");
  return count;
}

int start() {
  const int count = count_cards();
  for (const Registration* helper = registrations; helper != nullptr; helper = helper->next) {
    // Else what an op says of its devices would change when the plug-in loads.
    if (!helper->slot.serves(DeviceType::cuda)) {
      fail(ErrorCode::internal, "the slot {} is not marked InCudaPlugin", helper->slot.name());
    }
    helper->fill();
  }
  return count;
}

std::unique_ptr<Card> open_card(int index) {
  return std::make_unique<CudaCard>(index);
}

}  // namespace

Registration::Registration(const HelperSlotBase& filled_slot, void (*fill_slot)())
    : slot(filled_slot), fill(fill_slot), next(std::exchange(registrations, this)) {}

extern "C" NDOPS_API const Plugin* ndops_cuda_plugin_v1() {
  static constexpr Plugin kPlugin{NDOPS_VERSION, version, start, open_card};
  return &kPlugin;
}

}  // namespace ndops::cuda
