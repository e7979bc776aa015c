import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a check.tsv asks for. docs/model-checks.md has its lines. */
final class Check {
  /** The files of one run's arrays, by the names of their values. */
  record Run(String title, Map<String, Path> inputs, Map<String, Path> expected) {}

  final List<Run> runs = new ArrayList<>();
  final Map<String, Long> opCounts = new TreeMap<>();
  Path model;
  double tolerance;
  boolean allowsOtherOps = true;

  Check(Path file) throws IOException {
    Run run = null;
    for (String line : Files.readAllLines(file)) {
      String[] fields = line.split("\t");
      switch (fields[0]) {
        case "model" -> model = file.resolveSibling(fields[1]);
        case "tolerance" -> tolerance = Double.parseDouble(fields[1]);
        case "run" -> {
          run = new Run(fields[1], new LinkedHashMap<>(), new LinkedHashMap<>());
          runs.add(run);
        }
        case "input" -> run.inputs().put(fields[1], file.resolveSibling(fields[2]));
        case "expect" -> run.expected().put(fields[1], file.resolveSibling(fields[2]));
        case "op" -> opCounts.put(fields[1], Long.parseLong(fields[2]));
        case "no-other-ops" -> allowsOtherOps = false;
        default -> throw new IOException(file + " has the unknown line: " + line);
      }
    }
    if (runs.isEmpty() || runs.stream().anyMatch(each -> each.expected().isEmpty())) {
      throw new IOException(file + " expects nothing");
    }
  }
}
