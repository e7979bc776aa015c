#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ndops/error.h"

namespace ndops {

enum class DeviceType : uint8_t { cpu = 0, cuda = 1 };
inline constexpr int kDeviceTypeCount = 2;

/// Where a tensor lives and where an op runs. The default is the CPU.
struct Device {
  DeviceType type = DeviceType::cpu;
  int index = 0;  ///< Which card; always 0 for the CPU.

  bool is_cpu() const { return type == DeviceType::cpu; }
  friend bool operator==(Device, Device) = default;
};

NDOPS_API std::string_view to_string(DeviceType type);
/// "cpu" or "cuda:0".
NDOPS_API std::string to_string(Device device);
/// Reads "cpu", "cuda" or "cuda:N".
NDOPS_API Device parse_device(std::string_view text);

/// Throws an Error that says why, unless ops can run on `device`.
NDOPS_API void require_available(Device device);
/// How many there are to use. Where that is 0, require_available() tells why.
NDOPS_API int device_count(DeviceType type);
/// What an available device is, in words, and any library that it lacks.
NDOPS_API std::string describe(Device device);

}  // namespace ndops

template <>
struct fmt::formatter<ndops::Device> : ndops::detail::ToStringFormatter<ndops::Device> {};
