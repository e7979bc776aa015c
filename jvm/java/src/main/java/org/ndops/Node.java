package org.ndops;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One step of a {@link Graph}.
 *
 * <p>An attribute is a Boolean, a Long, a Double, a list of either number, or else a String with
 * its text form. {@link NamedOps#call(String, List, Map)} takes them as they are.
 */
public final class Node {
  private final String op;
  private final String label;
  private final List<Value> inputs;
  private final List<Value> outputs;
  private final Map<String, Object> attributes = new LinkedHashMap<>();

  Node(Graph graph, Packet packet) {
    op = packet.text();
    label = packet.text();
    inputs = packet.values(graph);
    outputs = packet.values(graph);
    packet.list(AttributeEncoder::read)
        .forEach(entry -> attributes.put(entry.getKey(), entry.getValue()));
  }

  /** Returns an op's name, or "placeholder", "constant", "if" or "while". */
  public String op() {
    return op;
  }

  /** Returns what errors and profiles call it. */
  public String label() {
    return label;
  }

  /**
   * Returns the inputs in declared order, with null for one that is left out. One that stands in
   * for an attribute has become that attribute if it was constant.
   */
  public List<Value> inputs() {
    return inputs;
  }

  /** Returns the outputs in declared order. */
  public List<Value> outputs() {
    return outputs;
  }

  /** Returns the attributes that differ from their defaults. */
  public Map<String, Object> attributes() {
    return Collections.unmodifiableMap(attributes);
  }

  /** Returns an attribute, as given or by default. */
  public Object attribute(String name) {
    Value output = outputs.get(0);
    byte[] text = Utf8.encodeWithoutNul(name);
    return output.graph().ask(own -> NativeGraphs.attribute(own, output.handle, text))
        .list(AttributeEncoder::read).get(0).getValue();
  }

  @Override
  public String toString() {
    return attributes.isEmpty() ? op : op + attributes;
  }
}
