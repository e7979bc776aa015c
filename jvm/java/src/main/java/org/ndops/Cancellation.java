package org.ndops;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Stops the work of the scopes that are opened with it, when told to or at a deadline.
 *
 * <p>A model's run ends before its next node or loop turn, and no further op or run begins. Each
 * throws an {@link NdopsException} with {@link ErrorCode#CANCELLED} or {@link
 * ErrorCode#DEADLINE_EXCEEDED}. Tensors can still be read and closed, and models stay usable.
 *
 * <p>It is safe from any thread, and needs no closing.
 */
public final class Cancellation {
  /** The C API's NDOPS_NO_TIMEOUT. */
  static final long NO_TIMEOUT = Long.MAX_VALUE;

  private final long start = System.nanoTime();
  private final long timeoutNanos;
  /** The native cancellations of the runs in progress, and the lock for them. */
  private final Set<Long> runs = new HashSet<>();
  private volatile boolean cancelled;

  private Cancellation(long timeoutNanos) {
    this.timeoutNanos = timeoutNanos;
  }

  /** Makes one without a deadline. */
  public static Cancellation create() {
    return new Cancellation(NO_TIMEOUT);
  }

  /** Makes one whose deadline is that long from now. One of zero or less has passed. */
  public static Cancellation after(Duration timeout) {
    return new Cancellation(Math.max(TimeUnit.NANOSECONDS.convert(timeout), 0));
  }

  /** Stops the work, and does not wait for that. */
  public void cancel() {
    synchronized (runs) {
      cancelled = true;
      runs.forEach(Native::cancel);
    }
  }

  boolean isCancelled() {
    return cancelled;
  }

  long nanosLeft() {
    return timeoutNanos == NO_TIMEOUT ? NO_TIMEOUT : timeoutNanos - (System.nanoTime() - start);
  }

  /** Throws as the native library would, if work is to stop. */
  void check() {
    if (cancelled) {
      throw new NdopsException(ErrorCode.CANCELLED, "the call was cancelled", null);
    }
    if (nanosLeft() <= 0) {
      throw new NdopsException(ErrorCode.DEADLINE_EXCEEDED, "the deadline has passed", null);
    }
  }

  /** Passes this on to a native cancellation, until {@link #detach}. */
  void attach(long run) {
    synchronized (runs) {
      runs.add(run);
      if (cancelled) {
        Native.cancel(run);
      }
    }
  }

  void detach(long run) {
    synchronized (runs) {
      runs.remove(run);
    }
  }
}
