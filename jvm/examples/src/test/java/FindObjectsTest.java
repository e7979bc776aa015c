import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.api.io.TempDir;
import org.ndops.DType;
import org.ndops.Scope;
import org.ndops.Tensor;

class FindObjectsTest {
  private static final Path COINS = Path.of(System.getProperty("ndops.root"), "examples/coins.png");

  @TempDir
  private Path folder;

  @Test
  void theTwinsOutlineEachCoinTightly() throws Throwable {
    List<String> boxes = reportOfBothTwins(COINS).lines().skip(1).toList();
    assertEquals(24, boxes.size());
    for (String box : boxes) {
      int[] edges = Arrays.stream(box.substring(1, box.length() - 1).split(", "))
          .mapToInt(Integer::parseInt).toArray();
      int height = edges[2] - edges[0] + 1;
      int width = edges[3] - edges[1] + 1;
      // The coins are nearly round, and from 35 to 65 pixels across.
      assertTrue(height >= 34 && width <= 66 && Math.abs(height - width) <= 8, box);
    }
    assertFalse(Arrays.equals(pixels(COINS), pixels(folder.resolve("java.png"))));
  }

  @Test
  void aBlankPhotoHasNoObjects() throws Throwable {
    Path blank = folder.resolve("blank.png");
    try (Scope scope = Scope.open()) {
      Tensor black = scope.tensor(DType.UINT8, new byte[8], 1, 8);
      Files.write(blank, scope.encodeImage(black).toByteArray());
    }
    assertTrue(reportOfBothTwins(blank).startsWith("Found 0 objects"));
    assertArrayEquals(pixels(blank), pixels(folder.resolve("java.png")));
  }

  private String reportOfBothTwins(Path photo) throws Throwable {
    String report = run(FindObjects::main, photo, "java.png");
    assertEquals(report, run(FindObjectsKt::main, photo, "kotlin.png"));
    assertEquals(-1, Files.mismatch(folder.resolve("java.png"), folder.resolve("kotlin.png")));
    return report;
  }

  private String run(ThrowingConsumer<String[]> main, Path photo, String output) throws Throwable {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
    try {
      main.accept(new String[] {photo.toString(), folder.resolve(output).toString()});
    } finally {
      System.setOut(console);
    }
    return printed.toString(StandardCharsets.UTF_8);
  }

  private static byte[] pixels(Path picture) throws Exception {
    try (Scope scope = Scope.open()) {
      Tensor file = scope.tensor(DType.UINT8, Files.readAllBytes(picture));
      return scope.decodeImage(file).toByteArray();
    }
  }
}
