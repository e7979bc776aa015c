import org.nd4j.autodiff.samediff.SDIndex;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.enums.PadMode;
import org.nd4j.enums.PartitionMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.factory.Nd4j;

/** Ops that make, reshape, cut, join and index tensors. */
final class ShapeGraphs {
  private ShapeGraphs() {}

  static void addTo(WriteGraphs graphs) {
    creation(graphs);
    arrangement(graphs);
    indexing(graphs);
  }

  private static void creation(WriteGraphs graphs) {
    graphs.add("shape", s -> s.sd.shape(s.x(2, 3, 4)));
    graphs.add("size", s -> s.sd.size(s.x(2, 3, 4)));
    graphs.add("rank", s -> s.sd.rank(s.x(2, 3, 4)));
    graphs.add("zeros_like", s -> s.sd.zerosLike(s.x(2, 3, 4)));
    graphs.add("ones_like", s -> s.sd.onesLike(s.x(2, 3, 4)));
    graphs.add("identity", s -> s.sd.identity(s.x(2, 3, 4)));
    graphs.add("transpose", s -> s.sd.transpose(s.x(2, 3, 4)));
    graphs.add("size_at", s -> s.sd.sizeAt(s.x(2, 3, 4), 1));
    graphs.add("ones_like_int", s -> s.sd.onesLike(s.x(), DataType.INT));
    graphs.add("fill", s -> s.sd.fill(s.ints(2, 3), DataType.FLOAT, 1.5));
    graphs.add("range", s -> s.sd.range(1, 7, 1.5, DataType.FLOAT));
    graphs.add("range_tensors",
        s -> s.sd.range(s.sd.constant(1), s.sd.constant(9), s.sd.constant(3), DataType.INT));
    graphs.add("linspace", s -> s.sd.linspace(DataType.FLOAT, 1, 3, 5));
    graphs.add("eye", s -> s.sd.math.eye(3, 4));
    graphs.add("eye_batched", s -> s.sd.math.eye(3, 2, DataType.FLOAT, 2));
    graphs.add("one_hot", s -> s.sd.oneHot(s.ints(2, 0, 3), 4));
    graphs.add("one_hot_values", s -> s.sd.oneHot(s.ints(2, 0, 3), 4, 0, 5, -1, DataType.DOUBLE));
    graphs.add("sequence_mask", s -> s.sd.sequenceMask(s.ints(1, 3, 2), 5, DataType.FLOAT));
    graphs.add("sequence_mask_fitted", s -> s.sd.sequenceMask(s.ints(1, 3, 2), DataType.FLOAT));
    graphs.addMany("meshgrid", s -> s.sd.math.meshgrid(new SDVariable[] {s.x(3), s.x(4)}, true));
    graphs.add("confusion_matrix",
        s -> s.sd.math.confusionMatrix(s.ints(0, 2, 2), s.ints(1, 2, 2), 4));
  }

  private static void arrangement(WriteGraphs graphs) {
    graphs.add("reshape", s -> s.x(2, 3, 4).reshape(4, -1));
    graphs.add("reshape_tensor", s -> s.sd.reshape(s.x(2, 3, 4), s.ints(6, 4)));
    graphs.add("reshape_permuted", s -> s.x(2, 3, 4).permute(2, 0, 1).reshape(8, 3));
    graphs.add("permute_tensor", s -> s.sd.permute(s.x(2, 3, 4), s.constant(1, 2, 0)));
    graphs.add("expand_dims", s -> s.sd.expandDims(s.x(), -1));
    graphs.add("squeeze", s -> s.sd.squeeze(s.x(3, 1, 4), 1));
    graphs.add("flatten", s -> s.sd.flatten(s.x(), s.x(2, 2)));
    graphs.add("concat", s -> s.sd.concat(1, s.x(), s.x(3, 2), s.x()));
    graphs.add("stack", s -> s.sd.stack(1, s.x(), s.x()));
    graphs.addMany("unstack", s -> s.sd.unstack(s.x(), 0, 3));
    graphs.addMany("split", s -> s.sd.split(s.x(), 2, 1));
    graphs.addMany("split_sizes", s -> s.sd.splitV(s.x(), s.constant(1, 3), 2, 1));
    graphs.add("tile", s -> s.sd.tile(s.x(), 2, 3));
    graphs.add("tile_tensor", s -> s.sd.tile(s.x(), s.ints(2, 1)));
    graphs.add("reverse", s -> s.sd.reverse(s.x(2, 3, 4), 0, 2));
    graphs.add("reverse_sequence", s -> s.sd.reverseSequence(s.x(), s.ints(2, 4, 3), 1, 0));
    graphs.add("pad_constant", s -> s.sd.nn.pad(s.x(), padding(s), PadMode.CONSTANT, 1.5));
    graphs.add("pad_reflect", s -> s.sd.nn.pad(s.x(), padding(s), PadMode.REFLECT, 1.5));
    graphs.add("pad_symmetric", s -> s.sd.nn.pad(s.x(), padding(s), PadMode.SYMMETRIC, 1.5));
  }

