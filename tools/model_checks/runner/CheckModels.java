import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ndops.Graph;
import org.ndops.Model;
import org.ndops.NdopsException;
import org.ndops.Scope;
import org.ndops.Tensor;
import org.ndops.ValueType;

/** Runs every check in these folders through the Java API: {@code CheckModels FOLDER...}. */
public final class CheckModels {
  private final Check check;
  private final List<String> faults = new ArrayList<>();
  private double largestError;

  private CheckModels(Check check) {
    this.check = check;
  }

  /** Prints a line for each check, and exits with 1 unless there are some and all pass. */
  public static void main(String[] folders) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String folder : folders) {
      try (Stream<Path> all = Files.walk(Path.of(folder))) {
        all.filter(path -> path.endsWith("check.tsv")).sorted().forEach(files::add);
      }
    }
    int failed = 0;
    for (Path file : files) {
      failed += new CheckModels(new Check(file)).passes() ? 0 : 1;
    }
    System.out.printf("%d passed, %d failed%n", files.size() - failed, failed);
    System.exit(failed == 0 && !files.isEmpty() ? 0 : 1);
  }

  private boolean passes() throws IOException {
    Path saved = check.model.resolveSibling("saved.ndg");
    try (Graph graph = Graph.load(check.model)) {
      graph.save(saved);
      try (Model model = Model.of(graph);
          Model unoptimized = Model.of(graph, options -> options.optimize(false));
          Model reloaded = Model.load(saved)) {
        for (Check.Run run : check.runs) {
          checkRun(run, model, unoptimized, reloaded);
        }
      }
    } catch (NdopsException e) {
      faults.add(e.getMessage());
    } finally {
      Files.deleteIfExists(saved);
    }
    Path folder = check.model.getParent();
    if (faults.isEmpty()) {
      System.out.printf("ok      %s: error %.1e of %.1e%n", folder, largestError, check.tolerance);
    } else {
      System.out.printf("FAILED  %s%n    %s%n", folder, String.join("\n    ", faults));
    }
    return faults.isEmpty();
  }

  private void checkRun(Check.Run run, Model model, Model unoptimized, Model reloaded)
      throws IOException {
    try (Scope scope = Scope.open()) {
      Map<String, Tensor> inputs = read(scope, run.inputs());
      List<String> names = List.copyOf(run.expected().keySet());
      Map<String, Tensor> expected = read(scope, run.expected());
      Map<String, Tensor> results = model.run(scope, inputs, names);
      Map<String, Tensor> plainResults = unoptimized.run(scope, inputs, names);
      Map<String, Tensor> reloadedResults = reloaded.run(scope, inputs, names);
      for (String name : names) {
        String place = run.title() + ", " + name;
        compare(place, results.get(name), expected.get(name));
        compare(place + ", without rewrites", plainResults.get(name), expected.get(name));
        Tensor again = reloadedResults.get(name);
        if (!typeOf(again).equals(typeOf(results.get(name)))
            || !Arrays.equals(elements(again), elements(results.get(name)))) {
          faults.add(place + ": it differs after saving as .ndg");
        }
      }
      if (!check.opCounts.isEmpty()) {
        Map<String, ValueType> types = new HashMap<>();
        inputs.forEach((name, tensor) -> types.put(name, typeOf(tensor)));
        comparePlan(run.title(), model.explain(types).opCounts());
      }
    }
  }

  /** Errors count as a share of the largest finite expected element. Only floats may have any. */
  private void compare(String place, Tensor result, Tensor expected) {
    if (!typeOf(result).equals(typeOf(expected))) {
      faults.add(place + ": expected " + typeOf(expected) + ", got " + typeOf(result));
      return;
    }
    double[] got = elements(result);
    double[] wanted = elements(expected);
    double scale = Arrays.stream(wanted).filter(Double::isFinite).map(Math::abs).max().orElse(0);
    double tolerance = expected.dtype().isFloating() ? check.tolerance : 0;
    for (int i = 0; i < wanted.length; i++) {
      if (got[i] == wanted[i] || (Double.isNaN(got[i]) && Double.isNaN(wanted[i]))) {
        continue;
      }
      double error = Math.abs(got[i] - wanted[i]) / scale;
      if (!(error <= tolerance)) {
        faults.add("%s: element %d is %s, not %s".formatted(place, i, got[i], wanted[i]));
        return;
      }
      largestError = Math.max(largestError, error);
    }
  }

  private void comparePlan(String place, Map<String, Long> all) {
    Map<String, Long> counts = new TreeMap<>(all);
    counts.remove("reshape"); // A view, which costs nothing.
    check.opCounts.keySet().forEach(op -> counts.putIfAbsent(op, 0L));
    if (check.allowsOtherOps) {
      counts.keySet().retainAll(check.opCounts.keySet());
    }
    if (!counts.equals(check.opCounts)) {
      faults.add(place + ": expected the ops " + check.opCounts + ", got " + all);
    }
  }

  private static Map<String, Tensor> read(Scope scope, Map<String, Path> files) throws IOException {
    Map<String, Tensor> tensors = new HashMap<>();
    for (Map.Entry<String, Path> entry : files.entrySet()) {
      tensors.put(entry.getKey(), Npy.read(scope, entry.getValue()));
    }
    return tensors;
  }

  private static ValueType typeOf(Tensor tensor) {
    return ValueType.of(tensor.dtype(), tensor.shape());
  }

  /** Converted here, so that the comparison relies on no op. */
  private static double[] elements(Tensor tensor) {
    IntStream indices = IntStream.range(0, Math.toIntExact(tensor.size()));
    return switch (tensor.dtype()) {
      case BOOL -> {
        boolean[] values = tensor.toBooleanArray();
        yield indices.mapToDouble(i -> values[i] ? 1 : 0).toArray();
      }
      case FLOAT32 -> {
        float[] values = tensor.toFloatArray();
        yield indices.mapToDouble(i -> values[i]).toArray();
      }
      case INT32 -> Arrays.stream(tensor.toIntArray()).asDoubleStream().toArray();
      case INT64, UINT64 -> Arrays.stream(tensor.toLongArray()).asDoubleStream().toArray();
      default -> tensor.toDoubleArray();
    };
  }
}
