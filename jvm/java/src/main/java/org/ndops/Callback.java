package org.ndops;

/** User code that the native library calls: a sub-graph's body, or a rewrite. */
abstract class Callback {
  private static final ThreadLocal<Frame> RUNNING = new ThreadLocal<>();

  private record Frame(Callback callback, Frame caller) {}

  /** Returns whether this thread is inside any callback, and so may be holding pins. */
  static boolean anyIsRunning() {
    return RUNNING.get() != null;
  }

  /** Returns whether this thread is inside this callback. */
  final boolean isRunning() {
    Frame frame = RUNNING.get();
    while (frame != null && frame.callback != this) {
      frame = frame.caller;
    }
    return frame != null;
  }

  /** Called by the native code. */
  final Object call(boolean isGuard, long graph, byte[] arguments) {
    Frame caller = RUNNING.get();
    RUNNING.set(new Frame(this, caller));
    try {
      return answer(isGuard, graph, new Packet(arguments));
    } finally {
      RUNNING.set(caller);
    }
  }

  /** Returns a guard's reason in UTF-8, or null; for anything else, a long[] of values. */
  abstract Object answer(boolean isGuard, long graph, Packet arguments);
}
