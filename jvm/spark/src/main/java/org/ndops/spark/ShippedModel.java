package org.ndops.spark;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.ndops.Graph;
import org.ndops.Model;
import org.ndops.ModelHolder;
import org.ndops.Ndops;

/**
 * What is broadcast: a graph's file. Spark keeps one copy on each executor, which loads the model
 * for the first task, and closes that copy when it drops it.
 */
final class ShippedModel implements Serializable, AutoCloseable {
  /** How many models this process has loaded. */
  static final AtomicInteger LOADS = new AtomicInteger();

  private static final long serialVersionUID = 1;
  private static final String BUDGET_SETTING = "spark.ndops.memoryBudget";
  /** A file may hold more than an array does. */
  private static final int PART_BYTES = 4 << 20;

  private final byte[][] parts;
  private transient ModelHolder loaded;

  ShippedModel(Graph graph) {
    try {
      // Only its owner can enter the folder.
      Path folder = Files.createTempDirectory("ndops");
      Path file = folder.resolve("model.ndg");
      try {
        graph.save(file);
        parts = read(file);
      } finally {
        Files.deleteIfExists(file);
        Files.delete(folder);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot pass the graph through a temporary file", e);
    }
  }

  /** Returns the model, for the caller to close. */
  synchronized Model acquire() throws IOException {
    if (loaded == null) {
      SparkConf settings = SparkEnv.get().conf();
      if (settings.contains(BUDGET_SETTING)) {
        Ndops.setMemoryBudget(settings.getSizeAsBytes(BUDGET_SETTING));
      }
      InputStream file = new SequenceInputStream(
          Collections.enumeration(Arrays.stream(parts).map(ByteArrayInputStream::new).toList()));
      try (Graph graph = Graph.load(file)) {
        loaded = ModelHolder.of(Model.of(graph));
      }
      LOADS.incrementAndGet();
    }
    return loaded.acquire();
  }

  /** Tasks that have acquired the model keep it until they end. */
  @Override
  public synchronized void close() {
    if (loaded != null) {
      loaded.close();
      loaded = null;
    }
  }

  private static byte[][] read(Path file) throws IOException {
    List<byte[]> parts = new ArrayList<>();
    try (InputStream stream = Files.newInputStream(file)) {
      do {
        parts.add(stream.readNBytes(PART_BYTES));
      } while (parts.get(parts.size() - 1).length == PART_BYTES);
    }
    return parts.toArray(byte[][]::new);
  }
}
