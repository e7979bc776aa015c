package org.ndops;

import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Tells the user of what a {@link SafetyNet} has caught. See {@link Ndops#traceLeaks}. */
final class Leaks {
  private static final String TRACE_PROPERTY = "ndops.traceLeaks";
  private static final AtomicBoolean HAS_WARNED = new AtomicBoolean();

  /** Null unless leaks are traced. */
  private static volatile Consumer<Throwable> listener = Boolean.getBoolean(TRACE_PROPERTY)
      ? leak -> logger().log(Level.WARNING, leak.getMessage(), leak) : null;

  private Leaks() {}

  static void setListener(Consumer<Throwable> chosen) {
    listener = chosen;
  }

  /** Returns the caller's stack trace if leaks are traced, and else null. */
  static Throwable origin() {
    return listener == null ? null : new Throwable();
  }

  static void report(String what, Throwable origin) {
    Consumer<Throwable> current = listener;
    if (current != null && origin != null) {
      Throwable leak = new Throwable(what + " was never closed");
      leak.setStackTrace(origin.getStackTrace());
      current.accept(leak);
    } else if (!HAS_WARNED.getAndSet(true)) {
      // Without their origins, more reports would only flood the log.
      logger().log(Level.WARNING, what + " was never closed, and held native memory until the"
          + " garbage collector found it. Run with -D" + TRACE_PROPERTY + "=true to see each such"
          + " leak and where it was made.");
    }
  }

  private static System.Logger logger() {
    return System.getLogger("org.ndops");
  }
}
