#include <array>
#include <unordered_map>

#include "core/text.h"
#include "formats/samediff/node.h"
#include "formats/samediff/op_names.h"

namespace ndops::samediff {
namespace {

/// Each is name:synonym:synonym...
constexpr std::string_view kSynonyms =
    "apply_sgd:ApplyGradientDescent assign:set:copy avgpool2d:AvgPool2D:AvgPool:avgpool "
    "betainc:BetaInc:betaInc biasadd:bias_add bitcast:BitCast cast:Cast clipbyvalue:ClipByValue "
    "clone_list:TensorArrayIdentityV3:tensorarrayidentityv3 "
    "concat:ParallelConcat:concat_v2:concatv2 "
    "create_list:TensorArrayV3:tensorarrayv3:TensorArrayCreateV3:tensorarraycreatev3 "
    "diag:MatrixDiag diag_part:DiagPart divide:Div eq_scalar:Equals equals:equal "
    "fake_quant_with_min_max_vars:fake_quant_with_min_max_args "
    "fake_quant_with_min_max_vars_per_channel:fake_quant_with_min_max_args_per_channel "
    "fill_as:filllike:fill_like Floor:floor gather_list:TensorArrayGatherV3:tensorarraygatherv3 "
    "gte_scalar:GreaterOrEquals:greaterOrEquals identity:linear "
    "invert_permutation:InvertPermutation ismax:IsMax Log1p:log1p "
    "lrn:local_response_normalization lstsq:MatrixSolveLs lte_scalar:LessOrEquals:lessorequals "
    "matmul:mMul:mmul:gemm:gemv:dot matrix_band_part:band_part matrix_set_diag:MatrixSetDiag "
    "maxpool2d:MaxPool2D:MaxPool:maxpool mergeadd:mergesum:add_n:addn:accumulaten:accumulate_n "
    "mergemax:MergeMax mergemaxindex:MergeMaxIndex multiply:Mul neq_scalar:NotEquals:notequals "
    "pnormpool2d:PnormPool2D:PnormPool:pnormpool polygamma:polyGamma:PolyGamma "
    "random_normal:randomnormal read_list:TensorArrayReadV3:tensorarrayreadv3 realdiv:RealDiv "
    "reshapeas:reshape_as "
    "reverse:reverse_v2 reversedivide:RDiv reversesubtract:RSub scatter_add:ScatterAdd "
    "scatter_div:ScatterDiv scatter_list:TensorArrayScatterV3:tensorarrayscatterv3 "
    "scatter_max:ScatterMax scatter_min:ScatterMin scatter_mul:ScatterMul scatter_sub:ScatterSub "
    "scatter_upd:ScatterUpdate scatter_update:scatterupdate shape_of:shape shapes_of:shape_n "
    "size_list:TensorArraySizeV3:tensorarraysizev3 "
    "split_list:TensorArraySplitV3:tensorarraysplitv3 squaredsubtract:squareddifference "
    "stack:pack:Pack stack_list:TensorArrayConcatV3:tensorarrayconcatv3 "
    "stop_gradient:StopGradient strided_slice:stridedslice subtract:Sub:sub tensormmul:tensordot "
    "unstack:unpack upsampling2d:upsampling write_list:TensorArrayWriteV3:tensorarraywritev3 "
    "zeros_as:zeroslike:zeros_like zeta:Zeta";

/// A number for each byte, from an xorshift generator.
constexpr std::array<uint64_t, 256> kByteCodes = [] {
  std::array<uint64_t, 256> codes{};
  uint64_t state = 0x544B2FBACAAF1684;
  for (uint64_t& code : codes) {
    for (int round = 0; round < 31; ++round) {
      state ^= state >> 7;
      state ^= state << 11;
      state ^= state >> 10;
    }
    code = state;
  }
  return codes;
}();

}  // namespace

int64_t name_hash(std::string_view name) {
  constexpr uint64_t kMultiplier = 7664345821815920749;
  uint64_t hash = 0xBB40E64DA205B064;
  for (const char letter : name) {
    // As two bytes, of which the high one is 0.
    hash = (hash * kMultiplier) ^ kByteCodes[static_cast<uint8_t>(letter)];
    hash = (hash * kMultiplier) ^ kByteCodes[0];
  }
  return static_cast<int64_t>(hash);
}

std::string_view custom_op_name(const Operation& operation) {
  static const auto kByHash = [] {
    std::unordered_map<int64_t, std::string_view> names;
    for (const auto& [name, rule] : Rules::entries()) names.emplace(name_hash(name), name);
    for (const std::string_view entry : split(kSynonyms, ' ')) {
      const std::vector<std::string_view> all = split(entry, ':');
      for (const std::string_view name : all) names.emplace(name_hash(name), all[0]);
    }
    return names;
  }();
  auto found = kByHash.find(operation.number);
  if (found == kByHash.end()) found = kByHash.find(name_hash(operation.op_name));
  return found == kByHash.end() ? "" : found->second;
}

}  // namespace ndops::samediff
