#include "cli/commands.h"
#include "ndops/op_def.h"
#include "ndops/runtime.h"

namespace ndops::cli {
namespace {

std::string availability(Device device) {
  try {
    return "available: " + describe(device);
  } catch (const Error& error) {
    return error.what();
  }
}

template <class Value>
void print_fact(std::string_view name, const Value& value) {
  fmt::print("{:<15}{}\n", name, value);
}

}  // namespace

void doctor_command() {
  print_fact("version", version());
  print_fact("ops", all_ops().size());
  print_fact("SIMD target", simd_target());
  print_fact("threads", default_thread_count());
  print_fact("memory budget", fmt::format("{} MiB", memory_stats().budget_bytes >> 20));
  for (int k = 0; k < kDeviceTypeCount; ++k) {
    const auto type = static_cast<DeviceType>(k);
    print_fact(to_string(type), availability({type}));
    for (int index = 1; index < device_count(type); ++index) {
      print_fact(to_string(Device{type, index}), availability({type, index}));
    }
  }
}

}  // namespace ndops::cli
