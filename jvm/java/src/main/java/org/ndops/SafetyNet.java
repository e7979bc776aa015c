package org.ndops;

import java.lang.ref.Cleaner;
import java.util.function.LongConsumer;

/**
 * Releases a resource once: when its owner closes it, or else, with a report, when the garbage
 * collector finds its guard unreachable. Whoever uses the resource holds the guard, such as a
 * {@link Guard}, so nobody can be using it then.
 */
final class SafetyNet {
  private static final Cleaner CLEANER = Cleaner.create(task -> {
    // It must not keep its first user's class loader or thread locals alive.
    Thread thread = new Thread(null, task, "ndops-cleaner", 0, false);
    thread.setContextClassLoader(null);
    return thread;
  });

  private final Cleaner.Cleanable cleanable;
  private volatile boolean wasClosed;

  /** Neither action may refer to {@code guard} or its owner. */
  SafetyNet(Object guard, Runnable reportLeak, Runnable release) {
    cleanable = CLEANER.register(guard, () -> {
      try {
        if (!wasClosed) {
          reportLeak.run();
        }
      } finally {
        release.run();
      }
    });
  }

  /** For one native handle, which reports call {@code what}. */
  static SafetyNet of(Object guard, String what, long handle, LongConsumer release) {
    Throwable origin = Leaks.origin();
    return new SafetyNet(guard, () -> Leaks.report(what, origin), () -> release.accept(handle));
  }

  /** For the owner's {@code close}. */
  void release() {
    wasClosed = true;
    cleanable.clean();
  }
}
