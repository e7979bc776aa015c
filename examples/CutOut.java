import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.ndops.DType;
import org.ndops.ImageLibrary;
import org.ndops.Model;
import org.ndops.Placeholder;
import org.ndops.Scope;
import org.ndops.Tensor;
import org.ndops.ValueType;

/** Makes all but a photo's subject transparent: {@code CutOut MODEL PHOTO OUT_FOLDER}. */
public final class CutOut {
  /** For a model that takes any size. */
  private static final long DEFAULT_SIDE = 512;
  /** IS-Net's normalisation. MODNet has 0.5 for both. */
  private static final double MEAN = 0.5;
  private static final double STD = 1;
  /** The soft edge, such as hair, is kept up to this many pixels around the subject. */
  private static final long EDGE = 7;

  private CutOut() {}

  /** Writes cutout.png and cutout.json. */
  public static void main(String[] args) throws IOException {
    if (args.length != 3) {
      System.err.println("usage: CutOut MODEL PHOTO OUT_FOLDER");
      System.exit(2);
    }
    try (Model model = Model.load(Path.of(args[0])); Scope scope = Scope.open()) {
      byte[] file = Files.readAllBytes(Path.of(args[1]));
      Tensor photo = scope.decodeImage(scope.tensor(DType.UINT8, file));
      Tensor soft = resize(scope, predictMask(scope, model, photo), photo.dim(0), photo.dim(1));
      Tensor subject = scope.keepLargestComponent(scope.greater(soft, 0.5), o -> o.connectivity(8));

      Tensor near = scope.cast(scope.dilate(subject, o -> o.size(2 * EDGE + 1)), soft.dtype());
      Tensor opacity = scope.round(scope.multiply(scope.multiply(soft, 255), near));
      Tensor alpha = scope.expandDims(scope.cast(opacity, DType.UINT8), -1);
      Tensor cutout = scope.concat(List.of(photo, alpha), o -> o.axis(-1));

      Path folder = Files.createDirectories(Path.of(args[2]));
      Files.write(folder.resolve("cutout.png"), scope.encodeImage(cutout).toByteArray());
      Files.writeString(folder.resolve("cutout.json"), describe(scope, subject));
    }
  }

  /** The model's first output, from 0 to 1, as [height, width]. */
  private static Tensor predictMask(Scope scope, Model model, Tensor photo) {
    Placeholder input = model.placeholders().get(0);
    long[] shape = input.type().shape().orElseThrow();
    Tensor small = resize(scope, photo, shape[2] == ValueType.UNKNOWN ? DEFAULT_SIDE : shape[2],
        shape[3] == ValueType.UNKNOWN ? DEFAULT_SIDE : shape[3]);
    Tensor pixels = scope.normalizeImage(small, o -> o.mean(MEAN).std(STD));
    String output = model.outputs().get(0);
    Tensor mask = model.run(scope, Map.of(input.name(), pixels), List.of(output)).get(output);
    return scope.reshape(mask, mask.dim(-2), mask.dim(-1));
  }

  private static Tensor resize(Scope scope, Tensor image, long height, long width) {
    return scope.resample(image, new long[] {height, width}, o -> o.like(ImageLibrary.OPENCV));
  }

  /** The subject's pixels, and its left, top, right and bottom edges. */
  private static String describe(Scope scope, Tensor subject) {
    var stats = scope.componentStats(scope.cast(subject, DType.INT32));
    if (stats.areas().size() == 0) {
      return "{\"area\": 0, \"box\": null}\n";
    }
    int[] box = stats.boxes().toIntArray();
    return "{\"area\": " + stats.areas().toLongArray()[0] + ", \"box\": "
        + List.of(box[1], box[0], box[3] + 1, box[2] + 1) + "}\n";
  }
}
