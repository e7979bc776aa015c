#include <algorithm>

#include "core/slots/ngrams.h"
#include "ops/staging.h"

namespace ndops {
namespace {

NgramSpec spec_of(const OpArguments& op) {
  return {op.attr<IntList>("starts"),     op.attr<IntList>("columns"),
          op.attr<FloatList>("weights"),  op.attr<int64_t>("min_length"),
          op.attr<int64_t>("max_length"), op.attr<int64_t>("max_skip"),
          op.attr<bool>("binary")};
}

int64_t ngrams_in_pool(std::span<const int64_t> starts, int64_t size) {
  int64_t count = 0;
  for (int64_t length = 1; length <= std::ssize(starts); ++length) {
    const int64_t start = starts[length - 1];
    const int64_t end = length < std::ssize(starts) ? starts[length] : size;
    REQUIRE_TRUE(start >= 0 && start <= end && end <= size && (end - start) % length == 0,
                 "the tokens from {} to {} in a pool of {} are not whole {}-grams", start, end,
                 size, length);
    count += (end - start) / length;
  }
  return count;
}

Tensor as_keys(const LaunchContext& context, const Tensor& tokens) {
  return as_dtype(context, tokens, tokens.dtype() == DType::string ? DType::string : DType::int64)
      .contiguous(context);
}

}  // namespace

DECLARE_OP(tf_idf)
    .family("strings")
    .doc("Counts the n-grams of a vocabulary in sequences of tokens, and weights the counts.")
    .input("tokens", "[batch..., n].")
    .input("pool", "A vector of the vocabulary's tokens: its 1-grams, then its 2-grams, and so on.")
    .required_attr<IntList>("starts", "Where in the pool the 1-grams start, the 2-grams, ...")
    .required_attr<IntList>("columns", "For each n-gram of the pool, the column of its count.")
    .attr("weights", FloatList(), "For each n-gram, a factor such as its IDF; or none.")
    .attr("min_length", 1, "The shortest n-grams that count.")
    .attr("max_length", 1, "The longest.")
    .attr("max_skip", 0, "The tokens of an n-gram may be evenly spaced with up to so many between.")
    .attr("binary", false, "Whether each count stops at 1.")
    .output("counts", "[batch..., the greatest column + 1].")
    .prepared("pool")
    .helper(helpers::prepare_ngram_counter);

DECLARE_TYPES(tf_idf) {
  types.allow("tokens", kIndices | DTypeSet{DType::string})
      .same("pool", "tokens")
      .allow("counts", {DType::float32});
}

DECLARE_SHAPE_FN(tf_idf) {
  const NgramSpec spec = spec_of(op);
  Shape shape = op.input("tokens").shape;
  const Shape& pool = op.input("pool").shape;
  REQUIRE_TRUE(!shape.empty() && pool.size() == 1,
               "tokens must have an axis and pool be a vector, got the shapes {} and {}", shape,
               pool);
  REQUIRE_TRUE(spec.min_length >= 1 && spec.min_length <= spec.max_length,
               "the lengths must rise from 1 or above, got {} to {}", spec.min_length,
               spec.max_length);
  REQUIRE_TRUE(spec.max_skip >= 0, "max_skip must not be negative, got {}", spec.max_skip);
  const int64_t count = ngrams_in_pool(spec.starts, pool[0]);
  REQUIRE_TRUE(count == std::ssize(spec.columns), "the pool has {} n-grams, but columns has {}",
               count, spec.columns.size());
  int64_t width = 0;
  for (const int64_t column : spec.columns) {
    REQUIRE_TRUE(column >= 0, "columns must not be negative, got {}", column);
    width = std::max(width, checked_add(column, 1));
  }
  REQUIRE_TRUE(spec.weights.empty() || std::ssize(spec.weights) == count,
               "the pool has {} n-grams, but weights has {}", count, spec.weights.size());
  shape.back() = width;
  op.set_output("counts", DType::float32, shape);
}

OP_PREPARE(tf_idf) {
  return helpers::prepare_ngram_counter(op.launch(), spec_of(op),
                                        as_keys(op.launch(), op.constant("pool")));
}

OP_IMPL(tf_idf) {
  const Tensor tokens = as_keys(op.launch(), op.input("tokens"));
  const Tensor& counts = op.output("counts");
  const int64_t rows = counts.size() / counts.dim(-1);
  op.kernel<NgramCounter>().run(op.launch(), tokens.reshape({rows, tokens.dim(-1)}),
                                counts.reshape({rows, counts.dim(-1)}));
}

}  // namespace ndops
