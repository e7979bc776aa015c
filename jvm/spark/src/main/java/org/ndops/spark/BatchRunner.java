package org.ndops.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.types.StructType;
import org.ndops.ErrorCode;
import org.ndops.Model;
import org.ndops.NdopsException;
import org.ndops.Scope;
import org.ndops.Tensor;

/** Computes a batch of rows, and finds out whose fault a failure is. */
record BatchRunner(Job job, Model model, TaskScopes scopes) {
  /** A row on its way through. */
  private static final class Item {
    final Row row;
    final List<Tensor> inputs = new ArrayList<>();
    final Row[] outputs;
    String error;

    Item(Row row, int outputCount) {
      this.row = row;
      outputs = new Row[outputCount];
    }

    /** Rows can be stacked if this is equal. */
    List<String> signature() {
      return inputs.stream().map(input -> input.dtype() + Arrays.toString(input.shape())).toList();
    }

    Row result(StructType schema) {
      Object[] cells = new Object[row.size() + outputs.length + 1];
      for (int place = 0; place < row.size(); place++) {
        cells[place] = row.get(place);
      }
      if (error == null) {
        System.arraycopy(outputs, 0, cells, row.size(), outputs.length);
      }
      cells[cells.length - 1] = error;
      return new GenericRowWithSchema(cells, schema);
    }
  }

  List<Row> run(List<Row> rows) {
    List<Item> items = rows.stream().map(row -> new Item(row, job.outputs().size())).toList();
    try (Scope prepared = Scope.open()) {
      Map<List<String>, List<Item>> groups = new LinkedHashMap<>();
      for (Item item : items) {
        prepare(item, prepared);
        if (item.error == null) {
          groups.computeIfAbsent(item.signature(), key -> new ArrayList<>()).add(item);
        }
      }
      groups.values().forEach(this::compute);
    }
    return items.stream().map(item -> item.result(job.schema())).toList();
  }

  private void prepare(Item item, Scope prepared) {
    for (Job.Input input : job.inputs()) {
      try {
        // A scope for each cell, so that a batch never holds all its pictures at full size.
        scopes.inScope(
            scope -> item.inputs.add(prepared.transfer(toInput(scope, input, item.row))));
      } catch (RuntimeException failure) {
        item.error = "column '" + input.column() + "': " + asRowError(failure);
        item.inputs.forEach(Tensor::close);
        return;
      }
    }
  }

  private static Tensor toInput(Scope scope, Job.Input input, Row row) {
    Tensor cell = Cells.toTensor(scope, input.type(), row.get(input.place()));
    return input.preparation() == null ? Cells.convert(scope, cell, input.dtype())
        : Objects.requireNonNull(input.preparation().prepare(scope, cell), "it was made null");
  }

  private void compute(List<Item> group) {
    try {
      scopes.inScope(scope -> runTogether(scope, group));
    } catch (NdopsException failure) {
      String error = asRowError(failure);
      if (group.size() == 1) {
        group.get(0).error = error;
      } else {
        // Halving would take fewer runs, but each new size of batch costs a plan.
        group.forEach(item -> compute(List.of(item)));
      }
    }
  }

  private void runTogether(Scope scope, List<Item> group) {
    Job.Batching batching = job.batching();
    List<Item> batch = new ArrayList<>(group);
    if (batching.isFixed()) {
      batch.addAll(Collections.nCopies(batching.size() - group.size(), group.get(0)));
    }
    Map<String, Tensor> inputs = new LinkedHashMap<>();
    for (Job.Input input : job.inputs()) {
      int place = inputs.size();
      List<Tensor> parts = batch.stream().map(item -> item.inputs.get(place)).toList();
      inputs.put(input.name(), batching.hasAxis() ? scope.stack(parts) : parts.get(0));
    }
    Map<String, Tensor> results = model.run(scope, inputs, job.outputs());
    for (int place = 0; place < job.outputs().size(); place++) {
      String name = job.outputs().get(place);
      Tensor result = results.get(name);
      if (batching.hasAxis() && (result.rank() == 0 || result.dim(0) != batch.size())) {
        // The fault is the job's, so it fails.
        throw new IllegalArgumentException(("the output '%s' is %s for a batch of %d, so it has no"
            + " batch axis; use perRow()").formatted(name, result, batch.size()));
      }
      List<Tensor> parts = batching.hasAxis() ? scope.unstack(result) : List.of(result);
      for (int row = 0; row < group.size(); row++) {
        group.get(row).outputs[place] =
            Cells.fromTensor(scope, parts.get(row), job.outputType(place));
      }
    }
  }

  /** Throws {@code failure} if it only means that the task was killed. */
  private static String asRowError(RuntimeException failure) {
    if (failure instanceof NdopsException refusal && refusal.code() == ErrorCode.CANCELLED) {
      throw refusal;
    }
    boolean speaksForItself =
        failure instanceof NdopsException || failure instanceof IllegalArgumentException;
    return speaksForItself && failure.getMessage() != null ? failure.getMessage()
        : failure.toString();
  }
}
