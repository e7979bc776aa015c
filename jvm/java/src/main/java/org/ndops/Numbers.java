package org.ndops;

/** How plain numbers become elements. */
final class Numbers {
  private Numbers() {}

  static boolean isInteger(Object value) {
    return value instanceof Long || value instanceof Integer || value instanceof Short
        || value instanceof Byte;
  }

  static boolean isFloating(Object value) {
    return value instanceof Double || value instanceof Float;
  }

  /** Returns the dtype that matches the Java type. */
  static DType naturalDType(Number value) {
    if (value instanceof Integer) {
      return DType.INT32;
    } else if (value instanceof Double) {
      return DType.FLOAT64;
    } else if (value instanceof Float) {
      return DType.FLOAT32;
    } else if (value instanceof Long) {
      return DType.INT64;
    } else if (value instanceof Short) {
      return DType.INT16;
    } else if (value instanceof Byte) {
      return DType.INT8;
    }
    throw NdopsException.invalid("a " + value.getClass().getTypeName() + " has no dtype");
  }

  /**
   * Returns the dtype that a number takes beside a tensor. A float stays one even when it is whole,
   * or else {@code image / 255.0} would be an integer division.
   */
  static DType dtypeBeside(DType tensor, Number value) {
    DType natural = naturalDType(value);
    boolean adapts = tensor.isFloating() || isInteger(value) && holds(tensor, value.longValue());
    return adapts ? tensor : natural;
  }

  /** Returns a primitive array with the one element. Floats round; integers must be exact. */
  static Object toElement(Number value, DType dtype) {
    if (naturalDType(value).isFloating() && !dtype.isFloating()) {
      double real = value.doubleValue();
      if (real != Math.rint(real) || real < -0x1p63 || real >= 0x1p63) {
        throw notExact(value, dtype);
      }
    }
    long whole = value.longValue();
    if (!dtype.isFloating() && !holds(dtype, whole)) {
      throw notExact(value, dtype);
    }
    return switch (dtype) {
      case INT8, UINT8 -> new byte[] {(byte) whole};
      case INT16, UINT16 -> new short[] {(short) whole};
      case INT32, UINT32 -> new int[] {(int) whole};
      case FLOAT16, BFLOAT16 ->
          new short[] {Native.roundToHalf(dtype.ordinal(), value.doubleValue())};
      case FLOAT32 -> new float[] {value.floatValue()};
      case FLOAT64 -> new double[] {value.doubleValue()};
      default -> new long[] {whole};
    };
  }

  private static boolean holds(DType dtype, long value) {
    int spareBits = Long.SIZE - Byte.SIZE * dtype.bytes();
    return switch (dtype) {
      case INT8, INT16, INT32, INT64 -> value << spareBits >> spareBits == value;
      case UINT8, UINT16, UINT32, UINT64 -> value >= 0 && value << spareBits >>> spareBits == value;
      default -> false;
    };
  }

  private static NdopsException notExact(Number value, DType dtype) {
    return NdopsException.invalid("the number " + value + " cannot become a " + dtype + " scalar");
  }
}
