#include "ndops/device.h"

#include "core/cards.h"
#include "core/text.h"

namespace ndops {

std::string_view to_string(DeviceType type) {
  return type == DeviceType::cpu ? "cpu" : "cuda";
}

std::string to_string(Device device) {
  return device.is_cpu() ? "cpu" : fmt::format("{}:{}", to_string(device.type), device.index);
}

Device parse_device(std::string_view text) {
  if (text == "cpu") return {};
  if (text == "cuda") return {DeviceType::cuda, 0};
  constexpr std::string_view kPrefix = "cuda:";
  const int index =
      text.starts_with(kPrefix) ? parse_number<int>(text.substr(kPrefix.size())).value_or(-1) : -1;
  REQUIRE_TRUE(index >= 0, "'{}' is not a device; expected cpu, cuda or cuda:N", text);
  return {DeviceType::cuda, index};
}

void require_available(Device device) {
  if (device.is_cpu()) {
    REQUIRE_TRUE(device.index == 0, "the CPU's device index must be 0, got {}", device.index);
  } else {
    OpenCard::of(device);
  }
}

int device_count(DeviceType type) {
  return type == DeviceType::cpu ? 1 : OpenCard::count();
}

std::string describe(Device device) {
  require_available(device);
  return device.is_cpu() ? "the host's processor" : OpenCard::of(device).card().describe();
}

}  // namespace ndops
