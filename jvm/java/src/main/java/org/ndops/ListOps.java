package org.ndops;

import java.util.Arrays;
import java.util.Map;

/**
 * Adds ops on lists of tensors to a graph. None changes its input: each gives a new list. An index
 * is an integer of one element, and a negative one counts from the end.
 *
 * <p>{@link Graph#call} reaches their rarer arguments, under names such as "list_get".
 */
public final class ListOps {
  private final Graph graph;

  ListOps(Graph graph) {
    this.graph = graph;
  }

  /** Returns a list without elements. */
  public Value empty(DType dtype) {
    return add("list_empty", Map.of("dtype", dtype));
  }

  /** Returns a list of {@code size} elements that are not yet set. */
  public Value empty(DType dtype, Value size) {
    return add("list_empty", Map.of("dtype", dtype), size);
  }

  /** Returns a list of these tensors. */
  public Value of(Value... elements) {
    return add("list_of", Map.of(), elements);
  }

  /** Returns a list of the slices of {@code x} along an axis, without that axis. */
  public Value unstack(Value x, long axis) {
    return add("list_unstack", Map.of("axis", axis), x);
  }

  /** Returns a list of parts with these sizes. A scalar is the size of each but the last. */
  public Value split(Value x, Value sizes, long axis) {
    return add("list_split", Map.of("axis", axis), x, sizes);
  }

  /** Returns the number of elements, as an int64 scalar. */
  public Value size(Value list) {
    return add("list_size", Map.of(), list);
  }

  /** Returns an element. */
  public Value get(Value list, Value index) {
    return add("list_get", Map.of(), list, index);
  }

  /** Returns the list with an element replaced. */
  public Value set(Value list, Value index, Value x) {
    return add("list_set", Map.of(), list, index, x);
  }

  /** Returns the list with {@code x} at its end. */
  public Value append(Value list, Value x) {
    return add("list_insert", Map.of(), list, x);
  }

  /** Returns the list with {@code x} before an element. */
  public Value insert(Value list, Value index, Value x) {
    return add("list_insert", Map.of(), list, x, index);
  }

  /** Returns the list without an element. */
  public Value erase(Value list, Value index) {
    return add("list_erase", Map.of(), list, index);
  }

  /** Returns these elements, stacked along a new first axis. */
  public Value gather(Value list, Value indices) {
    return add("list_gather", Map.of(), list, indices);
  }

  /** Returns the list with these elements set to the slices of {@code x} along its first axis. */
  public Value scatter(Value list, Value indices, Value x) {
    return add("list_scatter", Map.of(), list, indices, x);
  }

  /** Returns all elements, stacked along a new axis. */
  public Value stack(Value list, long axis) {
    return add("list_stack", Map.of("axis", axis), list);
  }

  /** Returns all elements, joined along an axis that they have. */
  public Value concat(Value list, long axis) {
    return add("list_concat", Map.of("axis", axis), list);
  }

  private Value add(String op, Map<String, ?> attributes, Value... inputs) {
    return graph.call(op, Arrays.asList(inputs), attributes).get(0);
  }
}
