package org.ndops;

/** Keeps some tensors open for the length of a native call. */
final class Pins implements AutoCloseable {
  private final Object[] tensors;
  private final long[] handles;
  private int pinned;

  /** A null among {@code tensors} gets the null handle. The array must not change meanwhile. */
  Pins(Object[] tensors) {
    this.tensors = tensors;
    handles = tensors.length == 0 ? null : new long[tensors.length];
    try {
      for (; pinned < tensors.length; pinned++) {
        if (tensors[pinned] != null) {
          handles[pinned] = ((Tensor) tensors[pinned]).pin();
        }
      }
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Returns null if there are no tensors, which is cheaper for the native code. */
  long[] handles() {
    return handles;
  }

  @Override
  public void close() {
    for (int index = 0; index < pinned; index++) {
      if (tensors[index] != null) {
        ((Tensor) tensors[index]).unpin();
      }
    }
  }
}
