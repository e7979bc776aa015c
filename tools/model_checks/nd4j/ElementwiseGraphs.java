import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Functions of single elements, most of which are legacy ops. */
final class ElementwiseGraphs {
  private ElementwiseGraphs() {}

  static void addTo(WriteGraphs graphs) {
    functions(graphs);
    activations(graphs);
    withScalars(graphs);
    pairs(graphs);
    bits(graphs);
    conditions(graphs);
  }

  private static void functions(WriteGraphs graphs) {
    graphs.add("abs", s -> s.sd.math.abs(s.x()));
    graphs.add("asinh", s -> s.sd.math.asinh(s.x()));
    graphs.add("atan", s -> s.sd.math.atan(s.x()));
    graphs.add("ceil", s -> s.sd.math.ceil(s.x()));
    graphs.add("cos", s -> s.sd.math.cos(s.x()));
    graphs.add("cosh", s -> s.sd.math.cosh(s.x()));
    graphs.add("cube", s -> s.sd.math.cube(s.x()));
    graphs.add("erf", s -> s.sd.math.erf(s.x()));
    graphs.add("erfc", s -> s.sd.math.erfc(s.x()));
    graphs.add("exp", s -> s.sd.math.exp(s.x()));
    graphs.add("expm1", s -> s.sd.math.expm1(s.x()));
    graphs.add("floor", s -> s.sd.math.floor(s.x()));
    graphs.add("neg", s -> s.sd.math.neg(s.x()));
    graphs.add("rational_tanh", s -> s.sd.math.rationalTanh(s.x()));
    graphs.add("rectified_tanh", s -> s.sd.math.rectifiedTanh(s.x()));
    graphs.add("round", s -> s.sd.math.round(s.x()));
    graphs.add("sign", s -> s.sd.math.sign(s.x()));
    graphs.add("sin", s -> s.sd.math.sin(s.x()));
    graphs.add("sinh", s -> s.sd.math.sinh(s.x()));
    graphs.add("square", s -> s.sd.math.square(s.x()));
    graphs.add("tanh", s -> s.sd.math.tanh(s.x()));
    graphs.add("acos", s -> s.sd.math.acos(s.unit()));
    graphs.add("asin", s -> s.sd.math.asin(s.unit()));
    graphs.add("atanh", s -> s.sd.math.atanh(s.unit()));
    graphs.add("log", s -> s.sd.math.log(s.unit()));
    graphs.add("log1p", s -> s.sd.math.log1p(s.unit()));
    graphs.add("reciprocal", s -> s.sd.math.reciprocal(s.unit()));
    graphs.add("rsqrt", s -> s.sd.math.rsqrt(s.unit()));
    graphs.add("sqrt", s -> s.sd.math.sqrt(s.unit()));
    graphs.add("tan", s -> s.sd.math.tan(s.unit()));
    graphs.add("acosh", s -> s.sd.math.acosh(s.between(1, 3, 5)));
    graphs.add("log_base", s -> s.sd.math.log(s.unit(), 3));
    graphs.add("round_halves", s -> s.sd.math.round(s.whole().add(0.5)));
    graphs.add("step", s -> s.sd.math.step(s.x(), 0.5));
    graphs.add("is_nan", s -> s.sd.math.isNaN(s.sd.math.log(s.whole())));
    graphs.add("is_finite", s -> s.sd.math.isFinite(s.sd.math.log(s.whole())));
    graphs.add("is_infinite", s -> s.sd.math.isInfinite(s.sd.math.log(s.whole())));
    graphs.add("clip", s -> s.sd.math.clipByValue(s.x(), -0.5, 1));
    graphs.add("clip_tensors", s -> s.sd.clipByValue(s.x(), s.sd.constant(-1f), s.sd.constant(1f)));
    graphs.add("cast_int", s -> s.x().mul(3).castTo(DataType.INT));
    graphs.add("cast_double", s -> s.sd.math.exp(s.x().castTo(DataType.DOUBLE)));
    graphs.add("cast_bool", s -> s.whole().castTo(DataType.BOOL));
  }

