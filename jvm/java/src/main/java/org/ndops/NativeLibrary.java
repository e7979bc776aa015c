package org.ndops;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Finds and loads the native code. */
final class NativeLibrary {
  /** Names a folder that already holds the libraries, so that nothing is written. */
  static final String FOLDER_PROPERTY = "ndops.native.dir";

  private static final String JNI_LIBRARY = "libndops_jni.so";
  private static final List<String> LIBRARIES = List.of("libndops.so", JNI_LIBRARY);

  private static volatile boolean loaded;

  private NativeLibrary() {}

  /** Not a class initialiser, since that would give its reason only on the first failure. */
  static void ensureLoaded() {
    if (!loaded) {
      loadOnce();
    }
  }

  private static synchronized void loadOnce() {
    if (loaded) {
      return;
    }
    String folder = System.getProperty(FOLDER_PROPERTY);
    if (folder != null) {
      loadInstalled(Path.of(folder));
    } else {
      loadFromClassPath();
    }
    loaded = true;
  }

  private static String platform() {
    String system = System.getProperty("os.name").split(" ")[0].toLowerCase(Locale.ROOT);
    return system + "-" + System.getProperty("os.arch");
  }

  private static void loadInstalled(Path folder) {
    try {
      load(folder);
    } catch (UnsatisfiedLinkError e) {
      throw failure("the folder " + folder + " that " + FOLDER_PROPERTY + " names",
          "Put " + String.join(" and ", LIBRARIES) + " there, or unset the property", e);
    }
  }

  private static void loadFromClassPath() {
    ClassLoader loader = NativeLibrary.class.getClassLoader();
    String resources = "org/ndops/natives/" + platform() + "/";
    String otherwise = ", or set -D" + FOLDER_PROPERTY + " to a folder that holds the libraries";
    for (String name : LIBRARIES) {
      if (loader.getResource(resources + name) == null) {
        throw failure("the class path, which has no " + resources + name,
            "Add the org.ndops:ndops-natives jar for this platform" + otherwise, null);
      }
    }
    try {
      unpackAndLoad(loader, resources);
    } catch (IOException | UnsatisfiedLinkError e) {
      throw failure("a copy of " + resources + " under " + System.getProperty("java.io.tmpdir"),
          "Install any system library named there. If the folder is full, read-only or mounted"
              + " noexec, set -Djava.io.tmpdir to another" + otherwise, e);
    }
  }

  private static void unpackAndLoad(ClassLoader loader, String resources) throws IOException {
    // Only its owner can enter a temporary directory, so no one else can swap the files.
    Path folder = Files.createTempDirectory("ndops");
    try {
      for (String name : LIBRARIES) {
        try (InputStream library = loader.getResourceAsStream(resources + name)) {
          Files.copy(library, folder.resolve(name));
        }
      }
      load(folder);
    } finally {
      // A loaded library needs its file no more. Failing to delete one is no reason to stop.
      LIBRARIES.forEach(name -> folder.resolve(name).toFile().delete());
      folder.toFile().delete();
    }
  }

  /** The JNI library finds libndops.so beside itself. */
  private static void load(Path folder) {
    System.load(folder.resolve(JNI_LIBRARY).toAbsolutePath().toString());
  }

  private static NdopsException failure(String tried, String fix, Throwable cause) {
    String reason = cause == null ? "" : " (" + cause + ")";
    String message = "cannot load the native library for %s: tried %s%s. %s."
        .formatted(platform(), tried, reason, fix);
    return new NdopsException(ErrorCode.UNSUPPORTED, message, cause);
  }
}
