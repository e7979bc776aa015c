package org.ndops;

/** Facts about the library as a whole. */
public final class Ndops {
  private Ndops() {}

  /** Returns the native library's version, as "major.minor.patch". */
  public static String version() {
    NativeLibrary.ensureLoaded();
    return Utf8.decode(Native.version());
  }

  /** Returns the host memory that ndops holds now, for the whole process. */
  public static MemoryStats memoryStats() {
    NativeLibrary.ensureLoaded();
    return new MemoryStats(Native.memoryStats());
  }
}
