package org.ndops;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Runs ops on one device, and owns the tensors that it makes: closing it closes them.
 *
 * <p>A scope is safe from any number of threads and belongs to none, so it may be carried across
 * coroutines and futures. Its ops accept tensors of other scopes too.
 *
 * <p>The {@code tensor} methods copy an array whose values are in row-major order. Without a shape
 * they make a vector.
 */
public final class Scope extends Ops<Tensor> implements AutoCloseable {
  private static final long[] NO_AXES = {};

  final Guard guard = new Guard("scope");
  final TensorList tensors = new TensorList();

  private final Device device;
  private final int threads;
  /** May be null. */
  private final Cancellation cancellation;
  private final SafetyNet net = new SafetyNet(guard, tensors::reportLeaks, tensors::closeAll);

  private Scope(Device device, int threads, Cancellation cancellation) {
    this.device = device;
    this.threads = threads;
    this.cancellation = cancellation;
  }

  /** Opens a scope on the CPU with the default number of threads. */
  public static Scope open() {
    return open(Device.CPU, 0);
  }

  /**
   * Opens a scope.
   *
   * @param device where its tensors live and its ops run
   * @param threads the most that one call uses, its caller's included; 0 for the default, which is
   *     the NDOPS_THREADS environment variable or else the cores that the process may use
   * @throws NdopsException with the reason, if the device or the native library is not available
   */
  public static Scope open(Device device, int threads) {
    return open(device, threads, null);
  }

  /** Does the same, with what stops the scope's ops and runs of models; null for nothing. */
  public static Scope open(Device device, int threads, Cancellation cancellation) {
    NativeLibrary.ensureLoaded();
    Native.checkContext(device.type, device.index, threads);
    return new Scope(device, threads, cancellation);
  }

  /** Returns where this scope's ops run. */
  public Device device() {
    return device;
  }

  /** Returns the limit on a call's threads, or 0 for the default. */
  public int threads() {
    return threads;
  }

  /** Returns what stops this scope's ops and runs, if anything does. */
  public Optional<Cancellation> cancellation() {
    return Optional.ofNullable(cancellation);
  }

  /** Returns whether closing has begun. */
  public boolean isClosed() {
    return guard.isClosed();
  }

  /** Waits for the calls in progress, then closes the tensors. Closing again is harmless. */
  @Override
  public void close() {
    guard.close(net::release);
  }

  /** Makes a bool vector. */
  public Tensor tensor(boolean[] values) {
    return tensor(values, values.length);
  }

  /** Makes a bool tensor. */
  public Tensor tensor(boolean[] values, long... shape) {
    return copyOf(DType.BOOL, values, shape);
  }

  /** Makes an int8 vector. */
  public Tensor tensor(byte[] values) {
    return tensor(values, values.length);
  }

  /** Makes an int8 tensor. */
  public Tensor tensor(byte[] values, long... shape) {
    return copyOf(DType.INT8, values, shape);
  }

  /** Makes an int16 vector. */
  public Tensor tensor(short[] values) {
    return tensor(values, values.length);
  }

  /** Makes an int16 tensor. */
  public Tensor tensor(short[] values, long... shape) {
    return copyOf(DType.INT16, values, shape);
  }

  /** Makes a uint16 vector. */
  public Tensor tensor(char[] values) {
    return tensor(values, values.length);
  }

  /** Makes a uint16 tensor. */
  public Tensor tensor(char[] values, long... shape) {
    return copyOf(DType.UINT16, values, shape);
  }

  /** Makes an int32 vector. */
  public Tensor tensor(int[] values) {
    return tensor(values, values.length);
  }

  /** Makes an int32 tensor. */
  public Tensor tensor(int[] values, long... shape) {
    return copyOf(DType.INT32, values, shape);
  }

  /** Makes an int64 vector. */
  public Tensor tensor(long[] values) {
    return tensor(values, values.length);
  }

  /** Makes an int64 tensor. */
  public Tensor tensor(long[] values, long... shape) {
    return copyOf(DType.INT64, values, shape);
  }

