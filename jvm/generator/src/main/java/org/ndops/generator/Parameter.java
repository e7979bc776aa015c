package org.ndops.generator;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.ndops.generator.OpDef.Attribute;
import org.ndops.generator.OpDef.Port;
import org.ndops.generator.OpDef.Value;

/**
 * One way to pass an input, an attribute or an output.
 *
 * @param binding the method call on an Arguments that records it
 * @param kotlinDefault what Kotlin passes when it is left out; "null" for a tensor
 */
record Parameter(String name, String javaType, String kotlinType, String doc, String binding,
    String kotlinDefault) {

  static Parameter input(Port port, String valueType) {
    return port(port, Names.member(port.name()), port.doc(), "Input", valueType);
  }

  static Parameter output(OpDef op, Port port, String valueType) {
    String name = op.outputs().size() == 1 ? "into" : Names.member(port.name() + "_into");
    String doc = "Where to write " + port.name() + ": any writable view of its dtype and shape.";
    return port(port, name, doc, "Output", valueType);
  }

  static Parameter outputCount() {
    String doc = "How many outputs there are. A graph needs this where shapes are not yet known.";
    return new Parameter("outputCount", "int", "Int", doc, ".outputCount(outputCount)", "-1");
  }

  static Parameter attribute(Attribute attribute) {
    String name = Names.member(attribute.name());
    String doc = attribute.doc();
    if (!attribute.choices().isEmpty() && !attribute.isEnum()) {
      doc += " One of " + String.join(", ", attribute.choices()) + ".";
    }
    Optional<Value> byDefault = attribute.defaultValue();
    doc += byDefault.map(Value::text).filter(text -> !text.isEmpty())
        .map(text -> " The default is " + text + ".").orElse("");
    return new Parameter(name, javaType(attribute), kotlinType(attribute), doc,
        ".attribute(\"%s\", %s)".formatted(attribute.name(), name),
        byDefault.map(value -> kotlinLiteral(attribute, value)).orElse(null));
  }

  boolean isArray() {
    return javaType.endsWith("[]");
  }

  private static Parameter port(Port port, String name, String doc, String role, String valueType) {
    String type = port.isVariadic() ? "List<" + valueType + ">" : valueType;
    String method = Names.member((port.isVariadic() ? "variadic_" : "") + role);
    String binding = ".%s(%d, %s)".formatted(method, port.place(), name);
    return new Parameter(name, type, type, doc, binding, "null");
  }

  private static String javaType(Attribute attribute) {
    return switch (attribute.type()) {
      case BOOL -> "boolean";
      case INT -> "long";
      case FLOAT -> "double";
      case STRING -> attribute.isEnum() ? attribute.enumName() : "String";
      case INT_LIST -> "long[]";
      case FLOAT_LIST -> "double[]";
      case DTYPE -> "DType";
      case WINDOW -> "Window";
      case PADDING -> "Padding";
    };
  }

  private static String kotlinType(Attribute attribute) {
    String type = javaType(attribute).replace("[]", "Array");
    return Character.toUpperCase(type.charAt(0)) + type.substring(1);
  }

  private static String kotlinLiteral(Attribute attribute, Value value) {
    String type = javaType(attribute);
    String constant = type + "." + Names.constant(value.text());
    return switch (attribute.type()) {
      case BOOL -> String.valueOf(value.integers().get(0) != 0);
      case INT -> kotlinNumbers(value.integers());
      case FLOAT -> kotlinNumbers(value.floats());
      case STRING -> attribute.isEnum() ? constant : Source.kotlinString(value.text());
      case INT_LIST -> "longArrayOf(" + kotlinNumbers(value.integers()) + ")";
      case FLOAT_LIST -> "doubleArrayOf(" + kotlinNumbers(value.floats()) + ")";
      case DTYPE -> constant;
      case WINDOW, PADDING -> type + ".parse(" + Source.kotlinString(value.text()) + ")";
    };
  }

  private static String kotlinNumbers(List<? extends Number> numbers) {
    return numbers.stream().map(Number::toString).map(text -> switch (text) {
      case "NaN" -> "Double.NaN";
      case "Infinity" -> "Double.POSITIVE_INFINITY";
      case "-Infinity" -> "Double.NEGATIVE_INFINITY";
      case "" + Long.MIN_VALUE -> "Long.MIN_VALUE";
      default -> text;
    }).collect(Collectors.joining(", "));
  }
}
