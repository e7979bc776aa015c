package org.ndops;

/** A scope's open tensors. Any of them can leave in constant time. Safe from any thread. */
final class TensorList {
  /** A tensor's place in the list. */
  static final class Link {
    private final Tensor tensor;
    private Link previous = this;
    private Link next = this;

    Link(Tensor tensor) {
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
  synchronized Tensor poll() {
    Link newest = ends.previous;
    remove(newest);
    return newest.tensor;
  }
}
