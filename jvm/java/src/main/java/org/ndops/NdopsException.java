package org.ndops;

/** A refusal or a failure. Its message names the op, what was expected and what came. */
public final class NdopsException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;

  NdopsException(ErrorCode code, String message, Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  static NdopsException invalid(String message) {
    return new NdopsException(ErrorCode.INVALID_ARGUMENT, message, null);
  }

  /** Returns the kind of failure. */
  public ErrorCode code() {
    return code;
  }
}
