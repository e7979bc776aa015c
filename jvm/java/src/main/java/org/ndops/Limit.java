package org.ndops;

/**
 * What one input may ask for, in the whole process. Whatever passes a limit is refused with {@link
 * ErrorCode#LIMIT_EXCEEDED} before its memory is taken. See {@link Ndops#setLimit}.
 */
public enum Limit {
  // In the order of the C API's limits.

  /** The axes of a tensor: 32, which may be lowered to 8. */
  RANK,
  /** The height times the width of a picture that is decoded: at first 2^28. */
  PIXELS,
  /** The nodes of a graph, once its functions are inlined: at first two million. */
  NODES,
  /** How deep branches and loops lie within each other: 32, which may be lowered. */
  NESTING,
  /** The turns of a loop, with those of all the loops inside it: at first 100 million. */
  LOOP_TURNS
}