  private static void activations(WriteGraphs graphs) {
    graphs.add("elu", s -> s.sd.nn.elu(s.x()));
    graphs.add("gelu", s -> s.sd.nn.gelu(s.x()));
    graphs.add("hard_sigmoid", s -> s.sd.nn.hardSigmoid(s.x()));
    graphs.add("hard_tanh", s -> s.sd.nn.hardTanh(s.x()));
    graphs.add("log_sigmoid", s -> s.sd.nn.logSigmoid(s.x()));
    graphs.add("precise_gelu", s -> s.sd.nn.preciseGelu(s.x()));
    graphs.add("selu", s -> s.sd.nn.selu(s.x()));
    graphs.add("sigmoid", s -> s.sd.nn.sigmoid(s.x()));
    graphs.add("softplus", s -> s.sd.nn.softplus(s.x()));
    graphs.add("softsign", s -> s.sd.nn.softsign(s.x()));
    graphs.add("swish", s -> s.sd.nn.swish(s.x()));
    graphs.add("crelu", s -> s.sd.nn.cReLU(s.x()));
    graphs.add("relu", s -> s.sd.nn.relu(s.x(), 0));
    graphs.add("relu_cutoff", s -> s.sd.nn.relu(s.x(), 0.5));
    graphs.add("relu6", s -> s.sd.nn.relu6(s.x().mul(5), 0));
    graphs.add("relu6_cutoff", s -> s.sd.nn.relu6(s.x().mul(5), 1));
    graphs.add("leaky_relu", s -> s.sd.nn.leakyRelu(s.x(), 0.3));
    graphs.add("prelu", s -> s.sd.nn.prelu(s.x(2, 3, 4), s.weights(3, 1), 2));
    graphs.add("prelu_shared", s -> s.sd.nn.prelu(s.x(2, 3, 4, 4), s.weights(3, 1, 1), 2, 3));
  }

  private static void withScalars(WriteGraphs graphs) {
    graphs.add("add_scalar", s -> s.sd.math.add(s.x(), 0.7));
    graphs.add("sub_scalar", s -> s.sd.math.sub(s.x(), 0.7));
    graphs.add("mul_scalar", s -> s.sd.math.mul(s.x(), 0.7));
    graphs.add("div_scalar", s -> s.sd.math.div(s.x(), 0.7));
    graphs.add("rsub_scalar", s -> s.sd.math.rsub(s.x(), 0.7));
    graphs.add("rdiv_scalar", s -> s.sd.math.rdiv(s.x(), 0.7));
    graphs.add("floor_mod_scalar", s -> s.sd.math.floorMod(s.x(), 0.7));
    graphs.add("eq_scalar", s -> s.sd.eq(s.whole(), 1));
    graphs.add("neq_scalar", s -> s.sd.neq(s.whole(), 1));
    graphs.add("gt_scalar", s -> s.sd.gt(s.whole(), 1));
    graphs.add("gte_scalar", s -> s.sd.gte(s.whole(), 1));
    graphs.add("lt_scalar", s -> s.sd.lt(s.whole(), 1));
    graphs.add("lte_scalar", s -> s.sd.lte(s.whole(), 1));
    graphs.add("scalar_max", s -> s.sd.scalarMax(s.x(), 0.7));
    graphs.add("scalar_min", s -> s.sd.scalarMin(s.x(), 0.7));
    graphs.add("scalar_set", s -> s.sd.scalarSet(s.x(), 0.7));
    graphs.add("scalar_floor_mod", s -> s.sd.scalarFloorMod(s.x(), 0.7));
    graphs.add("pow_scalar", s -> s.sd.math.pow(s.unit(), 2.5));
    graphs.add("int_add_scalar", s -> s.ints(-7, 7, 3).add(2));
    graphs.add("int_div_scalar", s -> s.ints(-7, 7, 3).div(2));
    graphs.add("double_scalar", s -> s.x().castTo(DataType.DOUBLE).mul(0.1));
  }

