package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ArraysTest extends ScopedTest {
  @Test
  void everyPrimitiveTypeComesBack() {
    boolean[] booleans = {true, false};
    assertArrayEquals(booleans, scope.tensor(booleans).toBooleanArray());
    byte[] bytes = {Byte.MIN_VALUE, 1};
    assertArrayEquals(bytes, scope.tensor(bytes).toByteArray());
    short[] shorts = {Short.MIN_VALUE, 1};
    assertArrayEquals(shorts, scope.tensor(shorts).toShortArray());
    char[] chars = {Character.MAX_VALUE, 1};
    assertArrayEquals(chars, scope.tensor(chars).toCharArray());
    int[] ints = {Integer.MIN_VALUE, 1};
    assertArrayEquals(ints, scope.tensor(ints).toIntArray());
    long[] longs = {Long.MIN_VALUE, 1};
    assertArrayEquals(longs, scope.tensor(longs).toLongArray());
    float[] floats = {Float.NaN, -0f};
    assertArrayEquals(floats, scope.tensor(floats).toFloatArray());
    double[] doubles = {Double.MIN_VALUE, -0.0};
    assertArrayEquals(doubles, scope.tensor(doubles).toDoubleArray());
  }

  @Test
  void unsignedAndHalfTypesTravelAsBits() {
    assertTensor("uint8[1]", scope.tensor(DType.UINT8, new byte[] {-1}), 255);
    assertTensor("uint16[1]", scope.tensor(DType.UINT16, new short[] {-1}), 65535);
    assertTensor("uint32[1]", scope.tensor(DType.UINT32, new int[] {-1}), 0x1p32 - 1);
    assertTensor("uint64[1]", scope.tensor(DType.UINT64, new long[] {1L << 63}), 0x1p63);
    assertTensor("float16[1]", scope.tensor(DType.FLOAT16, new short[] {0x3e00}), 1.5);
    assertArrayEquals(new short[] {0x3fc0},
        scope.cast(scope.scalar(1.5), DType.BFLOAT16).toShortArray());
  }

  @Test
  void stringsAreRealUtf8() {
    String[] strings = {"", "a\0b", "naïve", "😀"};
    Tensor square = scope.tensor(strings, 2, 2);
    assertArrayEquals(strings, square.toStringArray());
    assertArrayEquals(new String[] {"", "naïve", "a\0b", "😀"},
        scope.permute(square).toStringArray());
    assertRefused("unpaired surrogate", () -> scope.scalar("😀".substring(1)));
    assertRefused("'😀'", () -> scope.call("😀", List.of()));
  }

  @Test
  void arraysAreCopied() {
    int[] values = {1};
    Tensor tensor = scope.tensor(values);
    values[0] = 2;
    tensor.toIntArray()[0] = 3;
    tensor.shape()[0] = 4;
    assertTensor("int32[1]", tensor, 1);
  }

  @Test
  void viewsAreReadInRowMajorOrder() {
    Tensor matrix = scope.tensor(new int[] {1, 2, 3, 4, 5, 6}, 2, 3);
    assertArrayEquals(new int[] {1, 4, 2, 5, 3, 6}, scope.permute(matrix).toIntArray());
    Tensor repeated = scope.broadcastTo(scope.scalar(7), 3);
    assertArrayEquals(new int[] {7, 7, 7}, repeated.toIntArray());
    assertFalse(repeated.isWritable());
  }

  @Test
  void largeViewsAreCopiedOnSeveralThreads() {
    int side = 1500;
    try (Scope wide = Scope.open(Device.CPU, 4)) {
      Tensor matrix = wide.tensor(IntStream.range(0, side * side).toArray(), side, side);
      int[] expected =
          IntStream.range(0, side * side).map(i -> i % side * side + i / side).toArray();
      assertArrayEquals(expected, wide.permute(matrix).toIntArray());
    }
  }

  @Test
  void emptyAndRankZeroTensorsAreOrdinary() {
    assertTensor("float32[2, 0]", scope.tensor(new float[0], 2, 0));
    assertEquals(0, scope.tensor(new String[0]).toStringArray().length);
    assertTensor("int32[]", scope.tensor(new int[] {5}, new long[0]), 5);
  }

  @Test
  void describesItself() {
    Tensor tensor = scope.allocate(DType.INT16, 2, 3, 4);
    assertEquals(3, tensor.rank());
    assertEquals(24, tensor.size());
    assertEquals(4, tensor.dim(-1));
    assertEquals(Device.CPU, tensor.device());
    assertRefused("has no axis 3", () -> tensor.dim(3));
  }

  @Test
  void everyDTypeMatchesItsNativeName() {
    for (DType dtype : DType.values()) {
      Tensor tensor = scope.allocate(dtype, 1);
      Tensor other = scope.allocate(dtype == DType.BOOL ? DType.INT8 : DType.BOOL, 1);
      assertRefused(dtype + "[1]", () -> scope.identity(other, o -> o.into(tensor)));
    }
  }

  @Test
  void refusesWhatDoesNotFit() {
    assertRefused("takes 16 bytes, got 12", () -> scope.tensor(new float[3], 2, 2));
    assertRefused("holds 2 strings", () -> scope.tensor(new String[] {"a"}, 2));
    assertRefused("-1", () -> scope.allocate(DType.INT8, -1));
    assertRefused("rank 33", () -> scope.allocate(DType.INT8, new long[33]));
    assertRefused("need a Java array of float", () -> scope.tensor(DType.FLOAT32, new int[1]));
    assertRefused("need a Java array of int", () -> scope.scalar(1).toFloatArray());
    assertThrows(NullPointerException.class, () -> scope.tensor(new int[1], (long[]) null));
    assertFails(ErrorCode.OUT_OF_MEMORY, "", () -> scope.allocate(DType.INT8, 1L << 60));
    Tensor huge = scope.broadcastTo(scope.scalar(1), 1L << 32);
    assertFails(ErrorCode.UNSUPPORTED, "too many elements", huge::toIntArray);
  }
}
