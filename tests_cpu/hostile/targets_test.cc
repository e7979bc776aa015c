// The fuzzers' targets, on a few seeded inputs.

#include "tests_cpu/hostile/targets.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "ndops/file.h"
#include "ndops/npy.h"
#include "test_paths.h"
#include "tests_cpu/formats/file_bytes.h"
#include "tests_cpu/formats/onnx_builder.h"

namespace ndops::test {
namespace {

auto target_called(std::string_view name) {
  return std::ranges::find(fuzz_targets(), name, &FuzzTarget::name)->feed;
}

TEST(FuzzTargets, ServeOrRefuseSpoiltCallsOfAnyOp) {
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string decisions(random.integer(20, 80), 0);
    for (char& byte : decisions) byte = static_cast<char>(random.bits());
    ASSERT_NO_THROW(call_spoilt_op(decisions)) << "trial " << trial;
  }
}

TEST(FuzzTargets, ServeOrRefuseSpoiltFiles) {
  using namespace onnx;
  const Tensor picture = Random(1).tensor(DType::uint8, {9, 11, 3}, 0, 255);
  const std::vector<std::pair<std::string_view, std::string>> seeds{
      {"onnx",
       model(input("x", kFloat, {"1", "1", "4", "n"}) +
             node("MaxPool", {"x"}, {"y"}, ints_attr("kernel_shape", {2, 2})) + outputs({"y"}))},
      {"ndg", as_string(read_file(NDOPS_TESTS_FOLDER "/stored/0.1/control_flow.ndg"))},
      {"npy", as_string(encode_npy(picture))},
      {"picture", as_string(call("encode_image", {picture}, {{"format", "jpeg"}})[0])},
      {"text", "size=3x3 stride=2x2 pad=1_1x0_-1 rhs_dilate=2x2"},
  };
  for (const auto& [name, seed] : seeds) {
    const auto feed = target_called(name);
    EXPECT_NO_THROW(read_mutations(seed, [&](const std::string& bytes) { feed(bytes); })) << name;
  }
}

}  // namespace
}  // namespace ndops::test
