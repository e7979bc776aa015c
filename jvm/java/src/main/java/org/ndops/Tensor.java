package org.ndops;

import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * A view of elements in native memory. It belongs to a {@link Scope}, which closes it unless it is
 * closed or moved first. The elements live as long as any view of them is open.
 *
 * <p>Any thread may use or close it. Using it once it is closed throws {@link
 * IllegalStateException}. As with an array, the caller keeps writes apart from other uses.
 *
 * <p>The {@code to...Array} methods copy the elements in row-major order. They never convert, and
 * refuse a tensor of another dtype.
 */
public final class Tensor implements AutoCloseable {
  /** Some JVMs refuse arrays that are longer. */
  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  record Spec(DType dtype, Device device, boolean writable, long size, long[] shape) {
    /** Reads what {@link Native#spec} returns. */
    Spec(long[] fields) {
      this(DType.ofCode((int) fields[0]), new Device((int) fields[1], (int) fields[2]),
          fields[3] != 0, fields[4], Arrays.copyOfRange(fields, 5, fields.length));
    }

    @Override
    public String toString() {
      return dtype + Arrays.toString(shape);
    }
  }

  private final TensorHandle handle;
  /**
   * Keeps the scope from its safety net. Changes only under the guard's monitor; a stale one still
   * gives a valid thread limit.
   */
  private Scope scope;
  /** Fetched when first needed, since most intermediate results are never asked. */
  private Spec spec;

  /** The caller has pinned {@code scope}. */
  Tensor(Scope scope, long handle) {
    this.handle = new TensorHandle(handle, scope.tensors);
    this.scope = scope;
  }

  /** Returns the type of the elements. */
  public DType dtype() {
    return spec().dtype;
  }

  /** Returns the size along each axis, outermost first. */
  public long[] shape() {
    return spec().shape.clone();
  }

  /** Returns the number of axes. */
  public int rank() {
    return spec().shape.length;
  }

  /** Returns the size along an axis; a negative one counts from the end. */
  public long dim(int axis) {
    long[] shape = spec().shape;
    if (axis < -shape.length || axis >= shape.length) {
      throw NdopsException.invalid(this + " has no axis " + axis);
    }
    return shape[axis < 0 ? axis + shape.length : axis];
  }

  /** Returns the number of elements. */
  public long size() {
    return spec().size;
  }

  /** Returns where the elements are. */
  public Device device() {
    return spec().device;
  }

  /** Returns false for views of read-only buffers and for broadcast views. */
  public boolean isWritable() {
    return spec().writable;
  }

  /** Copies bool elements. */
  public boolean[] toBooleanArray() {
    return (boolean[]) toArray(boolean.class);
  }

  /** Copies int8 elements, or the bits of uint8 ones. */
  public byte[] toByteArray() {
    return (byte[]) toArray(byte.class);
  }

  /** Copies int16 elements, or the bits of uint16, float16 or bfloat16 ones. */
  public short[] toShortArray() {
    return (short[]) toArray(short.class);
  }

  /** Copies uint16 elements. */
  public char[] toCharArray() {
    return (char[]) toArray(char.class);
  }

  /** Copies int32 elements, or the bits of uint32 ones. */
  public int[] toIntArray() {
    return (int[]) toArray(int.class);
  }

  /** Copies int64 elements, or the bits of uint64 ones. */
  public long[] toLongArray() {
    return (long[]) toArray(long.class);
  }

  /** Copies float32 elements. */
  public float[] toFloatArray() {
    return (float[]) toArray(float.class);
  }

  /** Copies float64 elements. */
  public double[] toDoubleArray() {
    return (double[]) toArray(double.class);
  }

  /** Copies string elements. */
  public String[] toStringArray() {
    byte[][] encoded = new byte[arrayLength(String.class)][];
    long pinned = pin();
    try {
      Native.readStrings(pinned, encoded);
    } finally {
      unpin();
    }
    return Arrays.stream(encoded).map(Utf8::decode).toArray(String[]::new);
  }

  /**
   * Hands this tensor to another scope, so that it can outlive its present one. Nothing is copied,
   * and the elements stay on their device.
   *
   * @return this tensor
   */
  public Tensor moveTo(Scope target) {
    target.guard.pin();
    try {
      synchronized (handle.guard) {
        handle.moveTo(target.tensors);
        Reference.reachabilityFence(scope);
        scope = target;
      }
      return this;
    } finally {
      target.guard.unpin();
    }
  }

  /** Returns whether closing has begun. */
  public boolean isClosed() {
    return handle.guard.isClosed();
  }

  /** Waits for the calls that use this tensor, then releases it. Closing again is harmless. */
  @Override
  public void close() {
    handle.close();
  }

  /** Returns the dtype and shape, such as "float32[2, 3]". */
  @Override
  public String toString() {
    try {
      return spec().toString();
    } catch (IllegalStateException closed) {
      return "closed tensor";
    }
  }

  /** Returns the native handle, which is valid until {@link #unpin}. */
  long pin() {
    handle.guard.pin();
    // From here on the scope's safety net would wait for the pin.
    Reference.reachabilityFence(this);
    return handle.address;
  }

  void unpin() {
    handle.guard.unpin();
  }

  private Spec spec() {
    // Threads may race to fill the field, which is harmless as a Spec is immutable.
    Spec known = spec;
    if (known == null || isClosed()) {
      long pinned = pin();
      try {
        known = new Spec(Native.spec(pinned));
      } finally {
        unpin();
      }
      spec = known;
    }
    return known;
  }

  private int arrayLength(Class<?> elementType) {
    ArrayTypes.requireHolds(elementType, dtype());
    if (size() > MAX_ARRAY_LENGTH) {
      String message = this + " has too many elements for a Java array; copy it in slices";
      throw new NdopsException(ErrorCode.UNSUPPORTED, message, null);
    }
    return (int) size();
  }

  private Object toArray(Class<?> elementType) {
    Object values = Array.newInstance(elementType, arrayLength(elementType));
    Spec known = spec();
    long pinned = pin();
    try {
      Native.read(pinned, values, known.size * known.dtype.bytes(), known.device.type,
          known.device.index, scope.threads());
    } finally {
      unpin();
    }
    return values;
  }
}
