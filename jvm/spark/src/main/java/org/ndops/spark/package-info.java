/** Applies a graph to the rows of a Dataset on Apache Spark, with a {@code SparkModel}. */
package org.ndops.spark;
