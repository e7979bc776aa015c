package org.ndops.spark;

import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.ndops.DType;
import org.ndops.Model;

/** What a task does with a partition: it takes a batch of rows whenever it has none to give. */
record Job(Broadcast<ShippedModel> model, List<Input> inputs, List<String> outputs,
    StructType schema, Batching batching, Duration timeout)
    implements MapPartitionsFunction<Row, Row> {

  /** A placeholder, and the column at {@code place} that feeds it. The preparation may be null. */
  record Input(String name, DType dtype, int place, String column, DataType type,
      Preparation preparation) implements Serializable {}

  /** A fixed size is reached by repeating a row. */
  record Batching(int size, boolean hasAxis, boolean isFixed) implements Serializable {}

  /** The result's schema ends in the outputs and then the error. */
  StructType outputType(int place) {
    return (StructType) schema.fields()[schema.size() - 1 - outputs.size() + place].dataType();
  }

  @Override
  public Iterator<Row> call(Iterator<Row> rows) throws IOException {
    TaskContext task = TaskContext.get();
    Model share = model.value().acquire();
    task.addTaskCompletionListener((TaskCompletionListener) ended -> share.close());
    BatchRunner runner = new BatchRunner(this, share, new TaskScopes(task, timeout));
    return new Iterator<>() {
      private Iterator<Row> ready = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        return ready.hasNext() || rows.hasNext();
      }

      @Override
      public Row next() {
        if (!ready.hasNext()) {
          List<Row> batch = new ArrayList<>();
          while (batch.size() < batching.size() && rows.hasNext()) {
            batch.add(rows.next());
          }
          ready = runner.run(batch).iterator();
        }
        return ready.next();
      }
    };
  }
}
