package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.ndops.ErrorCode.CANCELLED;
import static org.ndops.ErrorCode.DEADLINE_EXCEEDED;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Deadlines, cancellation, futures and swaps. A run that is not stopped would never end. */
class ServingTest extends GraphScopedTest {
  private static final long ENDLESS = Long.MAX_VALUE;

  private final ExecutorService executor = Executors.newCachedThreadPool();
  /** Gets a permit when a run of a counter has begun to plan. */
  private final Semaphore begun = new Semaphore(0);
  private final Model model = keep(counter(1));

  @AfterEach
  void everyRunEnds() throws InterruptedException {
    executor.shutdown();
    assertTrue(executor.awaitTermination(1, TimeUnit.DAYS));
  }

  /** Adds {@code step} to 0 until that reaches its input. */
  private Model counter(long step) {
    try (Graph counting = Graph.create(); Graph sketch = Graph.create()) {
      Value limit = counting.placeholder("limit", DType.INT64);
      counting.addOutput("count", counting.whileLoop(List.of(counting.constant(0L)),
          state -> counting.less(state.get(0), limit),
          state -> List.of(counting.add(state.get(0), step))).get(0));
      sketch.addOutput("less", sketch.less(sketch.placeholder("a", ValueType.ANY),
          sketch.placeholder("b", ValueType.ANY)));
      Rewrite watcher = Rewrite.of("watch", keep(Pattern.of(sketch)), (g, match) -> List.of())
          .withGuard((g, match) -> {
            begun.release();
            return Optional.of("it only watches");
          });
      return Model.of(counting, o -> o.rewrite(watcher));
    }
  }

  private long count(Model counter, Scope in, long limit) {
    return counter.run(in, scope.scalar(limit)).toLongArray()[0];
  }

  private Scope stoppedBy(Cancellation cancellation) {
    return keep(Scope.open(Device.CPU, 0, cancellation));
  }

  private static Throwable failureOf(Future<?> future) {
    return assertThrows(ExecutionException.class, future::get).getCause();
  }

  private static void assertFailure(ErrorCode code, Future<?> future) {
    assertEquals(code, assertInstanceOf(NdopsException.class, failureOf(future)).code());
  }

  @Test
  void aDeadlineStopsRunsAndOpsButNotReading() {
    Scope hurried = stoppedBy(Cancellation.after(Duration.ofMillis(5)));
    assertFails(DEADLINE_EXCEEDED, "deadline", () -> count(model, hurried, ENDLESS));
    Tensor one = hurried.scalar(1);
    assertFails(DEADLINE_EXCEEDED, "deadline", () -> hurried.neg(one));
    assertArrayEquals(new int[] {1}, one.toIntArray());
    assertEquals(3, count(model, scope, 3));
  }

  @Test
  void extremeTimeoutsDoNotOverflow() {
    Duration forever = ChronoUnit.FOREVER.getDuration();
    assertEquals(3, count(model, stoppedBy(Cancellation.after(forever)), 3));
    assertEquals(3, count(model, stoppedBy(Cancellation.after(Duration.ofDays(106_751))), 3));
    Scope late = stoppedBy(Cancellation.after(forever.negated()));
    assertFails(DEADLINE_EXCEEDED, "deadline", () -> count(model, late, 3));
  }

  @Test
  void cancellingStopsTheRunsOfEveryScopeThatSharesIt() throws Exception {
    Cancellation cancellation = Cancellation.create();
    Scope first = stoppedBy(cancellation);
    Scope second = stoppedBy(cancellation);
    Future<Long> blocking = start(() -> count(model, first, ENDLESS));
    Future<Tensor> async = model.runAsync(second, scope.scalar(ENDLESS), executor);
    begun.acquire();
    assertEquals(1000, count(model, scope, 1000));
    cancellation.cancel();
    assertFailure(CANCELLED, blocking);
    assertFailure(CANCELLED, async);
    assertFails(CANCELLED, "cancelled", () -> count(model, first, 3));
    assertFails(CANCELLED, "cancelled", () -> first.neg(first.scalar(1)));
  }

  @Test
  void aFutureGivesResultsOrTheFailure() throws Exception {
    Map<String, Tensor> inputs = Map.of("limit", scope.scalar(3L));
    assertTensor("int64[]", model.runAsync(scope, inputs, executor).get().get("count"), 3);
    assertFailure(ErrorCode.INVALID_ARGUMENT,
        model.runAsync(scope, inputs, List.of("absent"), executor));
  }

  @Test
  void cancellingAFutureStopsItsRunBeforeItsStagesCloseTheScope() throws Exception {
    Scope request = Scope.open();
    CompletableFuture<Tensor> run = model.runAsync(request, scope.scalar(ENDLESS), executor);
    run.whenComplete((result, failure) -> request.close());
    begun.acquire();
    assertTrue(run.cancel(false));
    assertTrue(run.isCancelled() && request.isClosed());
  }

  @Test
  void aFutureThatTimesOutStopsOnlyItsOwnRun() throws Exception {
    Scope request = stoppedBy(Cancellation.create());
    CompletableFuture<Tensor> run = model.runAsync(request, scope.scalar(ENDLESS), executor);
    begun.acquire();
    assertInstanceOf(TimeoutException.class, failureOf(run.orTimeout(1, TimeUnit.MILLISECONDS)));
    assertNull(model.runAsync(request, scope.scalar(ENDLESS), executor)
        .completeOnTimeout(null, 20, TimeUnit.MILLISECONDS).get());
    assertEquals(3, count(model, request, 3));
  }

  @Test
  void aQueuedRunOutlivesItsModelAndOneThatNeverStartsHoldsNothing() throws Exception {
    Tensor limit = scope.scalar(3L);
    List<Runnable> queue = new ArrayList<>();
    CompletableFuture<Tensor> kept = model.runAsync(scope, limit, queue::add);
    model.runAsync(scope, limit, task -> {}).cancel(false);
    assertThrows(RejectedExecutionException.class, () -> model.runAsync(scope, limit, task -> {
      throw new RejectedExecutionException();
    }));
    model.close();
    assertIllegal("the model is closed", () -> model.runAsync(scope, limit, executor));
    queue.forEach(Runnable::run);
    assertTensor("int64[]", kept.get(), 3);
  }

  @Test
  void aSwapWaitsForNoRunAndEachRequestKeepsItsVersion() throws Exception {
    ModelHolder holder = keep(ModelHolder.of(model));
    assertTrue(model.isClosed());
    Cancellation cancellation = Cancellation.create();
    Scope request = stoppedBy(cancellation);
    Model old = keep(holder.acquire());
    Future<Long> endless = start(() -> count(old, request, ENDLESS));
    begun.acquire();

    holder.swap(counter(10));
    Model current = keep(holder.acquire());
    holder.acquire().close();
    holder.close();
    assertEquals(3, count(old, scope, 3));
    assertEquals(10, count(current, scope, 3));
    assertIllegal("holder is closed", holder::acquire);
    assertIllegal("holder is closed", () -> holder.swap(counter(2)));
    cancellation.cancel();
    assertFailure(CANCELLED, endless);
  }
}
