package org.ndops;

/** The native cancellation of one run, which follows some of Java's until it is closed. */
final class RunToken implements AutoCloseable {
  /** 0 if nothing can stop the run. */
  final long handle;

  private final Cancellation[] sources;

  /** Any source may be null. */
  RunToken(Cancellation... sources) {
    this.sources = sources;
    boolean isNeeded = false;
    long timeout = Cancellation.NO_TIMEOUT;
    for (Cancellation source : sources) {
      if (source != null) {
        isNeeded = true;
        timeout = Math.min(timeout, source.nanosLeft());
      }
    }
    handle = isNeeded ? Native.createCancellation(timeout) : 0;
    for (Cancellation source : sources) {
      if (source != null) {
        source.attach(handle);
      }
    }
  }

  @Override
  public void close() {
    for (Cancellation source : sources) {
      if (source != null) {
        source.detach(handle);
      }
    }
    if (handle != 0) {
      Native.releaseCancellation(handle);
    }
  }
}
