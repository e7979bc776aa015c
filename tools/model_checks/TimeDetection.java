import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.ndops.DType;
import org.ndops.Device;
import org.ndops.Graph;
import org.ndops.Model;
import org.ndops.Scope;
import org.ndops.Tensor;

/** Times the example's graph: {@code TimeDetection yolo|detr MODEL PHOTO THREADS SECONDS}. */
public final class TimeDetection {
  private TimeDetection() {}

  /** Prints the median milliseconds from a byte array to arrays of boxes, scores and classes. */
  public static void main(String[] args) throws IOException {
    byte[] file = Files.readAllBytes(Path.of(args[2]));
    int threads = Integer.parseInt(args[3]);
    double allowed = Double.parseDouble(args[4]) * 1e9;
    List<Long> times = new ArrayList<>();
    try (Graph network = Graph.load(Path.of(args[1]));
        Model detector = DetectObjects.detector(network, args[0].equals("detr"))) {
      long began = System.nanoTime();
      for (long start = began; start - began < allowed || times.isEmpty(); ) {
        try (Scope scope = Scope.open(Device.CPU, threads)) {
          Map<String, Tensor> found =
              detector.run(scope, Map.of("file", scope.tensor(DType.UINT8, file)));
          found.get("boxes").toFloatArray();
          found.get("scores").toFloatArray();
          found.get("classes").toIntArray();
        }
        long end = System.nanoTime();
        if (start - began > allowed / 3) {
          times.add(end - start);
        }
        start = end;
      }
    }
    times.sort(null);
    System.out.println((times.get((times.size() - 1) / 2) + times.get(times.size() / 2)) / 2e6);
  }
}
