package org.ndops;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What one call passes to an op, as the generated methods collect it.
 *
 * <p>Inputs and outputs sit at their declared places, with null for those left out. The arrays are
 * replaced and never changed, so a call that has read one cannot be disturbed by a stray setter.
 *
 * @param <V> the type of a value, such as Tensor
 */
final class Arguments<V> {
  static final Object[] NONE = {};

  private Object[] inputs = NONE;
  private Object[] outputs = NONE;
  /** Names and values, alternating. */
  private Object[] attributes = NONE;
  /** How many outputs the op must give, or -1. */
  private int outputCount = -1;

  static <V> Arguments<V> of(List<V> inputs, Map<String, ?> attributes, List<V> outputs) {
    Arguments<V> arguments = new Arguments<>();
    arguments.inputs = inputs.toArray();
    arguments.outputs = outputs.toArray();
    attributes.forEach(arguments::attribute);
    return arguments;
  }

  Object[] inputs() {
    return inputs;
  }

  Object[] outputs() {
    return outputs;
  }

  Object[] attributes() {
    return attributes;
  }

  int outputCount() {
    return outputCount;
  }

  Arguments<V> outputCount(int count) {
    outputCount = count;
    return this;
  }

  /** Returns an op's results, unless another number of them was asked for. */
  List<V> counted(OpHandle op, List<V> results) {
    if (outputCount >= 0 && outputCount != results.size()) {
      throw NdopsException.invalid("%s: it gives %d outputs, but %d are expected"
          .formatted(op.name(), results.size(), outputCount));
    }
    return results;
  }

  Arguments<V> input(int place, V value) {
    inputs = with(inputs, place, value);
    return this;
  }

  Arguments<V> variadicInput(int firstPlace, List<V> values) {
    inputs = withRest(inputs, firstPlace, values);
    return this;
  }

  Arguments<V> output(int place, V value) {
    outputs = with(outputs, place, value);
    return this;
  }

  Arguments<V> variadicOutput(int firstPlace, List<V> values) {
    outputs = withRest(outputs, firstPlace, values == null ? List.of() : values);
    return this;
  }

  /** The last value given for a name counts. */
  Arguments<V> attribute(String name, Object value) {
    Objects.requireNonNull(value, name);
    int place = 0;
    while (place < attributes.length && !attributes[place].equals(name)) {
      place += 2;
    }
    Object[] changed = with(attributes, place + 1, value);
    changed[place] = name;
    attributes = changed;
    return this;
  }

  private static Object[] with(Object[] values, int place, Object value) {
    if (value == null && place >= values.length) {
      return values;
    }
    Object[] changed = Arrays.copyOf(values, Math.max(values.length, place + 1));
    changed[place] = value;
    return changed;
  }

  private static Object[] withRest(Object[] values, int firstPlace, List<?> rest) {
    Object[] added = rest.toArray();
    Object[] changed = Arrays.copyOf(values, firstPlace + added.length);
    System.arraycopy(added, 0, changed, firstPlace, added.length);
    return changed;
  }
}
