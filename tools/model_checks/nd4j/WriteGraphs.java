import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import org.nd4j.autodiff.samediff.SDVariable;

/** Has ND4J save graphs and their outputs, each as a check: {@code WriteGraphs FOLDER}. */
public final class WriteGraphs {
  private final Path folder;
  private int failures;

  private WriteGraphs(Path folder) {
    this.folder = folder;
  }

  /** Takes the folder that receives a folder for each graph. */
  public static void main(String[] args) {
    WriteGraphs graphs = new WriteGraphs(Path.of(args[0]));
    ElementwiseGraphs.addTo(graphs);
    UnlistedOpGraphs.addTo(graphs);
    ReductionGraphs.addTo(graphs);
    ShapeGraphs.addTo(graphs);
    LayerGraphs.addTo(graphs);
    ControlFlowGraphs.addTo(graphs);
    System.exit(graphs.failures == 0 ? 0 : 1);
  }

  void add(String name, Function<Sample, SDVariable> build) {
    addMany(name, sample -> new SDVariable[] {build.apply(sample)});
  }

  void addMany(String name, Function<Sample, SDVariable[]> build) {
    try {
      Sample sample = new Sample();
      sample.write(folder.resolve(name), build.apply(sample));
    } catch (IOException | RuntimeException e) {
      System.err.println("ND4J could not write " + name + ": " + e);
      failures++;
    }
  }
}
