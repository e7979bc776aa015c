package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CallsTest extends ScopedTest {
  private final Tensor matrix = scope.tensor(new int[] {1, 2, 3, 4, 5, 6}, 2, 3);

  @Test
  void anAttributeMayComeAsValuesOrAsATensor() {
    Tensor axes = scope.tensor(new long[] {0, 1});
    assertTensor("int32[6]", scope.reshape(matrix, -1), 1, 2, 3, 4, 5, 6);
    assertEquals("int32[3, 2]", scope.reshape(matrix, scope.tensor(new int[] {3, 2})).toString());
    assertEquals("int32[2, 3]", scope.permute(matrix, o -> o.axes(0, 1)).toString());
    assertEquals("int32[2, 3]", scope.permute(matrix, o -> o.axes(axes)).toString());
    assertTensor("int32[1, 2]", scope.stridedSlice(matrix, axes, 1, 3), 2, 3);
    assertRefused("given twice", () -> scope.permute(matrix, o -> o.axes(0, 1).axes(axes)));
  }

  @Test
  void variadicPortsAreLists() {
    List<Tensor> columns = scope.unstack(matrix, o -> o.axis(0).axis(1));
    assertEquals(3, columns.size());
    assertTensor("int32[6]", scope.concat(columns), 1, 4, 2, 5, 3, 6);
    assertEquals(List.of(), scope.unstack(scope.allocate(DType.INT8, 0)));
    assertRefused("x is missing", () -> scope.concat(List.of()));
    assertRefused("x is missing", () -> scope.concat(Arrays.asList(matrix, null)));
  }

  @Test
  void aLongListOfTensorsArrives() {
    assertEquals(6000, scope.concat(Collections.nCopies(1000, matrix)).size());
  }

  @Test
  void aSuppliedOutputIsWrittenAndReturned() {
    Tensor target = scope.allocate(DType.INT32, 3, 2);
    Tensor view = scope.permute(target);
    assertSame(view, scope.add(matrix, matrix, o -> o.into(view)));
    assertTensor("int32[3, 2]", target, 2, 8, 4, 10, 6, 12);
    assertRefused("int32[3, 2] was supplied", () -> scope.neg(matrix, o -> o.into(target)));
  }

  @Test
  void opsCanBeCalledByNameOrAlias() {
    Tensor one = scope.scalar(1);
    assertTensor("bool[]", scope.call("equals", List.of(one, one)).get(0), 1);
    for (Object shape : List.of("3,2", new int[] {3, 2}, new long[] {3, 2}, List.of(3, 2L))) {
      List<Tensor> results = scope.call("reshape", List.of(matrix), Map.of("shape", shape));
      assertEquals("[int32[3, 2]]", results.toString());
    }
  }

  @Test
  void refusalsNameTheirCause() {
    assertRefused("add: ", () -> scope.add(matrix, scope.tensor(new int[2])));
    assertRefused("y is missing", () -> scope.add(matrix, (Tensor) null));
    assertRefused("reshape", () -> scope.call("reshap", List.of(matrix)));
    assertRefused("NUL", () -> scope.call("add\0", List.of(matrix, matrix)));
    assertRefused("unknown attribute", () -> scope.call("neg", List.of(matrix), Map.of("a", 1)));
    assertRefused("java.lang.Object",
        () -> scope.call("concat", List.of(matrix), Map.of("axis", new Object())));
    assertThrows(NullPointerException.class, () -> scope.cast(matrix, null));
    assertRefused("threads", () -> Scope.open(Device.CPU, -1));
    assertFails(ErrorCode.UNSUPPORTED, "cuda:99", () -> Scope.open(Device.cuda(99), 0));
  }

  @Test
  void aPreparedOpOwnsItsConstantsAndServesAnyScope() {
    Tensor constant = scope.scalar(10);
    PreparedOp fromTen = PreparedOp.of("subtract", List.of(constant), Map.of());
    constant.close();
    try (fromTen; Scope other = Scope.open()) {
      assertTensor("int32[]", fromTen.call(other, List.of(scope.scalar(3))).get(0), 7);
      fromTen.call(scope, List.of(matrix), List.of(matrix));
      assertTensor("int32[2, 3]", matrix, 9, 8, 7, 6, 5, 4);
    }
    fromTen.close();
    assertThrows(IllegalStateException.class, () -> fromTen.call(scope, List.of(matrix)));
    assertRefused("unknown attribute", () -> PreparedOp.of("neg", List.of(), Map.of("a", 1)));
  }

  @Test
  void reportsItsVersionAndMemory() {
    assertEquals(System.getProperty("ndops.version"), Ndops.version());
    scope.allocate(DType.UINT8, 1 << 20);
    MemoryStats stats = Ndops.memoryStats();
    assertTrue(1 << 20 <= stats.liveBytes(), stats.toString());
    assertTrue(stats.liveBytes() <= stats.peakBytes(), stats.toString());
    assertTrue(stats.peakBytes() < stats.budgetBytes(), stats.toString());
  }
}
