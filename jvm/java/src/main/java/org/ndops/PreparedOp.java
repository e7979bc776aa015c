package org.ndops;

import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * An op with its attributes and constant inputs fixed, for calling many times. What the op derives
 * from them, such as packed weights, is made once and kept.
 *
 * <p>It belongs to no scope: any threads may call it in any scopes, and its owner closes it. Ops
 * that gain from being prepared also have a typed class, named Prepared and then the op.
 */
public final class PreparedOp implements AutoCloseable {
  private final Guard guard = new Guard("prepared op");
  private final BitSet constantPlaces = new BitSet();
  private final long handle;
  private final SafetyNet net;

  PreparedOp(OpHandle op, Arguments<Tensor> arguments) {
    Object[] constants = arguments.inputs();
    for (int place = 0; place < constants.length; place++) {
      constantPlaces.set(place, constants[place] != null);
    }
    long opHandle = op.handle();
    byte[] attributes = AttributeEncoder.encode(arguments);
    try (Pins pins = new Pins(constants, Arguments.NONE)) {
      handle = Native.prepare(opHandle, pins.handles, constants.length, attributes,
          attributes.length);
    }
    net = SafetyNet.of(guard, "a prepared op", handle, Native::releasePrepared);
  }

  /**
   * Prepares an op by name.
   *
   * @param op its name or alias
   * @param constants inputs in declared order, with null for each that is left open; they are
   *     copied, so they may be changed or closed afterwards
   * @param attributes as for {@link NamedOps#call(String, List, Map, List)}
   */
  public static PreparedOp of(String op, List<Tensor> constants, Map<String, ?> attributes) {
    return new PreparedOp(OpHandle.find(op), Arguments.of(constants, attributes, List.of()));
  }

  /** Runs the op in {@code scope}, with {@code inputs} filling the open places in order. */
  public List<Tensor> call(Scope scope, List<Tensor> inputs) {
    return call(scope, inputs, List.of());
  }

  /** Does the same, writing each output into the tensor at its place, unless that is null. */
  public List<Tensor> call(Scope scope, List<Tensor> inputs, List<Tensor> outputs) {
    return run(scope, inputs.toArray(), outputs.toArray());
  }

  /** Waits for the calls in progress, then releases the constants. Closing again is harmless. */
  @Override
  public void close() {
    guard.close(net::release);
  }

  /** For the typed classes, which put inputs at their declared places. */
  List<Tensor> apply(Scope scope, Arguments<Tensor> arguments) {
    Object[] declared = arguments.inputs();
    int constants = constantPlaces.get(0, declared.length).cardinality();
    Object[] open = new Object[declared.length - constants];
    int place = -1;
    for (int index = 0; index < open.length; index++) {
      place = constantPlaces.nextClearBit(place + 1);
      open[index] = declared[place];
    }
    return run(scope, open, arguments.outputs());
  }

  private List<Tensor> run(Scope scope, Object[] inputs, Object[] outputs) {
    guard.pin();
    try {
      return scope.run(handle, true, inputs, AttributeEncoder.NONE, outputs);
    } finally {
      guard.unpin();
    }
  }
}
