package org.ndops.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** Starts Spark for the tests, on loopback and without its UI. The pom sets the environment. */
final class Cluster {
  static final int TASK_CPUS = 2;
  static final long BUDGET_BYTES = 256 << 20;

  private Cluster() {}

  static SparkSession start(String master) throws IOException {
    // A worker wants a folder of jars, but the executors get theirs from the class path.
    Path home = Path.of(System.getenv("SPARK_HOME"));
    Files.createDirectories(home.resolve("jars"));
    return SparkSession.builder().master(master)
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.warehouse.dir", home.resolve("warehouse").toString())
        .config("spark.executor.extraClassPath", System.getProperty("java.class.path"))
        .config("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
        .config("spark.executor.memory", "512m")
        .config("spark.task.cpus", TASK_CPUS)
        .config("spark.ndops.memoryBudget", BUDGET_BYTES)
        .getOrCreate();
  }
}
