package org.ndops;

/**
 * The native side of a {@link Tensor}. It refers neither to the tensor nor to its scope, so the
 * scope's {@link SafetyNet} can hold it.
 */
final class TensorHandle {
  final long address;
  final Guard guard = new Guard("tensor");
  final TensorList.Link link = new TensorList.Link(this);

  private final Throwable origin = Leaks.origin();
  /** Changes only under the guard's monitor. */
  private TensorList list;

  TensorHandle(long address, TensorList list) {
    this.address = address;
    this.list = list;
    list.add(link);
  }

  /** The caller holds the guard's monitor. */
  void moveTo(TensorList target) {
    // A closing scope takes a tensor off its list just before it closes it.
    if (guard.isClosed() || !list.remove(link)) {
      throw guard.closedError();
    }
    list = target;
    target.add(link);
  }

  void close() {
    guard.close(() -> {
      Native.release(address);
      list.remove(link);
    });
  }

  /** Reports it as a leak, unless it is closed or being closed. */
  void reportLeak() {
    if (!guard.tryPin()) {
      return;
    }
    Tensor.Spec spec;
    try {
      spec = new Tensor.Spec(Native.spec(address));
    } finally {
      guard.unpin();
    }
    Leaks.report("a tensor " + spec, origin);
  }
}
