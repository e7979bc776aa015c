package org.ndops;

import java.util.List;
import java.util.Map;

/**
 * Calls ops by name, which also reaches aliases and ops that have no generated method.
 *
 * @param <V> the type of the ops' inputs and outputs: {@link Tensor} for a {@link Scope}, and
 *     {@link Value} for a {@link Graph}
 */
public abstract class NamedOps<V> {
  NamedOps() {}

  /** Calls an op with its default attributes. See {@link #call(String, List, Map, List)}. */
  public final List<V> call(String op, List<V> inputs) {
    return call(op, inputs, Map.of());
  }

  /** Calls an op that allocates its outputs. See {@link #call(String, List, Map, List)}. */
  public final List<V> call(String op, List<V> inputs, Map<String, ?> attributes) {
    return call(op, inputs, attributes, List.of());
  }

  /**
   * Calls an op.
   *
   * @param op its name or alias in the op reference, such as "connected_components"
   * @param inputs in declared order; null leaves out an optional one, and a variadic one takes the
   *     rest
   * @param attributes each a boolean, number, enum, {@link Window}, {@link Padding}, array or list
   *     of numbers, or a string with the text form of any of these
   * @param outputs where to write each output; null, or a shorter list, has it allocated
   * @return all the outputs
   */
  public final List<V> call(String op, List<V> inputs, Map<String, ?> attributes, List<V> outputs) {
    return apply(find(op), Arguments.of(inputs, attributes, outputs));
  }

  OpHandle find(String op) {
    return OpHandle.find(op);
  }

  /** Every op method ends here. */
  abstract List<V> apply(OpHandle op, Arguments<V> arguments);

  /** Applies an op of two inputs and one output, with a number as the input at that place. */
  abstract V applyWithNumber(OpHandle op, V other, Number number, int numberPlace);
}
