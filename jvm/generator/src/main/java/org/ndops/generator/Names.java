package org.ndops.generator;

import java.util.Locale;
import java.util.Set;
import javax.lang.model.SourceVersion;

/** Turns declared names into ones that are the same, and legal, in Java and Kotlin. */
final class Names {
  /** Kotlin's own keywords, and the methods of Object. */
  private static final Set<String> RESERVED = Set.of(
      "as", "fun", "in", "is", "object", "typealias", "typeof", "val", "var", "when",
      "clone", "equals", "finalize", "getClass", "hashCode", "notify", "notifyAll", "toString",
      "wait", "yield");

  /** What a Scope or a Graph has beside its ops. */
  private static final Set<String> OWN_MEMBERS = Set.of(
      "addName", "addOutput", "adopt", "allocate", "apply", "ask", "call", "cancellation", "close",
      "constant", "create", "device", "find", "graph", "ifElse", "include", "isClosed", "lists",
      "load", "metadata", "names", "open", "outputs", "placeholder", "placeholders", "putMetadata",
      "run", "save", "scalar", "scan", "scope", "setLabel", "synchronize", "tensor", "threads",
      "toGraphviz", "toText", "transfer", "use", "value", "whileLoop", "wrap");

  /** The parameters and variables of the generated code itself. */
  private static final Set<String> GENERATED =
      Set.of("arguments", "into", "named", "options", "outputCount", "prepared", "scope");

  private Names() {}

  /** Returns, say, connectedComponents, or whileOp where the plain name is taken. */
  static String method(OpDef op) {
    return camel(op.name(), OWN_MEMBERS, "Op");
  }

  /** Returns, say, perImage, or defaultValue where the plain name is taken. */
  static String member(String name) {
    return camel(name, GENERATED, "Value");
  }

  /** Returns, say, ConnectedComponents. */
  static String type(OpDef op) {
    return pascal(op.name());
  }

  /** Returns, say, WINOGRAD_2X2. */
  static String constant(String name) {
    String upper = name.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_");
    return upper.matches("[A-Z].*") ? upper : "VALUE_" + upper;
  }

  private static String camel(String name, Set<String> taken, String suffix) {
    String pascal = pascal(name);
    String camel = Character.toLowerCase(pascal.charAt(0)) + pascal.substring(1);
    boolean clashes =
        SourceVersion.isKeyword(camel) || RESERVED.contains(camel) || taken.contains(camel);
    return clashes ? camel + suffix : camel;
  }

  private static String pascal(String name) {
    StringBuilder pascal = new StringBuilder();
    for (String word : name.split("_")) {
      if (!word.isEmpty()) {
        pascal.append(Character.toUpperCase(word.charAt(0))).append(word.substring(1));
      }
    }
    return pascal.toString();
  }
}
