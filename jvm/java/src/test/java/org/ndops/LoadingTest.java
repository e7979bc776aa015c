package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test starts a JVM, with -Xcheck:jni, whose warnings would show in its output. */
class LoadingTest {
  private static final String WORKED = "[-1, 0] 1000 size=3 pad=1_1 refused\n";
  private static final String ALL_JARS = System.getProperty("java.class.path");
  private static final String NO_NATIVES = Arrays.stream(ALL_JARS.split(File.pathSeparator))
      .filter(entry -> !entry.contains(File.separator + "natives") && !entry.contains("-natives"))
      .collect(Collectors.joining(File.pathSeparator));

  @TempDir
  private Path temporary;

  /** Crosses JNI in each of the ways that the glue has. Tries twice if it cannot. */
  static final class Program {
    private Program() {}

    public static void main(String[] arguments) {
      try {
        Ndops.version();
      } catch (NdopsException first) {
        try {
          Scope.open();
        } catch (NdopsException second) {
          System.out.println(second.code() + " " + second.getMessage());
        }
        return;
      }
      try (Scope scope = Scope.open();
          PreparedOp negate = PreparedOp.of("neg", List.of(), Map.of())) {
        Tensor wrapped = scope.wrap(ByteBuffer.allocateDirect(2).put(0, (byte) 1), DType.INT8, 2);
        byte[] negated = negate.call(scope, List.of(wrapped)).get(0).toByteArray();
        Tensor column = scope.broadcastTo(scope.scalar("a"), 1000, 1);
        Tensor repeated = scope.concat(scope.unstack(column));
        int strings = scope.tensor(repeated.toStringArray()).toStringArray().length;
        System.out.print(
            Arrays.toString(negated) + " " + strings + " " + Window.of(3).withSamePadding(5));
        scope.tensor(new int[1], 2);
      } catch (NdopsException expected) {
        System.out.println(" refused");
      }
    }
  }

  private String run(String classPath, String... options) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java",
        "-Xcheck:jni", "-Djava.io.tmpdir=" + temporary, "-cp", classPath));
    if (Runtime.version().feature() >= 24) {
      command.add("--enable-native-access=ALL-UNNAMED");
    }
    command.addAll(List.of(options));
    command.add(Program.class.getName());
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    // The JVM announces this variable in the output.
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, process.waitFor(), output);
    return output;
  }

  private static void assertMentions(String output, String... parts) {
    for (String part : parts) {
      assertTrue(output.contains(part), output);
    }
  }

  @Test
  void loadsFromTheJarAndLeavesNoFile() throws Exception {
    assertEquals(WORKED, run(ALL_JARS));
    assertEquals(List.of(), List.of(temporary.toFile().list()));
  }

  @Test
  void loadsFromAPreinstalledFolder() throws Exception {
    String folder = System.getProperty("ndops.root") + "/build/lib";
    assertEquals(WORKED, run(NO_NATIVES, "-Dndops.native.dir=" + folder));
  }

  @Test
  void failuresNameThePlatformTheAttemptAndTheFix() throws Exception {
    assertMentions(run(NO_NATIVES), "UNSUPPORTED", "linux-", "class path", "ndops-natives");
    assertMentions(run(ALL_JARS, "-Dos.arch=vax"), "linux-vax", "ndops-natives");
    assertMentions(run(ALL_JARS, "-Dndops.native.dir=" + temporary), temporary.toString(), "unset");
    assertMentions(run(ALL_JARS, "-Djava.io.tmpdir=" + temporary.resolve("absent")), "absent",
        "set -Djava.io.tmpdir");
  }
}
