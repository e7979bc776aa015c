package org.ndops.spark;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.ndops.DType;
import org.ndops.Graph;
import org.ndops.Placeholder;
import org.ndops.ValueType;

/**
 * A graph that has been broadcast to a cluster. Each executor loads it once, and runs it on batches
 * of rows with as many threads as {@code spark.task.cpus} gives a task.
 *
 * <pre>{@code
 * Dataset<Row> scored = model.apply(files, o -> o.input("pixels", "content",
 *     (scope, bytes) -> scope.resample(scope.decodeImage(bytes), 224, 224)));
 * }</pre>
 */
public final class SparkModel implements AutoCloseable {
  private final Broadcast<ShippedModel> broadcast;
  private final Map<String, Placeholder> placeholders = new LinkedHashMap<>();
  private final Map<String, ValueType> namedTypes = new LinkedHashMap<>();
  private final List<String> outputs;
  private volatile boolean closed;

  /** What is optional for a job. Each setter returns these options. */
  public static final class Options {
    private static final int DEFAULT_BATCH_SIZE = 16;

    private final Map<String, String> inputs = new LinkedHashMap<>();
    private final Map<String, Preparation> preparations = new LinkedHashMap<>();
    private final Map<String, String> outputs = new LinkedHashMap<>();
    private String errorColumn = "error";
    private int batchSize = DEFAULT_BATCH_SIZE;
    private boolean perRow;
    private Duration timeout;

    private Options() {}

    /** Feeds a placeholder from this column, and not from that of its own name. */
    public Options input(String placeholder, String column) {
      return input(placeholder, column, null);
    }

    /** Does the same, through a function that sees each row's cell before rows are batched. */
    public Options input(String placeholder, String column, Preparation preparation) {
      inputs.put(placeholder, Objects.requireNonNull(column, "column"));
      preparations.put(placeholder, preparation);
      return this;
    }

    /** Adds a column for a named value. Without any, each output gets a column of its name. */
    public Options output(String name, String column) {
      outputs.put(name, Objects.requireNonNull(column, "column"));
      return this;
    }

    /** Names the column that says why a row has no results; by default "error". */
    public Options errorColumn(String column) {
      errorColumn = Objects.requireNonNull(column, "column");
      return this;
    }

    /** Sets the most rows in a run; by default 16. A graph that fixes that size overrides it. */
    public Options batchSize(int rows) {
      require(rows >= 1, "the batch size must be at least 1, got " + rows);
      batchSize = rows;
      return this;
    }

    /** Runs the graph on each row's tensors as they are: it has no batch axis. */
    public Options perRow() {
      perRow = true;
      return this;
    }

    /** Gives a row an error if preparing it, or running it alone, takes longer than this. */
    public Options timeout(Duration limit) {
      require(limit.compareTo(Duration.ZERO) > 0, "the timeout must be positive, got " + limit);
      timeout = limit;
      return this;
    }
  }

  private SparkModel(SparkSession spark, Graph graph) {
    graph.placeholders().forEach(placeholder -> placeholders.put(placeholder.name(), placeholder));
    graph.names().forEach(name -> namedTypes.put(name, graph.value(name).type()));
    outputs = graph.outputs();
    broadcast =
        JavaSparkContext.fromSparkContext(spark.sparkContext()).broadcast(new ShippedModel(graph));
  }

  /** Broadcasts a graph with its weights. It may be changed or closed afterwards. */
  public static SparkModel broadcast(SparkSession spark, Graph graph) {
    return new SparkModel(spark, graph);
  }

  /** Does as {@link #apply(Dataset, Consumer)}, with columns named as in the graph. */
  public Dataset<Row> apply(Dataset<?> rows) {
    return apply(rows, options -> {});
  }

