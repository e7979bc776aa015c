package org.ndops.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the soak in a JVM of its own: a short one, or the whole one for ./dev soak. */
class SoakTest {
  @Test
  @Timeout(1800)
  void endsWithRightAnswersNoLiveBytesAndNoJniWarning(@TempDir Path folder) throws Exception {
    boolean isWhole = Boolean.getBoolean("ndops.soak.whole");
    String requests = isWhole ? "100000" : "4000";
    // A fixed heap and the quick compiler alone keep the JVM's own memory still.
    List<String> command = List.of(System.getProperty("java.home") + "/bin/java",
        "-Xcheck:jni", "-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1",
        "--enable-native-access=ALL-UNNAMED", "-cp", System.getProperty("java.class.path"),
        Soak.class.getName(), requests, isWhole ? "100" : "10", folder.toString());
    Path log = folder.resolve("log");
    Process soak =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      soak.waitFor();
    } finally {
      soak.destroyForcibly();
    }
    String output = Files.readString(log);
    assertEquals(0, soak.exitValue(), output);
    assertTrue(output.contains(requests + " requests"), output);
    assertFalse(output.toLowerCase(Locale.ROOT).contains("warning"), output);
    if (isWhole) {
      System.out.print(output);
    }
  }
}