  private static void indexing(WriteGraphs graphs) {
    graphs.add("slice", s -> s.sd.slice(s.x(), new int[] {1, 1}, 2, -1));
    graphs.add("slice_tensors", s -> s.sd.slice(s.x(), s.ints(1, 1), s.ints(2, 2)));
    graphs.add("strided_slice",
        s -> s.sd.stridedSlice(s.x(), new long[] {0, 1}, new long[] {3, 4}, 2, 2));
    graphs.add("get",
        s -> s.x(2, 3, 4).get(SDIndex.point(1), SDIndex.all(), SDIndex.interval(1, 3)));
    graphs.add("get_last", s -> s.x(2, 3, 4).get(SDIndex.all(), SDIndex.point(-1)));
    graphs.add("get_kept", s -> s.x().get(SDIndex.point(1, true), SDIndex.interval(0, 2, 4)));
    graphs.add("gather", s -> s.sd.gather(s.x(), new int[] {3, 0}, 1));
    graphs.add("gather_one", s -> s.sd.gather(s.x(), new int[] {2}, 1));
    graphs.add("gather_tensor", s -> s.sd.gather(s.x(), s.ints(2, 0, 1, 1).reshape(2, 2), 0));
    graphs.add("gather_nd", s -> s.sd.gatherNd(s.x(2, 3, 4), s.ints(1, 2, 0, 1).reshape(2, 2)));
    graphs.add("embedding",
        s -> s.sd.math.embeddingLookup(s.weights(5, 3), s.ints(4, 1), PartitionMode.MOD));
    graphs.add("scatter_add", s -> s.sd.scatterAdd(s.x(), s.ints(2, 0), s.x(2, 4)));
    graphs.add("scatter_sub", s -> s.sd.scatterSub(s.x(), s.ints(2, 0), s.x(2, 4)));
    graphs.add("scatter_mul", s -> s.sd.scatterMul(s.x(), s.ints(2, 0), s.x(2, 4)));
    graphs.add("scatter_div", s -> s.sd.scatterDiv(s.x(), s.ints(2, 0), s.x(2, 4)));
    graphs.add("scatter_max", s -> s.sd.scatterMax(s.x(), s.ints(2, 0), s.x(2, 4)));
    graphs.add("scatter_min", s -> s.sd.scatterMin(s.x(), s.ints(2, 0), s.x(2, 4)));
    graphs.add("segment_sum", s -> s.sd.segmentSum(s.x(), s.ints(0, 0, 1)));
    graphs.add("segment_mean", s -> s.sd.segmentMean(s.x(), s.ints(0, 0, 1)));
    graphs.add("segment_max", s -> s.sd.segmentMax(s.x(), s.ints(0, 0, 1)));
    graphs.add("segment_min", s -> s.sd.segmentMin(s.x(), s.ints(0, 0, 1)));
    graphs.add("segment_prod", s -> s.sd.segmentProd(s.x(), s.ints(0, 0, 1)));
    graphs.add("unsorted_segment_sum", s -> s.sd.unsortedSegmentSum(s.x(), s.ints(1, 0, 1), 2));
    graphs.add("unsorted_segment_mean", s -> s.sd.unsortedSegmentMean(s.x(), s.ints(1, 0, 1), 2));
    graphs.add("unsorted_segment_max", s -> s.sd.unsortedSegmentMax(s.x(), s.ints(1, 0, 1), 2));
    graphs.add("unsorted_segment_min", s -> s.sd.unsortedSegmentMin(s.x(), s.ints(1, 0, 1), 2));
    graphs.add("unsorted_segment_prod", s -> s.sd.unsortedSegmentProd(s.x(), s.ints(1, 0, 1), 2));
    graphs.add("unsorted_segment_sqrt_n",
        s -> s.sd.unsortedSegmentSqrtN(s.x(), s.ints(1, 0, 1), 2));
    graphs.addMany("dynamic_partition", s -> s.sd.dynamicPartition(s.x(), s.ints(1, 0, 1), 2));
    graphs.add("dynamic_stitch",
        s -> s.sd.dynamicStitch(new SDVariable[] {s.ints(2, 0), s.ints(1)}, s.x(2, 3), s.x(1, 3)));
    graphs.add("invert_permutation", s -> s.sd.invertPermutation(s.ints(2, 0, 3, 1)));
    graphs.addMany("list_diff", s -> s.sd.math.listDiff(s.ints(5, 1, 7, 2), s.ints(7, 1)));
  }

  private static SDVariable padding(Sample s) {
    return s.sd.constant(Nd4j.createFromArray(new int[][] {{1, 2}, {0, 2}}));
  }
}
