#include "ops/random/seeded.h"

#include "ops/index/indices.h"

namespace ndops {

void declare_seed(OpBuilder& builder) {
  uses_index_helpers(builder)
      .family("random")
      .required_attr<int64_t>("seed", "The generator's key. The same seed gives the same numbers.")
      .attr("counter", IntList{0, 0},
            "The low and the high half of the generator's first counter. Each high half gives "
            "other numbers for one seed.")
      .attribute_input("seed")
      .attribute_input("counter")
      .helper(helpers::draw);
}

Philox generator_of(const OpArguments& op) {
  const auto& counter = op.attr<IntList>("counter");
  REQUIRE_TRUE(counter.size() == 2, "counter must be 2 numbers, got {}", counter.size());
  return {static_cast<uint64_t>(op.attr<int64_t>("seed")), static_cast<uint64_t>(counter[0]),
          static_cast<uint64_t>(counter[1])};
}

Tensor drawn(const LaunchContext& context, const Draw& draw, DType dtype, const Shape& shape,
             const Tensor& parameters) {
  Tensor result = Tensor::empty(dtype, shape, context.device);
  if (result.size() > 0) helpers::draw(context, draw, parameters, result);
  return result;
}

}  // namespace ndops
