import org.nd4j.autodiff.loss.LossReduce;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Reductions, distances, losses and linear algebra. */
final class ReductionGraphs {
  private ReductionGraphs() {}

  static void addTo(WriteGraphs graphs) {
    reductions(graphs);
    distances(graphs);
    losses(graphs);
    linearAlgebra(graphs);
  }

  private static void reductions(WriteGraphs graphs) {
    graphs.add("sum_axis", s -> s.sd.sum(s.x(2, 3, 4), 1));
    graphs.add("mean_axis", s -> s.sd.mean(s.x(2, 3, 4), 1));
    graphs.add("prod_axis", s -> s.sd.prod(s.x(2, 3, 4), 1));
    graphs.add("max_axis", s -> s.sd.max(s.x(2, 3, 4), 1));
    graphs.add("min_axis", s -> s.sd.min(s.x(2, 3, 4), 1));
    graphs.add("norm1_axis", s -> s.sd.norm1(s.x(2, 3, 4), 1));
    graphs.add("norm2_axis", s -> s.sd.norm2(s.x(2, 3, 4), 1));
    graphs.add("normmax_axis", s -> s.sd.normmax(s.x(2, 3, 4), 1));
    graphs.add("squared_norm_axis", s -> s.sd.squaredNorm(s.x(2, 3, 4), 1));
    graphs.add("argmax_axis", s -> s.sd.argmax(s.x(2, 3, 4), 1));
    graphs.add("argmin_axis", s -> s.sd.argmin(s.x(2, 3, 4), 1));
    graphs.add("sum_kept", s -> s.sd.sum(s.x(2, 3, 4), true, 0, 2));
    graphs.add("mean_kept", s -> s.sd.mean(s.x(2, 3, 4), true, 0, 2));
    graphs.add("max_kept", s -> s.sd.max(s.x(2, 3, 4), true, 0, 2));
    graphs.add("norm2_kept", s -> s.sd.norm2(s.x(2, 3, 4), true, 0, 2));
    graphs.add("argmax_kept", s -> s.sd.argmax(s.x(2, 3, 4), true, 0, 2));
    graphs.add("sum_all", s -> s.sd.sum(s.x(2, 3, 4)));
    graphs.add("mean_all", s -> s.sd.mean(s.x(2, 3, 4)));
    graphs.add("min_all", s -> s.sd.min(s.x(2, 3, 4)));
    graphs.add("argmin_all", s -> s.sd.argmin(s.x(2, 3, 4)));
    graphs.add("asum", s -> s.sd.math.asum(s.x(2, 3, 4), 2));
    graphs.add("reduce_amax", s -> s.sd.math.reduceAMax(s.x(2, 3, 4), 2));
    graphs.add("reduce_amin", s -> s.sd.math.reduceAmin(s.x(2, 3, 4), 2));
    graphs.add("reduce_amean", s -> s.sd.math.reduceAmean(s.x(2, 3, 4), 2));
    graphs.add("iamax", s -> s.sd.math.iamax(s.x(2, 3, 4), 2));
    graphs.add("iamin", s -> s.sd.math.iamin(s.x(2, 3, 4), 2));
    graphs.add("log_sum_exp", s -> s.sd.math.logSumExp(s.x(2, 3, 4), 2));
    graphs.add("entropy", s -> s.sd.math.entropy(s.unit(), 1));
    graphs.add("log_entropy", s -> s.sd.math.logEntropy(s.unit(), 1));
    graphs.add("shannon_entropy", s -> s.sd.math.shannonEntropy(s.unit(), 1));
    graphs.add("count_zero", s -> s.sd.math.countZero(s.whole(), 1));
    graphs.add("count_non_zero", s -> s.sd.math.countNonZero(s.whole(), 1));
    graphs.add("zero_fraction", s -> s.sd.math.zeroFraction(s.whole()));
    graphs.add("is_max", s -> s.sd.math.isMax(s.whole()));
    graphs.add("is_non_decreasing", s -> s.sd.math.isNonDecreasing(s.whole()));
    graphs.add("is_strictly_increasing", s -> s.sd.math.isStrictlyIncreasing(s.whole()));
    graphs.add("all", s -> s.sd.all(s.bools(), 0));
    graphs.add("any", s -> s.sd.any(s.bools(), 0));
    graphs.add("sum_last", s -> s.sd.sum(s.x(2, 3, 4), -1));
    graphs.add("sum_all_kept", s -> s.sd.sum(s.x(2, 3, 4), true));
    graphs.add("sum_int", s -> s.sd.sum(s.ints(3, -9, 4)));
    graphs.add("mean_tensor_axes", s -> s.sd.mean(s.x(2, 3, 4), s.constant(0, 2), true));
    graphs.add("variance", s -> s.sd.variance(s.x(2, 3, 4), true, 1));
    graphs.add("variance_biased", s -> s.sd.variance(s.x(2, 3, 4), false, true, 1, 2));
    graphs.add("deviation", s -> s.sd.standardDeviation(s.x(2, 3, 4), true, true, 2));
    graphs.add("deviation_biased", s -> s.sd.standardDeviation(s.x(2, 3, 4), false));
    graphs.addMany("moments", s -> s.sd.math.moments(s.x(2, 3, 4), new int[] {0, 2}, false));
    graphs.addMany("moments_kept", s -> s.sd.math.moments(s.x(2, 3, 4), new int[] {1}, true));
    graphs.add("count_matches", s -> s.sd.matchConditionCount(s.x(), Conditions.lessThan(1), 1));
    graphs.add("first_index", s -> s.sd.math.firstIndex(s.x(), Conditions.greaterThan(0.5), 1));
    graphs.add("last_index", s -> s.sd.math.lastIndex(s.x(), Conditions.greaterThan(0.5), 1));
    graphs.add("cumsum", s -> s.sd.cumsum(s.x(2, 3, 4), true, true, 1));
    graphs.add("cumprod", s -> s.sd.cumprod(s.x(2, 3, 4), 2));
    graphs.addMany("top_k", s -> s.sd.nn.topK(s.x(), 2, true));
    graphs.add("standardize", s -> s.sd.math.standardize(s.x(2, 3, 4), 1, 2));
    graphs.add("clip_by_norm", s -> s.sd.math.clipByNorm(s.x(), 2, 1));
  }

