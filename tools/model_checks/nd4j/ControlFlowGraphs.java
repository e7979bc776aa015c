import java.util.function.UnaryOperator;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.autodiff.samediff.TrainingConfig;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.shape.tensorops.TensorArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;

/** Branches, loops, lists, and the ways in which a file can store its arrays. */
final class ControlFlowGraphs {
  private ControlFlowGraphs() {}

  static void addTo(WriteGraphs graphs) {
    graphs.add("if_true", s -> branch(s.x(), s.unit().sum().gt(0)));
    graphs.add("if_false", s -> branch(s.x(), s.unit().sum().lt(0)));
    graphs.add("if_nested", s -> {
      SDVariable x = s.unit();
      return s.sd.ifCond(sd -> x.sum().gt(0), sd -> branch(x, x.sum().lt(1)), sd -> x.neg());
    });
    graphs.addMany("while", s -> repeat(5, s.x(), x -> x.mul(0.5).add(1)));
    graphs.addMany("while_never", s -> repeat(0, s.x(), x -> x.mul(2)));
    graphs.addMany("while_with_weights", s -> {
      SDVariable weights = s.weights(4, 4);
      return repeat(3, s.x(), x -> s.sd.math.tanh(x.mmul(weights)));
    });
    graphs.addMany("while_with_if", s -> repeat(4, s.unit(), x -> branch(x, x.sum().lt(15))));
    graphs.add("list", s -> {
      TensorArray list = s.sd.tensorArray(DataType.FLOAT);
      SDVariable first = list.write(list.getVar(), 0, s.x().add(1));
      SDVariable second = list.write(first, 1, s.x().add(2));
      return list.stack(second);
    });

    INDArray columns = Nd4j.linspace(-1, 1, 20, DataType.FLOAT).reshape(4, 5).dup('f');
    graphs.add("column_major_weights", s -> s.x().mmul(s.sd.var("w", columns)));
    for (DataType type : new DataType[] {DataType.HALF, DataType.BFLOAT16, DataType.DOUBLE,
        DataType.INT8, DataType.UINT8, DataType.INT16, DataType.INT64, DataType.BOOL}) {
      INDArray stored = Nd4j.createFromArray(3f, 0f, 100f, 41f).castTo(type);
      graphs.add("stored_" + type, s -> s.sd.constant(stored).castTo(DataType.FLOAT).add(s.x()));
    }
    graphs.add("trained", ControlFlowGraphs::trained);
  }

  private static SDVariable branch(SDVariable x, SDVariable condition) {
    return x.getSameDiff().ifCond(sd -> condition, sd -> x.mul(2), sd -> x.sub(3));
  }

  /** The last count and the last x. */
  private static SDVariable[] repeat(
      int times, SDVariable start, UnaryOperator<SDVariable> step) {
    SameDiff graph = start.getSameDiff();
    return graph.whileLoop(
        new SDVariable[] {graph.constant(0f), start},
        (sd, state) -> state[0].lt(times),
        (sd, state) -> new SDVariable[] {state[0].add(1), step.apply(state[1])});
  }

  /** Its file also has labels, a loss, a training configuration and the optimiser's state. */
  private static SDVariable trained(Sample s) {
    SDVariable x = s.x();
    SDVariable labels = s.sd.placeHolder("labels", DataType.FLOAT, 3, 2);
    SDVariable hidden = s.sd.nn.relu(x.mmul(s.weights(4, 6)).add(s.weights(6)), 0);
    SDVariable logits = hidden.mmul(s.weights(6, 2));
    s.sd.loss.softmaxCrossEntropy(labels, logits, null);
    s.sd.setTrainingConfig(TrainingConfig.builder().updater(new Adam(0.01))
        .dataSetFeatureMapping(x.name()).dataSetLabelMapping(labels.name()).build());
    s.sd.fit(new DataSet(Nd4j.ones(3, 4), Nd4j.ones(3, 2).div(2)));
    return s.sd.nn.softmax(logits);
  }
}
