package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/** Gives each test a scope, and fails it if native memory is left once that has closed. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ScopedTest {
  final Scope scope = Scope.open();

  @AfterEach
  void leavesNoLiveBytes() {
    scope.close();
    assertEquals(0, liveBytes());
  }

  static long liveBytes() {
    return Ndops.memoryStats().liveBytes();
  }

  static void assertRefused(String cause, Executable action) {
    assertFails(ErrorCode.INVALID_ARGUMENT, cause, action);
  }

  static void assertFails(ErrorCode code, String cause, Executable action) {
    NdopsException failure = assertThrows(NdopsException.class, action);
    assertTrue(failure.getMessage().contains(cause), failure.getMessage());
    assertEquals(code, failure.code());
  }

  /** Checks the dtype and shape, given as in "int32[2, 3]", and the elements. */
  void assertTensor(String spec, Tensor tensor, double... elements) {
    assertEquals(spec, tensor.toString());
    assertEquals(boxed(elements), boxed(scope.cast(tensor, DType.FLOAT64).toDoubleArray()));
  }

  private static List<Double> boxed(double[] values) {
    return Arrays.stream(values).boxed().toList();
  }
}