  private static void distances(WriteGraphs graphs) {
    graphs.add("cosine_distance", s -> s.sd.math.cosineDistance(s.unit(), s.unit(), 1));
    graphs.add("cosine_similarity", s -> s.sd.math.cosineSimilarity(s.unit(), s.unit(), 1));
    graphs.add("euclidean_distance", s -> s.sd.math.euclideanDistance(s.unit(), s.unit(), 1));
    graphs.add("manhattan_distance", s -> s.sd.math.manhattanDistance(s.unit(), s.unit(), 1));
    graphs.add("jaccard_distance", s -> s.sd.math.jaccardDistance(s.unit(), s.unit(), 1));
    graphs.add("hamming_distance", s -> s.sd.math.hammingDistance(s.whole(), s.whole(), 1));
    graphs.add("distance_kept", s -> s.sd.math.euclideanDistance(s.x(), s.x(), true, false, 0));
    graphs.add("dot", s -> s.sd.dot(s.x(), s.x(), 1));
    graphs.add("dot_all", s -> s.sd.dot(s.x(5), s.x(5)));
  }

  private static void losses(WriteGraphs graphs) {
    graphs.add("absolute_difference", s -> s.sd.loss.absoluteDifference(s.unit(), s.x(), null));
    graphs.add("hinge_loss", s -> s.sd.loss.hingeLoss(s.unit(), s.x(), null));
    graphs.add("mean_squared_error", s -> s.sd.loss.meanSquaredError(s.unit(), s.x(), null));
    graphs.add("mean_pairwise_squared_error",
        s -> s.sd.loss.meanPairwiseSquaredError(s.unit(), s.x(), null));
    graphs.add("sigmoid_cross_entropy", s -> s.sd.loss.sigmoidCrossEntropy(s.unit(), s.x(), null));
    graphs.add("loss_none",
        s -> s.sd.loss.meanSquaredError(s.x(), s.x(), s.whole(),
            LossReduce.NONE));
    graphs.add("loss_sum",
        s -> s.sd.loss.meanSquaredError(s.x(), s.x(), s.whole(),
            LossReduce.SUM));
    graphs.add("loss_mean_by_weight",
        s -> s.sd.loss.meanSquaredError(s.x(), s.x(), s.whole(),
            LossReduce.MEAN_BY_WEIGHT));
    graphs.add("loss_mean_by_nonzero_weight_count",
        s -> s.sd.loss.meanSquaredError(s.x(), s.x(), s.whole(),
            LossReduce.MEAN_BY_NONZERO_WEIGHT_COUNT));
    graphs.add("pairwise_losses",
        s -> s.sd.loss.meanPairwiseSquaredError(s.x(2, 7), s.x(2, 7), null, LossReduce.NONE));
    graphs.add("huber_loss", s -> s.sd.loss.huberLoss(s.x(), s.x(), s.unit(), 1.0));
    graphs.add("log_loss", s -> s.sd.loss.logLoss(s.unit(), s.unit()));
    graphs.add("l2_loss", s -> s.sd.loss.l2Loss(s.x()));
    graphs.add("log_poisson", s -> s.sd.loss.logPoisson(s.unit(), s.x(), null, false));
    graphs.add("log_poisson_full", s -> s.sd.loss.logPoisson(s.unit().mul(4), s.x(), null, true));
    graphs.add("cosine_loss", s -> s.sd.loss.cosineDistance(s.x(), s.x(), null, 1));
    graphs.add("softmax_cross_entropy",
        s -> s.sd.loss.softmaxCrossEntropy(s.unit(), s.x(), null, LossReduce.NONE, 0.1));
    graphs.add("sparse_cross_entropy",
        s -> s.sd.loss.sparseSoftmaxCrossEntropy(s.x(), s.ints(3, 0, 1)));
  }

