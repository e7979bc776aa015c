#pragma once

#include <filesystem>
#include <vector>

#include "tests_cpu/support/support.h"

namespace ndops::test {

/// The folder that holds bin/ and lib/, found from this program, so that it may be moved.
std::filesystem::path build_folder();
std::filesystem::path emulated_plugin();

bool is_emulated();

/// A context for each card. The second emulated one has a tiny grid.
std::vector<LaunchContext> every_card();

/// Whether the op gives on every card what it gives on the CPU. Inputs that are views of `inputs`
/// come from `view`, which is applied on each device.
testing::AssertionResult agrees_with_cpu(
    std::string_view op, const std::vector<Tensor>& inputs, const Attributes& attributes = {},
    double tolerance = 0,
    FunctionRef<Tensor(const Tensor&)> view = [](const Tensor& whole) { return whole; });

}  // namespace ndops::test
