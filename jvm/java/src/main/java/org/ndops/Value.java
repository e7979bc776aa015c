package org.ndops;

import java.util.Objects;
import java.util.Optional;

/**
 * A tensor, or a list of tensors, that a {@link Graph} can compute. It serves only the graph that
 * made it, and needs no closing.
 */
public final class Value {
  final long handle;
  private final Graph graph;

  Value(Graph graph, long handle) {
    this.graph = graph;
    this.handle = handle;
  }

  /** Returns the graph that made it. */
  public Graph graph() {
    return graph;
  }

  /** Returns what is known of it before the graph runs. */
  public ValueType type() {
    return ValueType.read(graph.ask(own -> NativeGraphs.type(own, handle)));
  }

  /** Returns the step that makes it. */
  public Node node() {
    return graph.ask(own -> NativeGraphs.node(own, handle))
        .list(packet -> new Node(graph, packet)).get(0);
  }

  /**
   * Returns its elements as a read-only CPU tensor of {@code scope}, if they follow from constants
   * and known shapes alone. It runs the ops that this takes.
   */
  public Optional<Tensor> evaluate(Scope scope) {
    Objects.requireNonNull(scope, "scope");
    long tensor = graph.handle.use(own -> NativeGraphs.evaluate(own, handle));
    return tensor == 0 ? Optional.empty() : Optional.of(scope.adopt(tensor));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Value value && graph == value.graph && handle == value.handle;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(handle);
  }

  /** Returns its op and type, such as "relu: float32[?, 3]". */
  @Override
  public String toString() {
    try {
      return node().op() + ": " + type();
    } catch (IllegalStateException | NdopsException gone) {
      return "value of a closed graph or a finished sub-graph";
    }
  }
}
