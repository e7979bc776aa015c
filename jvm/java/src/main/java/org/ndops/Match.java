package org.ndops;

import java.util.List;

/**
 * One place where a {@link Pattern} was found. Its values are those of the graph that was searched,
 * and a node is given by its first output.
 */
public final class Match {
  private final Pattern pattern;
  private final List<Value> inputs;
  private final List<Value> outputs;
  private final List<Value> firstNodes;
  private final List<Value> lastNodes;
  private final List<Value> innerNodes;
  /** The handle of each of the pattern's values, and what it matched. */
  private final List<Long> inPattern;
  private final List<Value> inGraph;

  Match(Pattern pattern, Graph graph, Packet packet) {
    this.pattern = pattern;
    inputs = packet.values(graph);
    outputs = packet.values(graph);
    firstNodes = packet.values(graph);
    lastNodes = packet.values(graph);
    innerNodes = packet.values(graph);
    inPattern = packet.list(Packet::integer);
    inGraph = packet.values(graph);
  }

  /** Returns what a value of the pattern's graph matched. */
  public Value get(Value ofPattern) {
    int place = inPattern.indexOf(ofPattern.handle);
    if (place < 0) {
      throw NdopsException.invalid("the value is not one of the pattern's");
    }
    return inGraph.get(place);
  }

  /** Returns what the pattern's placeholder, output or other value of this name matched. */
  public Value get(String name) {
    return get(pattern.named(name));
  }

  /** Returns what the placeholders that the pattern uses matched, in order. */
  public List<Value> inputs() {
    return inputs;
  }

  /** Returns what the pattern's outputs matched, in order. */
  public List<Value> outputs() {
    return outputs;
  }

  /** Returns the nodes that read an input of the pattern. */
  public List<Value> firstNodes() {
    return firstNodes;
  }

  /** Returns the nodes that make an output of the pattern. A node may be both first and last. */
  public List<Value> lastNodes() {
    return lastNodes;
  }

  /** Returns all other nodes. */
  public List<Value> innerNodes() {
    return innerNodes;
  }
}
