// A process loads its plug-in once, so these run the command.

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <cstdio>

#include "ndops/npy.h"
#include "tests_cpu/formats/temporary_folder.h"
#include "tests_cuda/cards.h"

namespace ndops::test {
namespace {

using testing::HasSubstr;

class Loading : public testing::Test {
 protected:
  Loading() { save_npy(input, Tensor::of<float>({1, -2})); }

  /// What the command prints with the emulated plug-in, unless `environment` names another.
  static std::string run(std::string_view environment, std::string_view arguments, int status = 0) {
    const std::string line = fmt::format(
        "env -u CUDA_VISIBLE_DEVICES -u NDOPS_CUBLAS_LIBRARY NDOPS_CUDA_LIBRARY='{}' {} '{}' {} "
        "2>&1",
        emulated_plugin().string(), environment, (build_folder() / "bin/ndops").string(),
        arguments);
    // NOLINTNEXTLINE(bugprone-command-processor): the shell sets the environment.
    FILE* pipe = popen(line.c_str(), "r");
    std::string output;
    for (int next = 0; (next = std::fgetc(pipe)) != EOF;) output += static_cast<char>(next);
    EXPECT_EQ(pclose(pipe), W_EXITCODE(status, 0)) << output;
    return output;
  }

  std::string negate(std::string_view environment, int status) const {
    return run(environment, fmt::format("op neg '{}' --device cuda", input), status);
  }

  void expect_refusal(std::string_view environment, const std::string& cause) const {
    EXPECT_THAT(negate(environment, 1), HasSubstr(cause));
    EXPECT_THAT(run(environment, "doctor"), HasSubstr(cause));
  }

  const TemporaryFolder folder;
  const std::string input = folder / "x.npy";
};

TEST_F(Loading, SaysWhatIsMissing) {
  expect_refusal("NDOPS_CUDA_LIBRARY=/nowhere.so", "plug-in could not be loaded (/nowhere.so");
  expect_refusal("NDOPS_CUDA_LIBRARY=libm.so.6", "libm.so.6 is not a CUDA plug-in");
  expect_refusal("NDOPS_EMULATED_DRIVER=0", "no NVIDIA driver is installed");
  expect_refusal("NDOPS_EMULATED_DRIVER=12040",
                 "driver is for CUDA 12.4, but the plug-in needs 13");
  expect_refusal("CUDA_VISIBLE_DEVICES=", "the NVIDIA driver sees no card");
}

TEST_F(Loading, OnlyProductsNeedCublas) {
  const std::string_view missing = "NDOPS_CUBLAS_LIBRARY=/nowhere.so";
  EXPECT_THAT(run(missing, "doctor"), HasSubstr("cuBLAS, which matrix products need, could not"));
  EXPECT_THAT(run("NDOPS_CUBLAS_LIBRARY=libm.so.6", "doctor"), HasSubstr("lacks cublasCreate"));
  EXPECT_EQ(negate(missing, 0), run("", fmt::format("op neg '{}'", input)));
}

TEST_F(Loading, TheEmulationSaysWhatItIs) {
  EXPECT_THAT(run("", "doctor"), HasSubstr("available: emulated card (no GPU)"));
  EXPECT_THAT(run("", "doctor"), HasSubstr("cuBLAS 13.0\ncuda:1 "));
}

TEST_F(Loading, OpsListTheSameDevicesWithOrWithoutAPlugin) {
  const std::string listed = run("NDOPS_CUDA_LIBRARY=/nowhere.so", "ops --json");
  EXPECT_THAT(listed, HasSubstr(R"("devices": ["cpu", "cuda"])"));
  EXPECT_EQ(listed, run("", "ops --json"));
}

}  // namespace
}  // namespace ndops::test
