package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Holds a call inside native code, between two meetings, while other threads close things. */
class CloseDuringCallTest extends SampleTest {
  @Test
  void closingAnInputWaits() throws Exception {
    Tensor input = scope.scalar(42);
    Tensor result = closeDuring(input::close, () -> scope.sampleMeet(input, o -> o.times(2)));
    assertArrayEquals(new int[] {42, 0}, result.toIntArray());
  }

  @Test
  void closingAnOutputWaits() throws Exception {
    Tensor output = scope.allocate(DType.INT32, 2);
    Tensor view = scope.reshape(output, 2);
    closeDuring(output::close,
        () -> scope.sampleMeet(scope.scalar(42), o -> o.times(2).into(output)));
    assertEquals(42, view.toIntArray()[0]);
  }

  @Test
  void closingTheScopeOfAnInputWaits() throws Exception {
    Scope owner = Scope.open();
    Tensor input = owner.scalar(42);
    Tensor result = closeDuring(owner::close, () -> scope.sampleMeet(input, o -> o.times(2)));
    assertEquals(42, result.toIntArray()[0]);
  }

  @Test
  void closingTheCallingScopeWaitsAndThenClosesTheResult() throws Exception {
    Scope caller = Scope.open();
    Tensor input = scope.scalar(42);
    Tensor result = closeDuring(caller::close, () -> caller.sampleMeet(input, o -> o.times(2)));
    assertTrue(result.isClosed());
  }

  @Test
  void closingAPreparedOpWaitsAndTheCallHasItsScopesThreadLimit() throws Exception {
    PreparedOp op = PreparedOp.of("sample_meet", List.of(scope.scalar(42)), Map.of("times", 2));
    try (Scope limited = Scope.open(Device.CPU, 5)) {
      Tensor result = closeDuring(op::close, () -> op.call(limited, List.of()).get(0));
      assertArrayEquals(new int[] {42, 5}, result.toIntArray());
    }
  }

  /** Checks that two closers, one of them interrupted, wait for the call; returns its result. */
  private Tensor closeDuring(Runnable close, Supplier<Tensor> call) throws Exception {
    FutureTask<Tensor> result = new FutureTask<>(call::get);
    new Thread(result).start();
    meet();

    FutureTask<Boolean> staysInterrupted = new FutureTask<>(() -> {
      Thread.currentThread().interrupt();
      close.run();
      return Thread.interrupted();
    });
    List<Thread> closers = List.of(new Thread(close), new Thread(staysInterrupted));
    try {
      for (Thread closer : closers) {
        closer.start();
        while (closer.getState() == Thread.State.RUNNABLE) {
          Thread.yield();
        }
      }
      for (Thread closer : closers) {
        closer.join(50);
        assertTrue(closer.isAlive(), "close returned during the call");
      }
    } finally {
      meet();
    }
    closers.get(0).join();
    assertTrue(staysInterrupted.get());
    return result.get();
  }

  private void meet() {
    scope.sampleMeet(scope.scalar(0));
  }
}
