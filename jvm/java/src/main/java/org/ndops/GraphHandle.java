package org.ndops;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;

/**
 * A native graph, which one thread at a time may use. A thread that builds a branch or a loop
 * keeps its turn until that is done, so that no other's nodes end up inside.
 */
final class GraphHandle {
  private static final AtomicLong COUNTER = new AtomicLong();

  private final long handle;
  private final boolean isLent;
  /** Null if it is lent. */
  private final SafetyNet net;
  private final long lockOrder = COUNTER.incrementAndGet();
  /** More than one while callbacks use the graph. */
  private int callsInProgress;
  private volatile boolean closed;

  /** A lent graph is a rewrite's, and the planner releases it. */
  GraphHandle(long handle, boolean isLent) {
    this.handle = handle;
    this.isLent = isLent;
    net = isLent ? null : SafetyNet.of(this, "a graph", handle, NativeGraphs::release);
  }

  boolean isClosed() {
    return closed;
  }

  synchronized <T> T use(LongFunction<T> action) {
    if (closed) {
      throw new IllegalStateException(isLent
          ? "the graph is closed: a rewrite may use its graph only during the call that gets it"
          : "the graph is closed");
    }
    callsInProgress++;
    try {
      return action.apply(handle);
    } finally {
      callsInProgress--;
      releaseIfDone();
    }
  }

  /** Uses this graph while it is also the turn of {@code other}, whichever another thread has. */
  <T> T useWith(GraphHandle other, LongFunction<T> action) {
    synchronized (lockOrder < other.lockOrder ? this : other) {
      return use(action);
    }
  }

  /** Inside a callback, the native graph goes when the call that led there returns. */
  synchronized void close() {
    if (!closed) {
      closed = true;
      releaseIfDone();
    }
  }

  private void releaseIfDone() {
    if (closed && callsInProgress == 0 && !isLent) {
      net.release();
    }
  }
}
