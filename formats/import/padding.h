#pragma once

#include <string>

#include "formats/import/emitter.h"

namespace ndops::importer {

/// Adds a pad by the [rank, 2] `edges`, whose `fill` may be left out. A constant fill becomes the
/// attribute value where that holds it, so that rewrites can read it.
inline Value emit_pad(const Emitter& emitter, Value x, Value edges, Value fill,
                      const std::string& mode) {
  constexpr DTypeSet kExactInDouble =
      kFloats | DTypeSet{DType::int8, DType::uint8, DType::int16, DType::uint16, DType::int32};
  double value = 0;
  if (fill.defined() && kExactInDouble.contains(emitter.dtype(fill))) {
    if (const Tensor known = emitter.graph().evaluate(fill); known.defined()) {
      if (known.size() > 0) value = emitter.required_number(fill, "the padding's value");
      fill = Value();
    }
  }
  return emitter.op("pad", {x, fill, edges}, {{"mode", mode}, {"value", value}});
}

}  // namespace ndops::importer
