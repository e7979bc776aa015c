package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigInteger;
import org.junit.jupiter.api.Test;

class NumbersTest extends ScopedTest {
  private final Tensor pixels = scope.tensor(DType.UINT8, new byte[] {10, (byte) 200});

  @Test
  void scalarsTakeTheirJavaType() {
    assertTensor("int32[]", scope.scalar(1), 1);
    assertTensor("int64[]", scope.scalar(1L), 1);
    assertTensor("float32[]", scope.scalar(1.5f), 1.5);
    assertTensor("float64[]", scope.scalar(0.1), 0.1);
    assertTensor("bool[]", scope.scalar(true), 1);
    assertRefused("BigInteger has no dtype", () -> scope.scalar(BigInteger.ONE));
  }

  @Test
  void integerScalarsMustBeExact() {
    assertTensor("uint8[]", scope.scalar(DType.UINT8, 255.0), 255);
    assertTensor("int8[]", scope.scalar(DType.INT8, -128), -128);
    assertRefused("256", () -> scope.scalar(DType.UINT8, 256));
    assertRefused("128", () -> scope.scalar(DType.INT8, 128));
    assertRefused("-1", () -> scope.scalar(DType.UINT64, -1));
    assertRefused("0.5", () -> scope.scalar(DType.INT32, 0.5));
    assertRefused("NaN", () -> scope.scalar(DType.INT32, Double.NaN));
    assertRefused("int64", () -> scope.scalar(DType.INT64, 0x1p63));
    assertRefused("string", () -> scope.scalar(DType.STRING, 1));
  }

  @Test
  void halfScalarsRoundOnce() {
    // Through the nearest float, this would land on the tie and round down to 1.
    double justAboveTie = 1 + 0x1p-11 + 0x1p-40;
    assertTensor("float16[]", scope.scalar(DType.FLOAT16, justAboveTie), 1 + 0x1p-10);
    assertTensor("bfloat16[]", scope.scalar(DType.BFLOAT16, -1e300), Double.NEGATIVE_INFINITY);
  }

  @Test
  void anIntegerThatFitsTakesTheTensorsDType() {
    assertTensor("uint8[2]", scope.add(pixels, 5), 15, 205);
    assertTensor("uint8[2]", scope.subtract(255, pixels), 245, 55);
  }

  @Test
  void otherNumbersKeepTheirOwn() {
    assertTensor("int32[2]", scope.add(pixels, 256), 266, 456);
    assertTensor("bool[2]", scope.greater(pixels, -1), 1, 1);
    assertTensor("float64[2]", scope.divide(pixels, 4.0), 2.5, 50);
  }

  @Test
  void floatingTensorsKeepTheirDType() {
    assertTensor("float32[]", scope.multiply(scope.scalar(3f), 0.5), 1.5);
    assertTensor("float16[]", scope.add(scope.scalar(DType.FLOAT16, 1), 2L), 3);
  }

  @Test
  void theNumberLeavesNothingBehind() {
    long before = liveBytes();
    scope.add(pixels, 1).close();
    assertEquals(before, liveBytes());
  }
}
