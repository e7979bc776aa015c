package org.ndops.generator;

import static java.util.stream.Collectors.joining;
import static org.ndops.generator.Source.kdoc;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.ndops.generator.OpDef.Port;
import org.ndops.generator.Signature.Option;

/**
 * Writes Ops.kt: extensions with named and default arguments, and operators.
 *
 * <p>A Kotlin function's binary signature changes with each parameter that it gains. These are
 * inline, so compiled callers depend only on the Java methods, which stay.
 */
final class KotlinWriter {
  private static final Map<String, String> OPERATORS = Map.ofEntries(
      Map.entry("neg", "operator fun %s.unaryMinus"),
      Map.entry("add", "operator fun %s.plus"),
      Map.entry("subtract", "operator fun %s.minus"),
      Map.entry("multiply", "operator fun %s.times"),
      Map.entry("divide", "operator fun %s.div"),
      Map.entry("truncate_mod", "operator fun %s.rem"),
      Map.entry("equal", "infix fun %s.eq"),
      Map.entry("not_equal", "infix fun %s.ne"),
      Map.entry("less", "infix fun %s.lt"),
      Map.entry("less_equal", "infix fun %s.le"),
      Map.entry("greater", "infix fun %s.gt"),
      Map.entry("greater_equal", "infix fun %s.ge"),
      Map.entry("boolean_not", "operator fun %s.not"),
      Map.entry("boolean_and", "infix fun %s.and"),
      Map.entry("boolean_or", "infix fun %s.or"),
      Map.entry("boolean_xor", "infix fun %s.xor"));

  private final Source source = new Source();
  private final Owner owner;

  private KotlinWriter(Owner owner) {
    this.owner = owner;
  }

  /** Returns each file's text by its path. */
  static Map<String, String> write(List<OpDef> ops, Owner owner) {
    KotlinWriter writer = new KotlinWriter(owner);
    Owner file = owner.isCustom() ? owner : new Owner("org.ndops.kotlin", owner.name());
    writer.source.line("@file:Suppress(\"NOTHING_TO_INLINE\")").line("");
    writer.source.line("package %s", file.packageName()).line("").line("import org.ndops.*");
    if (owner.isCustom()) {
      writer.source.line("import org.ndops.kotlin.NamedArgumentsOnly");
    }
    ops.forEach(writer::op);
    return Map.of(file.path(file.name() + ".kt"), writer.source.toString());
  }

  private void op(OpDef op) {
    String method = Names.method(op);
    functions(op.doc(), "inline fun <V : Any> %s<V>.%s".formatted(owner.name(), method),
        Signature.ofCall(op), Signature.resultType(owner, op, "V"), "this." + method + "(");
    if (op.outputs().size() > 1) {
      op.outputs().forEach(output -> component(op, output));
    }
    if (op.hasPreparedInputs() && !owner.isCustom()) {
      String type = "Prepared" + Names.type(op);
      functions("Prepares " + op.name() + " for many calls. The caller closes the result.",
          "inline fun prepare" + Names.type(op), Signature.ofPreparing(op), type, type + ".of(");
      functions(op.doc(), "context(scope: Scope) inline operator fun " + type + ".invoke",
          Signature.ofPreparedCall(op), Signature.resultType(owner, op, "Tensor"),
          "this.call(scope");
    }
    if (OPERATORS.containsKey(op.name())) {
      operators(op, "Tensor");
      operators(op, "Value");
    }
  }

  /** Each function ends in {@code javaCall}, with the longest overload and an options lambda. */
  private void functions(String doc, String head, Signature signature, String resultType,
      String javaCall) {
    for (List<Parameter> attributes : signature.requiredAttributes()) {
      List<String> comment = new ArrayList<>(List.of(kdoc(doc), ""));
      List<String> declared = new ArrayList<>();
      for (Parameter required : signature.positional(0, attributes)) {
        comment.add(tag(required.name(), required));
        declared.add(required.name() + ": " + required.kotlinType());
      }
      declared.add("vararg named: NamedArgumentsOnly");
      for (Parameter input : signature.optionalInputs()) {
        comment.add(tag(input.name(), input));
        declared.add(withDefault(input.name(), input));
      }
      for (Option option : signature.options()) {
        option.forms().forEach(form -> {
          comment.add(tag(nameOf(option, form), form));
          declared.add(withDefault(nameOf(option, form), form));
        });
      }

      String arguments = signature.positional(signature.optionalInputs().size(), attributes)
          .stream().map(Parameter::name).collect(joining(", "));
      String separator = javaCall.endsWith("(") || arguments.isEmpty() ? "" : ", ";
      source.doc(comment).line("%s(", head);
      declared.forEach(parameter -> source.line("  %s,", parameter));
      source.line("): %s = %s%s%s) { %s ->", resultType, javaCall, separator, arguments,
          signature.options().isEmpty() ? "_" : "options");
      signature.options().forEach(this::setOption);
      source.line("}");
    }
  }

  private void setOption(Option option) {
    Parameter value = option.value();
    String set = "options.%s(%s%1$s)".formatted(value.name(), value.isArray() ? "*" : "");
    source.line("%s", option.asTensor().map(tensor -> nameOf(option, tensor))
        .map(name -> "if (%s != null) options.%s(%1$s) else %s".formatted(name, value.name(), set))
        .orElse(set));
  }

  /** Lets a result be destructured. */
  private void component(OpDef op, Port output) {
    source.doc(kdoc(output.doc()));
    source.line("operator fun <V : Any> %s.component%d(): %s = %s()",
        Signature.resultType(owner, op, "V"), output.place() + 1,
        output.isVariadic() ? "List<V>" : "V", Names.member(output.name()));
  }

  private void operators(OpDef op, String type) {
    if (op.operands().size() == 1) {
      operator(op, type, type, "");
      return;
    }
    operator(op, type, type, type);
    if (op.takesNumbers()) {
      operator(op, type, type, "Number");
      operator(op, type, "Number", type);
    }
  }

  /**
   * A tensor's run in the enclosing scope, so a long-lived operand's own scope gathers no results.
   * A value's can only go into its own graph.
   */
  private void operator(OpDef op, String type, String receiver, String other) {
    boolean isEager = type.equals("Tensor");
    String ops = isEager ? "scope" : receiver.equals(type) ? "graph()" : "other.graph()";
    source.doc(kdoc(op.doc())).line("%s%s(%s): %s = %s.%s(this%s)",
        isEager ? "context(scope: Scope) " : "", OPERATORS.get(op.name()).formatted(receiver),
        other.isEmpty() ? "" : "other: " + other, type, ops, Names.method(op),
        other.isEmpty() ? "" : ", other");
  }

  private static String nameOf(Option option, Parameter form) {
    return form.equals(option.value()) ? form.name() : form.name() + "Tensor";
  }

  private static String withDefault(String name, Parameter parameter) {
    String nullable = parameter.kotlinDefault().equals("null") ? "?" : "";
    return "%s: %s%s = %s".formatted(name, parameter.kotlinType(), nullable,
        parameter.kotlinDefault());
  }

  private static String tag(String name, Parameter parameter) {
    return "@param " + name + " " + kdoc(parameter.doc());
  }
}
