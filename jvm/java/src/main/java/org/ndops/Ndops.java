package org.ndops;

import java.util.function.Consumer;

/** Facts and settings of the library as a whole. */
public final class Ndops {
  private Ndops() {}

  /** Returns the native library's version, as "major.minor.patch". */
  public static String version() {
    NativeLibrary.ensureLoaded();
    return Utf8.decode(Native.version());
  }

  /** Returns the host memory that ndops holds now, for the whole process. */
  public static MemoryStats memoryStats() {
    return memoryStats(Device.CPU);
  }

  /** Does the same for any device. */
  public static MemoryStats memoryStats(Device device) {
    NativeLibrary.ensureLoaded();
    return new MemoryStats(Native.memoryStats(device.type, device.index));
  }

  /**
   * Limits the live bytes on the host, for the whole process. A call that would pass the limit
   * throws with {@link ErrorCode#OUT_OF_MEMORY}, and all that it was given stays usable. The limit
   * starts as all of the container's memory, and so leaves no room for the JVM's own.
   */
  public static void setMemoryBudget(long bytes) {
    setMemoryBudget(bytes, Device.CPU);
  }

  /** Does the same for any device. */
  public static void setMemoryBudget(long bytes, Device device) {
    NativeLibrary.ensureLoaded();
    Native.setMemoryBudget(device.type, device.index, bytes);
  }

  /** Returns the host's cached bytes, and what models keep between runs, to the system. */
  public static void trimMemory() {
    trimMemory(Device.CPU);
  }

  /** Does the same for any device. */
  public static void trimMemory(Device device) {
    NativeLibrary.ensureLoaded();
    Native.trimMemory(device.type, device.index);
  }

  /** Returns a limit's present value. */
  public static long limit(Limit limit) {
    NativeLibrary.ensureLoaded();
    return Native.limit(limit.ordinal());
  }

  /** Changes a limit for the whole process, and for whatever starts from now on. */
  public static void setLimit(Limit limit, long value) {
    NativeLibrary.ensureLoaded();
    Native.setLimit(limit.ordinal(), value);
  }

  /**
   * Records from now on where each tensor, graph, model, prepared op and pattern is made, at a
   * stack trace each. The system property {@code ndops.traceLeaks=true} does so from the start,
   * with the logger "org.ndops" as the listener.
   *
   * @param listener gets, on a background thread, the stack trace of each that the garbage
   *     collector finds unclosed; null ends the tracing
   */
  public static void traceLeaks(Consumer<Throwable> listener) {
    Leaks.setListener(listener);
  }
}
