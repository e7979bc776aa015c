package org.ndops;

import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * Keeps a resource from being released while it is in use.
 *
 * <p>Users pin it, which never blocks. Closing refuses new pins and waits for the old ones. There
 * is no deadlock as long as no thread waits here while it holds a pin, and a scope is pinned before
 * its tensors and unpinned after them. Only a {@link Callback} can close anything while its thread
 * holds pins, so there closing leaves the release to whoever unpins last.
 */
final class Guard {
  private static final int CLOSED = Integer.MIN_VALUE;
  private static final AtomicIntegerFieldUpdater<Guard> STATE =
      AtomicIntegerFieldUpdater.newUpdater(Guard.class, "state");

  private final String resource;
  /** The number of pins, plus CLOSED once closing has begun. */
  private volatile int state;
  private boolean released;
  /** Set before CLOSED is, by a close that does not wait. */
  private Runnable postponed;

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
    if (!tryPin()) {
      throw closedError();
    }
  }

  void unpin() {
    if (STATE.decrementAndGet(this) == CLOSED) {
      synchronized (this) {
        notifyAll();
        if (postponed != null) {
          releaseOnce(postponed);
        }
      }
    }
    // A SafetyNet takes an unreachable guard to mean that nobody uses the resource.
    Reference.reachabilityFence(this);
  }

  /**
   * Runs {@code release} once, under this monitor. Every caller outside a callback returns only
   * after it has run.
   */
  void close(Runnable release) {
    if (!Callback.anyIsRunning()) {
      waitAndRelease(release);
    } else if (tryPin()) {
      postponed = release;
      refuseNewPins();
      unpin();
    }
  }

  boolean tryPin() {
    int seen;
    do {
      seen = state;
      if (seen < 0) {
        return false;
      }
    } while (!STATE.compareAndSet(this, seen, seen + 1));
    return true;
  }

  private void refuseNewPins() {
    STATE.updateAndGet(this, seen -> seen | CLOSED);
  }

  private synchronized void waitAndRelease(Runnable release) {
    refuseNewPins();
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
    releaseOnce(release);
  }

  private void releaseOnce(Runnable release) {
    if (!released) {
      released = true;
      release.run();
    }
  }
}
