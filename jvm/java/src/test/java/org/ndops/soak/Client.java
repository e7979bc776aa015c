package org.ndops.soak;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.ndops.Cancellation;
import org.ndops.DType;
import org.ndops.Device;
import org.ndops.ErrorCode;
import org.ndops.Model;
import org.ndops.NdopsException;
import org.ndops.Scope;
import org.ndops.Tensor;

/** One thread of the soak. It throws on any outcome that the kind of its request does not allow. */
final class Client {
  /** What happens to a request, and the refusal that may come of it. */
  enum Kind {
    PLAIN(null), ASYNC(null), WRONG_SHAPE(ErrorCode.INVALID_ARGUMENT),
    DEADLINE(ErrorCode.DEADLINE_EXCEEDED), CANCEL(ErrorCode.CANCELLED), CANCEL_FUTURE(null),
    CLOSE(null);

    private final ErrorCode refusal;

    Kind(ErrorCode refusal) {
      this.refusal = refusal;
    }
  }

  private static final int MAX_BATCH = 6;
  /** Float32 sums of about 100 terms near 1; another picture's scores differ by tenths. */
  private static final double TOLERANCE = 1e-3;

  private final Soak soak;
  private final Random random;
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(4 * MAX_BATCH * Network.PIXEL_VALUES);

  Client(Soak soak, long seed) {
    this.soak = soak;
    random = new Random(seed);
  }

  /** Makes one request, and returns a few words on how it ended. */
  String request() throws Exception {
    Kind kind = random.nextBoolean() ? Kind.PLAIN
        : Kind.values()[1 + random.nextInt(Kind.values().length - 1)];
    boolean isStopped = kind == Kind.DEADLINE || kind == Kind.CANCEL || kind == Kind.CANCEL_FUTURE;
    // Only being stopped can end half of those.
    long turns = isStopped && random.nextBoolean() ? Long.MAX_VALUE : random.nextInt(20);
    int[] pictures = random.ints(1 + random.nextInt(MAX_BATCH), 0, Network.PICTURES.length)
        .toArray();
    Cancellation cancellation = kind == Kind.DEADLINE ? Cancellation.after(moment())
        : kind == Kind.CANCEL ? Cancellation.create() : null;
    try (Model model = soak.holder.acquire();
        Scope scope = Scope.open(Device.CPU, 1 + random.nextInt(3), cancellation)) {
      Tensor x = kind == Kind.WRONG_SHAPE ? scope.tensor(new float[5]) : batch(scope, pictures);
      Map<String, Tensor> inputs = Map.of("x", x, "turns", scope.scalar(turns));
      Map<String, Tensor> results = run(kind, model, scope, inputs);
      if (results == null) {
        return kind + " stopped";
      }
      check(soak.networkOf(model), pictures, turns, results.get("y").toFloatArray());
      return kind + " answered";
    } catch (NdopsException refusal) {
      if (refusal.code() != kind.refusal) {
        throw refusal;
      }
      return kind + " stopped";
    } catch (IllegalStateException closed) {
      if (kind != Kind.CLOSE || !closed.getMessage().endsWith("is closed")) {
        throw closed;
      }
      return kind + " stopped";
    }
  }

  /** Returns null if the run's future was cancelled in time. */
  private Map<String, Tensor> run(Kind kind, Model model, Scope scope, Map<String, Tensor> inputs)
      throws Exception {
    switch (kind) {
      case ASYNC -> {
        CompletableFuture<Map<String, Tensor>> future = model.runAsync(scope, inputs, soak.workers);
        model.close();
        return future.get();
      }
      case CANCEL -> soak.timer.schedule(scope.cancellation().orElseThrow()::cancel,
          moment().toNanos(), TimeUnit.NANOSECONDS);
      case CANCEL_FUTURE -> {
        CompletableFuture<Map<String, Tensor>> future = model.runAsync(scope, inputs, soak.workers);
        LockSupport.parkNanos(moment().toNanos());
        return future.cancel(false) ? null : future.get();
      }
      case CLOSE -> {
        CompletableFuture<Map<String, Tensor>> future =
            CompletableFuture.supplyAsync(() -> model.run(scope, inputs), soak.workers);
        LockSupport.parkNanos(moment().toNanos());
        AutoCloseable[] victims = {model, scope, inputs.get("x")};
        victims[random.nextInt(victims.length)].close();
        try {
          return future.join();
        } catch (CompletionException failure) {
          throw failure.getCause() instanceof Exception cause ? cause : failure;
        }
      }
      default -> { }
    }
    return model.run(scope, inputs);
  }

  /** From nothing to several times the length of a run. */
  private Duration moment() {
    return Duration.ofNanos((long) Math.pow(10, random.nextDouble(3, 6.3)));
  }

  private Tensor batch(Scope scope, int[] pictures) {
    float[] values = new float[pictures.length * Network.PIXEL_VALUES];
    for (int row = 0; row < pictures.length; row++) {
      System.arraycopy(Network.PICTURES[pictures[row]], 0, values, row * Network.PIXEL_VALUES,
          Network.PIXEL_VALUES);
    }
    long[] shape = {pictures.length, Network.SIDE, Network.SIDE, Network.CHANNELS};
    if (random.nextBoolean()) {
      return scope.tensor(values, shape);
    }
    ByteBuffer part = buffer.slice(0, 4 * values.length).order(ByteOrder.nativeOrder());
    part.asFloatBuffer().put(values);
    return scope.wrap(part, DType.FLOAT32, shape);
  }

  private static void check(Network network, int[] pictures, long turns, float[] scores) {
    Soak.require(scores.length == pictures.length * Network.CLASSES, "a result has a wrong size");
    for (int place = 0; place < scores.length; place++) {
      double expected =
          network.score(pictures[place / Network.CLASSES], place % Network.CLASSES, turns);
      if (!(Math.abs(scores[place] - expected) <= TOLERANCE)) {
        throw new AssertionError("expected the score " + expected + ", got " + scores[place]);
      }
    }
  }
}
