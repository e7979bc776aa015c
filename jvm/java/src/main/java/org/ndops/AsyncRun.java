package org.ndops;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The future of a model's run. Whoever else completes it stops the run first, since the stages
 * that completion sets off may close the scope, which waits for the run.
 *
 * @param <T> what the caller wants of the results
 */
final class AsyncRun<T> extends CompletableFuture<T> {
  private final Cancellation stop = Cancellation.create();
  /** Taken and closed by the run, or by whoever gives it up before it starts. */
  private final AtomicReference<Model> share;
  private final Function<Map<String, Tensor>, T> select;

  AsyncRun(Model share, Function<Map<String, Tensor>, T> select) {
    this.share = new AtomicReference<>(share);
    this.select = select;
  }

  CompletableFuture<T> start(Executor executor,
      BiFunction<Model, Cancellation, Map<String, Tensor>> run) {
    try {
      executor.execute(() -> execute(run));
    } catch (RuntimeException | Error refused) {
      giveUp();
      throw refused;
    }
    return this;
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    giveUp();
    return super.cancel(mayInterruptIfRunning);
  }

  @Override
  public boolean complete(T value) {
    giveUp();
    return super.complete(value);
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    Objects.requireNonNull(failure, "failure");
    giveUp();
    return super.completeExceptionally(failure);
  }

  private void giveUp() {
    stop.cancel();
    Model unused = share.getAndSet(null);
    if (unused != null) {
      unused.close();
    }
  }

  private void execute(BiFunction<Model, Cancellation, Map<String, Tensor>> run) {
    Map<String, Tensor> results;
    try (Model model = share.getAndSet(null)) {
      if (model == null) {
        return;
      }
      results = run.apply(model, stop);
    } catch (Throwable failure) {
      // Whoever gave up has the outcome that counts.
      if (!stop.isCancelled()) {
        super.completeExceptionally(failure);
      }
      return;
    }
    if (!super.complete(select.apply(results))) {
      results.values().forEach(Tensor::close);
    }
  }
}
