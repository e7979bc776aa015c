package org.ndops;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A graph that is ready to run, from any number of threads at once, until its owner closes it.
 *
 * <p>The first run with new input shapes makes a plan: it rewrites the graph, packs weights that no
 * other plan has packed, and lays out the memory. A run takes its device, its limit on threads and
 * its {@link Cancellation} from a {@link Scope}, which owns the results. Inputs may be of any scope
 * and on any device. A {@link ModelHolder} replaces a model while it is in use.
 */
public final class Model implements AutoCloseable {
  private final Guard guard = new Guard("model");
  private final long handle;
  /** How many open Models have this handle. */
  private final AtomicInteger shares;
  private final SafetyNet net;
  private final Callback[] rewrites;
  private final List<Placeholder> placeholders;
  private final List<String> requiredInputs;
  private final List<String> outputs;
  private final Map<String, String> metadata;

  /** What is optional for a model. Each setter returns these options. */
  public static final class Options {
    private final List<String> disabled = new ArrayList<>();
    private final List<Rewrite> rewrites = new ArrayList<>();
    private boolean optimize = true;
    /** 0 for the default. */
    private int maxPlans;

    private Options() {}

    /** False runs the nodes as they are, without any rewrite. */
    public Options optimize(boolean optimize) {
      this.optimize = optimize;
      return this;
    }

    /** Leaves out the rewrites with these names; see {@link Rewrite#builtInNames}. */
    public Options disable(String... names) {
      disabled.addAll(List.of(names));
      return this;
    }

    /** Adds a rewrite, which is tried before the built-in ones. */
    public Options rewrite(Rewrite rewrite) {
      rewrites.add(Objects.requireNonNull(rewrite, "rewrite"));
      return this;
    }

    /** Sets how many plans to keep. One serves one set of input shapes, outputs and device. */
    public Options maxPlans(int maxPlans) {
      if (maxPlans < 1) {
        throw NdopsException.invalid("maxPlans must be at least 1, got " + maxPlans);
      }
      this.maxPlans = maxPlans;
      return this;
    }
  }

  /** It is the caller's turn with the graph, whose native handle is {@code source}. */
  private Model(Graph graph, long source, Options options) {
    placeholders = graph.placeholders();
    requiredInputs =
        placeholders.stream().filter(input -> !input.hasDefault()).map(Placeholder::name).toList();
    outputs = graph.outputs();
    metadata = graph.metadata();
    List<Rewrite> added = List.copyOf(options.rewrites);
    rewrites = added.stream().map(Rewrite::callback).toArray(Callback[]::new);
    long[] patterns = new long[added.size()];
    int pinned = 0;
    try {
      for (; pinned < patterns.length; pinned++) {
        patterns[pinned] = added.get(pinned).pattern.pin();
      }
      handle = NativeGraphs.createModel(source, options.optimize, options.maxPlans,
          Utf8.encodeAll(options.disabled),
          Utf8.encodeAll(added.stream().map(Rewrite::name).toList()), patterns, rewrites);
    } finally {
      added.subList(0, pinned).forEach(rewrite -> rewrite.pattern.unpin());
    }
    shares = new AtomicInteger();
    net = takeShare();
  }

  /** The caller has pinned {@code original}. */
  private Model(Model original) {
    handle = original.handle;
    shares = original.shares;
    rewrites = original.rewrites;
    placeholders = original.placeholders;
    requiredInputs = original.requiredInputs;
    outputs = original.outputs;
    metadata = original.metadata;
    net = takeShare();
  }

  /** Makes a model. The graph may be changed or closed afterwards; its constants are shared. */
  public static Model of(Graph graph) {
    return of(graph, options -> {});
  }

  /** Does the same, with options. */
  public static Model of(Graph graph, Consumer<Options> options) {
    Options chosen = new Options();
    options.accept(chosen);
    return graph.handle.use(source -> new Model(graph, source, chosen));
  }

  /** Makes a model of a file, as {@link Graph#load(Path)} reads it. */
  public static Model load(Path path) {
    return load(path, options -> {});
  }

  /** Does the same, with options. */
  public static Model load(Path path, Consumer<Options> options) {
    try (Graph graph = Graph.load(path)) {
      return of(graph, options);
    }
  }

  /** Returns the inputs in order. */
  public List<Placeholder> placeholders() {
    return placeholders;
  }

  /** Returns the names of what a run gives when it names nothing. */
  public List<String> outputs() {
    return outputs;
  }

  /** Returns the graph's {@link Graph#metadata}. */
  public Map<String, String> metadata() {
    return metadata;
  }

  /** Runs a model that has one output, and one input without a default. */
  public Tensor run(Scope scope, Tensor input) {
    return run(scope, asOnlyInput(input)).get(outputs.get(0));
  }

  /** Computes the graph's outputs, and returns them by name, in order. */
  public Map<String, Tensor> run(Scope scope, Map<String, Tensor> inputs) {
    return run(scope, inputs, List.of());
  }

  /** Computes the values with these names, or else the outputs, and only what they need. */
  public Map<String, Tensor> run(Scope scope, Map<String, Tensor> inputs, List<String> outputs) {
    return execute(scope, inputs, outputs, null, null);
  }

  /** Runs a model of one input and one output, as {@link #runAsync(Scope, Map, List, Executor)}. */
  public CompletableFuture<Tensor> runAsync(Scope scope, Tensor input, Executor executor) {
    return start(scope, asOnlyInput(input), List.of(), executor,
        results -> results.get(outputs.get(0)));
  }

  /** Computes the graph's outputs, as {@link #runAsync(Scope, Map, List, Executor)} does. */
  public CompletableFuture<Map<String, Tensor>> runAsync(Scope scope, Map<String, Tensor> inputs,
      Executor executor) {
    return runAsync(scope, inputs, List.of(), executor);
  }

