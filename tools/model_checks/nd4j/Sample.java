import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.stream.Collectors;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** One SameDiff graph while it is being built, with seeded values for its placeholders. */
final class Sample {
  /** As rounding_tolerance in check.py, for 8 steps in a row of up to 128 terms. */
  private static final double TOLERANCE = 2 * 8 * Math.sqrt(128) * 0x1p-24;

  final SameDiff sd = SameDiff.create();
  private final Map<String, INDArray> inputs = new LinkedHashMap<>();
  private final Random random = new Random(0);

  /** A float32 placeholder, fed with numbers from -2 to 2. */
  SDVariable x(long... shape) {
    return between(-2, 2, shape);
  }

  /** The same, of shape [3, 4]. */
  SDVariable x() {
    return x(3, 4);
  }

  /** Numbers from 0.1 to 0.9, which most functions accept. */
  SDVariable unit() {
    return between(0.1, 0.9, 3, 4);
  }

  /** Whole numbers from -2 to 2, among which some are zero and some are equal. */
  SDVariable whole() {
    return feed(array(() -> random.nextInt(5) - 2, 3, 4));
  }

  SDVariable bools() {
    return feed(array(() -> random.nextInt(2), 3, 4).castTo(DataType.BOOL));
  }

  SDVariable between(double low, double high, long... shape) {
    return feed(array(() -> random.nextDouble(low, high), shape));
  }

  /** An int32 vector. */
  SDVariable ints(int... values) {
    return feed(Nd4j.createFromArray(values));
  }

  /** A trainable variable, which the file stores. */
  SDVariable weights(long... shape) {
    return sd.var("w" + sd.variables().size(), array(() -> random.nextDouble(-1, 1), shape));
  }

  SDVariable constant(int... values) {
    return sd.constant(Nd4j.createFromArray(values));
  }

  SDVariable feed(INDArray value) {
    String name = "x" + inputs.size();
    inputs.put(name, value);
    return sd.placeHolder(name, value.dataType(), value.shape());
  }

  private INDArray array(DoubleSupplier next, long... shape) {
    float[] values = new float[(int) Shape.lengthOf(shape)];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) next.getAsDouble();
    }
    return Nd4j.createFromArray(values).reshape(shape);
  }

  /** Saves the graph, runs it, and writes the folder of a check. */
  void write(Path folder, SDVariable... outputs) throws IOException {
    Files.createDirectories(folder);
    List<String> lines = new ArrayList<>();
    lines.addAll(List.of("model\tmodel.fb", "tolerance\t" + TOLERANCE, "run\tseeded inputs"));
    // Before the run, since some ops overwrite their inputs.
    sd.asFlatFile(folder.resolve("model.fb").toFile());
    addArrays(folder, lines, "input", inputs);
    List<String> names = Arrays.stream(outputs).map(SDVariable::name).toList();
    addArrays(folder, lines, "expect", sd.output(inputs, names));
    Files.write(folder.resolve("check.tsv"), lines);
  }

  private static void addArrays(
      Path folder, List<String> lines, String kind, Map<String, INDArray> arrays)
      throws IOException {
    for (Map.Entry<String, INDArray> entry : arrays.entrySet()) {
      String file = lines.size() + ".npy";
      Files.write(folder.resolve(file), toNpy(entry.getValue()));
      lines.add(String.join("\t", kind, entry.getKey(), file));
    }
  }

  private static byte[] toNpy(INDArray array) {
    DataType type = array.dataType();
    char kind = type.isFPType() ? 'f' : type == DataType.BOOL ? 'b' : type.isSigned() ? 'i' : 'u';
    String shape =
        Arrays.stream(array.shape()).mapToObj(size -> size + ",").collect(Collectors.joining());
    byte[] header =
        "{'descr': '<%c%d', 'fortran_order': False, 'shape': (%s), }\n"
            .formatted(kind, type.width(), shape)
            .getBytes(StandardCharsets.US_ASCII);
    int size = (int) array.length() * type.width();
    ByteBuffer file = ByteBuffer.allocate(10 + header.length + size).order(ByteOrder.LITTLE_ENDIAN);
    file.put("\223NUMPY\1\0".getBytes(StandardCharsets.ISO_8859_1));
    file.putShort((short) header.length).put(header);
    if (size > 0) {
      file.put(array.dup('c').data().asNio().rewind().limit(size));
    }
    return file.array();
  }
}
