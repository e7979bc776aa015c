package org.ndops;

import java.util.Locale;

/** The type of a tensor's elements. */
public enum DType {
  // In the order of the C API's constants.

  /** True or false. */
  BOOL(1),
  /** Signed, 8 bits. */
  INT8(1),
  /** Signed, 16 bits. */
  INT16(2),
  /** Signed, 32 bits. */
  INT32(4),
  /** Signed, 64 bits. */
  INT64(8),
  /** Unsigned, 8 bits. */
  UINT8(1),
  /** Unsigned, 16 bits. */
  UINT16(2),
  /** Unsigned, 32 bits. */
  UINT32(4),
  /** Unsigned, 64 bits. */
  UINT64(8),
  /** IEEE 754 binary16. */
  FLOAT16(2),
  /** The upper half of a float. */
  BFLOAT16(2),
  /** Java's float. */
  FLOAT32(4),
  /** Java's double. */
  FLOAT64(8),
  /** Text, on the CPU only. */
  STRING(0);

  private static final DType[] ALL = values();

  private final int bytes;
  private final String text = name().toLowerCase(Locale.ROOT);

  DType(int bytes) {
    this.bytes = bytes;
  }

  static DType ofCode(int code) {
    return ALL[code];
  }

  /** Returns the bytes that an element takes, or 0 for strings, whose size varies. */
  public int bytes() {
    return bytes;
  }

  /** Returns whether this is a floating-point type. */
  public boolean isFloating() {
    return this == FLOAT16 || this == BFLOAT16 || this == FLOAT32 || this == FLOAT64;
  }

  /** Returns the name that ops and messages use, such as "float32". */
  @Override
  public String toString() {
    return text;
  }
}
