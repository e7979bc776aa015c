package org.ndops;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** Finds and loads the native code. docs/packages.md has the rules. */
final class NativeLibrary {
  /** The release that these classes belong to. */
  static final String VERSION = "0.1.0";

  /** Names a folder that already holds the libraries, so that nothing is written. */
  private static final String INSTALLED_PROPERTY = "ndops.native.dir";
  private static final String CORE = "libndops.so";
  private static final String JNI = "libndops_jni.so";
  private static final String CUDA = "libndops_cuda.so";

  private static boolean linked;
  private static volatile boolean loaded;
  private static volatile boolean soughtCuda;

  private NativeLibrary() {}

  /** Not a class initialiser, since that would give its reason only on the first failure. */
  static void ensureLoaded() {
    if (!loaded) {
      loadOnce();
    }
  }

  /** Loads the CUDA add-on if the class path has it. If not, the library looks for a plug-in. */
  static void offerCuda() {
    if (!soughtCuda) {
      offerCudaOnce();
    }
  }

  private static synchronized void loadOnce() {
    if (loaded) {
      return;
    }
    if (!linked) {
      String folder = System.getProperty(INSTALLED_PROPERTY);
      if (folder != null) {
        linkInstalled(Path.of(folder));
      } else {
        linkFromClassPath();
      }
      linked = true;
    }
    // Class loaders share whichever libndops.so came first, and so one thread pool and one budget.
    String found = Utf8.decode(Native.version());
    if (!found.equals(VERSION)) {
      throw failure("the " + CORE + " in this process, which is of release " + found,
          "Use one release of ndops in the whole JVM, and in " + INSTALLED_PROPERTY, null);
    }
    loaded = true;
  }

  private static synchronized void offerCudaOnce() {
    boolean isChosenElsewhere = System.getProperty(INSTALLED_PROPERTY) != null
        || !System.getenv().getOrDefault("NDOPS_CUDA_LIBRARY", "").isEmpty();
    if (!soughtCuda && !isChosenElsewhere && loader().getResource(resources() + CUDA) != null) {
      ensureLoaded();
      try (PrivateFolder folder = PrivateFolder.create()) {
        // Asked for it by name later, the system finds this copy.
        NativeLinker.openLibrary(Utf8.encodeWithoutNul(unpack(CUDA, folder).toString()));
      } catch (IOException | NdopsException e) {
        throw copyFailure(resources() + CUDA, e);
      }
    }
    soughtCuda = true;
  }

  private static void linkInstalled(Path folder) {
    Path library = folder.resolve(JNI).toAbsolutePath();
    try {
      NativeLinker.link(library);
    } catch (UnsatisfiedLinkError e) {
      if (!String.valueOf(e.getMessage()).contains("another classloader")) {
        throw failure("the folder " + folder + " that " + INSTALLED_PROPERTY + " names",
            fixFor(e, "Put " + CORE + " and " + JNI + " there, or unset the property"), e);
      }
      // The JVM gives each file to one class loader alone.
      try (PrivateFolder other = PrivateFolder.create();
          InputStream bytes = Files.newInputStream(library)) {
        NativeLinker.link(other.write(JNI, bytes));
      } catch (IOException | UnsatisfiedLinkError second) {
        throw copyFailure(library + ", which another class loader holds,", second);
      }
    }
  }

  private static void linkFromClassPath() {
    for (String name : List.of(CORE, JNI)) {
      if (loader().getResource(resources() + name) == null) {
        // In pieces, which shading leaves alone.
        String group = String.join(".", "org", "ndops");
        throw failure("the class path, which has no " + resources() + name,
            ("Add %s:ndops-natives:%s for this platform (as a module, require %1$s.natives), or set"
                + " -D%s to a folder that holds the libraries")
                .formatted(group, VERSION, INSTALLED_PROPERTY), null);
      }
    }
    // A loaded library needs its file no more. The JNI library finds the other beside itself.
    try (PrivateFolder folder = PrivateFolder.create()) {
      unpack(CORE, folder);
      NativeLinker.link(unpack(JNI, folder));
    } catch (IOException | UnsatisfiedLinkError e) {
      throw copyFailure(resources(), e);
    }
  }

  /** Only streams are read, as the resource may be in a jar within a jar. */
  private static Path unpack(String name, PrivateFolder folder) throws IOException {
    try (InputStream bytes = loader().getResourceAsStream(resources() + name)) {
      if (bytes == null) {
        throw new IOException("cannot read " + resources() + name);
      }
      return folder.write(name, bytes);
    }
  }

  private static ClassLoader loader() {
    return Objects.requireNonNullElseGet(
        NativeLibrary.class.getClassLoader(), ClassLoader::getSystemClassLoader);
  }

  /** Outside any package, so that neither shading moves it nor a module hides it. */
  private static String resources() {
    return "META-INF/ndops/" + VERSION + "/" + platform() + "/";
  }

  private static String platform() {
    String system = System.getProperty("os.name").split(" ")[0].toLowerCase(Locale.ROOT);
    return system + "-" + System.getProperty("os.arch");
  }

  /** The system's message tells what is at fault; {@code otherwise} is for trouble with files. */
  static String fixFor(Throwable cause, String otherwise) {
    String message = String.valueOf(cause.getMessage());
    if (message.contains("GLIBC_") || message.contains("ld-linux")
        || message.contains("Error relocating")) {
      return "Use a system with glibc 2.34 or later, not musl, or build ndops on this one";
    }
    if (message.contains("libgcc_s")) {
      return "Install libgcc_s.so.1";
    }
    if (message.contains("NDOPS_") || message.contains("undefined symbol")) {
      return "Use one release of ndops in the whole JVM";
    }
    return otherwise;
  }

  private static NdopsException copyFailure(String source, Throwable cause) {
    return failure("a copy of " + source + " under " + PrivateFolder.parent(),
        fixFor(cause, "If that folder is missing, full, read-only or mounted noexec, set -D"
            + PrivateFolder.PARENT_PROPERTY + " to another, or -D" + INSTALLED_PROPERTY
            + " to a folder that holds the libraries"), cause);
  }

  private static NdopsException failure(String tried, String fix, Throwable cause) {
    String reason = cause == null ? "" : " (" + cause + ")";
    String message = "cannot load the native library of ndops %s for %s: tried %s%s. %s."
        .formatted(VERSION, platform(), tried, reason, fix);
    return new NdopsException(ErrorCode.UNSUPPORTED, message, cause);
  }
}
