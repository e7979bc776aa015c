// Rules that lead to one op are checked on that op's record, with libnd4j's positional arguments.

#include "tests_cpu/formats/samediff_builder.h"
#include "tests_cpu/table/op_table.h"

namespace ndops::test {
namespace {

using Arguments = SameDiffBuilder::Arguments;

Tensor narrowed(const Tensor& x) {
  return x.dtype() == DType::float64 ? tensor_of(DType::float32, x.shape(), values_of(x)) : x;
}

/// `order` lists the record's inputs as the node takes them, if that is not as they are.
void check_record(const std::string& name, Arguments arguments = {}, std::vector<int> order = {},
                  int number = 0) {
  SCOPED_TRACE(name);
  const OpCase record = op_table().at(find_op(name).name)().at(number);
  SameDiffBuilder builder;
  std::vector<samediff::Id> inputs;
  const size_t count = order.empty() ? record.inputs.size() : order.size();
  inputs.reserve(count);
  for (size_t k = 0; k < count; ++k) {
    inputs.push_back(builder.constant(narrowed(record.inputs.at(order.empty() ? k : order[k]))));
  }
  arguments.outputs = static_cast<int>(record.expected.size());
  builder.node(name, inputs, arguments);
  const std::vector<Tensor> results = Model(builder.load()).run({});
  ASSERT_EQ(results.size(), record.expected.size());
  for (size_t k = 0; k < results.size(); ++k) {
    EXPECT_TRUE(matches(narrowed(results[k]), narrowed(record.expected[k]), 1e-5)) << k;
  }
}

TEST(SameDiffRules, RecurrentOpsGiveTheirRecords) {
  for (const char* name : {"sru", "sru_bi", "sruCell", "gru", "static_rnn", "dynamic_rnn",
                           "static_bidirectional_rnn", "dynamic_bidirectional_rnn"}) {
    check_record(name);
  }
  check_record("lstmCell", {{1, 1}, {0.4, 0.1, 1}});
  check_record("lstm", {{1, 1}, {0, 0, 1}});
  check_record("lstm", {{0, 0}, {0, 0, 0}}, {0, 1, 2, 3, 4, 0, 0, 7}, 1);
  check_record("lstmLayerCell", {{2, 0, 0}, {0}, {1, 0}});
}

TEST(SameDiffRules, OtherOpsGiveTheirRecords) {
  check_record("dot_product_attention", {{1, 1}});
  check_record("multi_head_dot_product_attention", {{1, 1}});
  check_record("fused_batch_norm", {{0, 1}, {0.01}});
  check_record("batched_gemm", {{112, 1}}, {0, 0, 1, 2}, 1);
  check_record("sqrtm");
  check_record("weighted_cross_entropy_with_logits");
  check_record("log_poisson_loss", {{0, 1}});
  check_record("norm", {.floats = {2}}, {}, 1);
  check_record("percentile", {{0}, {1, 1, 0}}, {}, 3);
  check_record("histogram", {{3}});
  check_record("choose", {{3}, {1}});
  check_record("clipbyavgnorm", {.floats = {1}});
  check_record("clip_by_global_norm", {.floats = {3}});
  check_record("evaluate_reduction_shape");
  check_record("is_numeric_tensor");
}

}  // namespace
}  // namespace ndops::test