  /** Makes a float32 vector. */
  public Tensor tensor(float[] values) {
    return tensor(values, values.length);
  }

  /** Makes a float32 tensor. */
  public Tensor tensor(float[] values, long... shape) {
    return copyOf(DType.FLOAT32, values, shape);
  }

  /** Makes a float64 vector. */
  public Tensor tensor(double[] values) {
    return tensor(values, values.length);
  }

  /** Makes a float64 tensor. */
  public Tensor tensor(double[] values, long... shape) {
    return copyOf(DType.FLOAT64, values, shape);
  }

  /** Makes a string vector. */
  public Tensor tensor(String[] values) {
    return tensor(values, values.length);
  }

  /** Makes a string tensor. */
  public Tensor tensor(String[] values, long... shape) {
    byte[][] encoded = Arrays.stream(values).map(Utf8::encode).toArray(byte[][]::new);
    return own(() -> Native.createStrings(shape, encoded), shape);
  }

  /** Makes a vector from the bits of int8 or uint8 values. */
  public Tensor tensor(DType dtype, byte[] bits) {
    return tensor(dtype, bits, bits.length);
  }

  /** Makes a tensor from the bits of int8 or uint8 values. */
  public Tensor tensor(DType dtype, byte[] bits, long... shape) {
    return copyOf(dtype, bits, shape);
  }

  /** Makes a vector from the bits of int16, uint16, float16 or bfloat16 values. */
  public Tensor tensor(DType dtype, short[] bits) {
    return tensor(dtype, bits, bits.length);
  }

  /** Makes a tensor from the bits of int16, uint16, float16 or bfloat16 values. */
  public Tensor tensor(DType dtype, short[] bits, long... shape) {
    return copyOf(dtype, bits, shape);
  }

  /** Makes a vector from the bits of int32 or uint32 values. */
  public Tensor tensor(DType dtype, int[] bits) {
    return tensor(dtype, bits, bits.length);
  }

  /** Makes a tensor from the bits of int32 or uint32 values. */
  public Tensor tensor(DType dtype, int[] bits, long... shape) {
    return copyOf(dtype, bits, shape);
  }

  /** Makes a vector from the bits of int64 or uint64 values. */
  public Tensor tensor(DType dtype, long[] bits) {
    return tensor(dtype, bits, bits.length);
  }

  /** Makes a tensor from the bits of int64 or uint64 values. */
  public Tensor tensor(DType dtype, long[] bits, long... shape) {
    return copyOf(dtype, bits, shape);
  }

  /** Makes a bool tensor of rank 0. */
  public Tensor scalar(boolean value) {
    return tensor(new boolean[] {value}, NO_AXES);
  }

  /** Makes a string tensor of rank 0. */
  public Tensor scalar(String value) {
    return tensor(new String[] {value}, NO_AXES);
  }

  /** Makes a tensor of rank 0 whose dtype matches the Java type: int32 for 1, float64 for 1.0. */
  public Tensor scalar(Number value) {
    return scalar(Numbers.naturalDType(value), value);
  }

  /** Makes a tensor of rank 0. A floating dtype rounds the value; any other must hold it. */
  public Tensor scalar(DType dtype, Number value) {
    return copyOf(dtype, Numbers.toElement(value, dtype), NO_AXES);
  }

  /** Makes a tensor whose elements are not yet set, for an op to write into. */
  public Tensor allocate(DType dtype, long... shape) {
    return create(dtype, shape, null, 0);
  }

