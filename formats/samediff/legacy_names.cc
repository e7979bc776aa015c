#include <algorithm>

#include "core/text.h"
#include "formats/samediff/op_names.h"

namespace ndops::samediff {
namespace {

/// Each is number:function, and then :name where Java's name for it is known. Derivatives and
/// distributions are left out.
constexpr std::pair<OpType, std::string_view> kLegacyOps[] = {
    {OpType::transform_float, "1:Sqrt:sqrt 3:RSqrt:rsqrt"},
    {OpType::transform_same,
     "0:Abs:abs 1:Sign:sign 2:Ones 3:Neg:neg 4:Round:round 5:TimesOneMinus:timesoneminus "
     "6:Cube:cube 7:OneMinus:oneminus 11:Reciprocal:Reciprocal 12:Square:square "
     "13:CompareAndSetTransform 15:Identity 17:Ceiling:ceil 18:Floor:floor 19:ClipByValue "
     "21:Copy"},
    {OpType::transform_bool,
     "1:IsInf:isinf 2:IsNan:isnan 3:IsFinite:isfinite 4:IsInfOrNan "
     "5:MatchConditionBool:match_condition_transform 6:IsPositive 7:Not:bool_not 8:IsNegative"},
    {OpType::transform_strict,
     "2:ScaledTanh 3:Affine 19:Stabilize:stabilize 20:StabilizeFP16 22:Cosine:cos 23:Exp:exp "
     "24:Log:log 25:SetRange:setrange 26:Sigmoid:sigmoid 27:Sin:sin 28:SoftPlus:softplus "
     "29:Tanh:tanh 30:ACos:acos 31:ASin:asin 32:ATan:atan 33:HardTanh:hardtanh "
     "34:SoftSign:softsign 36:HardSigmoid:hard_sigmoid 37:RationalTanh:rational_tanh "
     "38:RectifiedTanh:rectified_tanh 39:Sinh:sinh 40:Cosh:cosh 41:Tan:tan 42:SELU:selu "
     "43:Swish:swish 44:Log1p:log1p 45:Erf:erf 46:ACosh:acosh 47:ASinh:asinh 48:Rint:rint "
     "49:LogSigmoid:logsigmoid 50:Erfc:erfc 51:Expm1:expm1 52:ATanh:atanh 53:GELU:gelu "
     "55:PreciseGELU:precise_gelu 57:Mish:mish"},
    {OpType::transform_any, "0:Assign:old_assign"},
    {OpType::reduce_float,
     "0:Mean:reduce_mean 1:AMean 2:Norm1:reduce_norm1 3:Norm2:reduce_norm2 "
     "4:NormMax:reduce_normmax 5:NormFrobenius 6:NormP 7:SquaredNorm:reduce_sqnorm "
     "8:Entropy:entropy 9:LogEntropy 10:ShannonEntropy:shannonentropy"},
    {OpType::reduce_same,
     "0:Sum:reduce_sum 1:Max:reduce_max 2:Min:reduce_min 3:Prod:reduce_prod 4:ASum:asum "
     "5:AMax:amax 6:AMin:amin"},
    {OpType::reduce_long,
     "0:CountNonZero:countNonZero 1:CountZero:countZero 2:MatchCondition:match_condition"},
    {OpType::reduce_bool,
     "0:Any:any 1:All:all 2:IsFinite 3:IsInfOrNan 4:IsNan:hasnan 5:IsInf:hasinf 6:IsPositive "
     "7:IsNegative"},
    {OpType::index_reduce,
     "0:IndexMax 1:IndexMin 2:IndexAbsoluteMax 3:IndexAbsoluteMin 4:FirstIndex:first_index "
     "5:LastIndex:last_index"},
    {OpType::scalar,
     "0:Add:add_scalar 1:Subtract:sub_scalar 2:Multiply:mul_scalar 3:Divide:div_scalar "
     "4:ReverseDivide:rdiv_scalar 5:ReverseSubtract:rsub_scalar 6:MaxPairwise:max_scalar 7:ELU "
     "13:MinPairwise:scalar_min 14:CopyPws:set_scalar 15:Mod 16:ReverseMod "
     "17:Remainder:remainder_scalar 18:FMod:fmod_scalar 19:TruncateDiv 20:FloorDiv 21:FloorMod "
     "22:SquaredSubtract 23:SafeDivide 24:AMaxPairwise 25:AMinPairwise 26:Atan2 27:LogicalOr "
     "28:LogicalXor 29:LogicalNot 30:LogicalAnd 31:Pow:pow 33:CompareAndSet 34:SXELogitsSmoother"
     " 35:LeakyRELU:leakyrelu 37:ReplaceNans:replace_nans 38:LogX:log_x 39:RELU:relu "
     "40:RELU6:relu6 41:Step:step 42:LstmClip 43:TruncateMod 44:SquaredReverseSubtract "
     "45:ReversePow 46:DivideNoNan 47:IGamma 48:IGammac"},
    {OpType::scalar_bool,
     "0:EqualTo:equals_scalar 1:GreaterThan:greaterthan_scalar 2:LessThan:lessthan_scalar "
     "3:Epsilon:eps_scalar 4:GreaterThanOrEqual:greaterthanorequal_scalar 5:MatchCondition "
     "6:NotEqualTo:notequals_scalar 7:And:and_scalar 8:Or:or_scalar 9:Xor:xor_scalar "
     "10:Not:not_scalar 11:LessThanOrEqual:lessthanorequal_scalar"},
    {OpType::broadcast,
     "0:Add:broadcastadd 1:Subtract:broadcastsub 2:Multiply:broadcastmul 3:Divide:broadcastdiv "
     "4:ReverseDivide:broadcastrdiv 5:ReverseSubtract:broadcastrsub 6:CopyPws:broadcastcopy "
     "7:Pow 13:MinPairwise:broadcast_min 14:MaxPairwise:broadcast_max "
     "15:AMinPairwise:broadcast_amin 16:AMaxPairwise:broadcast_amax 17:SquaredSubtract "
     "18:FloorMod 19:FloorDiv 20:ReverseMod 21:SafeDivide 22:Mod 23:TruncateDiv 26:Atan2 "
     "27:LogicalOr 28:LogicalXor 29:LogicalNot 30:LogicalAnd 31:DivideNoNan 32:IGamma 33:IGammac"},
    {OpType::broadcast_bool,
     "0:EqualTo:broadcast_equalto 1:GreaterThan:broadcast_greaterthan "
     "2:LessThan:broadcast_lessthan 3:Epsilon 4:GreaterThanOrEqual:broadcast_greaterthanorequal "
     "5:MatchCondition 6:NotEqualTo:broadcast_notequal 7:And 8:Or 9:Xor 10:Not "
     "11:LessThanOrEqual:broadcast_lessthanorequal"},
    {OpType::pairwise,
     "0:Add 1:CopyPws:copy 2:Divide 3:Multiply 4:Pow:pow_pairwise 5:ReverseSubtract 6:Subtract "
     "7:MaxPairwise:max_pairwise 8:MinPairwise:min_pairwise 9:Copy2 10:Axpy:axpy "
     "11:ReverseDivide 12:CompareAndSet 13:CompareAndReplace:car 14:Remainder:remainder "
     "15:FMod:fmod 16:Atan2 17:TruncateDiv 18:FloorDiv 19:FloorMod 20:SquaredSubtract "
     "21:ReverseMod 22:SafeDivide 23:Mod 24:RelativeError 25:BinaryRelativeError "
     "26:BinaryMinimumAbsoluteRelativeError 27:LogicalOr 28:LogicalXor 29:LogicalNot "
     "30:LogicalAnd 32:LogPoissonLoss 33:LogPoissonLossFull 34:AMaxPairwise:amax_pairwise "
     "35:AMinPairwise:amin_pairwise 36:TruncateMod 37:ReplaceNans 38:DivideNoNan 39:IGamma "
     "40:IGammac"},
    {OpType::pairwise_bool,
     "0:EqualTo 1:GreaterThan 2:LessThan 3:Epsilon:eps 4:GreaterThanOrEqual 5:MatchCondition "
     "6:NotEqualTo 7:And:and 8:Or:or 9:Xor:xor 10:Not:not 11:LessThanOrEqual"},
    {OpType::reduce_pair,
     "0:ManhattanDistance 1:EuclideanDistance 2:CosineSimilarity 3:Dot:dot "
     "4:EqualsWithEps:equals_with_eps 5:CosineDistance:cosinedistance "
     "6:JaccardDistance:jaccarddistance 7:SimpleHammingDistance:hammingdistance"},
    {OpType::summary, "0:SummaryStatsVariance:var 1:SummaryStatsStandardDeviation:std"},
    {OpType::random,
     "1:DropOut:dropout 2:DropOutInverted:dropout_inverted 4:Linspace:linspace_random"},
};

struct LegacyOp {
  OpType type;
  int64_t number;
  std::string_view function;
  std::string_view java_name;
};

const std::vector<LegacyOp>& legacy_ops() {
  static const std::vector<LegacyOp> kAll = [] {
    std::vector<LegacyOp> all;
    for (const auto& [type, entries] : kLegacyOps) {
      for (const std::string_view entry : split(entries, ' ')) {
        const std::vector<std::string_view> parts = split(entry, ':');
        all.push_back({type, parse_number<int64_t>(parts[0]).value_or(-1), parts[1],
                       parts.size() > 2 ? parts[2] : ""});
      }
    }
    return all;
  }();
  return kAll;
}

}  // namespace

std::string_view legacy_function_name(const Operation& operation) {
  // Java writes some ops with two inputs as transforms, but numbers them as pairwise.
  OpType type = operation.type;
  if (is_transform(type) && operation.inputs.size() > 1) {
    type = type == OpType::transform_bool ? OpType::pairwise_bool : OpType::pairwise;
  }
  // Numbers have changed between versions, so the name counts first.
  const std::vector<LegacyOp>& all = legacy_ops();
  auto found = std::ranges::find_if(all, [&](const LegacyOp& op) {
    return (op.type == type || (is_transform(op.type) && is_transform(type))) &&
           !op.java_name.empty() && op.java_name == operation.op_name;
  });
  if (found == all.end()) {
    found = std::ranges::find_if(
        all, [&](const LegacyOp& op) { return op.type == type && op.number == operation.number; });
  }
  return found == all.end() ? "" : found->function;
}

}  // namespace ndops::samediff
