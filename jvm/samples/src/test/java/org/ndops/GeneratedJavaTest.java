package org.ndops;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GeneratedJavaTest extends SampleTest {
  @Test
  void everyTypeOfAttributeArrives() {
    Tensor text = scope.sampleEcho(o -> o.flag(false).count(Long.MAX_VALUE).limit(0.1)
        .label("é\0😀").sizes().weights(1.5, -2.5).dtype(DType.UINT64).window(Window.of(3, 4))
        .padding(Padding.parse("1_-2_3")).mode(SampleMode.CLASS));
    assertEquals(List.of("false", "9223372036854775807", "0.1", "é\0😀", "", "1.5,-2.5", "uint64",
        "size=3x4", "1_-2_3", "class"), List.of(text.toStringArray()));
  }

  @Test
  void aLongAttributeArrives() {
    String label = "label".repeat(1000);
    assertEquals(label, scope.sampleEcho(o -> o.label(label)).toStringArray()[3]);
  }

  @Test
  void floatListsComeInAnyFormByName() {
    for (Object weights : List.of(new float[] {0.5f, 2}, List.of(0.5f, 2), "0.5,2")) {
      Tensor text = scope.call("sample_echo", List.of(), Map.of("weights", weights)).get(0);
      assertEquals("0.5,2", text.toStringArray()[5]);
    }
  }

  @Test
  void keywordsAreRenamedAndSeveralOutputsGetAType() {
    Tensor target = scope.scalar(0);
    var result = scope.whenOp(scope.scalar(7), SampleMode.VALUE_2X2,
        o -> o.defaultValue(2).valInto(List.of(target)));
    assertEquals("2x2", result.objectValue().toStringArray()[0]);
    assertEquals(2, result.valValue().size());
    assertSame(target, result.valValue().get(0));
    assertEquals(7, target.toIntArray()[0]);
  }

  @Test
  void optionalInputsAreOverloads() {
    assertEquals(6, value(scope.sampleLayer(real(2), real(3))));
    assertEquals(7, value(scope.sampleLayer(real(2), real(3), real(1))));
    assertEquals(32, value(scope.sampleLayer(real(2), real(3), null, real(10), o -> o.gain(2))));
  }

  @Test
  void aTypedPreparedOpPutsOpenInputsInTheirPlaces() {
    try (var plain = PreparedSampleLayer.of(real(3));
        var biased = PreparedSampleLayer.of(real(3), real(1), o -> o.gain(2))) {
      assertEquals(6, value(plain.call(scope, real(2))));
      assertEquals(16, value(plain.call(scope, real(2), real(10))));
      Tensor target = real(0);
      biased.call(scope, real(2), real(10), o -> o.into(target));
      assertEquals(34, value(target));
    }
  }

  private Tensor real(float value) {
    return scope.scalar(value);
  }

  private static float value(Tensor scalar) {
    return scalar.toFloatArray()[0];
  }
}