  private static void pairs(WriteGraphs graphs) {
    graphs.add("add", s -> s.sd.math.add(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("sub", s -> s.sd.math.sub(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("mul", s -> s.sd.math.mul(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("div", s -> s.sd.math.div(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("rsub", s -> s.sd.math.rsub(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("rdiv", s -> s.sd.math.rdiv(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("max", s -> s.sd.math.max(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("min", s -> s.sd.math.min(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("mod", s -> s.sd.math.mod(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("floor_div", s -> s.sd.math.floorDiv(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("floor_mod", s -> s.sd.math.floorMod(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("squared_difference", s -> s.sd.math.squaredDifference(s.x(2, 3, 4), s.x(3, 1)));
    graphs.add("atan2", s -> s.sd.math.atan2(s.x(), s.x()));
    graphs.add("eq", s -> s.sd.eq(s.whole(), s.whole()));
    graphs.add("neq", s -> s.sd.neq(s.whole(), s.whole()));
    graphs.add("gt", s -> s.sd.gt(s.whole(), s.whole()));
    graphs.add("gte", s -> s.sd.gte(s.whole(), s.whole()));
    graphs.add("lt", s -> s.sd.lt(s.whole(), s.whole()));
    graphs.add("lte", s -> s.sd.lte(s.whole(), s.whole()));
    graphs.add("and", s -> s.sd.math.and(s.bools(), s.bools()));
    graphs.add("or", s -> s.sd.math.or(s.bools(), s.bools()));
    graphs.add("xor", s -> s.sd.math.xor(s.bools(), s.bools()));
    graphs.add("div_int", s -> s.sd.math.div(s.ints(-7, 7, 7), s.ints(2, -2, 2)));
    graphs.add("mod_int", s -> s.sd.math.mod(s.ints(-7, 7, 7), s.ints(2, -2, 2)));
    graphs.add("floor_div_int", s -> s.sd.math.floorDiv(s.ints(-7, 7, 7), s.ints(2, -2, 2)));
    graphs.add("floor_mod_int", s -> s.sd.math.floorMod(s.ints(-7, 7, 7), s.ints(2, -2, 2)));
    graphs.add("pow", s -> s.sd.math.pow(s.unit(), s.x()));
    graphs.add("div_mixed", s -> s.x().div(s.ints(2, -2, 5, 1).castTo(DataType.FLOAT)));
    graphs.add("merge_add", s -> s.sd.math.mergeAdd(s.x(), s.x(), s.x()));
    graphs.add("merge_avg", s -> s.sd.math.mergeAvg(s.x(), s.x(), s.x()));
    graphs.add("merge_max", s -> s.sd.math.mergeMax(s.x(), s.x(), s.x()));
    graphs.add("merge_max_index", s -> s.sd.math.mergeMaxIndex(s.x(), s.x(), s.x()));
  }

  private static void bits(WriteGraphs graphs) {
    graphs.add("and_bits", s -> s.sd.bitwise.and(s.ints(77, 9), s.ints(3, 5)));
    graphs.add("or_bits", s -> s.sd.bitwise.or(s.ints(77, 9), s.ints(3, 5)));
    graphs.add("xor_bits", s -> s.sd.bitwise.xor(s.ints(77, 9), s.ints(3, 5)));
    graphs.add("left_shift_bits", s -> s.sd.bitwise.leftShift(s.ints(77, 9), s.ints(3, 5)));
    graphs.add("right_shift_bits", s -> s.sd.bitwise.rightShift(s.ints(77, 9), s.ints(3, 5)));
    graphs.add("left_shift_cyclic_bits",
        s -> s.sd.bitwise.leftShiftCyclic(s.ints(77, 9), s.ints(3, 5)));
    graphs.add("right_shift_cyclic_bits",
        s -> s.sd.bitwise.rightShiftCyclic(s.ints(77, 9), s.ints(3, 5)));
    graphs.add("bit_rotl_bits", s -> s.sd.bitwise.bitRotl(s.ints(77, 9), s.ints(3, 5)));
    graphs.add("bit_rotr_bits", s -> s.sd.bitwise.bitRotr(s.ints(77, 9), s.ints(3, 5)));
    graphs.add("bits_hamming_distance_bits",
        s -> s.sd.bitwise.bitsHammingDistance(s.ints(77, 9), s.ints(3, 5)));
  }

  private static void conditions(WriteGraphs graphs) {
    graphs.add("where", s -> s.sd.where(s.x(), s.x(), s.bools()));
    graphs.add("where_indices", s -> s.sd.where(s.bools()));
    graphs.add("match_equals", s -> s.sd.matchCondition(s.whole(), Conditions.equals(1)));
    graphs.add("match_not_equals", s -> s.sd.matchCondition(s.whole(), Conditions.notEquals(1)));
    graphs.add("match_less_than", s -> s.sd.matchCondition(s.whole(), Conditions.lessThan(1)));
    graphs.add("match_greater_than",
        s -> s.sd.matchCondition(s.whole(), Conditions.greaterThan(1)));
    graphs.add("match_less_than_or_equal",
        s -> s.sd.matchCondition(s.whole(), Conditions.lessThanOrEqual(1)));
    graphs.add("match_greater_than_or_equal",
        s -> s.sd.matchCondition(s.whole(), Conditions.greaterThanOrEqual(1)));
    graphs.add("match_abs_less_than",
        s -> s.sd.matchCondition(s.whole(), Conditions.absLessThan(1)));
    graphs.add("match_abs_greater_than",
        s -> s.sd.matchCondition(s.whole(), Conditions.absGreaterThan(1)));
    graphs.add("match_abs_less_than_or_equal",
        s -> s.sd.matchCondition(s.whole(), Conditions.absLessThanOrEqual(1)));
    graphs.add("match_abs_greater_than_or_equal",
        s -> s.sd.matchCondition(s.whole(), Conditions.absGreaterThanOrEqual(1)));
    graphs.add("replace_by_number", s -> s.sd.replaceWhere(s.x(), 9, Conditions.lessThan(0.5)));
    graphs.add("replace_by_tensor", s -> s.sd.replaceWhere(s.x(), s.x(), Conditions.lessThan(0.5)));
  }
}
