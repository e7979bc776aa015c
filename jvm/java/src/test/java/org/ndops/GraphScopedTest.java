package org.ndops;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.ndops.DType.FLOAT32;
import static org.ndops.ValueType.UNKNOWN;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.function.Executable;

/** Adds a graph with the input "x", a float32 vector, and closes what a test has kept. */
abstract class GraphScopedTest extends ScopedTest {
  private final List<AutoCloseable> kept = new ArrayList<>();

  final Graph graph = keep(Graph.create());
  final Value x = graph.placeholder("x", FLOAT32, UNKNOWN);

  @AfterEach
  void closeWhatWasKept() throws Exception {
    for (AutoCloseable resource : kept) {
      resource.close();
    }
  }

  static void assertIllegal(String cause, Executable action) {
    String message = assertThrows(IllegalStateException.class, action).getMessage();
    assertTrue(message.contains(cause), message);
  }

  /** Runs {@code task} on that many threads at once, and passes their failures on. */
  static void inParallel(int threads, IntConsumer task) throws Exception {
    List<Future<?>> tasks = new ArrayList<>();
    for (int thread = 0; thread < threads; thread++) {
      int index = thread;
      tasks.add(start(Executors.callable(() -> task.accept(index))));
    }
    for (Future<?> started : tasks) {
      started.get();
    }
  }

  static <T> Future<T> start(Callable<T> task) {
    FutureTask<T> future = new FutureTask<>(task);
    new Thread(future).start();
    return future;
  }

  final <T extends AutoCloseable> T keep(T resource) {
    kept.add(resource);
    return resource;
  }

  Tensor floats(float... values) {
    return scope.tensor(values);
  }

  /** Makes {@code value} the output "y", and computes it. */
  Tensor compute(Value value, float... input) {
    graph.addOutput("y", value);
    return keep(Model.of(graph)).run(scope, floats(input));
  }
}
