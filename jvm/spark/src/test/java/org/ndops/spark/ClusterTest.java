package org.ndops.spark;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.ndops.DType;
import org.ndops.Graph;
import org.ndops.Model;
import org.ndops.Ndops;
import org.ndops.NdopsException;
import org.ndops.Scope;
import org.ndops.Tensor;
import org.ndops.Value;
import org.ndops.ValueType;

/** Pictures through a small network on two executor processes, of which one is killed part-way. */
class ClusterTest {
  private static final int ROWS = 160;
  private static final int PARTITIONS = 8;
  private static final int BATCH_SIZE = 6;
  private static final int SIDE = 24;
  private static final int CLASSES = 5;

  @TempDir
  private Path folder;

  /** Leaves a file that tells of its executor, and waits for leave to go on past a first batch. */
  private static final class Witness implements Preparation {
    private static final long serialVersionUID = 1;

    private final String folder;
    private int rows;

    Witness(Path folder) {
      this.folder = folder.toString();
    }

    @Override
    public Tensor prepare(Scope scope, Tensor bytes) {
      if (++rows == BATCH_SIZE + 2) {
        String note = "%d %d %d threads, %d loads, %d bytes".formatted(
            ProcessHandle.current().pid(), TaskContext.get().taskAttemptId(), scope.threads(),
            ShippedModel.LOADS.get(), Ndops.memoryStats().budgetBytes());
        try {
          Files.createFile(Path.of(folder, "notes", note));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
        while (!Files.exists(Path.of(folder, "go on"))) {
          LockSupport.parkNanos(20_000_000);
        }
      }
      return shrink(scope, bytes);
    }
  }

  private static Tensor shrink(Scope scope, Tensor bytes) {
    return scope.resample(scope.decodeImage(bytes), SIDE, SIDE);
  }

  /** Small whole numbers, so that sums are exact in any order and for any size of batch. */
  private static Value weights(Graph graph, long... shape) {
    float[] values = new float[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
    Random random = new Random(values.length);
    for (int index = 0; index < values.length; index++) {
      values[index] = random.nextInt(-2, 3);
    }
    return graph.constant(scope -> scope.tensor(values, shape));
  }

  /** Looks up a bias for "camera", and so fails a whole batch for one that it does not know. */
  private static Graph network() {
    Graph graph = Graph.create();
    Value pixels = graph.placeholder("pixels", DType.UINT8, ValueType.UNKNOWN, SIDE, SIDE, 3);
    Value camera = graph.placeholder("camera", DType.INT32, ValueType.UNKNOWN);
    Value maps =
        graph.relu(graph.conv2d(graph.cast(pixels, DType.FLOAT32), weights(graph, 3, 3, 3, 8)));
    Value logits =
        graph.matmul(graph.reduceMax(maps, o -> o.axes(1, 2)), weights(graph, 8, CLASSES));
    graph.addOutput("scores", graph.add(logits, graph.gather(weights(graph, 3, CLASSES), camera)));
    return graph;
  }

  /** Pictures of many sizes. Some are cut short, and some have an unknown camera. */
  private static List<Row> pictures() {
    Random random = new Random(1);
    List<Row> rows = new ArrayList<>();
    try (Scope scope = Scope.open()) {
      for (int id = 0; id < ROWS; id++) {
        int width = 10 + random.nextInt(50);
        byte[] pixels = new byte[30 * width * 3];
        random.nextBytes(pixels);
        byte[] file =
            scope.encodeImage(scope.tensor(DType.UINT8, pixels, 30, width, 3)).toByteArray();
        rows.add(RowFactory.create(id, id % 37 == 3 ? Arrays.copyOf(file, 100) : file,
            id % 41 == 9 ? 7 : id % 3));
      }
    }
    return rows;
  }

  /** Returns a row's scores, or its error, from this process alone and without batches. */
  private static Object alone(Model model, Row row) {
    try (Scope scope = Scope.open()) {
      Tensor pixels = shrink(scope, scope.tensor(DType.UINT8, (byte[]) row.get(1)));
      float[] scores = model.run(scope, Map.of("pixels", scope.expandDims(pixels, 0),
          "camera", scope.tensor(new int[] {row.getInt(2)}))).get("scores").toFloatArray();
      return IntStream.range(0, scores.length).mapToObj(index -> scores[index]).toList();
    } catch (NdopsException refusal) {
      return refusal.getMessage();
    }
  }

  /** Each is a process, a task and the rest of what a Witness says. */
  private List<String[]> notes() {
    return Arrays.stream(folder.resolve("notes").toFile().list()).map(note -> note.split(" ", 3))
        .toList();
  }

  private List<Row> runAndKillAnExecutor(Graph graph, List<Row> pictures) throws Exception {
    Files.createDirectory(folder.resolve("notes"));
    // Each executor runs two tasks at once.
    try (SparkSession spark = Cluster.start("local-cluster[2, 4, 512]");
        SparkModel model = SparkModel.broadcast(spark, graph)) {
      Dataset<Row> files = spark.createDataFrame(
          JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(pictures, PARTITIONS),
          StructType.fromDDL("id int, content binary, camera int"));
      Dataset<Row> scored = model.apply(files,
          o -> o.input("pixels", "content", new Witness(folder)).batchSize(BATCH_SIZE));
      CompletableFuture<List<Row>> job = CompletableFuture.supplyAsync(scored::collectAsList);
      while (notes().size() < 4 && !job.isDone()) {
        Thread.sleep(20);
      }
      assertFalse(job.isDone(), () -> "the job gave " + job.join().size() + " rows too soon");
      assertEquals(2, notes().stream().map(note -> note[0]).distinct().count());
      long victim = Long.parseLong(notes().get(0)[0]);
      ProcessHandle executor = ProcessHandle.current().descendants()
          .filter(process -> process.pid() == victim).findFirst().orElseThrow();
      assertTrue(executor.destroyForcibly());
      executor.onExit().get();
      Files.createFile(folder.resolve("go on"));
      return job.get();
    }
  }

  @Test
  @Timeout(900)
  void theOutputEqualsThatOfOneProcessThoughAnExecutorDies() throws Exception {
    List<Row> pictures = pictures();
    try (Graph graph = network(); Model model = Model.of(graph)) {
      List<Row> results = runAndKillAnExecutor(graph, pictures);
      assertEquals(ROWS, results.size());
      int errors = 0;
      for (int id = 0; id < ROWS; id++) {
        Row result = results.get(id);
        assertEquals(id, result.getInt(0));
        Object expected = alone(model, pictures.get(id));
        if (expected instanceof String error) {
          errors++;
          assertNull(result.getAs("scores"));
          assertTrue(result.<String>getAs("error").endsWith(error), result + " lacks " + error);
        } else {
          assertNull(result.getAs("error"));
          assertEquals(List.of((long) CLASSES), result.<Row>getAs("scores").getList(0));
          assertEquals(expected, result.<Row>getAs("scores").getList(1));
        }
      }
      // Five pictures are cut short, and four have an unknown camera.
      assertEquals(9, errors);
    }
    // The dead executor's two tasks ran again.
    assertTrue(notes().size() >= PARTITIONS + 2);
    assertEquals(
        Set.of("%d threads, 1 loads, %d bytes".formatted(Cluster.TASK_CPUS, Cluster.BUDGET_BYTES)),
        notes().stream().map(note -> note[2]).collect(Collectors.toSet()));
  }
}
