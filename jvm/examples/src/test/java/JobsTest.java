import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ndops.DType;
import org.ndops.Graph;
import org.ndops.Value;
import org.ndops.ValueType;

/** The three jobs, on models so small that their answers can be worked out. */
class JobsTest {
  private static final int BLACK = 0xFF000000;
  private static final int RED = 0xFFFF0000;
  private static final int WHITE = 0xFFFFFFFF;

  @TempDir
  private Path folder;

  @Test
  void yoloBoxesAreThinnedAndTakenBackToThePhoto() throws IOException {
    // The rows are x, y, width, height and two classes. The second box mostly covers the first.
    String model = model(32, (g, x) -> List.of(g.concat(List.of(
        constant(g, 4, 16, 17, 4, 16, 16, 10, 8, 8, 12, 8, 8, 8),
        g.multiply(constant(g, 2, 0, 0, 0.5f, 0.9f, 0.8f, 0.1f), redAtTheCentre(g, x))),
        o -> o.axis(1))));
    // The photo shrinks to a twentieth, and gets a margin of 8 above.
    DetectObjects.main(new String[] {"yolo", model, photo(640, 320, RED, RED), out()});
    assertEquals("""
        [
          {"class": 1, "name": "cup", "score": 0.9000, "box": [240.00, 80.00, 400.00, 240.00]},
          {"class": 0, "name": "0", "score": 0.5000, "box": [0.00, 0.00, 200.00, 120.00]}
        ]
        """, text("detections.json"));
    assertNotEquals(RED, picture("detections.png").getRGB(240, 200));
    assertEquals(RED, picture("detections.png").getRGB(320, 200));

    DetectObjects.main(new String[] {"yolo", model, photo(64, 32, BLACK, BLACK), out()});
    assertEquals("[]\n", text("detections.json"));
  }

  @Test
  void detrQueriesForNothingAreDropped() throws IOException {
    String model = model(ValueType.UNKNOWN, (g, x) -> List.of(
        g.multiply(constant(g, 2, 0, 2, 0, 0, 0, 5), redAtTheCentre(g, x)),
        constant(g, 2, 0.5f, 0.5f, 0.25f, 0.5f, 0.1f, 0.1f, 0.1f, 0.1f)));
    DetectObjects.main(new String[] {"detr", model, photo(64, 32, RED, RED), out()});
    double odds = Math.exp(2 * (1 - 0.485) / 0.229);
    assertArrayEquals(new double[] {1, odds / (odds + 2), 24, 8, 40, 24},
        numbers(text("detections.json")), 1e-4);
  }

  @Test
  void aDarkBarIsALineOfText() throws IOException {
    String model = model(ValueType.UNKNOWN,
        (g, x) -> List.of(g.divide(g.subtract(1, firstChannel(g, x)), 2)));
    FindTextKt.main(
        new String[] {model, photo(96, 48, WHITE, BLACK, new Rectangle(20, 20, 40, 6)), out()});
    // Each side moves out by 1.6 * area / perimeter. The blurred edge adds a third of a pixel.
    double growth = 1.6 * 40 * 6 / 92;
    double left = 20 - growth;
    double right = 60 + growth;
    double bottom = 26 + growth;
    double[] found = numbers(text("text.json").replaceAll("(?s).*corners", ""));
    assertArrayEquals(new double[] {left, left, right, left, right, bottom, left, bottom}, found,
        0.5);
    BufferedImage crop = picture("line-0.png");
    assertEquals(List.of(49, 15, WHITE, BLACK),
        List.of(crop.getWidth(), crop.getHeight(), crop.getRGB(1, 1), crop.getRGB(24, 7)));
    assertFalse(Files.exists(folder.resolve("out/line-1.png")));

    FindTextKt.main(new String[] {model, photo(96, 48, WHITE, WHITE), out()});
    assertEquals("[]", text("text.json").replaceAll("\\s", ""));
  }

  @Test
  void onlyTheLargestSubjectStaysOpaque() throws IOException {
    String model = model(64, (g, x) -> List.of(g.add(firstChannel(g, x), 0.5)));
    Rectangle speck = new Rectangle(50, 50, 4, 4);
    String photo = photo(64, 64, BLACK, RED, new Rectangle(4, 8, 20, 30), speck);
    CutOut.main(new String[] {model, photo, out()});
    assertEquals("{\"area\": 600, \"box\": [4, 8, 24, 38]}\n", text("cutout.json"));
    BufferedImage cutout = picture("cutout.png");
    assertEquals(List.of(RED, 0, RED & ~BLACK),
        List.of(cutout.getRGB(4, 8), cutout.getRGB(3, 8), cutout.getRGB(51, 51)));

    CutOut.main(new String[] {model, photo(9, 5, BLACK, BLACK), out()});
    assertEquals("{\"area\": 0, \"box\": null}\n", text("cutout.json"));
  }

  private String model(long side, BiFunction<Graph, Value, List<Value>> layers) {
    Path file = folder.resolve("model.ndg");
    try (Graph g = Graph.create()) {
      for (Value output : layers.apply(g, g.placeholder("x", DType.FLOAT32, 1, 3, side, side))) {
        g.addOutput("output" + g.outputs().size(), output);
      }
      g.putMetadata("names", "{1: 'cup'}");
      g.save(file);
    }
    return file.toString();
  }

  /** [1, rows, the rest]. */
  private static Value constant(Graph g, int rows, float... values) {
    return g.constant(scope -> scope.tensor(values, 1, rows, values.length / rows));
  }

  private static Value firstChannel(Graph g, Value x) {
    return g.slice(x, new long[4], new long[] {1, 1, -1, -1});
  }

  private static Value redAtTheCentre(Graph g, Value x) {
    return g.reshape(g.slice(x, new long[] {0, 0, 16, 16}, new long[] {1, 1, 1, 1}), 1);
  }

  private String photo(int width, int height, int background, int foreground, Rectangle... shapes)
      throws IOException {
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
    for (int pixel = 0; pixel < width * height; pixel++) {
      int x = pixel % width;
      int y = pixel / width;
      boolean isInside = Arrays.stream(shapes).anyMatch(shape -> shape.contains(x, y));
      image.setRGB(x, y, isInside ? foreground : background);
    }
    Path file = folder.resolve("photo.png");
    ImageIO.write(image, "png", file.toFile());
    return file.toString();
  }

  private String out() {
    return folder.resolve("out").toString();
  }

  private String text(String name) throws IOException {
    return Files.readString(Path.of(out(), name));
  }

  private BufferedImage picture(String name) throws IOException {
    return ImageIO.read(Path.of(out(), name).toFile());
  }

  private static double[] numbers(String json) {
    return Pattern.compile("-?[\\d.]+").matcher(json).results()
        .mapToDouble(number -> Double.parseDouble(number.group())).toArray();
  }
}
