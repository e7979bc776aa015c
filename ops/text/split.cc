#include "core/slots/strings.h"
#include "ndops/op.h"

namespace ndops {

DECLARE_OP(string_split)
    .alias("compat_string_split")
    .family("strings")
    .doc(
        "Cuts strings at each delimiter, into a sparse tensor with one more axis.\n\n"
        "Empty pieces are kept. sparse_to_dense takes the outputs as they are.")
    .input("texts", "Of any shape.")
    .input("delimiter", "One string, not empty, which must occur as a whole.")
    .output("indices", "[count, rank of texts + 1]: each piece's text, and its place in that.")
    .output("pieces", "[count].")
    .helper(helpers::split_strings);

DECLARE_TYPES(string_split) {
  types.allow("texts", {DType::string}).allow("delimiter", {DType::string});
  types.allow("indices", {DType::int64}).allow("pieces", {DType::string});
}

DECLARE_SHAPE_FN(string_split) {
  const Shape& delimiter = op.input("delimiter").shape;
  REQUIRE_TRUE(element_count(delimiter) == 1, "delimiter must be one string, got shape {}",
               delimiter);
  op.set_output("indices", DType::int64, {kUnknownSize, op.input("texts").rank() + 1});
  op.set_output("pieces", DType::string, {kUnknownSize});
}

OP_IMPL(string_split) {
  const std::string& delimiter = *op.input("delimiter").data<std::string>();
  REQUIRE_TRUE(!delimiter.empty(), "delimiter must not be empty");
  const Tensor texts = op.contiguous_input("texts");
  helpers::split_strings(
      op.launch(), texts, delimiter,
      [&](int64_t count) { return op.allocate_output("pieces", {count}); },
      [&](int64_t count) { return op.allocate_output("indices", {count, texts.rank() + 1}); });
}

}  // namespace ndops
