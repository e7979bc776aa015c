#pragma once

#include <map>
#include <string>
#include <vector>

#include "tests_cpu/support/support.h"

// The one table of op records. Every op has one, and op_table_test.cc drives each through views,
// supplied outputs, SIMD targets, thread counts, other dtypes and malformed calls.

namespace ndops::test {

/// A valid call and what it must give.
struct OpCase {
  std::vector<Tensor> inputs;
  Attributes attributes;
  /// Worked out by hand or by a plain reference, never by the op.
  std::vector<Tensor> expected;
  /// The largest absolute error.
  double tolerance = 0;
};

/// By op name.
inline std::map<std::string, std::vector<OpCase> (*)()>& op_table() {
  static std::map<std::string, std::vector<OpCase> (*)()> table;
  return table;
}

}  // namespace ndops::test

/// The body returns the op's cases.
#define OP_CASES(name)                                   \
  static std::vector<OpCase> cases_of_##name();          \
  [[maybe_unused]] static const bool listed_##name =     \
      op_table().emplace(#name, cases_of_##name).second; \
  static std::vector<OpCase> cases_of_##name()
