package org.ndops.spark;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.ndops.Cancellation;
import org.ndops.Device;
import org.ndops.Scope;

/**
 * Opens scopes that have a task's threads, and that stop when the task is killed or at the timeout,
 * which may be null.
 */
record TaskScopes(TaskContext task, Duration timeout) {
  private static final long POLL_MILLIS = 100;
  /** Spark only sets a flag when it kills a task, so somebody has to look. */
  private static final ScheduledThreadPoolExecutor WATCHER = watcher();

  void inScope(Consumer<Scope> work) {
    Cancellation cancellation =
        timeout == null ? Cancellation.create() : Cancellation.after(timeout);
    Future<?> watch = WATCHER.scheduleWithFixedDelay(() -> {
      if (task.isInterrupted()) {
        cancellation.cancel();
      }
    }, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    try (Scope scope = Scope.open(Device.CPU, task.cpus(), cancellation)) {
      work.accept(scope);
    } finally {
      watch.cancel(false);
    }
  }

  private static ScheduledThreadPoolExecutor watcher() {
    ScheduledThreadPoolExecutor watcher = new ScheduledThreadPoolExecutor(1, work -> {
      Thread thread = new Thread(work, "ndops-task-watcher");
      thread.setDaemon(true);
      return thread;
    });
    watcher.setRemoveOnCancelPolicy(true);
    watcher.setKeepAliveTime(1, TimeUnit.MINUTES);
    watcher.allowCoreThreadTimeOut(true);
    return watcher;
  }
}
