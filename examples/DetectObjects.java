import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ndops.BoxFormat;
import org.ndops.DType;
import org.ndops.Graph;
import org.ndops.Model;
import org.ndops.Placeholder;
import org.ndops.Scope;
import org.ndops.Tensor;
import org.ndops.Value;
import org.ndops.ValueType;

/** Labels the objects in a photo: {@code DetectObjects yolo|detr MODEL PHOTO OUT_FOLDER}. */
public final class DetectObjects {
  /** For a model that takes any size. */
  private static final long DEFAULT_SIDE = 640;

  private DetectObjects() {}

  /** Writes detections.png and detections.json. */
  public static void main(String[] args) throws IOException {
    if (args.length != 4 || !List.of("yolo", "detr").contains(args[0])) {
      System.err.println("usage: DetectObjects yolo|detr MODEL PHOTO OUT_FOLDER");
      System.exit(2);
    }
    try (Graph network = Graph.load(Path.of(args[1]));
        Model detector = detector(network, args[0].equals("detr"));
        Scope scope = Scope.open()) {
      Tensor file = scope.tensor(DType.UINT8, Files.readAllBytes(Path.of(args[2])));
      Map<String, Tensor> found =
          detector.run(scope, Map.of("file", file), List.of("photo", "boxes", "scores", "classes"));

      List<String> names = classNames(network);
      Tensor picture = scope.drawDetections(found.get("photo"), found.get("boxes"),
          found.get("scores"), found.get("classes"),
          o -> o.classNames(String.join("\n", names) + "\n"));

      Path folder = Files.createDirectories(Path.of(args[3]));
      Files.write(folder.resolve("detections.png"), scope.encodeImage(picture).toByteArray());
      Files.writeString(folder.resolve("detections.json"), toJson(found, names));
    }
  }

  /** One graph from a file's bytes to boxes in the photo's pixels, with the network inside. */
  static Model detector(Graph network, boolean isDetr) {
    Placeholder input = network.placeholders().get(0);
    long[] shape = input.type().shape().orElseThrow();
    long height = shape[2] == ValueType.UNKNOWN ? DEFAULT_SIDE : shape[2];
    long width = shape[3] == ValueType.UNKNOWN ? DEFAULT_SIDE : shape[3];
    try (Graph g = Graph.create()) {
      Value file = g.placeholder("file", DType.UINT8, ValueType.UNKNOWN);
      Value photo = g.addName("photo", g.decodeImage(file));
      // DETR would take margins for a part of the scene, so its picture is stretched.
      var fitted = g.letterbox(photo, new long[] {height, width}, o -> o.keepAspect(!isDetr));
      Value pixels = isDetr
          ? g.normalizeImage(fitted.result(),
              o -> o.mean(0.485, 0.456, 0.406).std(0.229, 0.224, 0.225))
          : g.normalizeImage(fitted.result());
      List<Value> outputs = g.include(network, Map.of(input.name(), pixels));

      Value boxes;
      Value scores;
      if (isDetr) {
        // Logits [1, query, class + 1], whose last means "nothing", and boxes from 0 to 1.
        scores = columns(g, g.softmax(outputs.get(0)), 0, -1);
        float[] size = {width, height, width, height};
        boxes = g.multiply(outputs.get(1), g.constant(scope -> scope.tensor(size)));
      } else {
        // [1, 4 + class, candidate], with boxes in pixels.
        Value rows = g.permute(outputs.get(0), o -> o.axes(0, 2, 1));
        boxes = columns(g, rows, 0, 4);
        scores = columns(g, rows, 4, Long.MAX_VALUE);
      }
      var kept = g.selectDetections(boxes, scores, o -> o.format(BoxFormat.CXCYWH)
          .scoreThreshold(isDetr ? 0.7 : 0.25).iouThreshold(isDetr ? 1 : 0.45));
      g.addOutput("boxes", g.unletterboxBoxes(kept.keptBoxes(), fitted.transform()));
      g.addOutput("scores", kept.keptScores());
      g.addOutput("classes", kept.classes());
      return Model.of(g);
    }
  }

  private static Value columns(Graph g, Value x, long begin, long end) {
    return g.stridedSlice(x, new long[] {begin}, new long[] {end}, o -> o.axes(-1));
  }

  /** From metadata such as {@code {0: 'person', 1: 'bicycle'}}, which Ultralytics writes. */
  private static List<String> classNames(Graph network) {
    List<String> names = new ArrayList<>();
    Matcher entry = Pattern.compile("\\b(\\d{1,5}): '([^'\"\\\\\\p{Cntrl}]*)'")
        .matcher(network.metadata().getOrDefault("names", ""));
    while (entry.find()) {
      int index = Integer.parseInt(entry.group(1));
      while (names.size() <= index) {
        names.add(Integer.toString(names.size()));
      }
      names.set(index, entry.group(2));
    }
    return names;
  }

  private static String toJson(Map<String, Tensor> found, List<String> names) {
    float[] boxes = found.get("boxes").toFloatArray();
    float[] scores = found.get("scores").toFloatArray();
    int[] classes = found.get("classes").toIntArray();
    StringJoiner json = new StringJoiner(",\n  ", "[\n  ", "\n]\n").setEmptyValue("[]\n");
    for (int i = 0; i < classes.length; i++) {
      json.add(String.format(Locale.ROOT,
          "{\"class\": %d, \"name\": \"%s\", \"score\": %.4f, \"box\": [%.2f, %.2f, %.2f, %.2f]}",
          classes[i], classes[i] < names.size() ? names.get(classes[i]) : classes[i], scores[i],
          boxes[4 * i], boxes[4 * i + 1], boxes[4 * i + 2], boxes[4 * i + 3]));
    }
    return json.toString();
  }
}
