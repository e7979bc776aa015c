package org.ndops;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A graph that is ready to run, from any number of threads at once, until its owner closes it.
 *
 * <p>The first run with new input shapes makes a plan: it rewrites the graph, packs weights that no
 * other plan has packed, and lays out the memory. A run takes its device and its limit on threads
 * from a {@link Scope}, which owns the results. Inputs may be of any scope and on any device.
 */
public final class Model implements AutoCloseable {
  private final Guard guard = new Guard("model");
  private final long handle;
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
    if (requiredInputs.size() != 1 || outputs.size() != 1) {
      throw NdopsException.invalid("the model takes " + requiredInputs + " and gives " + outputs
          + ", so its inputs must be given by name");
    }
    return run(scope, Map.of(requiredInputs.get(0), input)).get(outputs.get(0));
  }

  /** Computes the graph's outputs, and returns them by name, in order. */
  public Map<String, Tensor> run(Scope scope, Map<String, Tensor> inputs) {
    return run(scope, inputs, List.of());
  }

  /** Computes the values with these names, or else the outputs, and only what they need. */
  public Map<String, Tensor> run(Scope scope, Map<String, Tensor> inputs, List<String> outputs) {
    return execute(scope, inputs, outputs, null);
  }

  /** Runs the graph's outputs and times each node. */
  public Profile profile(Scope scope, Map<String, Tensor> inputs) {
    return profile(scope, inputs, List.of());
  }

  /** Runs as {@link #run(Scope, Map, List)} does and times each node. A card waits after each. */
  public Profile profile(Scope scope, Map<String, Tensor> inputs, List<String> outputs) {
    byte[][] nodes = new byte[1][];
    Map<String, Tensor> results = execute(scope, inputs, outputs, nodes);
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

  /** Waits for the runs in progress, then releases it. Closing again is harmless. */
  @Override
  public void close() {
    guard.close(() -> NativeGraphs.releaseModel(handle));
  }

  private Map<String, Tensor> execute(Scope scope, Map<String, Tensor> inputs, List<String> chosen,
      byte[][] profile) {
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
      try (Pins pins = new Pins(tensors.toArray(), Arguments.NONE)) {
        long[] handles = NativeGraphs.run(handle, encoded, pins.handles, device.type, device.index,
            scope.threads(), profile);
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
