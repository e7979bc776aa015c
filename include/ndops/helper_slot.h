#pragma once

#include <array>
#include <atomic>
#include <string_view>
#include <utility>

#include "ndops/launch_context.h"

namespace ndops {

/// Marks a slot that the CUDA plug-in fills, so that its ops list that device on every machine,
/// without loading the plug-in.
struct InCudaPlugin {};

/// What all helper slots share, whatever their signature.
class NDOPS_API HelperSlotBase {
 public:
  constexpr explicit HelperSlotBase(std::string_view name) : name_(name) {}
  constexpr HelperSlotBase(std::string_view name, InCudaPlugin /*mark*/)
      : name_(name), in_cuda_plugin_(true) {}

  std::string_view name() const { return name_; }
  bool is_filled(DeviceType device) const { return entry(device).load() != nullptr; }
  /// Whether it is filled, or will be once the device is in use.
  bool serves(DeviceType device) const {
    return is_filled(device) || (device == DeviceType::cuda && in_cuda_plugin_);
  }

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
  bool in_cuda_plugin_ = false;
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
