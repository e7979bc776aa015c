package org.ndops.spark;

import java.io.Serializable;
import org.ndops.Scope;
import org.ndops.Tensor;

/** Turns one row's cell into a model's input on an executor, as by decoding and resizing it. */
@FunctionalInterface
public interface Preparation extends Serializable {
  /**
   * Returns the row's input, without a batch axis. An exception becomes the row's error.
   *
   * @param scope closes once this returns
   * @param cell the column's value; a uint8 vector if that is binary
   */
  Tensor prepare(Scope scope, Tensor cell);
}
