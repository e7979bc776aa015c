package org.ndops;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

/** Runs on the emulated card, whose plug-in the build names in NDOPS_CUDA_LIBRARY. */
class DevicesTest extends ScopedTest {
  private static final Device CARD = Device.cuda(0);

  @Test
  void transfersToTheCardAndBack() {
    Tensor mask = scope.tensor(new int[] {7, 0, 7, 7, 0, 0}, 2, 3);
    try (Scope card = Scope.open(CARD, 0)) {
      Tensor labels = card.connectedComponents(card.transfer(mask));
      assertEquals(CARD, labels.device());
      card.synchronize();
      assertTensor("int32[2, 3]", scope.transfer(labels), 1, 0, 2, 1, 0, 0);
    }
  }

  @Test
  void copiesArraysStraightToAndFromTheCard() {
    try (Scope card = Scope.open(CARD, 0)) {
      Tensor x = card.tensor(new float[] {1, 2, 3, 4}, 2, 2);
      assertArrayEquals(new float[] {2, 4, 3, 5}, card.permute(card.add(x, 1)).toFloatArray());
    }
  }

  @Test
  void refusesWhatTheCardCannotDo() {
    Tensor onHost = scope.scalar(1);
    try (Scope card = Scope.open(CARD, 0)) {
      assertRefused("x is on cpu, but the op runs on cuda:0", () -> card.neg(onHost));
      assertRefused("integer division by zero", () -> card.divide(card.transfer(onHost), 0));
      assertFails(ErrorCode.UNSUPPORTED, "CPU only", () -> card.transfer(scope.scalar("a")));
      onHost.close();
      assertThrows(IllegalStateException.class, () -> card.transfer(onHost));
    }
  }
}
