#pragma once

#include "ndops/helper_slot.h"
#include "ndops/tensor.h"

namespace ndops::helpers {

/// `texts` is contiguous and `delimiter` not empty. Once it knows how many pieces there are, it
/// asks for a vector of as many strings, and for int64 [pieces, rank of texts + 1].
NDOPS_API inline constinit HelperSlot<void(const Tensor& texts, std::string_view delimiter,
                                           FunctionRef<Tensor(int64_t)> allocate_pieces,
                                           FunctionRef<Tensor(int64_t)> allocate_indices)>
    split_strings{"split_strings"};

}  // namespace ndops::helpers
