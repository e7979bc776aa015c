package org.ndops;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PluginsTest extends SampleTest {
  private static final Path LIBRARIES = Path.of(System.getProperty("ndops.root"), "build/lib");
  private static final Path SAMPLES = LIBRARIES.resolve("libndops_sample_ops.so");

  @TempDir
  private Path folder;

  private static void assertRefused(String cause, Path library) {
    String message = assertThrows(NdopsException.class, () -> Plugins.load(library)).getMessage();
    assertTrue(message.contains(cause) && message.contains(library.toString()), message);
  }

  @Test
  void refusesWhatIsNoPlugin() throws IOException {
    assertRefused("No such file", folder.resolve("absent.so"));
    assertRefused("cannot load", Files.writeString(folder.resolve("text.so"), "text"));
    assertRefused("declares no op", LIBRARIES.resolve("libndops_jni.so"));
  }

  @Test
  void takenNamesAreRefusedEachTimeAndTheFirstOpsStay() throws IOException {
    Path copy = Files.copy(SAMPLES, folder.resolve("copy.so"));
    assertRefused("sample_echo: its name is taken", copy);
    assertRefused("sample_layer: its name is taken", copy);
    Plugins.load(SAMPLES);
    assertEquals(6, scope.sampleLayer(scope.scalar(2f), scope.scalar(3f)).toFloatArray()[0]);
  }

  @Test
  void refusesAPluginForAnotherRelease() throws IOException {
    String release = "NDOPS_" + Ndops.version();
    String another = release.replaceAll("[0-9]", "9");
    String bytes = Files.readString(SAMPLES, ISO_8859_1).replace(release, another);
    assertRefused(another, Files.writeString(folder.resolve("old.so"), bytes, ISO_8859_1));
  }
}
