package org.ndops.generator;

import static java.util.stream.Collectors.joining;
import static org.ndops.generator.Source.javadoc;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.ndops.generator.OpDef.Attribute;
import org.ndops.generator.OpDef.Port;

/** Writes the ops' class, an enum for each kind of choice, and classes for prepared ops. */
final class JavaWriter {
  /**
   * A family of overloads.
   *
   * @param head the declaration, up to the first parameter from the signature
   * @param tags Javadoc for what is not in the signature
   * @param body the expression returned, in terms of the variable "arguments"
   */
  private record Method(String head, String doc, List<String> tags, Signature signature,
      String valueType, String optionsType, String body) {}

  private final Source source = new Source();
  private final Owner owner;
  /** The class that collects a call's arguments. */
  private final String collector;

  private JavaWriter(Owner owner) {
    this.owner = owner;
    collector = owner.isCustom() ? "OpCall" : "Arguments";
    source.line("package %s;", owner.packageName());
  }

  /** Returns each file's text by its path. */
  static Map<String, String> write(List<OpDef> ops, Owner owner) {
    Map<String, String> files = new TreeMap<>();
    JavaWriter writer = new JavaWriter(owner);
    files.put(path(owner, owner.name()),
        owner.isCustom() ? writer.customClass(ops) : writer.opsClass(ops));
    enums(ops).forEach(
        (name, values) -> files.put(path(owner, name), new JavaWriter(owner).enumOf(name, values)));
    for (OpDef op : ops) {
      if (op.hasPreparedInputs() && !owner.isCustom()) {
        files.put(path(owner, "Prepared" + Names.type(op)),
            new JavaWriter(owner).preparedClass(op));
      }
    }
    return files;
  }

  private static String path(Owner owner, String className) {
    return owner.path(className + ".java");
  }

  /** Ops that share an enum may each allow only some of its values. */
  private static Map<String, Set<String>> enums(List<OpDef> ops) {
    Map<String, Set<String>> enums = new TreeMap<>();
    ops.stream().flatMap(op -> op.attributes().stream()).filter(Attribute::isEnum).forEach(choice ->
        enums.computeIfAbsent(choice.enumName(), name -> new LinkedHashSet<>())
            .addAll(choice.choices()));
    return enums;
  }

  private String enumOf(String name, Set<String> values) {
    source.doc("A choice that some ops take as an attribute. It may gain values.");
    source.line("public enum %s {", name);
    for (String value : values) {
      source.doc(javadoc("\"" + value + "\" in the op reference."));
      source.line("%s(%s),", Names.constant(value), Source.javaString(value));
    }
    source.line(";").line("").line("private final String text;").line("");
    source.line("%s(String text) {", name).line("this.text = text;").line("}");
    source.doc("Returns the name that ops and messages use.").line("@Override");
    return source.line("public String toString() {").line("return text;").line("}").line("}")
        .toString();
  }

  private String opsClass(List<OpDef> ops) {
    imports();
    source.doc(List.of("A typed method for every op. Each throws {@link NdopsException} to refuse.",
        "", "@param <V> {@link Tensor} for a {@link Scope}, {@link Value} for a {@link Graph}"));
    source.line("public abstract class Ops<V> extends NamedOps<V> {");
    for (OpDef op : ops) {
      source.line("static final OpHandle %s = new OpHandle(\"%s\");", handle(op), op.name());
    }
    source.line("").line("Ops() {}");
    ops.forEach(this::opMembers);
    return source.line("}").toString();
  }

  private String customClass(List<OpDef> ops) {
    imports();
    source.line("import org.ndops.*;");
    source.doc(List.of("A typed method for each op of a plug-in, which {@link Plugins} must load.",
        "", "@param <V> {@link Tensor} for a {@link Scope}, {@link Value} for a {@link Graph}"));
    source.line("public final class %s<V> {", owner.name());
    source.line("private final NamedOps<V> ops;");
    source.doc("Takes the scope that runs the ops, or the graph that they are added to.");
    source.line("public %s(NamedOps<V> ops) {", owner.name()).line("this.ops = ops;").line("}");
    ops.forEach(this::opMembers);
    return source.line("}").toString();
  }

  private void opMembers(OpDef op) {
    String type = Signature.resultType(owner, op, "V");
    String outputs = owner.isCustom()
        ? "arguments.apply(this.ops, " + Source.javaString(op.name()) + ")"
        : "apply(" + handle(op) + ", arguments)";
    Method method = new Method("public final %s %s(".formatted(type, Names.method(op)), op.doc(),
        List.of(returnTag(op)), Signature.ofCall(op), "V", Names.type(op) + "Options<V>",
        result(op, outputs));
    overloads(method);
    if (op.takesNumbers() && !owner.isCustom()) {
      Object[] names = op.operands().stream().map(port -> Names.member(port.name())).toArray();
      numberOverload(op, "V %s, Number %s".formatted(names), "%s, %s, 1".formatted(names));
      numberOverload(op, "Number %s, V %s".formatted(names), "%2$s, %1$s, 0".formatted(names));
    }
    optionsClass(method, op);
    if (op.outputs().size() > 1) {
      resultClass(op);
    }
  }

