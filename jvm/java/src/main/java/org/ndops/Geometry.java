package org.ndops;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A window or a padding in its canonical text form. Every rule about them is in native code. */
record Geometry(Kind kind, String text) {
  /** In the order of the C API's constants. */
  enum Kind {
    WINDOW(7),
    PADDING(3);

    private final int fieldsPerAxis;

    Kind(int fieldsPerAxis) {
      this.fieldsPerAxis = fieldsPerAxis;
    }
  }

  /** In the order of the C API's bits. */
  enum Property {
    SYMMETRIC_PADDING, INTERIOR, STRIDE, PADDING, NEGATIVE_PADDING, BASE_DILATION, WINDOW_DILATION,
    REVERSAL, ALL_OR_NONE_REVERSED, OVERLAP, TRIVIAL
  }

  static <A> Geometry of(Kind kind, List<A> axes, Function<A, long[]> fieldsOf) {
    return of(kind, axes.stream().map(fieldsOf).flatMapToLong(Arrays::stream).toArray());
  }

  private static Geometry of(Kind kind, long[] fields) {
    NativeLibrary.ensureLoaded();
    return new Geometry(kind, Utf8.decode(Native.formatGeometry(kind.ordinal(), fields)));
  }

  static Geometry parse(Kind kind, String text) {
    NativeLibrary.ensureLoaded();
    return of(kind, new Geometry(kind, text).fields());
  }

  <A> List<A> axes(Function<long[], A> fromFields) {
    long[] fields = fields();
    int width = kind.fieldsPerAxis;
    return IntStream.range(0, fields.length / width)
        .mapToObj(axis -> Arrays.copyOfRange(fields, axis * width, (axis + 1) * width))
        .map(fromFields)
        .toList();
  }

  /** Returns a copy in which one field has a new value along each axis. */
  Geometry with(int field, long[] values, String what) {
    long[] fields = fields();
    int rank = fields.length / kind.fieldsPerAxis;
    if (values.length != rank) {
      throw NdopsException.invalid(
          "expected %d %s, one an axis, got %s".formatted(rank, what, Arrays.toString(values)));
    }
    for (int axis = 0; axis < rank; axis++) {
      fields[axis * kind.fieldsPerAxis + field] = values[axis];
    }
    return of(kind, fields);
  }

  /** Pads a window by one of the C API's rules. */
  Geometry padded(int rule, long[] input) {
    byte[] padded = Native.padWindow(bytes(), rule, Objects.requireNonNull(input));
    return new Geometry(kind, Utf8.decode(padded));
  }

  long[] outputShape(long[] input) {
    return Native.outputShape(kind.ordinal(), bytes(), Objects.requireNonNull(input));
  }

  boolean has(Property property) {
    return (Native.geometryProperties(kind.ordinal(), bytes()) >> property.ordinal() & 1) != 0;
  }

  private long[] fields() {
    return Native.parseGeometry(kind.ordinal(), bytes());
  }

  private byte[] bytes() {
    return Utf8.encodeWithoutNul(text);
  }
}
