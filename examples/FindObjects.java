import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ndops.DType;
import org.ndops.Scope;
import org.ndops.Tensor;

/** Finds the bright objects in a photo and outlines them: {@code FindObjects PHOTO OUT.png}. */
public final class FindObjects {
  /** Anything with fewer pixels is a speck. */
  private static final int MIN_AREA = 100;

  private FindObjects() {}

  /** Takes the photo's path and the path of the PNG to write. */
  public static void main(String[] args) throws IOException {
    if (args.length != 2) {
      System.err.println("usage: FindObjects PHOTO OUT.png");
      System.exit(2);
    }
    try (Scope scope = Scope.open()) {
      byte[] file = Files.readAllBytes(Path.of(args[0]));
      Tensor photo = scope.decodeImage(scope.tensor(DType.UINT8, file));
      Tensor gray = scope.squeeze(scope.rgbToGrayscale(photo), o -> o.axes(-1));
      Tensor labels = scope.connectedComponents(foreground(scope, gray), o -> o.connectivity(8));
      var stats = scope.componentStats(labels);
      int[] boxes = dropSpecks(stats.boxes().toIntArray(), stats.areas().toLongArray());
      int count = boxes.length / 4;

      Tensor batch = scope.expandDims(photo, 0);
      Tensor outlines = scope.normalizeBoxes(scope.tensor(boxes, 1, count, 4), batch);
      Tensor canvas = scope.drawBoundingBoxes(batch, outlines, o -> o.thickness(2));
      Files.write(Path.of(args[1]), scope.encodeImage(canvas).toByteArray());

      System.out.println("Found " + count + " objects (top, left, bottom, right):");
      for (int i = 0; i < boxes.length; i += 4) {
        System.out.println(Arrays.toString(Arrays.copyOfRange(boxes, i, i + 4)));
      }
    }
  }

  private static Tensor foreground(Scope scope, Tensor gray) {
    return scope.greater(gray, 120);
  }

  private static int[] dropSpecks(int[] boxes, long[] areas) {
    return IntStream.range(0, boxes.length)
        .filter(i -> areas[i / 4] >= MIN_AREA)
        .map(i -> boxes[i])
        .toArray();
  }
}
