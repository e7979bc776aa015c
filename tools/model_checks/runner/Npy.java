import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ndops.DType;
import org.ndops.Scope;
import org.ndops.Tensor;

/** Reads the few kinds of .npy file that the checks write. */
final class Npy {
  private static final int HEADER_START = 10;
  private static final Pattern HEADER =
      Pattern.compile("'descr': '[<|](\\w+)', 'fortran_order': False, 'shape': \\((.*)\\)");

  private Npy() {}

  static Tensor read(Scope scope, Path path) throws IOException {
    byte[] bytes = Files.readAllBytes(path);
    int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getChar(HEADER_START - 2);
    Matcher header =
        HEADER.matcher(new String(bytes, HEADER_START, length, StandardCharsets.US_ASCII));
    if (!header.find()) {
      throw new IOException(path + " is not a little-endian array in row-major order");
    }
    long[] shape = Pattern.compile("\\d+").matcher(header.group(2)).results()
        .mapToLong(size -> Long.parseLong(size.group())).toArray();
    int start = HEADER_START + length;
    ByteBuffer data = ByteBuffer.allocateDirect(bytes.length - start);
    data.put(0, bytes, start, data.capacity()).order(ByteOrder.LITTLE_ENDIAN);
    return switch (header.group(1)) {
      case "b1" -> scope.tensor(toBooleans(data), shape);
      case "i4" -> scope.wrap(data, DType.INT32, shape);
      case "i8" -> scope.wrap(data, DType.INT64, shape);
      case "u8" -> scope.wrap(data, DType.UINT64, shape);
      case "f4" -> scope.wrap(data, DType.FLOAT32, shape);
      case "f8" -> scope.wrap(data, DType.FLOAT64, shape);
      default -> throw new IOException(path + " holds " + header.group(1));
    };
  }

  private static boolean[] toBooleans(ByteBuffer data) {
    boolean[] values = new boolean[data.capacity()];
    for (int i = 0; i < values.length; i++) {
      values[i] = data.get(i) != 0;
    }
    return values;
  }
}
