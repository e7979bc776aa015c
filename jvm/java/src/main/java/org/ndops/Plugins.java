package org.ndops;

import java.nio.file.Path;

/** Adds custom ops, which are written in C++ and built as a shared library. */
public final class Plugins {
  private Plugins() {}

  /**
   * Loads a library of custom ops for the life of the process. From then on scopes and graphs call
   * them by name, and saved graphs that use them load. Loading the same file again is harmless.
   *
   * @param library a file that was built against this release of ndops
   * @throws NdopsException if it cannot be loaded, declares no op, or declares some wrongly
   */
  public static void load(Path library) {
    NativeLibrary.ensureLoaded();
    NativeLinker.loadPlugin(Utf8.encodeWithoutNul(library.toAbsolutePath().toString()));
  }
}
