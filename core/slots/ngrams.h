#pragma once

#include <memory>
#include <span>

#include "ndops/helper_slot.h"
#include "ndops/op_context.h"

namespace ndops {

/// A validated vocabulary of n-grams and how to count them; the op tf_idf explains the fields.
struct NgramSpec {
  std::span<const int64_t> starts;
  std::span<const int64_t> columns;
  std::span<const double> weights;
  int64_t min_length;
  int64_t max_length;
  int64_t max_skip;
  bool binary;
};

class NgramCounter : public Kernel {
 public:
  /// `tokens` is [rows, n] in the pool's dtype and `counts` float32 [rows, width], both contiguous.
  virtual void run(const LaunchContext& context, const Tensor& tokens,
                   const Tensor& counts) const = 0;
};

namespace helpers {

/// `pool` is a contiguous vector of int64 or strings. The counter keeps no reference to either.
NDOPS_API inline constinit HelperSlot<std::shared_ptr<const NgramCounter>(const NgramSpec& spec,
                                                                          const Tensor& pool)>
    prepare_ngram_counter{"ngram_counter"};

}  // namespace helpers
}  // namespace ndops
