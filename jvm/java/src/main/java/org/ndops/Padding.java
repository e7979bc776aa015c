package org.ndops;

import java.util.Arrays;
import java.util.List;
import org.ndops.Geometry.Kind;
import org.ndops.Geometry.Property;

/** The elements that padding adds along each axis. Immutable, and valid once made. */
public final class Padding {
  /**
   * What is added along one axis. Interior padding comes first, then the edges.
   *
   * @param low before the first element; a negative amount crops
   * @param high after the last
   * @param interior between each two neighbours; never negative
   */
  public record Dimension(long low, long high, long interior) {}

  private final Geometry geometry;

  private Padding(Geometry geometry) {
    this.geometry = geometry;
  }

  /** Returns the padding that has one of these dimensions an axis. */
  public static Padding of(List<Dimension> dimensions) {
    return new Padding(Geometry.of(Kind.PADDING, dimensions,
        axis -> new long[] {axis.low, axis.high, axis.interior}));
  }

  /** Returns the padding that adds an axis's amount at both its ends. */
  public static Padding symmetric(long... amounts) {
    return of(Arrays.stream(amounts).mapToObj(amount -> new Dimension(amount, amount, 0)).toList());
  }

  /** Reads XLA's text form, low_high or low_high_interior for each axis: {@code 1_1x0_-1_2}. */
  public static Padding parse(String text) {
    return new Padding(Geometry.parse(Kind.PADDING, text));
  }

  /** Returns the number of axes. */
  public int rank() {
    return dimensions().size();
  }

  /** Returns a dimension for each axis. */
  public List<Dimension> dimensions() {
    return geometry.axes(fields -> new Dimension(fields[0], fields[1], fields[2]));
  }

  /** Returns the padded shape. Refuses cropping more than there is. */
  public long[] outputShape(long... input) {
    return geometry.outputShape(input);
  }

  /** Returns whether low equals high along every axis. */
  public boolean isSymmetric() {
    return geometry.has(Property.SYMMETRIC_PADDING);
  }

  /** Returns whether some axis has interior padding. */
  public boolean hasInterior() {
    return geometry.has(Property.INTERIOR);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Padding padding && geometry.equals(padding.geometry);
  }

  @Override
  public int hashCode() {
    return geometry.text().hashCode();
  }

  /** Returns the text form that {@link #parse} reads. */
  @Override
  public String toString() {
    return geometry.text();
  }
}
