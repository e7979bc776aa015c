package org.ndops;

/**
 * The model that a service uses now, which may be replaced while requests are running. Each request
 * sees one version from start to end, and the last to use an old version releases it.
 *
 * <pre>{@code
 * try (Model model = holder.acquire(); Scope scope = Scope.open()) {
 *   return model.run(scope, scope.tensor(values)).toFloatArray();
 * }
 * }</pre>
 */
public final class ModelHolder implements AutoCloseable {
  private final Object lock = new Object();
  /** Null once closed. No call is ever made on it, so closing it never waits. */
  private Model current;

  private ModelHolder(Model first) {
    current = first;
  }

  /** Takes over {@code first}, which is closed to the caller from then on. */
  public static ModelHolder of(Model first) {
    return new ModelHolder(takeOver(first));
  }

  /** Returns the current version, for the caller to close. That closes it for nobody else. */
  public Model acquire() {
    synchronized (lock) {
      if (current == null) {
        throw closedError();
      }
      return current.share();
    }
  }

  /** Takes over {@code next} as {@link #of} does, and makes it current. No request is awaited. */
  public void swap(Model next) {
    Model taken = takeOver(next);
    Model old;
    synchronized (lock) {
      old = current;
      if (old != null) {
        current = taken;
      }
    }
    if (old == null) {
      taken.close();
      throw closedError();
    }
    old.close();
  }

  /** Refuses further requests. Models that were acquired stay open. Closing again is harmless. */
  @Override
  public void close() {
    Model old;
    synchronized (lock) {
      old = current;
      current = null;
    }
    if (old != null) {
      old.close();
    }
  }

  private static Model takeOver(Model model) {
    try (model) {
      return model.share();
    }
  }

  private static IllegalStateException closedError() {
    return new IllegalStateException("the model holder is closed");
  }
}
