package org.ndops;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;

/** What is known of a {@link Value} before its graph runs. */
public final class ValueType {
  /** The size of an axis that may differ from run to run. */
  public static final long UNKNOWN = -1;

  /** A tensor of any dtype and shape, for the placeholders of a {@link Pattern}. */
  public static final ValueType ANY = new ValueType(null, null, false);

  /** Null if unknown. */
  private final DType dtype;
  /** Null if even the rank is unknown. */
  private final long[] shape;
  private final boolean isList;

  private ValueType(DType dtype, long[] shape, boolean isList) {
    this.dtype = dtype;
    this.shape = shape;
    this.isList = isList;
  }

  /** Returns the type of a tensor with these sizes, any of which may be {@link #UNKNOWN}. */
  public static ValueType of(DType dtype, long... shape) {
    return new ValueType(Objects.requireNonNull(dtype, "dtype"), shape.clone(), false);
  }

  /** Returns the type of a tensor of any rank. */
  public static ValueType ofAnyShape(DType dtype) {
    return new ValueType(Objects.requireNonNull(dtype, "dtype"), null, false);
  }

  /** Returns the type of a list of tensors. */
  public static ValueType listOf(DType dtype) {
    return new ValueType(Objects.requireNonNull(dtype, "dtype"), null, true);
  }

  static ValueType read(Packet packet) {
    long dtype = packet.integer();
    boolean isList = packet.integer() != 0;
    long rank = packet.integer();
    long[] shape = rank == UNKNOWN ? null : new long[(int) rank];
    for (int axis = 0; axis < rank; axis++) {
      shape[axis] = packet.integer();
    }
    return new ValueType(dtype == UNKNOWN ? null : DType.ofCode((int) dtype), shape, isList);
  }

  /** Returns the type of the elements, which only a pattern's values usually lack. */
  public Optional<DType> dtype() {
    return Optional.ofNullable(dtype);
  }

  /** Returns the sizes, any of which may be {@link #UNKNOWN}, if the rank is known. */
  public Optional<long[]> shape() {
    return Optional.ofNullable(shape).map(long[]::clone);
  }

  /** Returns whether it is a list of tensors. */
  public boolean isList() {
    return isList;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ValueType type && dtype == type.dtype && isList == type.isList
        && Arrays.equals(shape, type.shape);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(fields().toArray());
  }

  /** Returns, say, "float32[?, 3]", or "int64[...]" for an unknown rank. */
  @Override
  public String toString() {
    String elements = dtype == null ? "?" : dtype.toString();
    if (isList) {
      return "list<" + elements + ">";
    }
    return elements + (shape == null ? "[...]" : Arrays.stream(shape)
        .mapToObj(size -> size == UNKNOWN ? "?" : Long.toString(size))
        .collect(joining(", ", "[", "]")));
  }

  /** Returns the fields of the C API's ndops_value_type, with as many sizes as there are. */
  LongStream fields() {
    LongStream head = LongStream.of(dtype == null ? UNKNOWN : dtype.ordinal(), isList ? 1 : 0,
        shape == null ? UNKNOWN : shape.length);
    return shape == null ? head : LongStream.concat(head, Arrays.stream(shape));
  }
}
