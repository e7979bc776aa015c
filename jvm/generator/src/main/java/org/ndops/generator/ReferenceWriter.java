package org.ndops.generator;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.ndops.generator.OpDef.Arity;
import org.ndops.generator.OpDef.Attribute;
import org.ndops.generator.OpDef.Port;

/** Writes the op reference, ops.md. */
final class ReferenceWriter {
  private static final List<String> INTEGERS =
      List.of("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64");
  private static final List<String> FLOATS = List.of("float16", "bfloat16", "float32", "float64");

  private final List<String> lines = new ArrayList<>();

  private ReferenceWriter() {}

  /** Returns each file's text by its path. */
  static Map<String, String> write(List<OpDef> ops) {
    return Map.of("ops.md", new ReferenceWriter().page(ops));
  }

  private String page(List<OpDef> ops) {
    Map<String, List<OpDef>> families =
        ops.stream().collect(groupingBy(OpDef::family, TreeMap::new, toList()));
    lines.add("<!-- " + Source.NOTICE + " -->");
    paragraph("# Ops");
    paragraph("Java and Kotlin spell these names in camel case; see [jvm.md](jvm.md). *Integers*"
        + " are int8 to int64 and\nuint8 to uint64. *Floats* are "
        + String.join(", ", FLOATS) + ".");
    table("Family", "Ops");
    families.forEach((family, members) -> row(family,
        members.stream().map(op -> "[%s](#%1$s)".formatted(op.name())).collect(joining(", "))));
    families.forEach((family, members) -> {
      paragraph("## Family: " + family);
      members.forEach(this::op);
    });
    return String.join("\n", lines) + "\n";
  }

  private void op(OpDef op) {
    paragraph("### " + op.name());
    paragraph(escape(op.doc()));
    String aliases = op.aliases().isEmpty() ? "" : " Aliases: " + code(op.aliases()) + ".";
    paragraph("Method: `%s`. Devices: %s.%s".formatted(Names.method(op),
        op.devices().isEmpty() ? "none" : String.join(", ", op.devices()), aliases));

    table("Name", "Role", "Type", "Default", "Meaning");
    op.inputs().forEach(input -> port(input, "input"));
    op.attributes().forEach(this::attribute);
    op.outputs().forEach(output -> port(output, "output"));
  }

  private void port(Port port, String role) {
    List<String> meaning = new ArrayList<>(List.of(port.doc()));
    if (port.inPlace()) {
      meaning.add("Works in place.");
    }
    if (port.prepared()) {
      meaning.add("A prepared op holds it.");
    }
    String arity = port.arity() == Arity.REQUIRED ? "" : words(port.arity()) + " ";
    String type = port.sameDTypeAs().isEmpty() ? dtypes(port) : "as `" + port.sameDTypeAs() + "`";
    row(code(List.of(port.name())), arity + role, type, "", escape(String.join(" ", meaning)));
  }

  private void attribute(Attribute attribute) {
    String type = attribute.isEnum() ? attribute.enumName() : words(attribute.type());
    String choices = attribute.choices().isEmpty() ? "" : ": " + code(attribute.choices());
    String byDefault = attribute.defaultValue()
        .map(value -> value.text().isEmpty() ? "empty" : code(List.of(value.text())))
        .orElse("required");
    row(code(List.of(attribute.name())), "attribute", type + choices, byDefault,
        escape(attribute.doc()));
  }

  private static String dtypes(Port port) {
    List<String> names = new ArrayList<>(port.dtypes());
    abbreviate(names, INTEGERS, "integers");
    abbreviate(names, FLOATS, "floats");
    boolean all = names.containsAll(List.of("bool", "integers", "floats", "string"));
    return all ? "any" : String.join(", ", names);
  }

  private static void abbreviate(List<String> names, List<String> group, String groupName) {
    if (names.containsAll(group)) {
      names.set(names.indexOf(group.get(0)), groupName);
      names.removeAll(group);
    }
  }

  private void paragraph(String text) {
    lines.add("");
    lines.add(text);
  }

  private void table(String... headings) {
    lines.add("");
    row(headings);
    lines.add("|" + "---|".repeat(headings.length));
  }

  private void row(String... cells) {
    lines.add(Stream.of(cells).map(cell -> cell.replace("|", "\\|").replaceAll("\n+", " "))
        .collect(joining(" | ", "| ", " |")));
  }

  private static String escape(String plain) {
    return plain.replace("\\", "\\\\").replace("*", "\\*").replaceAll("<(?=\\w)", "&lt;");
  }

  private static String code(List<String> names) {
    return names.stream().map(name -> "`" + name + "`").collect(joining(", "));
  }

  private static String words(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
