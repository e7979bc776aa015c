package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Most tests start a JVM, with -Xcheck:jni, whose warnings would show in its output. Shaded and
 * nested jars, modules and a noexec folder need real packages: see tools/package_checks.
 */
class LoadingTest {
  private static final String WORKED = "[-1, 0] 1000 size=3 pad=1_1 refused\n";
  private static final String ALL_JARS = System.getProperty("java.class.path");
  private static final String NO_NATIVES = Arrays.stream(ALL_JARS.split(File.pathSeparator))
      .filter(entry -> !entry.contains(File.separator + "natives") && !entry.contains("-natives"))
      .collect(Collectors.joining(File.pathSeparator));
  private static final Path BUILD = Path.of(System.getProperty("ndops.root"), "build");
  private static final String RESOURCES =
      "META-INF/ndops/" + NativeLibrary.VERSION + "/linux-" + System.getProperty("os.arch");

  @TempDir
  private Path other;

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

  /** Starts ndops in two class loaders at once, and then runs Program in each. */
  static final class TwoLoaders {
    private TwoLoaders() {}

    public static void main(String[] arguments) throws Exception {
      List<URL> path = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
        path.add(Path.of(entry).toUri().toURL());
      }
      Callable<ClassLoader> start = () -> {
        var loader =
            new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
        loader.loadClass(Ndops.class.getName()).getMethod("version").invoke(null);
        return loader;
      };
      ExecutorService threads = Executors.newFixedThreadPool(2);
      List<Future<ClassLoader>> loaders = threads.invokeAll(List.of(start, start));
      threads.shutdown();
      for (Future<ClassLoader> loader : loaders) {
        Class<?> program = loader.get().loadClass(Program.class.getName());
        Method main = program.getMethod("main", String[].class);
        main.setAccessible(true);
        main.invoke(null, (Object) arguments);
      }
    }
  }

  /** Negates on the card, or says why it cannot. */
  static final class OnCard {
    private OnCard() {}

    public static void main(String[] arguments) {
      try (Scope card = Scope.open(Device.cuda(0), 0)) {
        System.out.println(Arrays.toString(card.neg(card.tensor(new int[] {1, -2})).toIntArray()));
      } catch (NdopsException refusal) {
        System.out.println(refusal.getMessage());
      }
    }
  }

  private Process start(Class<?> program, String classPath, String... options) throws IOException {
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java",
        "-Xcheck:jni", "-XX:+AllowUserSignalHandlers", "-XX:TieredStopAtLevel=1",
        "-Djava.io.tmpdir=" + temporary, "-cp", classPath));
    if (Runtime.version().feature() >= 24) {
      command.add("--enable-native-access=ALL-UNNAMED");
    }
    command.addAll(List.of(options));
    command.add(program.getName());
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    // The JVM announces the first in the output, and the second takes the place of the add-on.
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "NDOPS_CUDA_LIBRARY"));
    return builder.start();
  }

  private static String outputOf(Process process) throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, process.waitFor(), output);
    return output;
  }

  private String run(String classPath, String... options) throws IOException, InterruptedException {
    return outputOf(start(Program.class, classPath, options));
  }

  /** Copies the libraries into a folder, and returns the option that names it. */
  private String install() throws IOException {
    Files.copy(BUILD.resolve("portable/libndops.so"), other.resolve("libndops.so"));
    Files.copy(BUILD.resolve("lib/libndops_jni.so"), other.resolve("libndops_jni.so"));
    return "-Dndops.native.dir=" + other;
  }

  /** Replaces text in an installed library by as much other text. */
  private void patch(String library, String text, String replacement) throws IOException {
    Path file = other.resolve(library);
    String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
    Files.writeString(file, bytes.replace(text, replacement), StandardCharsets.ISO_8859_1);
  }

  private static Set<String> namesIn(Path folder) {
    return Set.of(folder.toFile().list());
  }

  private static void assertMentions(String output, String... parts) {
    for (String part : parts) {
      assertTrue(output.contains(part), output);
    }
  }

  @Test
  void severalProcessesLoadAtOnceAndLeaveNoFile() throws Exception {
    List<Process> processes = new ArrayList<>();
    for (int count = 0; count < 4; count++) {
      processes.add(start(Program.class, ALL_JARS));
    }
    for (Process process : processes) {
      assertEquals(WORKED, outputOf(process));
    }
    assertEquals(Set.of(), namesIn(temporary));
  }

  @Test
  void unpacksIntoTheChosenFolder() throws Exception {
    assertEquals(WORKED, run(ALL_JARS, "-Djava.io.tmpdir=" + temporary.resolve("absent"),
        "-Dndops.native.tmpdir=" + other));
    assertEquals(Set.of(), namesIn(other));
  }

  @Test
  void loadsFromAPreinstalledFolderWithNowhereToWrite() throws Exception {
    assertEquals(WORKED,
        run(NO_NATIVES, install(), "-Dndops.native.tmpdir=" + temporary.resolve("absent")));
  }

  @Test
  void loadsInTwoClassLoaders() throws Exception {
    assertEquals(WORKED + WORKED, outputOf(start(TwoLoaders.class, ALL_JARS)));
    assertEquals(WORKED + WORKED, outputOf(start(TwoLoaders.class, NO_NATIVES, install())));
    assertEquals(Set.of(), namesIn(temporary));
  }

  @Test
  void unpackedFilesArePrivate() throws IOException {
    try (PrivateFolder folder = PrivateFolder.create()) {
      Path file = folder.write("libndops.so", new ByteArrayInputStream(new byte[1]));
      for (Path path : List.of(file, file.getParent())) {
        assertEquals(PosixFilePermissions.fromString("rwx------"),
            Files.getPosixFilePermissions(path));
      }
    }
  }

  @Test
  void removesWhatKilledProcessesLeftAndNothingElse() throws Exception {
    FileTime old = FileTime.fromMillis(0);
    Files.createFile(other.resolve("libndops.so"));
    Files.setLastModifiedTime(other, old);
    Files.createSymbolicLink(temporary.resolve("ndops-natives-3"), other);
    for (String name : List.of("ndops-natives-1", "ndops-natives-2", "ndops-natives-mine")) {
      Files.createFile(Files.createDirectory(temporary.resolve(name)).resolve("libndops.so"));
    }
    Files.setLastModifiedTime(temporary.resolve("ndops-natives-1"), old);
    Files.setLastModifiedTime(temporary.resolve("ndops-natives-mine"), old);

    assertEquals(WORKED, run(ALL_JARS));
    assertEquals(Set.of("ndops-natives-2", "ndops-natives-3", "ndops-natives-mine"),
        namesIn(temporary));
    assertEquals(Set.of("libndops.so"), namesIn(other));
  }

  @Test
  void picksUpTheCudaAddOn() throws Exception {
    assertMentions(outputOf(start(OnCard.class, ALL_JARS)), "ndops-natives-cuda");
    // The emulation stands in for the plug-in, under its name.
    Path plugin = Files.createDirectories(other.resolve(RESOURCES)).resolve("libndops_cuda.so");
    Files.copy(BUILD.resolve("lib/libndops_cuda_emulated.so"), plugin);
    patch(plugin.toString(), "libndops_cuda_emulated.so", "libndops_cuda.so" + "\0".repeat(9));
    String withAddOn = ALL_JARS + File.pathSeparator + other;
    assertEquals("[-1, 2]\n", outputOf(start(OnCard.class, withAddOn)));
    assertEquals(Set.of(), namesIn(temporary));
  }

  @Test
  void failuresNameThePlatformTheAttemptAndTheFix() throws Exception {
    assertMentions(run(NO_NATIVES), "UNSUPPORTED", "linux-", "class path", "ndops-natives");
    assertMentions(run(ALL_JARS, "-Dos.arch=vax"), "linux-vax", "ndops-natives");
    assertMentions(run(ALL_JARS, "-Dndops.native.dir=" + temporary), temporary.toString(), "unset");
    assertMentions(run(ALL_JARS, "-Djava.io.tmpdir=" + temporary.resolve("absent")), "absent",
        "set -Dndops.native.tmpdir");
  }

  @Test
  void refusesAnotherRelease() throws Exception {
    String installed = install();
    String another = NativeLibrary.VERSION.replaceAll("[0-9]", "9");
    patch("libndops.so", NativeLibrary.VERSION + "\0", another + "\0");
    assertMentions(run(NO_NATIVES, installed), "of release " + another, "one release");
  }

  @Test
  void namesTheGlibcThatItNeeds() throws Exception {
    String installed = install();
    patch("libndops.so", "GLIBC_2.34", "GLIBC_9.99");
    assertMentions(run(NO_NATIVES, installed), "GLIBC_9.99", "glibc 2.34 or later");
  }

  @Test
  void knowsItsReleaseAndEveryClassWithNativeMethods() throws Exception {
    assertEquals(System.getProperty("ndops.version"), NativeLibrary.VERSION);
    Set<Class<?>> owners = new HashSet<>();
    for (String file : namesIn(Path.of(Native.class.getResource("Native.class").toURI())
        .getParent())) {
      Class<?> type = Class.forName(
          "org.ndops." + file.replace(".class", ""), false, Native.class.getClassLoader());
      if (Arrays.stream(type.getDeclaredMethods())
          .anyMatch(method -> Modifier.isNative(method.getModifiers()))) {
        owners.add(type);
      }
    }
    assertEquals(owners, Set.copyOf(NativeLinker.OWNERS));
  }
}
