import java.util.function.Function;
import org.nd4j.autodiff.functions.DifferentialFunction;
import org.nd4j.linalg.api.ops.custom.Lgamma;
import org.nd4j.linalg.api.ops.custom.Roll;
import org.nd4j.linalg.api.ops.impl.scalar.ReplaceNans;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarFMod;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarRemainder;
import org.nd4j.linalg.api.ops.impl.scatter.ScatterNdAdd;
import org.nd4j.linalg.api.ops.impl.transforms.bool.BooleanNot;
import org.nd4j.linalg.api.ops.impl.transforms.custom.InTopK;
import org.nd4j.linalg.api.ops.impl.transforms.custom.MatrixDiag;
import org.nd4j.linalg.api.ops.impl.transforms.custom.ThresholdRelu;
import org.nd4j.linalg.api.ops.impl.transforms.custom.Unique;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.TruncateDivOp;
import org.nd4j.linalg.api.ops.impl.transforms.same.OneMinus;
import org.nd4j.linalg.api.ops.impl.transforms.same.TimesOneMinus;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Mish;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Rint;

/** Ops for which SameDiff has a class but no method. */
final class UnlistedOpGraphs {
  private UnlistedOpGraphs() {}

  static void addTo(WriteGraphs graphs) {
    legacyOps(graphs);
    customOps(graphs);
  }

  private static void legacyOps(WriteGraphs graphs) {
    add(graphs, "ReplaceNans", s -> new ReplaceNans(s.sd, s.sd.math.sqrt(s.x()), false, 7));
    add(graphs, "OneMinus", s -> new OneMinus(s.sd, s.x(), false));
    add(graphs, "TimesOneMinus", s -> new TimesOneMinus(s.sd, s.x(), false));
    add(graphs, "BooleanNot", s -> new BooleanNot(s.sd, s.bools()));
    add(graphs, "Mish", s -> new Mish(s.sd, s.x(), false));
    add(graphs, "Rint", s -> new Rint(s.sd, s.whole().add(0.5), false));
    add(graphs, "ScalarFMod", s -> new ScalarFMod(s.sd, s.x(), 0.7));
    add(graphs, "ScalarRemainder", s -> new ScalarRemainder(s.sd, s.x(), 0.7));
  }

  private static void customOps(WriteGraphs graphs) {
    add(graphs, "ThresholdRelu", s -> new ThresholdRelu(s.sd, s.x(), 0.5));
    add(graphs, "TruncateDivOp", s -> new TruncateDivOp(s.sd, s.ints(-7, 7), s.ints(2, 3)));
    add(graphs, "InTopK", s -> new InTopK(s.sd, s.x(), s.ints(0, 3, 1), 2));
    add(graphs, "Lgamma", s -> new Lgamma(s.sd, s.unit()));
    add(graphs, "Roll", s -> new Roll(s.sd, s.x(), 2));
    add(graphs, "Unique", s -> new Unique(s.sd, s.ints(4, 1, 4, 2)));
    add(graphs, "MatrixDiag", s -> new MatrixDiag(s.sd, s.x(), false));
    add(graphs, "ScatterNdAdd",
        s -> new ScatterNdAdd(s.sd, s.x(), s.ints(2, 0).reshape(2, 1), s.x(2, 4)));
  }

  private static void add(
      WriteGraphs graphs, String name, Function<Sample, DifferentialFunction> op) {
    graphs.addMany(name, op.andThen(DifferentialFunction::outputVariables));
  }
}
