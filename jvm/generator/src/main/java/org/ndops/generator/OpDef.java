package org.ndops.generator;

import java.util.List;
import java.util.Optional;

/** An op's descriptor. schemas/op_catalog.fbs explains the fields. */
record OpDef(String name, List<String> aliases, String family, String doc, List<Port> inputs,
    List<Attribute> attributes, List<Port> outputs, List<String> devices) {

  /** In the schema's order. */
  enum Arity { REQUIRED, OPTIONAL, VARIADIC }

  /** In the schema's order. */
  enum Type { BOOL, INT, FLOAT, STRING, INT_LIST, FLOAT_LIST, DTYPE, WINDOW, PADDING }

  /** An input or output; {@code place} is its index among them. */
  record Port(int place, String name, String doc, Arity arity, String layout, List<String> dtypes,
      String sameDTypeAs, boolean setsAttribute, boolean inPlace, boolean viewed,
      boolean prepared) {
    boolean isVariadic() {
      return arity == Arity.VARIADIC;
    }

    boolean holdsNumbers() {
      return dtypes.contains("float32") || dtypes.contains("int32");
    }
  }

  record Attribute(String name, String doc, Type type, Optional<Value> defaultValue,
      List<String> choices, String enumName) {
    boolean isEnum() {
      return !enumName.isEmpty();
    }
  }

  record Value(String text, List<Long> integers, List<Double> floats) {}

  boolean hasPreparedInputs() {
    return inputs.stream().anyMatch(Port::prepared);
  }

  /** Returns the input whose values can stand in for an attribute. */
  Optional<Port> inputFor(Attribute attribute) {
    return inputs.stream()
        .filter(input -> input.setsAttribute && input.name.equals(attribute.name))
        .findFirst();
  }

  /** Returns the inputs that are not optional. */
  List<Port> operands() {
    return inputs.stream().filter(input -> input.arity != Arity.OPTIONAL).toList();
  }

  /**
   * Returns whether either of its two operands may be given as a plain number. A number takes the
   * other's dtype, so this is not for an op whose second operand only chooses the result's.
   */
  boolean takesNumbers() {
    List<Port> operands = operands();
    return (family.equals("elementwise") || family.equals("bitwise"))
        && operands.size() == 2
        && operands.stream().allMatch(port -> !port.isVariadic() && port.holdsNumbers())
        && !outputs.get(0).sameDTypeAs.equals(operands.get(1).name)
        && attributes.stream().allMatch(attribute -> attribute.defaultValue.isPresent())
        && outputs.size() == 1
        && !outputs.get(0).isVariadic();
  }
}
