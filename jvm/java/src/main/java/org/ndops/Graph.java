package org.ndops;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A computation over named values, which a {@link Model} runs. Its op methods add nodes.
 *
 * <p>An op is checked as far as its inputs are known when it is added, and wholly once a run gives
 * their shapes. Threads that share a graph take turns. Using it once it is closed throws {@link
 * IllegalStateException}.
 *
 * <p>The functions of a branch or a loop are called once, at once, and add its nodes to this graph.
 * They may use any value made before; the values that they make serve only inside. An exception
 * from one comes out as itself, and the graph stays usable.
 */
public final class Graph extends Ops<Value> implements AutoCloseable {
  final GraphHandle handle;

  Graph(long handle, boolean isLent) {
    this.handle = new GraphHandle(handle, isLent);
  }

  /** Makes an empty graph, for the caller to close. */
  public static Graph create() {
    NativeLibrary.ensureLoaded();
    return new Graph(NativeGraphs.create(), false);
  }

  /**
   * Loads a model file, whose format is recognised by its content. The file is mapped, so it must
   * not be changed in place while the graph or a model of it is open.
   */
  public static Graph load(Path path) {
    return new Graph(GraphFiles.load(path), false);
  }

  /** Loads a model from its file's bytes, which it does not keep. */
  public static Graph load(byte[] bytes) {
    return new Graph(GraphFiles.load(bytes), false);
  }

  /** Loads a model from all that is left in a stream, which stays open. */
  public static Graph load(InputStream stream) throws IOException {
    return new Graph(GraphFiles.load(stream), false);
  }

  /** Writes an .ndg file, which appears whole or not at all. */
  public void save(Path path) {
    tell(own -> GraphFiles.save(own, path));
  }

  /** Adds an input with these sizes, any of which may be {@link ValueType#UNKNOWN}. */
  public Value placeholder(String name, DType dtype, long... shape) {
    return placeholder(name, ValueType.of(dtype, shape));
  }

  /** Adds an input. */
  public Value placeholder(String name, ValueType type) {
    return placeholder(name, type, List.of(), null);
  }

  /**
   * Adds an input.
   *
   * @param name by which a run feeds it
   * @param type what it accepts
   * @param axisNames for people only: what the axes stand for; may be empty
   * @param defaultValue what a run takes that does not feed it, as for a constant; may be null
   */
  public Value placeholder(String name, ValueType type, List<String> axisNames,
      Tensor defaultValue) {
    byte[] names = Utf8.encodeAll(Stream.concat(Stream.of(name), axisNames.stream()).toList());
    return withTensor(defaultValue, (own, tensor) ->
        NativeGraphs.placeholder(own, names, type.fields().toArray(), tensor));
  }

  /** Adds a tensor's elements. It is copied unless read-only, and may be closed afterwards. */
  public Value constant(Tensor tensor) {
    return withTensor(Objects.requireNonNull(tensor, "tensor"), NativeGraphs::constant);
  }

  /** Adds the tensor that {@code maker} makes in a scope that then closes. */
  public Value constant(Function<Scope, Tensor> maker) {
    try (Scope scope = Scope.open()) {
      return constant(maker.apply(scope));
    }
  }

  /** Adds a constant of rank 0 whose dtype matches the Java type. */
  public Value constant(Number value) {
    return constant(scope -> scope.scalar(value));
  }

  /** Returns the ops on lists of tensors. */
  public ListOps lists() {
    return new ListOps(this);
  }

  /** Adds an op by name whose number of outputs does not follow from what is known yet. */
  public List<Value> call(String op, List<Value> inputs, Map<String, ?> attributes,
      int outputCount) {
    return apply(find(op), Arguments.of(inputs, attributes, List.of()).outputCount(outputCount));
  }

  /** Returns the results of one branch, chosen by a bool of one element. Their dtypes agree. */
  public List<Value> ifElse(Value condition, Supplier<List<Value>> thenBranch,
      Supplier<List<Value>> elseBranch) {
    return adding(own -> NativeGraphs.ifElse(own, handleOf(condition),
        body(none -> thenBranch.get()), body(none -> elseBranch.get())));
  }

  /**
   * Replaces the state by what {@code step} gives while {@code condition} holds, and returns the
   * last. Shapes may change from turn to turn, but dtypes may not.
   */
  public List<Value> whileLoop(List<Value> initial, Function<List<Value>, Value> condition,
      UnaryOperator<List<Value>> step) {
    return adding(own -> NativeGraphs.whileLoop(own, handlesOf(initial),
        body(state -> Collections.singletonList(condition.apply(state))), body(step)));
  }

  /**
   * Calls {@code step} with the state and then one slice of each sequence along its first axis. It
   * gives the next state and then any other values, which come back stacked after the last state.
   */
  public List<Value> scan(List<Value> initial, List<Value> sequences,
      UnaryOperator<List<Value>> step) {
    return adding(
        own -> NativeGraphs.scan(own, handlesOf(initial), handlesOf(sequences), body(step)));
  }

  /** Copies in another graph, with its placeholders bound by name, and returns its outputs. */
  public List<Value> include(Graph other, Map<String, Value> inputs) {
    return include(other, inputs, "");
  }

  /** Does the same, and keeps its names after {@code prefix}, unless that is empty. */
  public List<Value> include(Graph other, Map<String, Value> inputs, String prefix) {
    Map<String, Value> bound = new LinkedHashMap<>(inputs);
    byte[] names = Utf8.encodeAll(new ArrayList<>(bound.keySet()));
    long[] values = handlesOf(new ArrayList<>(bound.values()));
    byte[] text = Utf8.encodeWithoutNul(prefix);
    return new Packet(handle.useWith(other.handle, own -> other.handle.use(
        source -> NativeGraphs.include(own, source, names, values, text)))).values(this);
  }

