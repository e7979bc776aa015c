package org.ndops;

import java.nio.file.Path;

/** The ops of native/sample_ops.cc. */
public final class SampleOps {
  private SampleOps() {}

  /** Adds them to the registry. */
  public static void load() {
    // The samples then bind to the libndops that is already loaded.
    NativeLibrary.ensureLoaded();
    Path root = Path.of(System.getProperty("ndops.root"));
    System.load(root.resolve("build/lib/libndops_sample_ops.so").toString());
  }
}
