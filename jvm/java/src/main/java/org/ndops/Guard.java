package org.ndops;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * Keeps a resource from being released while it is in use.
 *
 * <p>Users pin it, which never blocks. Closing refuses new pins and waits for the old ones. There
 * is no deadlock as long as no thread closes anything while it holds a pin, and a scope is pinned
 * before its tensors and unpinned after them.
 */
final class Guard {
  private static final int CLOSED = Integer.MIN_VALUE;
  private static final AtomicIntegerFieldUpdater<Guard> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Guard.class, "state");

  private final String resource;
  /** The number of pins, plus CLOSED once closing has begun. */
  private volatile int state;
  private boolean released;

  Guard(String resource) {
    this.resource = resource;
  }

  boolean isClosed() {
    return state < 0;
  }

  IllegalStateException closedError() {
    return new IllegalStateException("the " + resource + " is closed");
  }

  void pin() {
    int seen;
    do {
      seen = state;
      if (seen < 0) {
        throw closedError();
      }
    } while (!STATE.compareAndSet(this, seen, seen + 1));
  }

  void unpin() {
    if (STATE.decrementAndGet(this) == CLOSED) {
      synchronized (this) {
        notifyAll();
      }
    }
  }

  /** Runs {@code release} once, under this monitor. Every caller returns only after it has run. */
  synchronized void close(Runnable release) {
    if (!isClosed()) {
      STATE.addAndGet(this, CLOSED);
    }
    boolean interrupted = false;
    while (state != CLOSED) {
      try {
        wait();
      } catch (InterruptedException e) {
        // Giving up would leak the resource, and the wait is only as long as a call.
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    if (!released) {
      released = true;
      release.run();
    }
  }
}