  private static void linearAlgebra(WriteGraphs graphs) {
    graphs.add("mmul", s -> s.x().mmul(s.weights(4, 5)));
    graphs.add("mmul_batched", s -> s.x(2, 3, 4).mmul(s.x(2, 4, 5)));
    graphs.add("mmul_transposed", s -> s.sd.mmul(s.x(4, 3), s.x(5, 4), true, true, true));
    graphs.add("tensor_mmul", s -> s.sd.tensorMmul(s.x(2, 3, 4), s.x(4, 5), new int[] {2}, 0));
    graphs.add("determinant", s -> s.sd.linalg.matrixDeterminant(definite(s)));
    graphs.add("inverse", s -> s.sd.linalg.matrixInverse(definite(s)));
    graphs.add("cholesky", s -> s.sd.linalg.cholesky(definite(s)));
    graphs.add("logdet", s -> s.sd.linalg.logdet(s.sd.expandDims(definite(s), 0)));
    graphs.add("solve", s -> s.sd.linalg.solve(definite(s), s.x()));
    graphs.add("triangular_solve",
        s -> s.sd.linalg.triangularSolve(definite(s), s.x(), true, false));
    graphs.add("lstsq", s -> s.sd.linalg.lstsq(definite(s), s.x(), 0));
    graphs.add("singular_values", s -> s.sd.linalg.svd(s.x(), false, false));
    graphs.add("trace", s -> s.sd.math.trace(s.x(2, 3, 3)));
    graphs.add("cross", s -> s.sd.linalg.cross(s.x(2, 3), s.x(2, 3)));
    graphs.add("diag", s -> s.sd.linalg.diag(s.x(3)));
    graphs.add("diag_part", s -> s.sd.math.diagPart(s.x(3, 3)));
    graphs.add("set_diag", s -> s.sd.math.setDiag(s.x(), s.x(3)));
    graphs.addMany("band_part", s -> s.sd.linalg.matrixBandPart(s.x(4, 4), 1, 0));
    graphs.add("triu", s -> s.sd.linalg.triu(s.x(), 1));
    graphs.add("tri", s -> s.sd.linalg.tri(3, 4).mul(s.x()));
  }

  /** A symmetric, positive definite and well-conditioned matrix. */
  private static SDVariable definite(Sample s) {
    return s.feed(Nd4j.createFromArray(new float[][] {{4, 1, -1}, {1, 5, 2}, {-1, 2, 6}}));
  }
}
