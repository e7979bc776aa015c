package org.ndops;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** An op's name, and its native handle once a call has needed it. */
final class OpHandle {
  /** Holds only names that exist, so it cannot grow without bound. */
  private static final Map<String, OpHandle> BY_NAME = new ConcurrentHashMap<>();

  private final String name;
  private volatile long handle;

  OpHandle(String name) {
    this.name = name;
  }

  /** Throws if there is no such op. */
  static OpHandle find(String name) {
    OpHandle op = BY_NAME.get(name);
    if (op == null) {
      op = new OpHandle(name);
      op.handle();
      BY_NAME.put(name, op);
    }
    return op;
  }

  String name() {
    return name;
  }

  long handle() {
    if (handle == 0) {
      NativeLibrary.ensureLoaded();
      handle = Native.findOp(Utf8.encodeWithoutNul(name));
    }
    return handle;
  }
}
