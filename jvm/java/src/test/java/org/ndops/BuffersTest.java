package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class BuffersTest extends ScopedTest {
  private static ByteBuffer ints(int... values) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(4 * values.length).order(ByteOrder.nativeOrder());
    buffer.asIntBuffer().put(values);
    return buffer;
  }

  @Test
  void sharesMemoryBothWays() {
    ByteBuffer buffer = ints(1, 2);
    Tensor tensor = scope.wrap(buffer, DType.INT32, 2);
    assertEquals(0, liveBytes());
    buffer.putInt(0, 5);
    scope.neg(tensor, o -> o.into(tensor));
    assertEquals(-5, buffer.getInt(0));
    assertEquals(-2, buffer.getInt(4));
  }

  @Test
  void takesWhatLiesBetweenPositionAndLimit() {
    ByteBuffer buffer = ints(1, 2, 3, 4).position(4).limit(12);
    assertTensor("int32[2]", scope.wrap(buffer, DType.INT32, 2), 2, 3);
    assertEquals(4, buffer.position());
    assertTensor("int32[0]", scope.wrap(ints(), DType.INT32, 0));
  }

  @Test
  void aReadOnlyBufferIsNeverWritten() {
    ByteBuffer buffer = ints(1).asReadOnlyBuffer().order(ByteOrder.nativeOrder());
    Tensor view = scope.reshape(scope.wrap(buffer, DType.INT32, 1), 1, 1);
    assertFalse(view.isWritable());
    assertRefused("read-only", () -> scope.neg(view, o -> o.into(view)));
    assertEquals(1, buffer.getInt(0));
  }

  @Test
  void theBufferLivesExactlyAsLongAsItsViews() throws InterruptedException {
    ByteBuffer buffer = ints(1, 2);
    WeakReference<ByteBuffer> reference = new WeakReference<>(buffer);
    Tensor tensor = scope.wrap(buffer, DType.INT32, 2);
    Tensor view = scope.reshape(tensor, 2, 1);
    buffer = null;
    tensor.close();
    System.gc();
    assertNotNull(reference.get());
    assertTensor("int32[2, 1]", view, 1, 2);

    view.close();
    // The class's timeout fails the test if the buffer is never let go.
    while (reference.get() != null) {
      System.gc();
      Thread.sleep(10);
    }
  }

  @Test
  void refusesWhatWouldBeMisread() {
    ByteOrder foreign = ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? ByteOrder.LITTLE_ENDIAN
        : ByteOrder.BIG_ENDIAN;
    assertRefused("byte order", () -> scope.wrap(ints(1).order(foreign), DType.INT32, 1));
    assertTensor("uint8[4]", scope.wrap(ints(0).order(foreign), DType.UINT8, 4), 0, 0, 0, 0);
    assertRefused("aligned", () -> scope.wrap(ints(1, 2).position(1).limit(5), DType.INT32, 1));
    assertRefused("takes 12 bytes, got 8", () -> scope.wrap(ints(1, 2), DType.INT32, 3));
    assertRefused("direct", () -> scope.wrap(ByteBuffer.allocate(1), DType.INT8, 1));
    assertRefused("bool", () -> scope.wrap(ints(2), DType.BOOL, 4));
    assertRefused("strings", () -> scope.wrap(ints(0), DType.STRING, 1));
  }
}
