package org.ndops;

import java.util.Arrays;
import java.util.List;
import org.ndops.Geometry.Kind;
import org.ndops.Geometry.Property;

/** The geometry of a pooling or a convolution. Immutable, and valid once made. */
public final class Window {
  // Places in Dimension.fields().
  private static final int STRIDE = 1;
  private static final int PADDING_LOW = 2;
  private static final int PADDING_HIGH = 3;
  private static final int BASE_DILATION = 4;
  private static final int WINDOW_DILATION = 5;

  // The C API's padding rules.
  private static final int SAME_UPPER = 0;
  private static final int SAME_LOWER = 1;
  private static final int CEIL_MODE = 2;

  /**
   * How a window slides along one axis, with XLA's meaning: the input is dilated, then padded, and
   * then the dilated window steps over it.
   *
   * @param size the number of taps
   * @param stride the distance between window positions
   * @param paddingLow what is added before the input; a negative amount crops
   * @param paddingHigh what is added after it
   * @param baseDilation the distance between input elements; above 1 it leaves holes
   * @param windowDilation the distance between taps
   * @param reversed whether a convolution applies its filter back to front
   */
  public record Dimension(long size, long stride, long paddingLow, long paddingHigh,
      long baseDilation, long windowDilation, boolean reversed) {
    /** Returns whether it passes the axis through unchanged. */
    public boolean isTrivial() {
      return alone().geometry.has(Property.TRIVIAL);
    }

    /** Returns the number of window positions over an input of this size. */
    public long outputSize(long inputSize) {
      return alone().outputShape(inputSize)[0];
    }

    private Window alone() {
      return of(List.of(this));
    }

    private long[] fields() {
      return new long[] {
          size, stride, paddingLow, paddingHigh, baseDilation, windowDilation, reversed ? 1 : 0};
    }

    private static Dimension ofFields(long[] at) {
      return new Dimension(at[0], at[1], at[2], at[3], at[4], at[5], at[6] != 0);
    }
  }

  private final Geometry geometry;

  private Window(Geometry geometry) {
    this.geometry = geometry;
  }

  /** Returns the window of these sizes, with strides of 1 and no padding or dilation. */
  public static Window of(long... sizes) {
    return of(Arrays.stream(sizes).mapToObj(n -> new Dimension(n, 1, 0, 0, 1, 1, false)).toList());
  }

  /** Returns the window that has one of these dimensions an axis. */
  public static Window of(List<Dimension> dimensions) {
    return new Window(Geometry.of(Kind.WINDOW, dimensions, Dimension::fields));
  }

  /**
   * Reads XLA's text form, in which all but the size may be left out: {@code size=3x3 stride=2x2
   * pad=1_1x0_-1 lhs_dilate=1x2 rhs_dilate=2x2 rhs_reversal=0x1}.
   */
  public static Window parse(String text) {
    return new Window(Geometry.parse(Kind.WINDOW, text));
  }

  /** Returns the extent of {@code bound} elements that are {@code dilation} apart. */
  public static long dilatedBound(long bound, long dilation) {
    NativeLibrary.ensureLoaded();
    return Native.dilatedBound(bound, dilation);
  }

  /** Returns how many windows of {@code size}, {@code stride} apart, fit in {@code bound}. */
  public static long stridedBound(long bound, long size, long stride) {
    NativeLibrary.ensureLoaded();
    return Native.stridedBound(bound, size, stride);
  }

  /** Returns the number of axes. */
  public int rank() {
    return dimensions().size();
  }

  /** Returns a dimension for each axis. */
  public List<Dimension> dimensions() {
    return geometry.axes(Dimension::ofFields);
  }

  /** Returns a copy with these distances between window positions. */
  public Window withStrides(long... strides) {
    return new Window(geometry.with(STRIDE, strides, "strides"));
  }

  /** Returns a copy with these distances between input elements. */
  public Window withBaseDilation(long... dilations) {
    return new Window(geometry.with(BASE_DILATION, dilations, "dilations"));
  }

  /** Returns a copy with these distances between taps. */
  public Window withWindowDilation(long... dilations) {
    return new Window(geometry.with(WINDOW_DILATION, dilations, "dilations"));
  }

  /** Returns a copy with this padding before and after the input. */
  public Window withPadding(long[] low, long[] high) {
    Geometry lowPadded = geometry.with(PADDING_LOW, low, "low paddings");
    return new Window(lowPadded.with(PADDING_HIGH, high, "high paddings"));
  }

  /** Returns a copy with this padding at both ends. */
  public Window withSymmetricPadding(long... amounts) {
    return withPadding(amounts, amounts);
  }

  /** Returns a copy with no padding, which stays inside the input. */
  public Window withValidPadding() {
    return withSymmetricPadding(new long[rank()]);
  }

  /**
   * Returns a copy with the least padding that gives ceil(input / stride) outputs along each axis.
   * The high end takes an odd element.
   */
  public Window withSamePadding(long... input) {
    return new Window(geometry.padded(SAME_UPPER, input));
  }

  /** Does as {@link #withSamePadding}, but the low end takes an odd element. */
  public Window withSameLowerPadding(long... input) {
    return new Window(geometry.padded(SAME_LOWER, input));
  }

  /**
   * Returns a copy with more high padding, so that a last, partial step counts too, unless that
   * window would start beyond the input.
   */
  public Window withCeilMode(long... input) {
    return new Window(geometry.padded(CEIL_MODE, input));
  }

  /** Returns the output's shape for an input that has one axis a dimension. */
  public long[] outputShape(long... input) {
    return geometry.outputShape(input);
  }

  /** Returns whether some stride is above 1. */
  public boolean hasStride() {
    return geometry.has(Property.STRIDE);
  }

  /** Returns whether some padding is not 0. */
  public boolean hasPadding() {
    return geometry.has(Property.PADDING);
  }

  /** Returns whether low equals high padding along every axis. */
  public boolean hasSymmetricPadding() {
    return geometry.has(Property.SYMMETRIC_PADDING);
  }

  /** Returns whether some padding crops. */
  public boolean hasNegativePadding() {
    return geometry.has(Property.NEGATIVE_PADDING);
  }

  /** Returns whether the input has holes along some axis. */
  public boolean hasBaseDilation() {
    return geometry.has(Property.BASE_DILATION);
  }

  /** Returns whether the taps are spread along some axis. */
  public boolean hasWindowDilation() {
    return geometry.has(Property.WINDOW_DILATION);
  }

  /** Returns whether there is dilation of either kind. */
  public boolean hasDilation() {
    return hasBaseDilation() || hasWindowDilation();
  }

  /** Returns whether some axis is reversed. */
  public boolean hasReversal() {
    return geometry.has(Property.REVERSAL);
  }

  /** Returns whether the axes agree in being reversed or not. */
  public boolean allOrNoneReversed() {
    return geometry.has(Property.ALL_OR_NONE_REVERSED);
  }

  /** Returns whether neighbouring windows, dilated, reach into each other along some axis. */
  public boolean hasOverlap() {
    return geometry.has(Property.OVERLAP);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Window window && geometry.equals(window.geometry);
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
