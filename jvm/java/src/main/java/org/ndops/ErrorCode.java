package org.ndops;

/** Why a call failed. */
public enum ErrorCode {
  // In the order of the C API's statuses.

  /** A wrong shape, dtype, attribute or value, or malformed data. */
  INVALID_ARGUMENT,
  /** Well-formed, but beyond this build, platform or device. */
  UNSUPPORTED,
  /** The memory budget or the system refused an allocation. */
  OUT_OF_MEMORY,
  /** A file could not be read or written. */
  IO,
  /** A fault in ndops or in a custom op's declaration. */
  INTERNAL,
  /** The scope's {@link Cancellation} was cancelled. */
  CANCELLED,
  /** The deadline of the scope's {@link Cancellation} passed. */
  DEADLINE_EXCEEDED,
  /** The input asks for more than a {@link Limit} allows. */
  LIMIT_EXCEEDED;

  static ErrorCode ofStatus(int status) {
    return status <= values().length ? values()[status - 1] : INTERNAL;
  }
}
