package org.ndops.generator;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.ndops.generator.OpDef.Arity;
import org.ndops.generator.OpDef.Attribute;
import org.ndops.generator.OpDef.Port;

/**
 * What a generated method takes, in both languages. It is arranged so that an op which gains an
 * optional input or attribute only gains overloads and setters.
 *
 * @param requiredAttributes every mix of giving them as values and, where possible, as tensors; or,
 *     if those are too many to read, only all values and all tensors
 */
record Signature(List<Parameter> requiredInputs, List<Parameter> optionalInputs,
    List<List<Parameter>> requiredAttributes, List<Option> options) {
  private static final int MAX_MIXES = 8;

  /** An optional attribute or a supplied output. */
  record Option(Parameter value, Optional<Parameter> asTensor) {
    Stream<Parameter> forms() {
      return Stream.concat(Stream.of(value), asTensor.stream());
    }
  }

  /** For an op's method on Ops. */
  static Signature ofCall(OpDef op) {
    Signature signature = of(op, "V", input -> true, op.attributes(), op.outputs());
    if (op.outputs().stream().anyMatch(Port::isVariadic)) {
      signature.options.add(new Option(Parameter.outputCount(), Optional.empty()));
    }
    return signature;
  }

  /** For making a prepared op. */
  static Signature ofPreparing(OpDef op) {
    return of(op, "Tensor", Port::prepared, op.attributes(), List.of());
  }

  /** For calling a prepared op. */
  static Signature ofPreparedCall(OpDef op) {
    return of(op, "Tensor", input -> !input.prepared(), List.of(), op.outputs());
  }

  /** Returns the positional parameters of the overload with that many optional inputs. */
  List<Parameter> positional(int optionalCount, List<Parameter> attributes) {
    return Stream.of(requiredInputs, optionalInputs.subList(0, optionalCount), attributes)
        .flatMap(List::stream)
        .toList();
  }

  /** Returns the type of the op's result, which is written alike in both languages. */
  static String resultType(Owner owner, OpDef op, String valueType) {
    if (op.outputs().size() > 1) {
      return owner.name() + "." + Names.type(op) + "Result<" + valueType + ">";
    }
    return op.outputs().get(0).isVariadic() ? "List<" + valueType + ">" : valueType;
  }

  private static Signature of(OpDef op, String valueType, Predicate<Port> takesInput,
      List<Attribute> attributes, List<Port> outputs) {
    List<Parameter> required = new ArrayList<>();
    List<Parameter> optional = new ArrayList<>();
    for (Port input : op.inputs()) {
      if (takesInput.test(input) && !input.setsAttribute()) {
        (input.arity() == Arity.OPTIONAL ? optional : required)
            .add(Parameter.input(input, valueType));
      }
    }

    List<List<Parameter>> mixes = List.of(List.of());
    List<Option> options = new ArrayList<>();
    for (Attribute attribute : attributes) {
      Option option = new Option(Parameter.attribute(attribute),
          op.inputFor(attribute).map(input -> Parameter.input(input, valueType)));
      if (attribute.defaultValue().isPresent()) {
        options.add(option);
      } else {
        mixes = mixes.stream().flatMap(mix -> option.forms().map(form -> plus(mix, form))).toList();
      }
    }
    if (mixes.size() > MAX_MIXES) {
      mixes = List.of(mixes.get(0), mixes.get(mixes.size() - 1));
    }
    for (Port output : outputs) {
      options.add(new Option(Parameter.output(op, output, valueType), Optional.empty()));
    }
    return new Signature(required, optional, mixes, options);
  }

  private static List<Parameter> plus(List<Parameter> parameters, Parameter last) {
    return Stream.concat(parameters.stream(), Stream.of(last)).toList();
  }
}
