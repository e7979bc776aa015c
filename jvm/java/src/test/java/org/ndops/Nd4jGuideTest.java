package org.ndops;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The idioms of docs/from-nd4j.md. */
class Nd4jGuideTest extends ScopedTest {
  private final Scope s = scope;
  private final Tensor x = s.tensor(new float[] {1, 2, 3, 4, 6, 8}, 2, 3);

  @Test
  void arrays() {
    assertTensor("float32[2, 1]", s.fill(2, 1), 0, 0);
    assertTensor("float32[2, 1]", s.fill(new long[] {2, 1}, o -> o.value(1)), 1, 1);
    assertTensor("float32[2, 2]", s.eye(2), 1, 0, 0, 1);
    assertTensor("float32[3]", s.linSpace(0, 1, 3), 0, 0.5, 1);
    assertTensor("int32[3]", s.range(s.scalar(0), s.scalar(3)), 0, 1, 2);
    assertTensor("float32[3, 2]", s.permute(x), 1, 4, 2, 6, 3, 8);
    assertTensor("float32[2, 3]", s.gather(x, s.tensor(new int[] {1, 0})), 4, 6, 8, 1, 2, 3);
    Tensor view = s.slice(x, new long[] {0, 1}, -1, 2);
    Tensor copy = s.identity(view);
    s.assign(view, s.scalar(0), o -> o.into(view));
    assertTensor("float32[2, 5]", s.concat(List.of(x, copy), o -> o.axis(1)),
        1, 0, 0, 2, 3, 4, 0, 0, 6, 8);
  }

  @Test
  void ops() {
    assertTensor("float32[2]", s.reduceStdev(x, o -> o.axes(1).biasCorrected(true)), 1, 2);
    assertTensor("int64[2]", s.argmax(x, o -> o.axes(1)), 2, 2);
    assertTensor("float32[2, 3]", s.select(s.greater(x, 2), x, s.scalar(0f)), 0, 0, 3, 4, 6, 8);
    s.add(x, s.tensor(new float[] {10, 20, 30}), o -> o.into(x));
    assertTensor("float32[2]", s.reduceSum(x, o -> o.axes(1)), 66, 78);
  }
}
