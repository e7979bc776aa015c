package org.ndops;

import java.util.List;

/**
 * One call by name, as the methods that are generated for custom ops put it together. In code
 * written by hand, {@link NamedOps#call} is shorter. Each setter returns this call.
 *
 * @param <V> {@link Tensor} or {@link Value}
 */
public final class OpCall<V> {
  private final Arguments<V> arguments = new Arguments<>();

  /** Starts with no arguments. */
  public OpCall() {}

  /** Sets the input at this place in the declaration; null leaves it out. */
  public OpCall<V> input(int place, V value) {
    arguments.input(place, value);
    return this;
  }

  /** Sets the inputs from this place on. */
  public OpCall<V> variadicInput(int firstPlace, List<V> values) {
    arguments.variadicInput(firstPlace, values);
    return this;
  }

  /** Says where to write the output at this place; null has it allocated. */
  public OpCall<V> output(int place, V value) {
    arguments.output(place, value);
    return this;
  }

  /** The same for the outputs from this place on. */
  public OpCall<V> variadicOutput(int firstPlace, List<V> values) {
    arguments.variadicOutput(firstPlace, values);
    return this;
  }

  /** Says how many outputs the op must give; -1 allows any number. */
  public OpCall<V> outputCount(int count) {
    arguments.outputCount(count);
    return this;
  }

  /** Sets an attribute, to any value that {@link NamedOps#call} takes. */
  public OpCall<V> attribute(String name, Object value) {
    arguments.attribute(name, value);
    return this;
  }

  /** Runs the op in a scope, or adds it to a graph, and returns all its outputs. */
  public List<V> apply(NamedOps<V> ops, String op) {
    return ops.apply(ops.find(op), arguments);
  }
}
