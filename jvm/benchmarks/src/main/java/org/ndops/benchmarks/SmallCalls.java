package org.ndops.benchmarks;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.ndops.DType;
import org.ndops.Scope;
import org.ndops.Tensor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of a call itself: ops on four elements, with the result allocated and closed. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
// In a growing heap, a short run would mostly time the first touch of each page.
@Fork(value = 1, jvmArgsAppend = {"-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 8, time = 400, timeUnit = TimeUnit.MILLISECONDS)
@State(org.openjdk.jmh.annotations.Scope.Thread)
public class SmallCalls {
  private final float[] values = {1, 2, 3, 4};
  private final Scope scope = Scope.open();
  private final Tensor x = scope.tensor(values, 2, 2);
  private final Tensor y = scope.tensor(values, 2, 2);

  /** Releases the operands. */
  @TearDown
  public void close() {
    scope.close();
  }

  /** No attributes. */
  @Benchmark
  public void add() {
    scope.add(x, y).close();
  }

  /** The op is looked up by its name. */
  @Benchmark
  public void addByName() {
    scope.call("add", List.of(x, y)).get(0).close();
  }

  /** A scalar is made and closed as well. */
  @Benchmark
  public void addNumber() {
    scope.add(x, 2).close();
  }

  /** An attribute that crosses as text. */
  @Benchmark
  public void castWithAttribute() {
    scope.cast(x, DType.INT32).close();
  }

  /** An attribute from an options lambda. */
  @Benchmark
  public void permuteWithOptions() {
    scope.permute(x, o -> o.axes(1, 0)).close();
  }

  /** A whole request: a scope, an array in, an op and an array out. */
  @Benchmark
  public float[] scopeArrayAddArray() {
    try (Scope request = Scope.open()) {
      return request.add(request.tensor(values, 2, 2), y).toFloatArray();
    }
  }
}
