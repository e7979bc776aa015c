package org.ndops;

import java.nio.file.Path;

/** The ops of native/sample_ops.cc. */
public final class SampleOps {
  private SampleOps() {}

  /** Adds them to the registry. */
  public static void load() {
    Path root = Path.of(System.getProperty("ndops.root"));
    Plugins.load(root.resolve("build/lib/libndops_sample_ops.so"));
  }
}
