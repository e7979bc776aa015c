#pragma once

#include <cstdint>
#include <string_view>

#include "formats/samediff/flat_graph.h"

// Which op a node is. Each answer is the name that libnd4j's own sources give it, or empty.

namespace ndops::samediff {

/// The number by which libnd4j knows a custom op.
int64_t name_hash(std::string_view name);

/// By hash, or else by name or synonym. Ops without a rule may not be found.
std::string_view custom_op_name(const Operation& operation);

/// The function that a legacy op applies, such as "Sqrt" or "Add". Its type says how.
std::string_view legacy_function_name(const Operation& operation);

}  // namespace ndops::samediff
