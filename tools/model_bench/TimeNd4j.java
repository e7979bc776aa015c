import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.samediff.frameworkimport.onnx.importer.OnnxFrameworkImporter;

/** Runs an ONNX file in ND4J. Takes MODEL OUTPUT_NAME OUTPUT_FILE (INPUT_NAME INPUT_FILE)... */
final class TimeNd4j {
  private static final int RUNS = 5;

  private TimeNd4j() {}

  public static void main(String[] arguments) throws IOException {
    Map<String, INDArray> inputs = new HashMap<>();
    for (int i = 3; i < arguments.length; i += 2) {
      inputs.put(arguments[i], Nd4j.createFromNpyFile(new File(arguments[i + 1])));
    }
    SameDiff graph = new OnnxFrameworkImporter().runImport(arguments[0], inputs, false);
    Nd4j.writeAsNumpy(graph.outputSingle(inputs, arguments[1]), new File(arguments[2]));
    double[] milliseconds = new double[RUNS];
    for (int run = 0; run < RUNS; run++) {
      long start = System.nanoTime();
      graph.outputSingle(inputs, arguments[1]);
      milliseconds[run] = (System.nanoTime() - start) / 1e6;
    }
    Arrays.sort(milliseconds);
    System.out.println(milliseconds[RUNS / 2]);
  }
}