  /**
   * Returns the rows, in their order, with a column for each output and one for errors. An output
   * is a struct of its {@code shape} and its {@code values} in row-major order. A row that cannot
   * be computed has null outputs and the reason as its error, and harms no other row.
   *
   * @throws IllegalArgumentException if the options do not fit the graph or the schema
   */
  public Dataset<Row> apply(Dataset<?> rows, Consumer<Options> options) {
    if (closed) {
      throw new IllegalStateException("the model is closed");
    }
    Options chosen = new Options();
    options.accept(chosen);
    if (chosen.outputs.isEmpty()) {
      outputs.forEach(name -> chosen.output(name, name));
    }
    require(!chosen.outputs.isEmpty(), "the graph has no outputs, so output() must name a value");
    StructType schema = rows.schema();
    List<Job.Input> inputs = bindInputs(schema, chosen);
    for (Map.Entry<String, String> output : chosen.outputs.entrySet()) {
      schema = withColumn(schema, output.getValue(), Cells.tensorType(dtypeOf(output.getKey())));
    }
    schema = withColumn(schema, chosen.errorColumn, DataTypes.StringType);
    Job job = new Job(broadcast, inputs, List.copyOf(chosen.outputs.keySet()), schema,
        batching(inputs, chosen), chosen.timeout);
    return rows.toDF().mapPartitions(job, Encoders.row(schema));
  }

  /** Frees the model on every executor. Its Datasets cannot be computed afterwards. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      broadcast.destroy();
    }
  }

  private List<Job.Input> bindInputs(StructType schema, Options chosen) {
    for (String name : chosen.inputs.keySet()) {
      require(placeholders.containsKey(name),
          "the graph has no input '" + name + "'; it takes " + placeholders.keySet());
    }
    List<String> columns = List.of(schema.fieldNames());
    List<Job.Input> inputs = new ArrayList<>();
    placeholders.forEach((name, placeholder) -> {
      if (placeholder.hasDefault() && !chosen.inputs.containsKey(name)) {
        return;
      }
      String column = chosen.inputs.getOrDefault(name, name);
      int place = columns.indexOf(column);
      require(place >= 0 && place == columns.lastIndexOf(column),
          "the input '" + name + "' needs one column '" + column + "', but there are " + columns);
      DataType type = schema.fields()[place].dataType();
      require(Cells.holdsTensors(type),
          "the column '" + column + "' is " + type.simpleString() + ", which is no tensor");
      inputs.add(new Job.Input(name, placeholder.type().dtype().orElseThrow(), place, column, type,
          chosen.preparations.get(name)));
    });
    require(!inputs.isEmpty(), "no input of the graph is fed from a column");
    return inputs;
  }

  private Job.Batching batching(List<Job.Input> inputs, Options chosen) {
    if (chosen.perRow) {
      return new Job.Batching(1, false, false);
    }
    long fixed = ValueType.UNKNOWN;
    for (Job.Input input : inputs) {
      Placeholder placeholder = placeholders.get(input.name());
      long[] shape = placeholder.type().shape().orElse(new long[] {ValueType.UNKNOWN});
      require(shape.length > 0 && shape[0] != 0 && shape[0] <= Integer.MAX_VALUE
          && (shape[0] == ValueType.UNKNOWN || fixed == ValueType.UNKNOWN || shape[0] == fixed),
          "the input " + placeholder + " has no batch axis like the others'; use perRow()");
      fixed = Math.max(fixed, shape[0]);
    }
    boolean isFixed = fixed != ValueType.UNKNOWN;
    return new Job.Batching(isFixed ? (int) fixed : chosen.batchSize, true, isFixed);
  }

  private DType dtypeOf(String name) {
    ValueType type = namedTypes.get(name);
    require(type != null, "the graph has no value '" + name + "'; its outputs are " + outputs);
    require(!type.isList() && type.dtype().orElseThrow() != DType.UINT64,
        "'" + name + "' is " + type + ", which no column holds; convert it in the graph");
    return type.dtype().orElseThrow();
  }

  private static StructType withColumn(StructType schema, String column, DataType type) {
    require(List.of(schema.fieldNames()).stream().noneMatch(column::equalsIgnoreCase),
        "there is a column '" + column + "' already; output() or errorColumn() can name another");
    return schema.add(column, type);
  }

  private static void require(boolean condition, String refusal) {
    if (!condition) {
      throw new IllegalArgumentException(refusal);
    }
  }
}
