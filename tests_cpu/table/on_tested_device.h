#pragma once

#include "tests_cpu/table/literals.h"

namespace ndops::test {

/// Gives `check` the op's results, on the host, from each configuration of the tested device.
inline void for_each_result(std::string_view op, std::vector<Tensor> inputs,
                            const Attributes& attributes,
                            FunctionRef<void(const std::vector<Tensor>&)> check) {
  for (Tensor& input : inputs) input = input.to(tested_device());
  for_each_configuration([&](const LaunchContext& context) {
    std::vector<Tensor> results = call(find_op(op), inputs, attributes, context);
    for (Tensor& result : results) result = result.to(Device{});
    check(results);
  });
}

inline void expect_everywhere(std::string_view op, const OpCase& record) {
  for_each_result(op, record.inputs, record.attributes, [&](const std::vector<Tensor>& results) {
    for (size_t i = 0; i < record.expected.size(); ++i) {
      EXPECT_TRUE(matches(results.at(i), record.expected[i], record.tolerance))
          << op << ", output " << i;
    }
  });
}

inline Tensor vector_of(DType dtype, const std::vector<double>& values) {
  return tensor_of(dtype, {std::ssize(values)}, values);
}

}  // namespace ndops::test
