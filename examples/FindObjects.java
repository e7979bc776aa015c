import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ndops.DType;
import org.ndops.Reducer;
import org.ndops.Scope;
import org.ndops.Tensor;
import org.ndops.Window;

/** Finds the bright objects in a photo and outlines them: {@code FindObjects PHOTO OUT.png}. */
public final class FindObjects {
  /** An object stands out from the background by this many times the photo's average. */
  private static final double CONTRAST = 1.25;
  /** Anything that covers less of the photo is a speck. */
  private static final double MIN_SHARE = 0.002;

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
      long[] areas = stats.areas().toLongArray();
      int[] boxes = dropSpecks(stats.boxes().toIntArray(), areas, gray.size());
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

  /** The pixels that stand out from the background, however unevenly that is lit. */
  private static Tensor foreground(Scope scope, Tensor gray) {
    // The darkest and then the brightest of each window erases whatever is smaller than the window.
    long side = Math.min(gray.dim(0), gray.dim(1)) / 3 | 1;
    Window window = Window.of(side, side).withSamePadding(gray.shape());
    Tensor darkest = scope.reduceWindow(gray, Reducer.MIN, window);
    Tensor background = scope.reduceWindow(darkest, Reducer.MAX, window);
    Tensor relief = scope.cast(scope.subtract(gray, background), DType.FLOAT32);
    Tensor total = scope.reduceWindow(relief, Reducer.SUM, Window.of(gray.shape()));
    return scope.greater(relief, scope.multiply(total, CONTRAST / gray.size()));
  }

  private static int[] dropSpecks(int[] boxes, long[] areas, long pixels) {
    return IntStream.range(0, boxes.length)
        .filter(i -> areas[i / 4] >= MIN_SHARE * pixels)
        .map(i -> boxes[i])
        .toArray();
  }
}
