package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class LifetimeTest extends ScopedTest {
  private static final int[] VALUES = {1, 2, 3};

  private static void assertClosed(String what, Executable use) {
    assertEquals("the " + what + " is closed",
        assertThrows(IllegalStateException.class, use).getMessage());
  }

  @Test
  void closingTwiceIsHarmlessAndUseAfterCloseThrows() {
    Tensor open = scope.tensor(VALUES);
    Tensor closed = scope.tensor(VALUES);
    assertEquals(1, closed.rank());
    closed.close();
    closed.close();
    assertClosed("tensor", closed::shape);
    assertClosed("tensor", closed::toIntArray);
    assertClosed("tensor", () -> closed.moveTo(scope));
    assertClosed("tensor", () -> scope.add(open, closed));
    assertClosed("tensor", () -> scope.neg(open, o -> o.into(closed)));
    assertEquals("closed tensor", closed.toString());
  }

  @Test
  void closingAScopeClosesItsTensorsOnly() {
    Tensor outer = scope.tensor(VALUES);
    Scope inner = Scope.open();
    Tensor result = inner.neg(outer);
    inner.close();
    inner.close();
    assertTrue(result.isClosed());
    assertFalse(outer.isClosed());
    assertClosed("scope", () -> inner.neg(outer));
    assertClosed("scope", () -> inner.scalar(1));
    assertClosed("scope", () -> outer.moveTo(inner));
    assertArrayEquals(VALUES, outer.toIntArray());
  }

  @Test
  void movedTensorsAndViewsOutliveTheirScope() {
    Tensor moved;
    Tensor view;
    try (Scope inner = Scope.open()) {
      moved = inner.tensor(VALUES).moveTo(scope);
      view = scope.reshape(inner.tensor(VALUES), 3, 1);
    }
    assertArrayEquals(VALUES, moved.toIntArray());
    assertArrayEquals(VALUES, view.toIntArray());
  }

  @Test
  void aScopeForgetsClosedTensors() {
    for (int round = 0; round < 100; round++) {
      scope.tensor(VALUES).close();
    }
    assertNull(scope.tensors.poll());
  }

  @Test
  void racesEndInTheRightAnswerOrAClosedError() throws Exception {
    Race race = new Race();
    List<Callable<Void>> racers = new ArrayList<>();
    for (int seed = 0; seed < 8; seed++) {
      Random random = new Random(seed);
      racers.add(() -> race.run(random));
    }
    ExecutorService threads = Executors.newFixedThreadPool(racers.size());
    for (Future<Void> racer : threads.invokeAll(racers)) {
      racer.get();
    }
    threads.shutdown();
    race.closeAll();
    assertTrue(race.answers.get() > 0 && race.closedErrors.get() > 0);
  }

  /** A few scopes, tensors and prepared ops that every thread uses, moves, closes and replaces. */
  private static final class Race {
    private static final int SLOTS = 3;

    private final AtomicReferenceArray<Scope> scopes = new AtomicReferenceArray<>(SLOTS);
    private final AtomicReferenceArray<Tensor> tensors = new AtomicReferenceArray<>(SLOTS);
    private final AtomicReferenceArray<PreparedOp> ops = new AtomicReferenceArray<>(SLOTS);
    private final AtomicInteger answers = new AtomicInteger();
    private final AtomicInteger closedErrors = new AtomicInteger();

    Race() {
      for (int slot = 0; slot < SLOTS; slot++) {
        scopes.set(slot, Scope.open());
        tensors.set(slot, scopes.get(slot).tensor(VALUES));
        ops.set(slot, adding(tensors.get(slot)));
      }
    }

    Void run(Random random) {
      for (int step = 0; step < 20_000; step++) {
        try {
          step(random.nextInt(16), random.nextInt(SLOTS), scopes.get(random.nextInt(SLOTS)),
              tensors.get(random.nextInt(SLOTS)));
        } catch (IllegalStateException closed) {
          closedErrors.incrementAndGet();
        }
      }
      return null;
    }

    void closeAll() {
      for (int slot = 0; slot < SLOTS; slot++) {
        scopes.get(slot).close();
        ops.get(slot).close();
      }
    }

    private void step(int action, int slot, Scope scope, Tensor tensor) {
      switch (action) {
        case 0 -> scopes.getAndSet(slot, Scope.open()).close();
        case 1 -> ops.getAndSet(slot, adding(tensor)).close();
        case 2 -> tensor.close();
        case 3, 4 -> tensor.moveTo(scope);
        case 5, 6, 7, 8 -> tensors.set(slot, scope.tensor(VALUES));
        case 9, 10 -> check(ops.get(slot).call(scope, List.of(tensor)).get(0));
        default -> check(scope.add(tensor, tensors.get(slot)));
      }
    }

    private void check(Tensor sum) {
      assertArrayEquals(new int[] {2, 4, 6}, sum.toIntArray());
      answers.incrementAndGet();
    }

    private static PreparedOp adding(Tensor constant) {
      return PreparedOp.of("add", List.of(constant), Map.of());
    }
  }
}
