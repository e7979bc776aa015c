#pragma once

#include "ndops/helper_slot.h"

namespace ndops::cuda {

/// A slot and how to fill it. Loading only lists them: no slot is touched before the library has
/// seen that the plug-in is of its own release.
struct Registration {
  Registration(const HelperSlotBase& filled_slot, void (*fill_slot)());

  const HelperSlotBase& slot;
  void (*fill)();
  const Registration* next;
};

}  // namespace ndops::cuda

/// Fills `slot`, which is marked InCudaPlugin, with `function` (an unqualified name).
#define REGISTER_CUDA_HELPER(slot, function)                        \
  static const ::ndops::cuda::Registration ndops_listed_##function( \
      slot, [] { (slot).fill(::ndops::DeviceType::cuda, function); })
