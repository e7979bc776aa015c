#include "formats/tensorflow/output_names.h"

#include <algorithm>
#include <map>

#include "core/text.h"
#include "ndops/error.h"

namespace ndops::tensorflow {
namespace {

/// Ops with several outputs, and their names. A rule for another such op needs a line here.
constexpr std::pair<std::string_view, std::string_view> kOutputs[] = {
    {"ApproxTopK TopK TopKV2", "values indices"},
    {"BatchSelfAdjointEigV2 SelfAdjointEigV2", "e v"},
    {"BatchSvd Svd", "s u v"},
    {"BlockLSTM BlockLSTMV2 LSTMBlockCell", "i cs f o ci co h"},
    {"CTCGreedyDecoder", "decoded_indices decoded_values decoded_shape log_probability"},
    {"CTCLoss CTCLossV2", "loss gradient"},
    {"CombinedNonMaxSuppression", "nmsed_boxes nmsed_scores nmsed_classes valid_detections"},
    {"FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
     "y batch_mean batch_variance reserve_space_1 reserve_space_2 reserve_space_3"},
    {"GRUBlockCell", "r u c h"},
    {"ListDiff", "out idx"},
    {"LogMatrixDeterminant", "sign log_abs_determinant"},
    {"Lu", "lu p"},
    {"MaxPoolWithArgmax", "output argmax"},
    {"Merge RefMerge", "output value_index"},
    {"NonMaxSuppressionV4", "selected_indices valid_outputs"},
    {"NonMaxSuppressionV5", "selected_indices selected_scores valid_outputs"},
    {"Qr", "q r"},
    {"QuantizeV2", "output output_min output_max"},
    {"RaggedRange", "rt_nested_splits rt_dense_values"},
    {"RefSwitch Switch", "output_false output_true"},
    {"SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits", "loss backprop"},
    {"StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg", "key counter alg"},
    {"TensorArrayConcatV3", "value lengths"},
    {"TensorArrayV3", "handle flow"},
    {"TensorListConcat TensorListConcatV2", "tensor lengths"},
    {"TensorListPopBack", "output_handle tensor"},
    {"Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2", "y idx count"},
};

}  // namespace

int output_position(std::string_view op, std::string_view output) {
  static const auto kNamesByOp = [] {
    std::map<std::string_view, std::vector<std::string_view>> names;
    for (const auto& [ops, outputs] : kOutputs) {
      for (const std::string_view each : split(ops, ' ')) names[each] = split(outputs, ' ');
    }
    return names;
  }();
  const auto entry = kNamesByOp.find(op);
  if (entry == kNamesByOp.end()) return 0;
  const auto found = std::ranges::find(entry->second, output);
  REQUIRE_TRUE(found != entry->second.end(), "{} has no output '{}'", op, output);
  return static_cast<int>(found - entry->second.begin());
}

}  // namespace ndops::tensorflow
