#pragma once

#include <string>
#include <vector>

#include "ndops/function_ref.h"
#include "ndops/op_def.h"

namespace ndops {

/// Adds `op`, unless its builder found a `fault` or it has one of its own.
void register_op(OpDef op, std::string fault);

/// "name: fault" for each op that was left out.
std::vector<std::string> registration_faults();

struct Registrations {
  std::vector<const OpDef*> ops;
  /// "name: fault".
  std::vector<std::string> faults;
};

/// What this thread registers during `load`.
Registrations registrations_during(FunctionRef<void()> load);

}  // namespace ndops
