package org.ndops;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * A small graph to look for. Its placeholders match any value of their type, its constants match
 * equal constants, and its outputs are the values that may have users outside a match.
 *
 * <p>Any threads may use it, and its owner closes it.
 */
public final class Pattern implements AutoCloseable {
  private final Guard guard = new Guard("pattern");
  private final long handle;
  private final SafetyNet net;
  /** The values that the graph had names for, which outlive it here. */
  private final Map<String, Value> named = new HashMap<>();

  /** The nodes of a pattern that match more loosely than by having equal arguments. */
  public static final class Wildcards {
    private final List<Map.Entry<Value, String>> entries = new ArrayList<>();

    private Wildcards() {}

    /** Lets the node that makes {@code value} match whatever this attribute is. */
    public Wildcards anyAttribute(Value value, String attribute) {
      entries.add(Map.entry(value, attribute));
      return this;
    }

    /** Lets it match with any attributes, and with optional inputs that it leaves out. */
    public Wildcards anyArguments(Value value) {
      return anyAttribute(value, "");
    }
  }

  private Pattern(Graph graph, List<Map.Entry<Value, String>> wildcards) {
    long[] nodes = graph.handlesOf(wildcards.stream().map(Map.Entry::getKey).toList());
    byte[] attributes = Utf8.encodeAll(wildcards.stream().map(Map.Entry::getValue).toList());
    handle = graph.handle.use(own -> {
      graph.names().forEach(name -> named.put(name, graph.value(name)));
      return NativeGraphs.createPattern(own, nodes, attributes);
    });
    net = SafetyNet.of(guard, "a pattern", handle, NativeGraphs::releasePattern);
  }

  /**
   * Takes the nodes that a graph's outputs need. The graph may be closed afterwards, and its values
   * and names still serve {@link Match#get}.
   */
  public static Pattern of(Graph graph) {
    return of(graph, wildcards -> {});
  }

  /** Does the same, with nodes that match more loosely. */
  public static Pattern of(Graph graph, Consumer<Wildcards> wildcards) {
    Wildcards chosen = new Wildcards();
    wildcards.accept(chosen);
    return new Pattern(graph, List.copyOf(chosen.entries));
  }

  /**
   * Returns matches that share no node, such that no further one could be added, and that could all
   * be replaced at once without making a cycle. Sub-graphs are not searched.
   */
  public List<Match> findMatches(Graph graph) {
    return graph.ask(own -> {
      long pinned = pin();
      try {
        return NativeGraphs.findMatches(own, pinned);
      } finally {
        unpin();
      }
    }).list(packet -> new Match(this, graph, packet));
  }

  /** Releases it. Models that were made with it keep their own copy. Closing again is harmless. */
  @Override
  public void close() {
    guard.close(net::release);
  }

  Value named(String name) {
    Value value = named.get(name);
    if (value == null) {
      throw NdopsException.invalid("the pattern has no value called '" + name + "'");
    }
    return value;
  }

  /** Returns the native handle, which is valid until {@link #unpin}. */
  long pin() {
    guard.pin();
    return handle;
  }

  void unpin() {
    guard.unpin();
  }
}
