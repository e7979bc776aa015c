package org.ndops;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * The methods of jvm/jni, which mirror the C API. Call {@link NativeLibrary#ensureLoaded} first.
 *
 * <p>Handles are trusted, so their owners' {@link Guard}s must be pinned. Text is UTF-8.
 */
final class Native {
  private static final long LIST_TAG = 1;

  private Native() {}

  /** Called by the native code to throw. */
  static void fail(int status, byte[] message) {
    String text = new String(message, StandardCharsets.UTF_8);
    throw new NdopsException(ErrorCode.ofStatus(status), text, null);
  }

  static native byte[] version();

  /** Returns the live, peak, cached and budget bytes. */
  static native long[] memoryStats(int deviceType, int deviceIndex);

  static native void setMemoryBudget(int deviceType, int deviceIndex, long bytes);

  static native void trimMemory(int deviceType, int deviceIndex);

  static native long limit(int limit);

  static native void setLimit(int limit, long value);

  static native long createCancellation(long timeoutNanos);

  static native void cancel(long cancellation);

  static native void releaseCancellation(long cancellation);

  static native void checkContext(int deviceType, int deviceIndex, int threads);

  static native long findOp(byte[] name);

  /**
   * Runs any op, given the handles of its inputs and then of the outputs supplied. Returns a new
   * handle for each output.
   */
  static long[] call(long op, boolean isPrepared, long[] tensors, int inputCount, byte[] attributes,
      Device device, int threads) {
    long result = call(op, isPrepared, tensors, inputCount, tensors.length - inputCount, attributes,
        attributes.length, device.type, device.index, threads);
    return (result & LIST_TAG) == 0 ? new long[] {result} : takeList(result);
  }

  /** Returns the one output's handle, or else a list's with LIST_TAG set. */
  private static native long call(long op, boolean isPrepared, long[] tensors, int inputCount,
      int outputCount, byte[] attributes, int attributeBytes, int deviceType, int deviceIndex,
      int threads);

  private static native long[] takeList(long tagged);

  static native long prepare(long op, long[] constants, int count, byte[] attributes,
      int attributeBytes);

  static native void releasePrepared(long prepared);

  /** Copies {@code values}, a primitive array of that many bytes; null leaves the tensor unset. */
  static native long create(int dtype, long[] shape, Object values, long bytes, int deviceType,
      int deviceIndex, int threads);

  static native long createStrings(long[] shape, byte[][] values);

  /** Wraps the buffer's whole capacity. */
  static native long wrap(ByteBuffer buffer, boolean readOnly, int dtype, long[] shape);

  static native long transfer(long tensor, int deviceType, int deviceIndex, int threads);

  static native void synchronize(int deviceType, int deviceIndex);

  static native void release(long tensor);

  /** Returns the dtype, device type and index, writability and size, and then the shape. */
  static native long[] spec(long tensor);

  static native void read(long tensor, Object values, long bytes, int deviceType, int deviceIndex,
      int threads);

  static native void readStrings(long tensor, byte[][] values);

  static native short roundToHalf(int dtype, double value);

  static native byte[] formatGeometry(int kind, long[] fields);

  static native long[] parseGeometry(int kind, byte[] text);

  static native long[] outputShape(int kind, byte[] text, long[] input);

  static native int geometryProperties(int kind, byte[] text);

  static native byte[] padWindow(byte[] window, int rule, long[] input);

  static native long dilatedBound(long bound, long dilation);

  static native long stridedBound(long bound, long size, long stride);
}
