package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The budget, trimming and the safety net. */
class MemoryTest extends GraphScopedTest {
  private static final int COUNT = 1 << 18;

  private final long budget = Ndops.memoryStats().budgetBytes();
  private final Queue<Throwable> leaks = new ConcurrentLinkedQueue<>();

  @AfterEach
  void restoreTheSettings() {
    Ndops.setMemoryBudget(budget);
    Ndops.traceLeaks(null);
  }

  private static void collectUntil(BooleanSupplier isDone) throws InterruptedException {
    while (!isDone.getAsBoolean()) {
      System.gc();
      Thread.sleep(5);
    }
  }

  private Model runningSum() {
    graph.addOutput("y", graph.reduceMax(graph.cumsum(x)));
    return Model.of(graph);
  }

  private Tensor ones() {
    return scope.add(floats(new float[COUNT]), 1);
  }

  @Test
  void aCallPastTheBudgetThrowsAndTheModelStaysUsable() {
    Model model = keep(runningSum());
    Tensor large = ones();
    Ndops.setMemoryBudget(liveBytes() + COUNT);
    assertFails(ErrorCode.OUT_OF_MEMORY, "budget", () -> model.run(scope, large));
    assertFails(ErrorCode.OUT_OF_MEMORY, "budget", () -> scope.neg(large));
    assertTensor("float32[]", model.run(scope, floats(1, 2)), 3);
    Ndops.setMemoryBudget(budget);
    assertTensor("float32[]", model.run(scope, large), COUNT);
    assertRefused("negative", () -> Ndops.setMemoryBudget(-1));
  }

  @Test
  void aTrimFreesTheCacheAndAModelsIdleArenas() {
    Model model = keep(runningSum());
    Tensor large = ones();
    long before = liveBytes();
    model.run(scope, large).close();
    scope.neg(large).close();
    assertTrue(liveBytes() >= before + 4 * COUNT && Ndops.memoryStats().cachedBytes() > 0);
    Ndops.trimMemory();
    assertEquals(before, liveBytes());
    assertEquals(0, Ndops.memoryStats().cachedBytes());
    assertTensor("float32[]", model.run(scope, large), COUNT);
  }

  @Test
  void aCardHasItsOwnCountersAndBudget() {
    Device card = Device.cuda(0);
    Scope onCard = keep(Scope.open(card, 0));
    MemoryStats before = Ndops.memoryStats(card);
    Ndops.setMemoryBudget(before.liveBytes() + 1000, card);
    try {
      onCard.allocate(DType.INT8, 800);
      assertEquals(before.liveBytes() + 800, Ndops.memoryStats(card).liveBytes());
      assertFails(ErrorCode.OUT_OF_MEMORY, "budget", () -> onCard.allocate(DType.INT8, 800));
      assertEquals(800, scope.allocate(DType.INT8, 800).size());
    } finally {
      Ndops.setMemoryBudget(before.budgetBytes(), card);
    }
  }

  @Test
  void aLimitRefusesWithItsOwnCodeUntilItIsRaised() {
    Tensor file = scope.encodeImage(scope.tensor(DType.UINT8, new byte[6], 2, 3, 1));
    long pixels = Ndops.limit(Limit.PIXELS);
    try {
      Ndops.setLimit(Limit.PIXELS, 5);
      assertFails(ErrorCode.LIMIT_EXCEEDED, "'pixels' of 5", () -> scope.decodeImage(file));
    } finally {
      Ndops.setLimit(Limit.PIXELS, pixels);
    }
    assertArrayEquals(new long[] {2, 3, 3}, scope.decodeImage(file).shape());
    assertFails(ErrorCode.INVALID_ARGUMENT, "'loop_turns'",
        () -> Ndops.setLimit(Limit.LOOP_TURNS, -1));
  }

  private void forgetToClose() {
    Scope forgotten = Scope.open();
    Tensor lost = forgotten.tensor(new float[6], 2, 3);
    forgotten.tensor(new int[1]).close();
    forgotten.tensor(new int[2]).moveTo(scope).close();
    PreparedOp.of("add", List.of(lost), Map.of());
    Graph.create().constant(lost);
    try (Graph sum = Graph.create()) {
      sum.addOutput("y", sum.add(sum.placeholder("x", ValueType.of(DType.FLOAT32, 2, 3)),
          sum.constant(lost)));
      Model.of(sum);
      Pattern.of(sum);
      Model.of(sum).close();
    }
  }

  @Test
  void whatIsNeverClosedIsFreedAndReportedWithItsOrigin() throws Exception {
    Ndops.traceLeaks(leaks::add);
    forgetToClose();
    collectUntil(() -> leaks.size() >= 5 && liveBytes() == 0);
    assertEquals(
        List.of("a graph was never closed", "a model was never closed",
            "a pattern was never closed", "a prepared op was never closed",
            "a tensor float32[2, 3] was never closed"),
        leaks.stream().map(Throwable::getMessage).sorted().toList());
    for (Throwable leak : leaks) {
      assertTrue(Arrays.stream(leak.getStackTrace())
          .anyMatch(frame -> frame.getMethodName().equals("forgetToClose")));
    }
  }

  @Test
  void aReachableTensorKeepsItsForgottenScope() throws Exception {
    Ndops.traceLeaks(leak -> {
      leaks.add(leak);
      throw new IllegalStateException("a listener's fault keeps nothing from being freed");
    });
    try (Tensor kept = Scope.open().tensor(new int[] {1, 2})) {
      Scope.open().tensor(new int[100]);
      collectUntil(() -> liveBytes() <= 8);
      assertArrayEquals(new int[] {1, 2}, kept.toIntArray());
      assertEquals(1, leaks.size());
    }
  }
}
