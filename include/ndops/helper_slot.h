#pragma once

#include <array>
#include <atomic>
#include <string_view>
#include <utility>

#include "ndops/launch_context.h"

namespace ndops {

/// What all helper slots share, whatever their signature.
class NDOPS_API HelperSlotBase {
 public:
  constexpr explicit HelperSlotBase(std::string_view name) : name_(name) {}

  std::string_view name() const { return name_; }
  bool is_filled(DeviceType device) const { return entry(device).load() != nullptr; }

 protected:
  using ErasedFunction = void (*)();

  void store(DeviceType device, ErasedFunction function) {
    functions_[static_cast<int>(device)].store(function);
  }
  ErasedFunction load(DeviceType device) const {
    const ErasedFunction function = entry(device).load();
    if (function == nullptr) {
      fail(ErrorCode::unsupported, "{} has no {} kernel", name_, to_string(device));
    }
    return function;
  }

 private:
  const std::atomic<ErasedFunction>& entry(DeviceType device) const {
    return functions_[static_cast<int>(device)];
  }

  std::string_view name_;
  std::array<std::atomic<ErasedFunction>, kDeviceTypeCount> functions_{};
};

template <class Signature>
class HelperSlot;

/// A typed function pointer for each device. An op calls the slot like a function, and the
/// context picks the device; no device ever stands in for another.
///
///     inline constinit HelperSlot<void(const Tensor& x, const Tensor& y)> invert{"invert"};
///     void invert_on_cpu(const LaunchContext& context, const Tensor& x, const Tensor& y) { ... }
///     REGISTER_HELPER(invert, cpu, invert_on_cpu);
template <class Result, class... Args>
class NDOPS_API HelperSlot<Result(Args...)> : public HelperSlotBase {
 public:
  using Function = Result (*)(const LaunchContext&, Args...);
  using HelperSlotBase::HelperSlotBase;

  void fill(DeviceType device, Function function) {
    store(device, reinterpret_cast<ErasedFunction>(function));
  }

  Result operator()(const LaunchContext& context, Args... args) const {
    return reinterpret_cast<Function>(load(context.device.type))(context,
                                                                 std::forward<Args>(args)...);
  }
};

}  // namespace ndops

/// Fills `slot` for `device` with `function` (an unqualified name) when the library loads.
#define REGISTER_HELPER(slot, device, function)                \
  [[maybe_unused]] static const bool ndops_filled_##function = \
      ((slot).fill(::ndops::DeviceType::device, function), true)