  /** Lets runs fetch a value by this name, and returns it. A value may have many names. */
  public Value addName(String name, Value value) {
    tell(own -> NativeGraphs.addName(own, Utf8.encodeWithoutNul(name), handleOf(value), false));
    return value;
  }

  /** Does the same, and makes it one of the outputs, which a run gives when it names none. */
  public Value addOutput(String name, Value value) {
    tell(own -> NativeGraphs.addName(own, Utf8.encodeWithoutNul(name), handleOf(value), true));
    return value;
  }

  /** Returns the value of this name. For an unknown one, the exception suggests the nearest. */
  public Value value(String name) {
    byte[] text = Utf8.encodeWithoutNul(name);
    return new Value(this, handle.use(own -> NativeGraphs.findValue(own, text)));
  }

  /** Returns the inputs in order. */
  public List<Placeholder> placeholders() {
    return ask(NativeGraphs::placeholders).list(Placeholder::new);
  }

  /** Returns the outputs' names in order. */
  public List<String> outputs() {
    return strings(NativeGraphs.OUTPUTS);
  }

  /** Returns every name, sorted. */
  public List<String> names() {
    return strings(NativeGraphs.NAMES);
  }

  /** Sets what errors and profiles call the nodes that are added from now on. */
  public void setLabel(String label) {
    tell(own -> NativeGraphs.setLabel(own, Utf8.encodeWithoutNul(label)));
  }

  /** Returns a copy of the free text that is saved with the graph, such as class names. */
  public Map<String, String> metadata() {
    List<String> entries = strings(NativeGraphs.METADATA);
    Map<String, String> metadata = new LinkedHashMap<>();
    for (int place = 0; place < entries.size(); place += 2) {
      metadata.put(entries.get(place), entries.get(place + 1));
    }
    return Collections.unmodifiableMap(metadata);
  }

  /** Adds or replaces an entry of {@link #metadata}. */
  public void putMetadata(String key, String text) {
    tell(own -> NativeGraphs.setMetadata(own, Utf8.encode(key), Utf8.encode(text)));
  }

  /** Returns a line for each node, for people and for tests. It cannot be read back. */
  public String toText() {
    return strings(NativeGraphs.TEXT).get(0);
  }

  /** Returns the same in Graphviz's language. */
  public String toGraphviz() {
    return strings(NativeGraphs.GRAPHVIZ).get(0);
  }

  /** Returns whether it has been closed. */
  public boolean isClosed() {
    return handle.isClosed();
  }

  /** Releases it. Models and patterns made of it live on. Closing again is harmless. */
  @Override
  public void close() {
    handle.close();
  }

  /** List ops are in no registry, so the name is looked up only when it is added. */
  @Override
  OpHandle find(String op) {
    return new OpHandle(op);
  }

  @Override
  List<Value> apply(OpHandle op, Arguments<Value> arguments) {
    if (Arrays.stream(arguments.outputs()).anyMatch(Objects::nonNull)) {
      throw NdopsException.invalid(op.name() + ": a graph places its outputs itself; drop 'into'");
    }
    long[] inputs = Arrays.stream(arguments.inputs())
        .mapToLong(input -> input == null ? 0 : handleOf((Value) input)).toArray();
    byte[] name = Utf8.encodeWithoutNul(op.name());
    byte[] attributes = AttributeEncoder.encode(arguments);
    return arguments.counted(op,
        adding(own -> NativeGraphs.addOp(own, name, inputs, attributes, arguments.outputCount())));
  }

  @Override
  Value applyWithNumber(OpHandle op, Value other, Number number, int numberPlace) {
    DType beside = other.type().dtype().orElseThrow(() -> NdopsException.invalid(op.name()
        + ": a number takes its dtype from the other operand, which has none; use constant()"));
    Value scalar = constant(scope -> scope.scalar(Numbers.dtypeBeside(beside, number), number));
    return apply(op, new Arguments<Value>().input(numberPlace, scalar)
        .input(1 - numberPlace, other)).get(0);
  }

  Packet ask(LongFunction<byte[]> question) {
    return new Packet(handle.use(question));
  }

  /** A rewrite's calls share one native graph, but its values move between them. */
  long handleOf(Value value) {
    if (Objects.requireNonNull(value, "a value is null").graph() != this) {
      throw NdopsException.invalid("the value belongs to another graph");
    }
    return value.handle;
  }

  long[] handlesOf(List<Value> values) {
    return Objects.requireNonNull(values, "a list of values is null").stream()
        .mapToLong(this::handleOf).toArray();
  }

  private List<Value> adding(LongFunction<byte[]> addition) {
    return handle.use(own -> {
      byte[] added = addition.apply(own);
      // A callback may have closed the graph.
      return handle.use(stillOpen -> new Packet(added).values(this));
    });
  }

  private void tell(LongConsumer action) {
    handle.use(own -> {
      action.accept(own);
      return null;
    });
  }

  private List<String> strings(int which) {
    return ask(own -> NativeGraphs.strings(own, which)).texts();
  }

  /** The tensor is pinned only once it is this thread's turn, so closing it never waits long. */
  private Value withTensor(Tensor tensor, LongBinaryOperator addition) {
    return handle.use(own -> {
      try (Pins pins = new Pins(new Object[] {tensor}, Arguments.NONE)) {
        return new Value(this, addition.applyAsLong(own, pins.handles[0]));
      }
    });
  }

  private Callback body(UnaryOperator<List<Value>> function) {
    return new Callback() {
      @Override
      Object answer(boolean isGuard, long graph, Packet state) {
        return handlesOf(function.apply(state.values(Graph.this)));
      }
    };
  }
}
