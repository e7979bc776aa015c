package org.ndops.generator;

import java.util.List;
import java.util.stream.Stream;

/** The text of a generated Java or Kotlin file. Braces at the ends of lines set the indentation. */
final class Source {
  static final String NOTICE = "Generated from the op catalogue. Do not edit.";

  private final StringBuilder text = new StringBuilder("// " + NOTICE + "\n");
  private int depth;

  Source line(String format, Object... arguments) {
    String line = format.formatted(arguments);
    if (line.startsWith("}")) {
      depth--;
    }
    append(line);
    if (line.endsWith("{") || line.endsWith("->")) {
      depth++;
    }
    return this;
  }

  /** Adds a blank line and a documentation comment, from lines that are already escaped. */
  Source doc(List<String> lines) {
    append("");
    append("/**");
    lines.stream().flatMap(line -> line.isEmpty() ? Stream.of(line) : line.lines())
        .forEach(line -> append((" * " + line).stripTrailing()));
    append(" */");
    return this;
  }

  Source doc(String line) {
    return doc(List.of(line));
  }

  @Override
  public String toString() {
    return text.toString();
  }

  /** Escapes plain text for Javadoc, where even a backslash can start a Unicode escape. */
  static String javadoc(String plain) {
    return comment(plain).replace("\\", "&#92;").replace("\n\n", "\n\n<p>");
  }

  /** Escapes plain text for KDoc, which would take a shape in brackets for a link. */
  static String kdoc(String plain) {
    return comment(plain).replace("[", "\\[").replace("]", "\\]");
  }

  /** In Kotlin, comments nest. */
  private static String comment(String plain) {
    return plain.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        .replace("@", "&#64;").replace("*/", "*&#47;").replace("/*", "&#47;*");
  }

  static String javaString(String plain) {
    String escaped = plain.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    return '"' + escaped.replace("\r", "\\r") + '"';
  }

  static String kotlinString(String plain) {
    return javaString(plain).replace("$", "\\$");
  }

  private void append(String line) {
    text.append(line.isEmpty() ? "" : "  ".repeat(depth) + line).append('\n');
  }
}