  private String preparedClass(OpDef op) {
    String name = "Prepared" + Names.type(op);
    imports();
    source.doc("The op %s with its attributes and constants fixed; see {@link PreparedOp}."
        .formatted(op.name()));
    source.line("public final class %s implements AutoCloseable {", name);
    source.line("private final PreparedOp prepared;").line("");
    source.line("private %s(PreparedOp prepared) {", name).line("this.prepared = prepared;");
    source.line("}");

    Method of = new Method("public static " + name + " of(",
        "Prepares the op. The tensors are copied, so they may be changed or closed afterwards.",
        List.of("@return a handle for the caller to close"), Signature.ofPreparing(op), "Tensor",
        "Options", "new %s(new PreparedOp(Ops.%s, arguments))".formatted(name, handle(op)));
    Method call = new Method(
        "public " + Signature.resultType(owner, op, "Tensor") + " call(Scope scope", op.doc(),
        List.of("@param scope where the op runs and its results belong", returnTag(op)),
        Signature.ofPreparedCall(op), "Tensor", "CallOptions",
        result(op, "prepared.apply(scope, arguments)"));
    for (Method method : List.of(of, call)) {
      overloads(method);
      optionsClass(method, op);
    }

    source.doc("Waits for the calls in progress, then releases the constants.").line("@Override");
    return source.line("public void close() {").line("prepared.close();").line("}").line("}")
        .toString();
  }

  private void imports() {
    source.line("").line("import java.util.List;").line("import java.util.function.Consumer;");
  }

  private void overloads(Method method) {
    Signature signature = method.signature;
    for (List<Parameter> attributes : signature.requiredAttributes()) {
      for (int count = 0; count <= signature.optionalInputs().size(); count++) {
        overload(method, signature.positional(count, attributes), false);
        overload(method, signature.positional(count, attributes), true);
      }
    }
  }

  private void overload(Method method, List<Parameter> parameters, boolean withOptions) {
    List<String> doc = new ArrayList<>(List.of(javadoc(method.doc), ""));
    List<String> declared = new ArrayList<>();
    for (Parameter parameter : parameters) {
      boolean isOptional = method.signature.optionalInputs().contains(parameter);
      doc.add("@param %s %s%s".formatted(parameter.name(), javadoc(parameter.doc()),
          isOptional ? " May be null." : ""));
      declared.add(declare(parameter, !withOptions && declared.size() == parameters.size() - 1));
    }
    if (withOptions) {
      doc.add("@param options sets what is optional");
      declared.add("Consumer<" + method.optionsType + "> options");
    }
    doc.addAll(method.tags);

    String separator = method.head.endsWith("(") || declared.isEmpty() ? "" : ", ";
    source.doc(doc).line("%s%s%s) {", method.head, separator, String.join(", ", declared));
    source.line("var arguments = new %s<%s>()%s;", collector, method.valueType,
        parameters.stream().map(Parameter::binding).collect(joining()));
    if (withOptions) {
      source.line("options.accept(new %s(arguments));", method.optionsType);
    }
    source.line("return %s;", method.body).line("}");
  }

  private void numberOverload(OpDef op, String parameters, String arguments) {
    source.doc(List.of(javadoc(op.doc()), "",
        "<p>The number takes the other operand's dtype if that is floating, or if the number is an",
        "integer that it holds. Otherwise it has the dtype of its Java type."));
    source.line("public final V %s(%s) {", Names.method(op), parameters);
    source.line("return applyWithNumber(%s, %s);", handle(op), arguments).line("}");
  }

  private void optionsClass(Method method, OpDef op) {
    String arguments = collector + "<" + method.valueType + "> arguments";
    source.doc("What is optional for " + op.name() + ". Each setter returns these options.");
    source.line("public static final class %s {", method.optionsType);
    source.line("private final %s;", arguments).line("");
    source.line("%s(%s) {", method.optionsType.replace("<V>", ""), arguments);
    source.line("this.arguments = arguments;").line("}");
    method.signature.options().stream().flatMap(Signature.Option::forms).forEach(option -> {
      source.doc(javadoc(option.doc()));
      source.line("public %s %s(%s) {", method.optionsType, option.name(), declare(option, true));
      source.line("arguments%s;", option.binding()).line("return this;").line("}");
    });
    source.line("}");
  }

  private void resultClass(OpDef op) {
    String name = Names.type(op) + "Result";
    source.doc("The outputs of " + op.name() + ".").line("public static final class %s<V> {", name);
    source.line("private final List<V> outputs;").line("");
    source.line("%s(List<V> outputs) {", name).line("this.outputs = outputs;").line("}");
    for (Port output : op.outputs()) {
      source.doc(javadoc(output.doc()));
      source.line("public %s %s() {", output.isVariadic() ? "List<V>" : "V",
          Names.member(output.name()));
      source.line(output.isVariadic() ? "return outputs.subList(%d, outputs.size());"
          : "return outputs.get(%d);", output.place()).line("}");
    }
    source.line("}");
  }

  /** A list that comes last can be given as its elements. */
  private static String declare(Parameter parameter, boolean isLast) {
    String type = isLast ? parameter.javaType().replace("[]", "...") : parameter.javaType();
    return type + " " + parameter.name();
  }

  /** Returns the expression for the op's result, from the one for the list of its outputs. */
  private String result(OpDef op, String outputs) {
    if (op.outputs().size() > 1) {
      return "new %s.%sResult<>(%s)".formatted(owner.name(), Names.type(op), outputs);
    }
    return op.outputs().get(0).isVariadic() ? outputs : outputs + ".get(0)";
  }

  private static String returnTag(OpDef op) {
    return "@return " + (op.outputs().size() == 1 ? javadoc(op.outputs().get(0).doc())
        : op.outputs().stream().map(Port::name).collect(joining(", ")));
  }

  private static String handle(OpDef op) {
    return "OP_" + op.name();
  }
}
