package org.ndops;

import java.util.ArrayList;
import java.util.List;

/** A scope's open tensors. Any of them can leave in constant time. Safe from any thread. */
final class TensorList {
  /** A tensor's place in the list. */
  static final class Link {
    private final TensorHandle tensor;
    private Link previous = this;
    private Link next = this;

    Link(TensorHandle tensor) {
      this.tensor = tensor;
    }
  }

  /** Closes the ring. */
  private final Link ends = new Link(null);

  synchronized void add(Link link) {
    link.previous = ends.previous;
    link.next = ends;
    ends.previous.next = link;
    ends.previous = link;
  }

  /** Returns false if the link had already been removed. */
  synchronized boolean remove(Link link) {
    if (link.next == link) {
      return false;
    }
    link.previous.next = link.next;
    link.next.previous = link.previous;
    link.previous = link;
    link.next = link;
    return true;
  }

  /** Removes and returns the newest tensor, or null if there is none. */
  synchronized TensorHandle poll() {
    Link newest = ends.previous;
    remove(newest);
    return newest.tensor;
  }

  void closeAll() {
    for (TensorHandle tensor = poll(); tensor != null; tensor = poll()) {
      tensor.close();
    }
  }

  void reportLeaks() {
    List<TensorHandle> open = new ArrayList<>();
    synchronized (this) {
      for (Link link = ends.next; link != ends; link = link.next) {
        open.add(link.tensor);
      }
    }
    open.forEach(TensorHandle::reportLeak);
  }
}