  /**
   * Runs as {@link #run(Scope, Map, List)} does, on a thread of {@code executor}. The scope and the
   * inputs must stay open until the future is done, but this model may be closed at once.
   *
   * <p>Cancelling the future, or completing it as {@code orTimeout} does, stops the run before its
   * next node or loop turn. Futures that are derived from it cannot do that; the scope's {@link
   * Cancellation} can.
   */
  public CompletableFuture<Map<String, Tensor>> runAsync(Scope scope, Map<String, Tensor> inputs,
      List<String> outputs, Executor executor) {
    return start(scope, Map.copyOf(inputs), List.copyOf(outputs), executor, results -> results);
  }

  /** Runs the graph's outputs and times each node. */
  public Profile profile(Scope scope, Map<String, Tensor> inputs) {
    return profile(scope, inputs, List.of());
  }

  /** Runs as {@link #run(Scope, Map, List)} does and times each node. A card waits after each. */
  public Profile profile(Scope scope, Map<String, Tensor> inputs, List<String> outputs) {
    byte[][] nodes = new byte[1][];
    Map<String, Tensor> results = execute(scope, inputs, outputs, null, nodes);
    return new Profile(results, new Packet(nodes[0]).list(Profile.Step::read));
  }

  /** Returns how the outputs would be computed on the CPU. */
  public PlanReport explain(Map<String, ValueType> inputs) {
    return explain(inputs, List.of(), Device.CPU);
  }

  /**
   * Returns what a run would do.
   *
   * @param inputs wholly known types; a placeholder that is left out keeps its default or else its
   *     own type, and few rewrites apply where shapes are unknown
   * @param outputs the names of the values to compute; empty for the graph's outputs
   * @param device need not exist
   */
  public PlanReport explain(Map<String, ValueType> inputs, List<String> outputs, Device device) {
    Map<String, ValueType> given = new LinkedHashMap<>(inputs);
    List<String> names = new ArrayList<>(given.keySet());
    names.addAll(outputs);
    long[] types = given.values().stream().flatMapToLong(ValueType::fields).toArray();
    pin();
    try {
      return new Packet(NativeGraphs.explain(handle, Utf8.encodeAll(names), types, device.type,
          device.index)).list(PlanReport::new).get(0);
    } finally {
      guard.unpin();
    }
  }

  /** Returns whether closing has begun. */
  public boolean isClosed() {
    return guard.isClosed();
  }

  /**
   * Waits for the calls in progress, then releases it, or leaves that to the last of its
   * asynchronous runs. Closing again is harmless.
   */
  @Override
  public void close() {
    guard.close(net::release);
  }

  /** Returns a model to be closed by itself, with this one's weights and plans. */
  Model share() {
    guard.pin();
    try {
      return new Model(this);
    } finally {
      guard.unpin();
    }
  }

  private SafetyNet takeShare() {
    // The net must not refer to this model.
    AtomicInteger count = shares;
    count.incrementAndGet();
    return SafetyNet.of(guard, "a model", handle, model -> {
      if (count.decrementAndGet() == 0) {
        NativeGraphs.releaseModel(model);
      }
    });
  }

  private Map<String, Tensor> asOnlyInput(Tensor input) {
    if (requiredInputs.size() != 1 || outputs.size() != 1) {
      throw NdopsException.invalid("the model takes " + requiredInputs + " and gives " + outputs
          + ", so its inputs must be given by name");
    }
    return Map.of(requiredInputs.get(0), input);
  }

  private <T> CompletableFuture<T> start(Scope scope, Map<String, Tensor> inputs,
      List<String> chosen, Executor executor, Function<Map<String, Tensor>, T> select) {
    Objects.requireNonNull(scope, "scope");
    return new AsyncRun<>(share(), select).start(executor,
        (share, stop) -> share.execute(scope, inputs, chosen, stop, null));
  }

  /** Either {@code stop}, which may be null, or the scope's cancellation stops the run. */
  private Map<String, Tensor> execute(Scope scope, Map<String, Tensor> inputs, List<String> chosen,
      Cancellation stop, byte[][] profile) {
    List<String> names = new ArrayList<>();
    List<Tensor> tensors = new ArrayList<>();
    inputs.forEach((name, tensor) -> {
      names.add(name);
      tensors.add(tensor);
    });
    List<String> wanted = List.copyOf(chosen);
    names.addAll(wanted);
    byte[] encoded = Utf8.encodeAll(names);
    List<String> keys = wanted.isEmpty() ? outputs : wanted;
    Device device = scope.device();
    pin();
    try {
      scope.guard.pin();
      try (Pins pins = new Pins(tensors.toArray(), Arguments.NONE);
          RunToken token = new RunToken(scope.cancellation().orElse(null), stop)) {
        long[] handles = NativeGraphs.run(handle, encoded, pins.handles, device.type, device.index,
            scope.threads(), token.handle, profile);
        Map<String, Tensor> results = new LinkedHashMap<>();
        for (int place = 0; place < handles.length; place++) {
          results.put(keys.get(place), new Tensor(scope, handles[place]));
        }
        return Collections.unmodifiableMap(results);
      } finally {
        scope.guard.unpin();
      }
    } finally {
      guard.unpin();
    }
  }

  /** A model plans one run at a time, so a rewrite that ran it would wait for itself. */
  private void pin() {
    for (Callback rewrite : rewrites) {
      if (rewrite.isRunning()) {
        throw new IllegalStateException("a rewrite cannot use the model that is applying it");
      }
    }
    guard.pin();
  }
}
