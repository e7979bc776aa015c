package org.ndops;

/**
 * The methods of jvm/jni for graphs, patterns and models, under the rules of {@link Native}.
 *
 * <p>Lists of names go in as {@link Utf8#encodeAll} packs them, and each byte array that comes
 * back is a {@link Packet}.
 */
final class NativeGraphs {
  // The C API's NDOPS_GRAPH_ constants.
  static final int NAMES = 0;
  static final int OUTPUTS = 1;
  static final int METADATA = 2;
  static final int TEXT = 3;
  static final int GRAPHVIZ = 4;

  private NativeGraphs() {}

  /** Called by the native code to throw. */
  static void fail(int status, byte[] message) {
    Native.fail(status, message);
  }

  static native long create();

  static native long load(byte[] path);

  static native long loadBytes(long tensor);

  static native void save(long graph, byte[] path);

  static native void release(long graph);

  /** Takes the placeholder's name and then those of its axes. */
  static native long placeholder(long graph, byte[] names, long[] type, long defaultValue);

  static native long constant(long graph, long tensor);

  static native byte[] addOp(long graph, byte[] op, long[] inputs, byte[] attributes,
      int outputCount);

  static native byte[] include(long graph, long other, byte[] names, long[] inputs, byte[] prefix);

  static native void addName(long graph, byte[] name, long value, boolean isOutput);

  static native void setLabel(long graph, byte[] label);

  static native void setMetadata(long graph, byte[] key, byte[] text);

  static native byte[] ifElse(long graph, long condition, Callback thenBranch, Callback elseBranch);

  static native byte[] whileLoop(long graph, long[] initial, Callback condition, Callback step);

  static native byte[] scan(long graph, long[] initial, long[] sequences, Callback step);

  static native byte[] strings(long graph, int which);

  static native byte[] placeholders(long graph);

  static native long findValue(long graph, byte[] name);

  static native byte[] type(long graph, long value);

  static native byte[] node(long graph, long value);

  static native byte[] attribute(long graph, long value, byte[] name);

  /** Returns a new tensor's handle, or 0. */
  static native long evaluate(long graph, long value);

  static native long createPattern(long graph, long[] wildcardNodes, byte[] wildcardAttributes);

  static native void releasePattern(long pattern);

  static native byte[] findMatches(long graph, long pattern);

  static native byte[] builtInRewrites();

  static native long createModel(long graph, boolean optimize, int maxPlans, byte[] disabled,
      byte[] rewriteNames, long[] patterns, Callback[] rewrites);

  static native void releaseModel(long model);

  /**
   * Takes the names of the inputs and then of the outputs, and returns a new handle for each
   * output. The cancellation may be 0. A {@code profile} that is not null gets a packet as its
   * first element.
   */
  static native long[] run(long model, byte[] names, long[] inputs, int deviceType, int deviceIndex,
      int threads, long cancellation, byte[][] profile);

  static native byte[] explain(long model, byte[] names, long[] inputTypes, int deviceType,
      int deviceIndex);
}