  /**
   * Makes a CPU tensor over a direct buffer, without copying. Each sees the other's writes.
   *
   * <p>The buffer is kept from being collected as long as the tensor or any view of it is open; do
   * not free its memory by other means meanwhile. A read-only buffer gives a read-only tensor.
   *
   * @param buffer in the native byte order, with exactly the elements between its position and its
   *     limit, starting at a multiple of their size; the position stays as it is
   * @param dtype any but bool and string
   * @param shape the size along each axis
   */
  public Tensor wrap(ByteBuffer buffer, DType dtype, long... shape) {
    if (!buffer.isDirect()) {
      throw NdopsException.invalid("only a direct buffer can be wrapped; tensor() copies an array");
    }
    if (dtype == DType.BOOL) {
      throw NdopsException.invalid("a buffer may hold bytes that are no bool; wrap it as uint8");
    }
    if (dtype.bytes() > 1 && buffer.order() != ByteOrder.nativeOrder()) {
      throw NdopsException.invalid("a buffer of " + dtype + " must be in the native byte order, "
          + ByteOrder.nativeOrder() + ", but is " + buffer.order());
    }
    ByteBuffer remaining = buffer.slice();
    return own(() -> Native.wrap(remaining, buffer.isReadOnly(), dtype.ordinal(), shape), shape);
  }

  /**
   * Returns a tensor of this scope with the elements of {@code tensor} on this scope's device: a
   * copy, or a view if they are there already. Ops never move their inputs by themselves.
   */
  public Tensor transfer(Tensor tensor) {
    guard.pin();
    try (Pins pins = new Pins(new Object[] {Objects.requireNonNull(tensor)}, Arguments.NONE)) {
      return new Tensor(this, Native.transfer(pins.handles[0], device.type, device.index, threads));
    } finally {
      guard.unpin();
    }
  }

  /**
   * Waits until a card has done the work that ops have queued on it. Only timing needs this, as
   * reading a tensor waits too.
   */
  public void synchronize() {
    Native.synchronize(device.type, device.index);
  }

  @Override
  List<Tensor> apply(OpHandle op, Arguments<Tensor> arguments) {
    return arguments.counted(op, run(op.handle(), false, arguments.inputs(),
        AttributeEncoder.encode(arguments), arguments.outputs()));
  }

  @Override
  Tensor applyWithNumber(OpHandle op, Tensor other, Number number, int numberPlace) {
    try (Tensor scalar = scalar(Numbers.dtypeBeside(other.dtype(), number), number)) {
      Object[] inputs = {other, other};
      inputs[numberPlace] = scalar;
      return run(op.handle(), false, inputs, AttributeEncoder.NONE, Arguments.NONE).get(0);
    }
  }

  /** Returns the supplied outputs themselves, and new tensors of this scope for the others. */
  List<Tensor> run(long op, boolean isPrepared, Object[] inputs, byte[] attributes,
      Object[] supplied) {
    if (cancellation != null) {
      cancellation.check();
    }
    guard.pin();
    try (Pins pins = new Pins(inputs, supplied)) {
      long[] handles =
          Native.call(op, isPrepared, pins.handles, inputs.length, attributes, device, threads);
      Tensor[] results = new Tensor[handles.length];
      for (int place = 0; place < handles.length; place++) {
        if (place < supplied.length && supplied[place] != null) {
          Native.release(handles[place]);
          results[place] = (Tensor) supplied[place];
        } else {
          results[place] = new Tensor(this, handles[place]);
        }
      }
      return List.of(results);
    } finally {
      guard.unpin();
    }
  }

  /** Takes a new native tensor, or releases it if this scope is closed. */
  Tensor adopt(long handle) {
    try {
      return own(() -> handle, NO_AXES);
    } catch (IllegalStateException closed) {
      Native.release(handle);
      throw closed;
    }
  }

  private Tensor copyOf(DType dtype, Object values, long[] shape) {
    ArrayTypes.requireHolds(values.getClass().getComponentType(), dtype);
    return create(dtype, shape, values, (long) Array.getLength(values) * dtype.bytes());
  }

  private Tensor create(DType dtype, long[] shape, Object values, long bytes) {
    return own(() -> Native.create(dtype.ordinal(), shape, values, bytes, device.type, device.index,
        threads), shape);
  }

  /** Takes the tensor of that shape that {@code maker} returns, unless this scope is closed. */
  private Tensor own(LongSupplier maker, long[] shape) {
    Objects.requireNonNull(shape, "shape");
    guard.pin();
    try {
      return new Tensor(this, maker.getAsLong());
    } finally {
      guard.unpin();
    }
  }
}
