#pragma once

#include <string_view>

#include "formats/import/emitter.h"

// What the formats' elementwise rules share.

namespace ndops::importer {

/// `y` with as many axes of one appended as make its first axis broadcast along `axis` of `x`.
Value aligned_at(const Emitter& emitter, Value y, Value x, int64_t axis);

/// One or more operands, combined from the left by a binary op. Rewrites match such chains.
Value folded(const Emitter& emitter, std::string_view op, const Values& operands);

}  // namespace ndops::importer
