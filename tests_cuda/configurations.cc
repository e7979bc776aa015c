// Runs on the plug-in that NDOPS_CUDA_LIBRARY names; else on a GPU where the real plug-in is built
// and finds one; else emulated. The first line of the output says which.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

constexpr const char* kPluginVariable = "NDOPS_CUDA_LIBRARY";

/// A process loads one plug-in for good, so a child tries it.
bool finds_a_card() {
  const pid_t child = fork();
  if (child == 0) _exit(device_count(DeviceType::cuda) > 0 ? 0 : 1);
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0;
}

void choose_plugin() {
  if (std::getenv(kPluginVariable) != nullptr) return;
  setenv(kPluginVariable, (build_folder() / "lib/libndops_cuda.so").c_str(), 1);
  if (!finds_a_card()) setenv(kPluginVariable, emulated_plugin().c_str(), 1);
}

}  // namespace

Device tested_device() {
  return {DeviceType::cuda, 0};
}

void for_each_configuration(FunctionRef<void(const LaunchContext&)> body) {
  body({.device = tested_device()});
  SCOPED_TRACE("on a stream of its own");
  body({.device = tested_device(), .stream = make_stream(tested_device())});
}

}  // namespace ndops::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  ndops::test::choose_plugin();
  try {
    fmt::print("Testing on: {}\n", ndops::describe(ndops::test::tested_device()));
  } catch (const ndops::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
  return RUN_ALL_TESTS();
}
