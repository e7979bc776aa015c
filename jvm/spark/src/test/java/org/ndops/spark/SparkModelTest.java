package org.ndops.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.ndops.DType.FLOAT32;
import static org.ndops.DType.INT64;
import static org.ndops.ValueType.UNKNOWN;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.ndops.DType;
import org.ndops.Graph;
import org.ndops.Ndops;
import org.ndops.Scope;
import org.ndops.Tensor;
import org.ndops.Value;
import org.ndops.ValueType;

/** Columns, batches and errors, in this process and with room for one task at a time. */
@Timeout(600)
class SparkModelTest {
  private static final Semaphore PREPARED = new Semaphore(0);
  private static SparkSession spark;

  private final List<SparkModel> models = new ArrayList<>();

  @BeforeAll
  static void start() throws Exception {
    spark = Cluster.start("local[" + Cluster.TASK_CPUS + "]");
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  @AfterEach
  void closingFreesTheLoadedModels() throws InterruptedException {
    models.forEach(SparkModel::close);
    // Spark drops a broadcast in the background.
    while (Ndops.memoryStats().liveBytes() > 0) {
      Thread.sleep(5);
    }
  }

  /** Broadcasts a graph from "x" to "y". */
  private SparkModel model(ValueType type, BiFunction<Graph, Value, Value> body) {
    try (Graph graph = Graph.create()) {
      graph.addOutput("y", body.apply(graph, graph.placeholder("x", type)));
      models.add(SparkModel.broadcast(spark, graph));
      return models.get(models.size() - 1);
    }
  }

  private SparkModel identity(DType dtype) {
    return model(ValueType.ofAnyShape(dtype), Graph::identity);
  }

  private SparkModel counter() {
    return model(ValueType.of(INT64, UNKNOWN), (g, x) -> g.whileLoop(List.of(g.zerosAs(x)),
        state -> g.reduceAny(g.less(state.get(0), x)),
        state -> List.of(g.minimum(g.add(state.get(0), 1), x))).get(0));
  }

  /** Makes one partition with the column "x". */
  private static Dataset<Row> column(String type, Object... cells) {
    List<Row> rows =
        Arrays.stream(cells).map(cell -> RowFactory.create(new Object[] {cell})).toList();
    return spark.createDataFrame(rows, StructType.fromDDL("x " + type)).coalesce(1);
  }

  /** Takes for each row its output's shape and values, or "error: " and a part of its error. */
  private static void assertResults(Dataset<Row> results, String... expected) {
    List<Row> rows = results.collectAsList();
    assertEquals(expected.length, rows.size());
    for (int index = 0; index < expected.length; index++) {
      Row y = rows.get(index).getAs("y");
      String error = rows.get(index).getAs("error");
      if (expected[index].startsWith("error: ")) {
        assertTrue(y == null && error.contains(expected[index].substring(7)), y + " " + error);
      } else {
        assertEquals(null, error);
        Object values = y.get(1) instanceof byte[] bytes ? Arrays.toString(bytes) : y.getList(1);
        assertEquals(expected[index], y.getList(0) + " " + values);
      }
    }
  }

  private static void assertRefused(String cause, Executable action) {
    String message = assertThrows(IllegalArgumentException.class, action).getMessage();
    assertTrue(message.contains(cause), message);
  }

  private static Tensor announce(Scope scope, Tensor cell) {
    PREPARED.release();
    return cell;
  }

  @Test
  void rowsOfOneShapeShareARunAndKeepTheirOrder() {
    SparkModel batchSize = model(ValueType.of(FLOAT32, UNKNOWN, UNKNOWN),
        (g, x) -> g.add(x, g.cast(g.gather(g.shapeOf(x), g.constant(0)), FLOAT32)));
    Dataset<Row> rows = column("array<double>", List.of(10.0), List.of(20.0, 30.0), List.of(40.0),
        List.of(50.0), List.of(60.0));
    assertResults(batchSize.apply(rows, o -> o.batchSize(4)),
        "[1] [13.0]", "[2] [21.0, 31.0]", "[1] [43.0]", "[1] [53.0]", "[1] [61.0]");
  }

  @Test
  void aFixedBatchIsPaddedAndItsBadRowIsFound() {
    SparkModel lookUp = model(ValueType.of(INT64, 3),
        (g, x) -> g.gather(g.constant(s -> s.tensor(new int[] {5, 6})), x));
    assertResults(lookUp.apply(column("int", 0, 9, 1, null, 1)),
        "[] [5]", "error: gather", "[] [6]", "error: null", "[] [6]");
  }

  @Test
  void malformedCellsAreErrorsOfTheirRows() {
    assertResults(identity(DType.UINT8).apply(column("array<array<int>>",
            List.of(List.of(1), List.of(2)), List.of(List.of(1), List.of()),
            List.of(Arrays.asList(1, null)), List.of(List.of(256)), List.of(List.of(-1)),
            List.of())),
        "[2, 1] [1, 2]", "error: unequal lengths", "error: null", "error: uint8 cannot",
        "error: uint8 cannot", "[0, 0] []");
    assertResults(identity(FLOAT32).apply(column("struct<shape: array<int>, values: array<float>>",
            RowFactory.create(List.of(1, 2), List.of(1f, 2f)),
            RowFactory.create(List.of(3), List.of(1f)), RowFactory.create(List.of(-1), List.of(1f)),
            RowFactory.create(List.of(0), List.of(1f)), RowFactory.create(null, List.of(1f)))),
        "[1, 2] [1.0, 2.0]", "error: reshape", "error: no shape", "error: reshape", "error: null");
    assertResults(identity(INT64).apply(column("double", 1.5)), "error: must be int64");
  }

  @Test
  void everyDTypeComesOutAndGoesInAgain() {
    for (DType dtype : DType.values()) {
      if (dtype != DType.UINT64) {
        Dataset<Row> one = dtype == DType.STRING ? column("string", "é")
            : dtype == DType.BOOL ? column("boolean", true) : column("int", 7);
        SparkModel model = identity(dtype);
        Dataset<Row> once = model.apply(one, o -> o.output("y", "once").errorColumn("first"));
        String value = dtype == DType.STRING ? "é"
            : dtype == DType.BOOL ? "true" : dtype.isFloating() ? "7.0" : "7";
        assertResults(model.apply(once, o -> o.input("x", "once")), "[] [" + value + "]");
      }
    }
  }

  @Test
  void rowsPassStraightFromAndToOtherFunctions() {
    MapFunction<Row, Row> before = row ->
        RowFactory.create(List.of(new float[] {row.getInt(0)}, new Float[] {2f}));
    MapFunction<Row, String> after = row -> row.<Row>getAs("y").getList(0) + " "
        + row.<Row>getAs("y").getList(1) + " " + row.getAs("error");
    Dataset<Row> rows =
        column("int", 1).map(before, Encoders.row(StructType.fromDDL("x array<array<float>>")));
    assertEquals(List.of("[2, 1] [1.0, 2.0] null"),
        identity(FLOAT32).apply(rows).map(after, Encoders.STRING()).collectAsList());
  }

  @Test
  void aGraphWithoutABatchAxisRunsPerRowOrFailsTheJob() {
    SparkModel sum = model(ValueType.of(DType.UINT8, UNKNOWN), (g, x) -> g.reduceMax(x));
    assertResults(sum.apply(column("binary", new byte[] {1, 2}, new byte[] {3}), o -> o.perRow()),
        "[] [2]", "[] [3]");
    Dataset<Row> batched = sum.apply(column("int", 1, 2));
    String failure = assertThrows(SparkException.class, batched::collectAsList).getMessage();
    assertTrue(failure.contains("no batch axis"), failure);
  }

  @Test
  void aPreparationsExceptionAndATimeoutAreErrorsOfTheirRows() {
    Dataset<Row> rows = column("bigint", 2L, Long.MAX_VALUE, 0L);
    Preparation refusesZero = (scope, cell) -> {
      long limit = cell.toLongArray()[0];
      return scope.scalar(limit + 0 / limit);
    };
    assertResults(
        counter().apply(rows, o -> o.input("x", "x", refusesZero).timeout(Duration.ofMillis(200)))
            .where("x <> 2"), "error: deadline", "error: ArithmeticException");
  }

  @Test
  void killingATaskStopsItsRun() throws Exception {
    SparkModel counter = counter();
    Future<List<Row>> endless = counter
        .apply(column("bigint", Long.MAX_VALUE), o -> o.input("x", "x", SparkModelTest::announce))
        .javaRDD().collectAsync();
    PREPARED.acquire();
    spark.sparkContext().cancelAllJobs();
    assertThrows(ExecutionException.class, endless::get);
    // This needs the cores of the killed task.
    assertResults(counter.apply(column("bigint", 2L, 3L)), "[] [2]", "[] [3]");
  }

  @Test
  void optionsThatDoNotFitAreRefusedAtOnce() {
    SparkModel model = identity(FLOAT32);
    Dataset<Row> rows = column("float", 1f);
    assertRefused("no input 'z'", () -> model.apply(rows, o -> o.input("z", "x")));
    assertRefused("one column 'z'", () -> model.apply(rows, o -> o.input("x", "z")));
    assertRefused("no value 'z'", () -> model.apply(rows, o -> o.output("z", "z")));
    assertRefused("column 'X' already", () -> model.apply(rows, o -> o.errorColumn("X")));
    assertRefused("at least 1", () -> model.apply(rows, o -> o.batchSize(0)));
    assertRefused("no tensor", () -> model.apply(column("array<binary>")));
    assertRefused("no column holds", () -> identity(DType.UINT64).apply(rows));
    assertRefused("perRow", () -> model(ValueType.of(FLOAT32), Graph::neg).apply(rows));
    model.close();
    assertThrows(IllegalStateException.class, () -> model.apply(rows));
  }
}
