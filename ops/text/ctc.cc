#include "core/slots/ctc.h"
#include "ops/staging.h"

namespace ndops {

DECLARE_OP(ctc_greedy_decode)
    .family("strings")
    .doc(
        "Reads the tokens off the scores of a CTC model, such as a text recogniser's.\n\n"
        "It takes the best class of each step as argmax does, merges repeats and drops blanks.")
    .input("scores", "[batch, step, class]: probabilities, their logarithms or logits.")
    .optional_input("lengths", "[batch]: how many steps of each sequence count. If absent, all.")
    .attr("blank", 0, "The class that stands for no token; a negative one counts from the end.")
    .attr("merge_repeated", true, "Whether neighbouring steps of one class give one token.")
    .output("tokens", "[batch, step]: each sequence's classes, filled up with -1.")
    .output("counts", "[batch]: how many tokens each has.")
    .output("token_scores",
            "[batch, step]: the score at each token's first step, filled up with 0.")
    .output("path_scores", "[batch]: the sum of the best scores of all steps that count.")
    .composed_of({"argmax", "gather_elements"})
    .helper(helpers::collapse_paths)
    .helper(helpers::convert);

DECLARE_TYPES(ctc_greedy_decode) {
  types.allow("scores", kFloats).allow("lengths", kIndices);
  types.allow("tokens", {DType::int32}).allow("counts", {DType::int32});
  types.allow("token_scores", {DType::float32}).allow("path_scores", {DType::float32});
}

DECLARE_SHAPE_FN(ctc_greedy_decode) {
  const Shape& scores = op.input("scores").shape;
  REQUIRE_TRUE(scores.size() == 3 && std::max(scores[1], scores[2]) <= INT32_MAX,
               "scores must be [batch, step, class], with fewer than 2^31 steps and classes, got "
               "shape {}",
               scores);
  REQUIRE_TRUE(!op.has_input("lengths") || op.input("lengths").shape == Shape{scores[0]},
               "lengths must have shape [{}], got {}", scores[0], op.input("lengths").shape);
  const auto blank = op.attr<int64_t>("blank");
  REQUIRE_TRUE(blank >= -scores[2] && blank < scores[2],
               "blank must be one of the {} classes, got {}", scores[2], blank);
  op.set_output("tokens", DType::int32, {scores[0], scores[1]});
  op.set_output("counts", DType::int32, {scores[0]});
  op.set_output("token_scores", DType::float32, {scores[0], scores[1]});
  op.set_output("path_scores", DType::float32, {scores[0]});
}

OP_IMPL(ctc_greedy_decode) {
  const LaunchContext& launch = op.launch();
  const Tensor& scores = op.input("scores");
  const int64_t steps = scores.dim(1);
  const Tensor lengths = dense_input_as(op, "lengths", DType::int64);
  if (lengths.defined()) {
    for (const int64_t length : lengths.to(Device{}, launch).to_vector<int64_t>()) {
      REQUIRE_TRUE(length >= 0 && length <= steps, "lengths must be from 0 to {}, got {}", steps,
                   length);
    }
  }
  const Tensor classes =
      call("argmax", {scores}, {{"axes", 2}, {"keep_dims", true}, {"dtype", DType::int32}},
           launch)[0]
          .contiguous(launch);
  const Tensor best = as_dtype(
      launch, call("gather_elements", {scores, classes}, {{"axis", 2}}, launch)[0], DType::float32);
  const auto blank = op.attr<int64_t>("blank");
  helpers::collapse_paths(launch,
                          {.batch = scores.dim(0),
                           .steps = steps,
                           .blank = static_cast<int32_t>(blank < 0 ? blank + scores.dim(2) : blank),
                           .merge_repeated = op.attr<bool>("merge_repeated"),
                           .classes = classes.data<int32_t>(),
                           .scores = best.data<float>(),
                           .lengths = lengths.defined() ? lengths.data<int64_t>() : nullptr,
                           .tokens = op.output("tokens").mutable_data<int32_t>(),
                           .token_scores = op.output("token_scores").mutable_data<float>(),
                           .counts = op.output("counts").mutable_data<int32_t>(),
                           .path_scores = op.output("path_scores").mutable_data<float>()});
}

}  // namespace ndops
