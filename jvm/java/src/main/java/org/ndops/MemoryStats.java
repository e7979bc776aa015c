package org.ndops;

/** The memory that ndops held on one device at one moment, for tensors and scratch. */
public final class MemoryStats {
  private final long[] fields;

  MemoryStats(long[] fields) {
    this.fields = fields;
  }

  /** Returns the bytes in use. */
  public long liveBytes() {
    return fields[0];
  }

  /** Returns the highest that {@link #liveBytes} has been. */
  public long peakBytes() {
    return fields[1];
  }

  /** Returns the bytes that were freed and are kept for reuse. */
  public long cachedBytes() {
    return fields[2];
  }

  /** Returns the limit on {@link #liveBytes}, past which a call throws. */
  public long budgetBytes() {
    return fields[3];
  }

  @Override
  public String toString() {
    return "%d bytes live, %d at peak, %d cached, %d allowed"
        .formatted(liveBytes(), peakBytes(), cachedBytes(), budgetBytes());
  }
}
